"""A user's neighbors, with what each does for their list."""

import numpy as np
import pandas as pd

from rulerec.data.ratings import Profile
from rulerec.data.taste import Tastes
from rulerec.explain import wording
from rulerec.models.base import NeighborRecommender
from rulerec.models.weighted import WeightedNRR

_INNER_RING = 30  # where no smaller neighborhood sets the number


def contributions(model: NeighborRecommender, profile: Profile, n: int) -> pd.DataFrame:
    """user_id, title, rule and contribution of each term that a neighbor gives to the top n."""
    ratings, records = model.ratings, []
    for item_id in model.recommend(profile, n)["item_id"]:
        why, title = model.explain(profile, item_id), ratings.label(item_id)
        for row in why.rows:
            if row.scope == "neighbor":
                records.append((row.user_id, title, wording.rule_name(ratings, row), row.contribution))
            elif row.scope == "own" and isinstance(model, WeightedNRR):
                votes = model.votes(profile, item_id)
                records += [(user_id, title, "Likes it", vote) for user_id, vote in votes.items()]
    return pd.DataFrame(records, columns=["user_id", "title", "rule", "contribution"])


def neighborhood(model: NeighborRecommender, profile: Profile, terms: pd.DataFrame) -> pd.DataFrame:
    """`model.neighbors`, with label, learns, predicts, contribution and anchor.

    The anchor is the row of the closest neighbors that a person's likes most resemble: for those, their own.
    """
    ratings, sizes = model.ratings, model.neighborhoods
    table = model.neighbors(profile)
    users, rows = [ratings.user_index(user_id) for user_id in table["user_id"]], np.arange(len(table))
    n_inner = min(
        (size for size in sizes.values() if 0 < size < len(table)), default=min(len(table), _INNER_RING)
    )
    likes = ratings.likes[np.array(users, np.int32)]
    shared = (likes @ likes[:n_inner].T).toarray() / np.sqrt(np.diff(likes.indptr)[:n_inner] + 1)
    return table.assign(
        label=[Tastes.of(ratings).label(user) for user in users],
        learns=rows < sizes.get("learn", 0),
        predicts=rows < sizes["predict"],
        contribution=table["user_id"]
        .map(terms.groupby("user_id")["contribution"].sum())
        .fillna(0.0)
        .astype(float),
        anchor=np.where(rows < n_inner, rows, shared.argmax(axis=1) if len(table) else 0),
    )
