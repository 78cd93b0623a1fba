"""Several methods' lists for one person, side by side."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.evaluation.protocols import long_tail
from rulerec.evaluation.run import check_models
from rulerec.models.base import Recommender, Who


def compare(models: Mapping[str, Recommender], who: Who, n: int = 10) -> pd.DataFrame:
    """Each fitted model's list: model, item_id, title, score, rank, and three columns to compare them by.

    `lists` is how many of the lists hold the item, `liked_by` the share of all users who like it, and
    `long_tail` whether it is outside the bestsellers that gather half of all likes.
    """
    check_models(models)
    ratings = next(iter(models.values())).ratings
    if any(model.ratings is not ratings for model in models.values()):
        raise SettingError("These models are fitted on different data. Fit them all on the same Ratings.")
    lists = pd.concat(
        {name: model.recommend(who, n) for name, model in models.items()}, names=["model", None]
    )
    lists = lists.reset_index("model").reset_index(drop=True)
    items = np.array([ratings.item_index(item_id) for item_id in lists["item_id"]], np.int64)
    return lists.assign(
        lists=np.bincount(items)[items],
        liked_by=ratings.like_counts[items] / ratings.n_users,
        long_tail=long_tail(ratings)[items],
    )


def overlaps(lists: pd.DataFrame, names: list[str]) -> dict[tuple[str, str], int]:
    """For each pair of models, the number of items that both list."""
    items = {name: set(lists["item_id"][lists["model"] == name]) for name in names}
    return {(one, other): len(items[one] & items[other]) for one, other in combinations(names, 2)}


def mainstream(lists: pd.DataFrame) -> pd.DataFrame:
    """For each model with a list: its length, its items' mean `liked_by`, and how many are in the long tail."""
    return lists.groupby("model", sort=False).agg(
        length=("rank", "size"), liked_by=("liked_by", "mean"), long_tail=("long_tail", "sum")
    )


def agreement(lists: pd.DataFrame, names: list[str]) -> str:
    """How far the lists agree, and which is the most and the least mainstream."""
    if lists.empty:
        return "None of these methods has anything to recommend here."
    shared, different = lists["item_id"][lists["lists"] == len(names)].nunique(), lists["item_id"].nunique()
    everyone = "both lists" if len(names) == 2 else f"all {len(names)} lists"
    sentence = f"Of {different} different {'item' if different == 1 else 'items'}, "
    sentence += f"{shared or 'none'} {'are' if shared > 1 else 'is'} on {everyone}."
    reach = mainstream(lists[lists["rank"] <= mainstream(lists)["length"].min()])[
        "liked_by"
    ]  # at equal length
    if reach.max() - reach.min() < 0.005:
        return sentence
    return f"{sentence} The most mainstream list is that of {reach.idxmax()}, the least that of {reach.idxmin()}."
