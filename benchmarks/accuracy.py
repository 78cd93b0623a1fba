"""nDCG@10 of WeightedNRR beside EASE and implicit's ALS, each tuned on the training data alone.

python -m benchmarks.accuracy path/to/ml-100k path/to/ratings.csv movies
"""

import argparse
import time
import tracemalloc
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse, stats

import rulerec as rr
from rulerec.core.arrays import Floats
from rulerec.core.parallel import Progress
from rulerec.data.samples import SAMPLES
from rulerec.evaluation.splits import Fold, Split
from rulerec.explain.evidence import Row
from rulerec.models.validation import Holdout

EASE_ITEMS = 10_000
ALS_GRID = {
    "factors": (4, 8, 16, 32, 64, 128),
    "regularization": (1, 3, 10, 30, 100),
    "alpha": (1, 2, 4, 10, 30),
    "on": ("likes", "ratings"),
}


@dataclass(eq=False)
class ALS(rr.Recommender):
    factors: int = 32
    regularization: float = 10
    alpha: float = 2
    on: str = "likes"

    def _fit(self, ratings: rr.Ratings, progress: Progress) -> None:
        entries = sparse.csr_matrix(ratings.likes if self.on == "likes" else ratings.matrix, dtype=np.float32)
        entries.data[:] = 1
        self._model = AlternatingLeastSquares(
            self.factors, self.regularization, self.alpha, num_threads=1, random_state=0
        )
        self._model.fit(entries, show_progress=False)

    def _scores(self, profile: rr.Profile) -> Floats:
        return (self._model.item_factors @ self._model.user_factors[profile.user]).astype(np.float64)

    def _rows(self, profile: rr.Profile, item: int) -> list[Row]:
        raise NotImplementedError("ALS gives no reasons.")


def ndcg(model: rr.Recommender, holdout: Holdout) -> float:
    return holdout.ndcg(model.scores(holdout.train.profile_at(user)) for user in holdout.users)


def tuned_als(train: rr.Ratings) -> rr.Recommender:
    """Each setting in turn walks along its grid while that helps, until none can improve."""
    holdout = Holdout.split(train)
    grid = {name: values for name, values in ALS_GRID.items() if name != "on" or not train.is_like.all()}

    @cache
    def quality(**settings: object) -> float:
        model = replace(ALS(), **settings).fit(holdout.train)  # type: ignore[arg-type]
        return ndcg(model, holdout)

    best, previous = {name: getattr(ALS, name) for name in grid}, None
    while best != previous:
        previous = best
        for name, values in grid.items():
            place = values.index(best[name])
            nearby = [best | {name: value} for value in values[max(place - 1, 0) : place + 2]]
            best = max([best, *nearby], key=lambda settings: quality(**settings))
    return ALS(**best).fit(train)


def tuned_ease(train: rr.Ratings, on: str) -> rr.Recommender:
    """The penalty is chosen under the default item limit, and the final fit has the highest limit."""
    model = rr.EASE(on=on).fit(train)
    return model if train.n_items <= model.max_items else rr.EASE(model.penalty_, on, EASE_ITEMS).fit(train)


def measure(fold: Fold) -> dict[str, float]:
    train, test = fold.train, Holdout(fold.train, fold.liked, fold.users)
    on_likes = ndcg(tuned_ease(train, "likes"), test)
    return {
        "Popular": ndcg(rr.Popular().fit(train), test),
        "ALS": ndcg(tuned_als(train), test),
        "EASE, likes": on_likes,
        "EASE, ratings": on_likes if train.is_like.all() else ndcg(tuned_ease(train, "ratings"), test),
        "WeightedNRR": ndcg(rr.WeightedNRR().fit(train), test),
    }


def compare(ratings: rr.Ratings, density: float, seeds: int) -> pd.DataFrame:
    """A row per seed. The ratio is to the EASE with the higher mean, a choice that favors EASE."""
    runs = pd.DataFrame(measure(Split(ratings, density=density, seed=seed).fold(0)) for seed in range(seeds))
    better = runs[["EASE, likes", "EASE, ratings"]].mean().idxmax()
    return runs.assign(**{"÷ EASE": runs["WeightedNRR"] / runs[better]})


def interval(values: pd.Series) -> str:
    return f"{values.mean():.3f} ± {values.sem() * stats.t.ppf(0.975, len(values) - 1):.3f}"


def print_table(data: dict[str, rr.Ratings], density: float, seeds: int) -> None:
    ratios: dict[str, pd.Series] = {}
    for name, ratings in data.items():
        runs = compare(ratings, density, seeds)
        if not ratios:
            print(f"\n| Density {density:.0%} | {' | '.join(runs)} |\n{'|---' * (runs.shape[1] + 1)}|")
        print(f"| {name} | {' | '.join(interval(runs[column]) for column in runs)} |", flush=True)
        ratios[name] = runs["÷ EASE"]
    print(f"| Mean {'| ' * runs.shape[1]}{interval(pd.DataFrame(ratios).mean(axis=1))} |", flush=True)


def print_costs(name: str, ratings: rr.Ratings) -> None:
    rr.WeightedNRR().fit(rr.load_sample("toy")).recommend("User1", reasons=True)  # loads the kernels
    penalty = None
    for label in ("fit, choosing the penalty", "fit, given the penalty"):
        tracemalloc.start()
        started = time.process_time()
        model = rr.WeightedNRR(penalty).fit(ratings)
        seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        penalty = model.penalty_
        print(f"{name}: {label}: {seconds:.1f} s, {peak / 1e6:.0f} MB at the peak")
    for label, ask in (("ten with reasons", partial(model.recommend, reasons=True)), ("rules", model.rules)):
        times = []
        for user_id in ratings.user_ids[:100]:
            started = time.process_time()
            ask(user_id)
            times.append(time.process_time() - started)
        print(f"{name}: {label}: median {1000 * np.median(times):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare WeightedNRR with EASE and ALS.")
    parser.add_argument("data", nargs="*", help="paths that read_ratings opens, or names of samples")
    parser.add_argument("--densities", nargs="+", type=float, default=[1.0, 0.3])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--penalties", action="store_true", help="print SAMPLE_PENALTIES and stop")
    parser.add_argument("--costs", action="store_true", help="measure time and memory instead")
    arguments = parser.parse_args()
    if arguments.penalties:
        print({name: rr.WeightedNRR().fit(rr.load_sample(name)).penalty_ for name in SAMPLES})
        return
    if not arguments.data or arguments.seeds < 2:
        parser.error("give at least one data set and two seeds")
    data = {
        name: rr.load_sample(name) if name in SAMPLES else rr.read_ratings(Path(name))
        for name in arguments.data
    }
    if arguments.costs:
        for name, ratings in data.items():
            print_costs(name, ratings)
        return
    for density in arguments.densities:
        print_table(data, density, arguments.seeds)


if __name__ == "__main__":
    main()
