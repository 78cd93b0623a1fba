"""How often a counterfactual is found, how large it is, and what it costs in ordinary recommendations.

python -m benchmarks.counterfactuals                     # the movie and shop samples
python -m benchmarks.counterfactuals supermarket ratings.csv --methods weighted
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import rulerec as rr
from benchmarks.inputs import load
from rulerec.data.samples import SAMPLES
from rulerec.models.registry import METHODS

QUICK = "shop --users 5"


def _timed(call: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    start = time.thread_time()
    return call(*arguments), time.thread_time() - start


def measure(model: rr.Recommender, n_users: int) -> dict[str, float]:
    """One item drawn from the top 10 of each sampled user, timed against that user's own `recommend`."""
    ratings, rng = model.ratings, np.random.default_rng(0)
    users = rng.choice(ratings.user_ids, min(n_users, ratings.n_users), replace=False)
    lists = model.recommend_all(users=users)  # this finds the neighbors' rules, as a running app has
    model.counterfactual(lists["user_id"][0], lists["item_id"][0])  # and this compiles
    records = []
    for user, listed in lists.groupby("user_id")["item_id"]:
        # Marked as edited, the profile is in no cache, so its list is really computed.
        _, ordinary = _timed(model.recommend, replace(ratings.profile(user), edited=True))
        answer, seconds = _timed(model.counterfactual, user, rng.choice(listed))
        records.append((answer.status, len(answer.remove), seconds, seconds / ordinary))
    runs = pd.DataFrame(records, columns=["status", "size", "seconds", "cost"])
    found = runs[runs["status"] == "found"]
    return {
        "found %": 100 * len(found) / len(runs),
        "impossible %": 100 * (runs["status"] == "impossible").mean(),
        "not found %": 100 * (runs["status"] == "not_found").mean(),
        "median size": found["size"].median(),
        "median ms": 1000 * found["seconds"].median(),
        "median ×": found["cost"].median(),
        "slowest of all, ms": 1000 * runs["seconds"].max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the search for counterfactuals.")
    parser.add_argument("data", nargs="*", default=["movies", "shop"], help="samples or files")
    parser.add_argument("--methods", nargs="+", default=["weighted", "nrr", "global"], choices=list(METHODS))
    parser.add_argument("--users", type=int, default=200)
    args = parser.parse_args()
    for name in args.data:
        sample = name if name in SAMPLES else None
        ratings = load(name)
        rows = {}
        for method in (METHODS[key] for key in args.methods):
            model = replace(method.default(ratings, sample)).fit(ratings, chosen=method.chosen(sample))
            rows[method.title] = measure(model.with_fallback(), args.users)
        print(f"\n{name}\n{pd.DataFrame(rows).T.round(1).to_string()}")


if __name__ == "__main__":
    main()
