"""How often a counterfactual is found, how large it is, and what it costs in ordinary recommendations.

python benchmarks/counterfactuals.py              # the movie and shop samples
python benchmarks/counterfactuals.py ratings.csv ...
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rulerec as rr

_LIMIT = 20  # ordinary recommendations
MODELS = {
    "NRR": rr.NRR(),
    "WeightedNRR": rr.WeightedNRR(),
    "GlobalRules": rr.GlobalRules(),
    "GlobalRules, Apriori(0.03)": rr.GlobalRules(rr.Apriori(0.03)),
}


def _timed(call: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    start = time.thread_time()
    return call(*arguments), time.thread_time() - start


def measure(model: rr.Recommender, n_users: int) -> dict[str, float]:
    """One item drawn from the top 10 of each sampled user, timed against that user's own `recommend`."""
    ratings, rng = model.ratings, np.random.default_rng(0)
    served = model.recommend_all(1)["user_id"]  # this also finds everyone's neighbors, as a running app has
    model.counterfactual(served[0], model.recommend(served[0])["item_id"][0])  # and this compiles
    records = []
    for user in rng.choice(served, min(n_users, len(served)), replace=False):
        # Marked as edited, the profile is in no cache, so its list is really computed.
        listed, ordinary = _timed(model.recommend, replace(ratings.profile(user), edited=True))
        answer, seconds = _timed(model.counterfactual, user, rng.choice(listed["item_id"]))
        records.append((answer.status, len(answer.remove), seconds, seconds / ordinary))
    runs = pd.DataFrame(records, columns=["status", "size", "seconds", "cost"])
    found = runs[runs["status"] == "found"]
    return {
        "found %": 100 * len(found) / len(runs),
        f"found within {_LIMIT}× %": 100 * (found["cost"] <= _LIMIT).sum() / len(runs),
        "impossible %": 100 * (runs["status"] == "impossible").mean(),
        "median size": found["size"].median(),
        "median ms": 1000 * found["seconds"].median(),
        "median ×": found["cost"].median(),
        "slowest of all, ms": 1000 * runs["seconds"].max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the search for counterfactuals.")
    parser.add_argument("paths", nargs="*", type=Path, help="rating files; without any, the samples")
    parser.add_argument("--users", type=int, default=100)
    args = parser.parse_args()
    data = {path.name: rr.read_ratings(path) for path in args.paths}
    for name, ratings in (data or {name: rr.load_sample(name) for name in ("movies", "shop")}).items():
        rows = {title: measure(replace(model).fit(ratings), args.users) for title, model in MODELS.items()}
        print(f"\n{name}\n{pd.DataFrame(rows).T.round(1).to_string()}")


if __name__ == "__main__":
    main()
