"""nDCG@10 of WeightedNRR beside EASE and implicit's ALS, each tuned on the training data alone.

    python -m benchmarks.accuracy path/to/ml-100k path/to/ratings.csv movies

All times are withheld. benchmarks/backtests.py measures what they add.
"""

import argparse
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse, stats

import rulerec as rr
from benchmarks.inputs import load
from benchmarks.synthetic import niches
from rulerec.core.arrays import Floats
from rulerec.core.parallel import Progress
from rulerec.data.folds import Fold, padded, sample_users, split_at_random
from rulerec.data.samples import SAMPLES
from rulerec.evaluation.splits import Split
from rulerec.explain.terms import Term

QUICK = "shop --seeds 2 --densities 1 --without-als"

EASE_ITEMS = 10_000
ALS_GRID = {
    "factors": (4, 8, 16, 32, 64, 128),
    "regularization": (1, 3, 10, 30, 100),
    "alpha": (1, 2, 4, 10, 30),
    "on": ("likes", "ratings"),
}


@dataclass(eq=False)
class ALS(rr.Recommender):
    """implicit's alternating least squares, on one thread."""

    factors: int = 32
    regularization: float = 10
    alpha: float = 2
    on: str = "likes"

    def _fit(self, ratings: rr.Ratings, progress: Progress) -> None:
        from implicit.cpu.als import AlternatingLeastSquares  # noqa: PLC0415 (only this rival needs it)

        entries = sparse.csr_matrix(ratings.likes if self.on == "likes" else ratings.matrix, dtype=np.float32)
        entries.data[:] = 1
        self.implicit_model = AlternatingLeastSquares(
            self.factors, self.regularization, self.alpha, num_threads=1, random_state=0
        )
        self.implicit_model.fit(entries, show_progress=False)

    def _scores(self, profile: rr.Profile) -> Floats:
        return (self.implicit_model.item_factors @ self.implicit_model.user_factors[profile.user]).astype(
            np.float64
        )

    def _rows(self, profile: rr.Profile, item: int) -> list[Term]:
        raise NotImplementedError("ALS gives no reasons.")


def ndcg(model: rr.Recommender, fold: Fold, most_users: int | None = None) -> float:
    """The nDCG@10 of a model that is fitted on the fold's training data."""
    users = sample_users(fold.users[fold.users < fold.train.n_users], most_users)
    lists = [model.top(fold.train.profile_at(user))[0] for user in users.tolist()]
    return float(fold.ndcg(users, padded(lists)).mean())


def tuned_als(train: rr.Ratings) -> rr.Recommender:
    """Each setting in turn walks along its grid while that helps, until none can improve."""
    fold = split_at_random(train)
    grid = {name: values for name, values in ALS_GRID.items() if name != "on" or not train.is_like.all()}

    @cache
    def quality(**settings: object) -> float:
        model = replace(ALS(), **settings).fit(fold.train)  # type: ignore[arg-type]
        return ndcg(model, fold)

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


def measure(fold: Fold, with_als: bool) -> dict[str, float]:
    """Each method's nDCG@10 on one split."""
    train = fold.train
    found = {"Popular": ndcg(rr.Popular().fit(train), fold)}
    if with_als:
        found["ALS"] = ndcg(tuned_als(train), fold)
    found["EASE, likes"] = ndcg(tuned_ease(train, "likes"), fold)
    found["EASE, ratings"] = (
        found["EASE, likes"] if train.is_like.all() else ndcg(tuned_ease(train, "ratings"), fold)
    )
    found["WeightedNRR"] = ndcg(rr.WeightedNRR().fit(train), fold)
    return found


def compare(ratings: rr.Ratings, density: float, seeds: int, with_als: bool) -> pd.DataFrame:
    """A row per seed. The ratio is to the EASE with the higher mean, a choice that favors EASE."""
    folds = (Split(ratings, density=density, seed=seed).fold(0) for seed in range(seeds))
    runs = pd.DataFrame(measure(fold, with_als) for fold in folds)
    better = runs[["EASE, likes", "EASE, ratings"]].mean().idxmax()
    return runs.assign(**{"÷ EASE": runs["WeightedNRR"] / runs[better]})


def interval(values: pd.Series) -> str:
    """The mean and its 95% t interval."""
    return f"{values.mean():.3f} ± {values.sem() * stats.t.ppf(0.975, len(values) - 1):.3f}"


def print_table(data: dict[str, rr.Ratings], density: float, seeds: int, with_als: bool) -> None:
    """A Markdown table, with a row for each data set."""
    ratios: dict[str, pd.Series] = {}
    for name, ratings in data.items():
        runs = compare(ratings, density, seeds, with_als)
        if not ratios:
            print(f"\n| Density {density:.0%} | {' | '.join(runs)} |\n{'|---' * (runs.shape[1] + 1)}|")
        print(f"| {name} | {' | '.join(interval(runs[column]) for column in runs)} |", flush=True)
        ratios[name] = runs["÷ EASE"]
    print(f"| Mean {'| ' * runs.shape[1]}{interval(pd.DataFrame(ratios).mean(axis=1))} |", flush=True)


def print_niches() -> None:
    """Accuracy where nearly everything is in the long tail."""
    fold = Split(rr.Ratings.from_frame(niches())).fold(0)
    ours, knn = (ndcg(model.fit(fold.train), fold) for model in (rr.WeightedNRR(), rr.UserKNN()))
    print(f"Niches: WeightedNRR {ours:.3f}, UserKNN {knn:.3f}, ratio {ours / knn:.2f}")


def print_visitors() -> None:
    """For 100 visitors who like three of a genre's 40 most liked films: how many of their ten are of that genre."""
    ratings = rr.load_sample("movies")
    model = rr.WeightedNRR().fit(ratings)
    random = np.random.default_rng(0)
    for genre in ("Animation", "Horror", "Romance"):
        is_of_genre = ratings.items["genres"].str.contains(genre).to_numpy(bool)
        well_known = ratings.item_ids[np.argsort(-ratings.like_counts * is_of_genre, kind="stable")[:40]]
        visitors = [ratings.profile().like(*random.choice(well_known, 3, replace=False)) for _ in range(100)]
        counts = [is_of_genre[model.top(visitor)[0]].sum() for visitor in visitors]
        print(f"{genre}: {np.mean(counts):.2f} of 10")


def print_choices() -> None:
    """What `fit` chooses on each sample, for `SAMPLE_CHOICES`."""
    for name in SAMPLES:
        print(name, rr.WeightedNRR().fit(rr.load_sample(name)).chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare WeightedNRR with EASE and ALS.")
    parser.add_argument("data", nargs="*", help="paths that read_ratings opens, or names of samples")
    parser.add_argument("--densities", nargs="+", type=float, default=[1.0, 0.3])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--without-als", action="store_true", help="leave out ALS, and with it implicit")
    extras = {"niches": print_niches, "visitors": print_visitors, "chosen": print_choices}
    for name, extra in extras.items():
        parser.add_argument(
            f"--{name}", dest="extras", action="append_const", const=extra, help=extra.__doc__
        )
    arguments = parser.parse_args()
    if not (arguments.data or arguments.extras) or arguments.seeds < 2:
        parser.error("give at least one data set and two seeds")

    for extra in arguments.extras or []:
        extra()
    data = {name: load(name) for name in arguments.data}
    for density in arguments.densities if data else []:
        print_table(data, density, arguments.seeds, not arguments.without_als)


if __name__ == "__main__":
    main()
