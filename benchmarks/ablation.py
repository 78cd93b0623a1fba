"""What each part and each constant of Personal rules earns: the nDCG@10 without it, over that with it.

    python -m benchmarks.ablation movies supermarket path/to/order_lines.parquet path/to/ratings.csv:365

Data whose users come back is cut at a date, and any other is split at random; --random splits all of it so.
"""

import argparse
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import rulerec as rr
from benchmarks.accuracy import ndcg
from benchmarks.backtests import cuts, dated
from rulerec.data.folds import Fold, split_at_date
from rulerec.evaluation.splits import Split
from rulerec.models.personal_rules.config import Config
from rulerec.models.timely import ENOUGH_PEOPLE

QUICK = "shop --users 50"

# The value at which each constant does nothing or, where there is none, a much smaller one.
WITHOUT: dict[str, Any] = {
    "head_items": 300,
    "rules_per_item": 50,
    "companions": 8,
    "dislike_input": 1.0,
    "heavy_user_damping": 0.0,
    "penalty_growth": 0.0,
    "right_damping": 0.0,
    "shrinkage": 0.0,
    "reversed_share": 0.0,
    "sequence_reach": 10,
    "dislike_strength": 1.0,
    "support_damping": 0.0,
    "half_lives": (1,),
    "forecast_cuts": 0,
    "count_prior": 1.0,
    "forecast_pull": 0.0,
}
# These only steer the learning of the mix, so trying them takes a whole fit.
WITHOUT_IN_LEARNING: dict[str, Any] = {
    "period": 0.025,
    "validation_periods": 1,
    "validation_users": 250,
    "validation_ratings": 20_000,
    "candidates": 25,
    "pull": 0.0,
}


def fold_of(ratings: rr.Ratings, days: int, at_random: bool) -> Fold:
    """The last days, where enough users come back in them, and else a random quarter."""
    if ratings.time_span and not at_random:
        fold = split_at_date(ratings, cuts(ratings, days, 1)[0], days).without_repeats
        if len(fold.users) >= ENOUGH_PEOPLE:
            return fold
    return Split(ratings).fold(0)


def with_config(**changes: Any) -> rr.WeightedNRR:
    """Personal rules under other constants."""

    @dataclass(eq=False)
    class Changed(rr.WeightedNRR):
        _config = replace(Config(), **changes)

    return Changed()


def ablate(fold: Fold, most_users: int, with_learning: bool) -> dict[str, float]:
    """The ratio for each part and constant, and how many of a top ten the neighbors' support changes."""
    train = fold.train
    full = rr.WeightedNRR().fit(train)
    chosen = full.chosen
    unsupported = rr.WeightedNRR().fit(train, chosen=chosen | {"mix": chosen["mix"] | {"neighbors": 0}})
    models = {"the neighbors' support": unsupported}
    for name in ("recency", "sequence", "trend", "demand"):
        models[name] = rr.WeightedNRR().fit(
            train, chosen=chosen | {"time_mix": chosen["time_mix"] | {name: 0}}
        )
    models |= {
        name: with_config(**{name: value}).fit(train, chosen=chosen) for name, value in WITHOUT.items()
    }
    if with_learning:
        models |= {
            name: with_config(**{name: value}).fit(train) for name, value in WITHOUT_IN_LEARNING.items()
        }

    profiles = [train.profile_at(user) for user in range(0, train.n_users, -(-train.n_users // most_users))]
    changed = [len(np.setdiff1d(full.top(each)[0], unsupported.top(each)[0])) for each in profiles]
    best = ndcg(full, fold, most_users)
    ratios = {name: ndcg(model, fold, most_users) / best for name, model in models.items()}
    return {"(places of ten that the support changes)": float(np.mean(changed)), **ratios}


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Take the parts and constants of Personal rules out, one by one."
    )
    parser.add_argument(
        "data", nargs="+", help="paths or names of samples, each with :DAYS if those are not 30"
    )
    parser.add_argument("--users", type=int, default=1000, help="judge a sample of so many")
    parser.add_argument("--random", action="store_true", help="split at random, even where there are dates")
    parser.add_argument(
        "--learning", action="store_true", help="also try the constants of learning, which is slow"
    )
    arguments = parser.parse_args()
    folds = ((name, fold_of(*dated(name), arguments.random)) for name in arguments.data)
    table = pd.DataFrame(
        {name[-20:]: ablate(fold, arguments.users, arguments.learning) for name, fold in folds}
    )
    print(table.assign(Mean=table.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main()
