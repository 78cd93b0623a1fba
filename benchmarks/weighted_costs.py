"""What WeightedNRR costs in CPU time and memory, on one thread.

python -m benchmarks.weighted_costs supermarket path/to/ml-1m
python -m benchmarks.weighted_costs --users 20000 200000   # generated data, by its number of users
"""

from benchmarks.common import timed  # isort: skip (it must hold the libraries to one thread first)

import argparse
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np

import rulerec as rr
from benchmarks.inputs import load
from benchmarks.synthetic import long_tailed
from rulerec.data.times import DAY

QUICK = "shop --users 500"

RATINGS_PER_USER = 20
N_ITEMS = 10_000
PENALTY = 320


def print_costs(name: str, ratings: rr.Ratings) -> None:
    """The fit, with and without its search, and one user's list and rules."""
    seconds, model = timed(lambda: rr.WeightedNRR().fit(replace(ratings)))
    print(f"{name}: fit with its search: {seconds:.2f} s")

    def fit_again() -> rr.WeightedNRR:
        return rr.WeightedNRR().fit(replace(ratings), chosen=model.chosen)

    print(f"{name}: fit, given what it chose: {timed(fit_again)[0]:.2f} s")
    tracemalloc.start()
    rr.WeightedNRR().fit(replace(ratings))
    print(f"{name}: peak memory of a fit: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()

    for label, ask in (("ten with reasons", partial(model.recommend, reasons=True)), ("rules", model.rules)):
        times = [timed(partial(ask, user_id))[0] for user_id in ratings.user_ids[:30]]
        print(f"{name}: {label}: median {1000 * np.median(times):.1f} ms", flush=True)


def print_growth(n_users: int) -> None:
    """Everyone's lists, and a backtest of the last month, on a year of generated ratings."""
    frame = long_tailed(RATINGS_PER_USER * n_users, n_users, N_ITEMS)
    ratings = rr.Ratings.from_frame(frame)
    fit_seconds, model = timed(lambda: rr.WeightedNRR(PENALTY).fit(ratings))
    list_seconds, _ = timed(lambda: model.recommend_all(n_jobs=1))

    frame["timestamp"] = 1_700_000_000 + np.random.default_rng(0).integers(365 * DAY, size=len(frame))
    dated = rr.Ratings.from_frame(frame)
    backtest_seconds, _ = timed(lambda: rr.backtest({"ours": rr.WeightedNRR()}, dated, n_jobs=1))
    print(
        f"{n_users:,} users: fit {fit_seconds:.1f} s, recommend_all {list_seconds:.1f} s, "
        f"backtest {backtest_seconds:.1f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time WeightedNRR.")
    parser.add_argument("data", nargs="*", help="paths that read_ratings opens, or names of samples")
    parser.add_argument("--users", nargs="+", type=int, default=[], help="sizes of generated data")
    arguments = parser.parse_args()

    rr.WeightedNRR().fit(rr.load_sample("movies")).recommend(1, reasons=True)  # loads the kernels
    for name in arguments.data:
        print_costs(name, load(name))
    for n_users in arguments.users:
        print_growth(n_users)


if __name__ == "__main__":
    main()
