"""A user's neighbors, with what each does for their list."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id, Ints
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.explain import wording
from rulerec.models import capabilities
from rulerec.models.base import Recommender
from rulerec.models.neighbors.neighbor_model import NeighborRecommender

_INNER_RING = 30  # where no smaller neighborhood sets the number
_COLUMNS = ["user_id", "item_id", "rule", "contribution"]


def contributions(model: Recommender, profile: Profile, item_ids: Sequence[Id]) -> pd.DataFrame:
    """user_id, item_id, rule and contribution of each term that a neighbor gives to some items."""
    if capabilities.has_weights(model):
        return _witnessed(model, profile, item_ids)
    records = [
        (row.user_id, item_id, wording.rule_name(model.ratings, row), row.contribution)
        for item_id in item_ids
        for row in model.explain(profile, item_id).rows
        if row.scope == "neighbor"
    ]
    return pd.DataFrame(records, columns=_COLUMNS).astype({"contribution": float})


def _witnessed(model: Any, profile: Profile, item_ids: Sequence[Id]) -> pd.DataFrame:
    """Each weighted rule, shared among the neighbors who like both of its items."""
    terms = model.witnesses(profile, item_ids)
    codes, lefts = terms["antecedent_id"].factorize()
    names = pd.array([model.ratings.label(item_id) for item_id in lefts.tolist()], dtype="str")
    columns = terms["user_id"], terms["item_id"], names[codes], terms["contribution"]
    return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))


def neighborhood(model: NeighborRecommender, profile: Profile, terms: pd.DataFrame) -> pd.DataFrame:
    """`model.neighbors`, with label, learns, predicts, contribution and anchor. `terms` are their contributions."""
    ratings, sizes = model.ratings, model.neighborhoods
    table = model.neighbors(profile)
    users = np.array([ratings.user_index(user_id) for user_id in table["user_id"].tolist()], np.int32)
    places = np.arange(len(table))
    smaller = [size for size in sizes.values() if 0 < size < len(table)]
    totals = terms.groupby("user_id")["contribution"].sum()
    tastes = Tastes.of(ratings)
    return table.assign(
        label=[tastes.label(user) for user in users.tolist()],
        learns=places < sizes.get("learn", 0),
        predicts=places < sizes["predict"],
        contribution=totals.reindex(table["user_id"], fill_value=0.0).to_numpy(float),
        anchor=_anchors(ratings, users, min(smaller, default=_INNER_RING)),
    )


def _anchors(ratings: Ratings, users: Ints, n_inner: int) -> Ints:
    """For each user, the place of the one among the first `n_inner` whom they most resemble. Those get their own."""
    anchors = np.arange(len(users))
    if len(users) > n_inner:
        likes = ratings.likes[users]
        shared = (likes[n_inner:] @ likes[:n_inner].T).toarray()
        anchors[n_inner:] = (shared / np.sqrt(np.diff(likes.indptr)[:n_inner] + 1)).argmax(axis=1)
    return anchors
