"""Several methods' lists for one person, side by side."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.core.wording import counted
from rulerec.evaluation.protocols import long_tail
from rulerec.evaluation.run import check_models
from rulerec.models.base import Recommender, Who
from rulerec.models.business.steering import Steering
from rulerec.models.offer import Offer


def compare(models: Mapping[str, Recommender], who: Who, n: int = 10) -> pd.DataFrame:
    """Set the lists that several models give one person side by side.

    `models` are by name, and fitted on the same data. With repeats, a list has the two shelves of `rr.offer`.

    Returns
    -------
    DataFrame
        `model`, the columns of its `recommend`, and four to compare the lists by:

        - listed_by: "method"; "rule" if only a suggestion or a boost brings the item onto the list; or
          "fallback" if it is a popular item that stands in for an empty list.
        - lists: how many of the methods list it by themselves, which is how far they agree.
        - liked_by: the share of all users who like it.
        - long_tail: whether it is outside the bestsellers that gather half of all likes.
    """
    check_models(models)
    ratings = next(iter(models.values())).ratings
    if any(model.ratings is not ratings for model in models.values()):
        raise SettingError("These models are fitted on different data. Fit them all on the same Ratings.")
    each = [_marked_list(model, who, n) for model in models.values()]
    lists = pd.concat(each, ignore_index=True)
    lists.insert(0, "model", pd.Index(list(models)).repeat([len(listed) for listed in each]))
    if "new_or_again" in lists:  # some models list repeats, and others may not
        lists["new_or_again"] = lists["new_or_again"].fillna("new")
    items = np.array([ratings.item_index(item_id) for item_id in lists["item_id"]], np.int64)
    agreeing = np.bincount(items[lists["listed_by"] == "method"], minlength=ratings.n_items)
    return lists.assign(
        lists=agreeing[items],
        liked_by=ratings.like_counts[items] / ratings.n_users,
        long_tail=long_tail(ratings)[items],
    )


def _marked_list(model: Recommender, who: Who, n: int) -> pd.DataFrame:
    """The model's list on show, with `listed_by`."""
    shown = Offer(model._listing(who), n)
    blocks_alone = Steering(tuple(bound for bound in shown.listing.steering.bound if bound.blocks))
    unpromoted = shown.under(blocks_alone) if model.business_rules else shown
    listed_by = []
    for item in shown.ranks:
        listing = shown.listing_of(item)
        is_promoted = item not in unpromoted.ranks and listing.scores[item] > listing.unsteered[item]
        listed_by.append("rule" if is_promoted else "fallback" if listing.is_fallback else "method")
    return shown.items.assign(listed_by=pd.array(listed_by, dtype="str"))


def agreement(lists: pd.DataFrame, n_models: int) -> str:
    """How far the methods agree on what they list by themselves."""
    own = lists[lists["listed_by"] == "method"]
    names = own["model"].unique()
    if not len(names):
        return "None of these methods has anything of its own to recommend here."
    if len(names) == 1:
        return f"Only {names[0]} has anything of its own to recommend here."
    n_lists_by_item = own["item_id"].value_counts()
    shared = int((n_lists_by_item == len(names)).sum())
    everyone = "both lists" if len(names) == 2 else f"all {len(names)} lists"
    if len(names) < n_models:
        everyone += " that are a method’s own"
    verb = "are" if shared > 1 else "is"
    aside = " What business rules promote is not counted." if (lists["listed_by"] == "rule").any() else ""
    return f"Of {counted(len(n_lists_by_item), 'different item')}, {shared or 'none'} {verb} on {everyone}.{aside}"
