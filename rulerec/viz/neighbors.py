"""The few neighbors who matter, each with the taste that they share with the person, and one of them in full."""

from typing import Any

import pandas as pd

from rulerec.core import wording
from rulerec.core.arrays import Id
from rulerec.data.taste import Portrait, user_name
from rulerec.models.neighbors.neighborhood import Neighborhood
from rulerec.viz.fragments import TEMPLATES, item_link
from rulerec.viz.theme import shorten

_macros: Any = TEMPLATES.get_template("neighbors.html").module

FEW = 6
_FAVORITES = 3
_TITLE_LENGTH = 38


def cards(neighborhood: Neighborhood, chosen: Id) -> str:
    """A card for each of those who add most, and for the chosen one. A click on it gives {"neighbor": id}."""
    ratings, table = neighborhood.offer.model.ratings, neighborhood.table
    user_ids, shares = table["user_id"].tolist(), table["share"].tolist()
    longest = max(shares) or 1
    drawn = []
    for row in dict.fromkeys([*neighborhood.leading(FEW), user_ids.index(chosen)]):
        user_id, share = user_ids[row], shares[row]
        shared = neighborhood.shared_taste(user_id)
        added = list(neighborhood.shares(user_id))
        card = {
            "user_id": str(user_id),
            "name": user_name(user_id, ratings),
            "share": share,
            "length": max(share, 0) / longest,
            "taste": _in_common(shared),
            "favorites": [_short(label) for label in shared.favorites[:_FAVORITES]],
            "adds_most_to": _short(ratings.label(added[0])) if added and share > 0 else "",
            "is_chosen": user_id == chosen,
        }
        drawn.append(card)
    return _macros.cards(drawn)


def _short(label: str) -> str:
    return shorten(wording.shortened(label), _TITLE_LENGTH)


def _in_common(shared: Portrait) -> str:
    """As in "Both liked 15 films, with a taste for Crime and Drama."."""
    words = shared.words
    if not shared.n_likes:
        return f"No {words.like} in common: they are alike in what they rated."
    return f"Both {words.liked} {shared.summary.partition(' ')[2]}"


def additions(neighborhood: Neighborhood, user_id: Id) -> str:
    """What one neighbor adds to each item of the list."""
    ratings = neighborhood.offer.model.ratings
    rows = [
        (item_link(item_id, ratings.label(item_id)), f"{wording.percent(share)} of its score")
        for item_id, share in neighborhood.shares(user_id).items()
    ]
    return _macros.rows(rows, "What this neighbor adds", "They add nothing to this list.")


def rated_by_both(items: pd.DataFrame, with_ratings: bool) -> str:
    """Rows of `taste.compare`, with each side's rating if there are any."""
    rows = []
    for row in items.to_dict("records"):
        own, theirs = _marked(row["rating"], row["liked"]), _marked(row["other_rating"], row["other_liked"])
        rows.append((row["title"], f"{own} and {theirs}" if with_ratings else ""))
    return _macros.rows(rows, "What both rated", "There are none.")


def _marked(rating: float, is_like: bool) -> str:
    return f"{rating:g} ♥" if is_like else f"{rating:g}"
