"""A fit and everyone's top ten, beside implicit's ALS with 64 factors, by the clock on all cores.

python -m benchmarks.black_box path/to/ml-1m
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

import rulerec as rr
from benchmarks.inputs import load

QUICK = "shop --repeats 1"


def contenders(ratings: rr.Ratings) -> dict[str, Callable[[], object]]:
    """Each run gets a copy of the data, and so an empty cache."""
    likes = sparse.csr_matrix(ratings.likes, dtype=np.float32)
    chosen = rr.WeightedNRR().fit(ratings).chosen

    def als() -> object:
        # implicit has threads of its own, and is much slower if BLAS has some too.
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(factors=64, random_state=0)
            model.fit(likes, show_progress=False)
            return model.recommend(np.arange(ratings.n_users), likes)

    def ours(chosen: dict[str, object] | None, reasons: bool) -> object:
        return rr.WeightedNRR().fit(replace(ratings), chosen=chosen).recommend_all(reasons=reasons)

    return {
        "ALS": als,
        "Given its mix": lambda: ours(chosen, False),
        "Given its mix, with reasons": lambda: ours(chosen, True),
        "Learning its mix": lambda: ours(None, False),
        "Learning its mix, with reasons": lambda: ours(None, True),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Personal rules beside ALS.")
    parser.add_argument("data", help="a path that read_ratings opens, or the name of a sample")
    parser.add_argument("--repeats", type=int, default=5, help="the best of so many runs counts")
    arguments = parser.parse_args()

    works = contenders(load(arguments.data))
    seconds = dict.fromkeys(works, np.inf)
    for _ in range(arguments.repeats):  # in turns, so that all meet the same noise
        for name, work in works.items():
            start = time.perf_counter()
            work()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    for name, spent in seconds.items():
        print(f"{name:<32}{spent:>7.2f} s{spent / seconds['ALS']:>7.2f} ×")


if __name__ == "__main__":
    main()
