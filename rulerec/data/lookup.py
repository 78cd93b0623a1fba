"""Finding the items and the users that someone types into a search box."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.core.wording import listing, title
from rulerec.data.ratings import Ratings
from rulerec.data.search import HAS_THE_LETTERS, HAS_THE_WORDS, IS_THE_NAME, TextIndex
from rulerec.data.taste import Tastes

_MOST_PARTS = 10  # of a query that is a list
_IS_THE_ID = IS_THE_NAME - 0.5
_ADDED_LIKES = 20  # to everyone's total, so that someone with a single like does not come first


def find_items(ratings: Ratings, query: str, limit: int) -> Ints:
    """The positions of the items that match, best first. A list such as "butter, yogurt" finds each in turn."""
    rankings = [_ranked_items(ratings, part)[:limit] for part in _parts(ratings, query)]
    in_turns = [item for turn in zip_longest(*rankings) for item in turn if item is not None]
    return pd.unique(np.array(in_turns, np.int64))[:limit]


def find_users(ratings: Ratings, query: str, limit: int) -> Ints:
    """The positions of users by their id, then by how much of what they like has a matching title or kind."""
    name = re.sub(r"(?i)^(user|customer|basket|viewer) +", "", query.strip())
    exact = [ratings.user_index(text) for text in (query.strip(), name) if ratings.has_user(text)]
    user_ids = ratings.derived.get("user id index", lambda: TextIndex(ratings.user_ids))
    by_id = np.flatnonzero(user_ids.holding(name))[:limit]
    by_taste = top_positive(_matching_shares(ratings, query), limit)
    return pd.unique(np.concatenate([exact, by_id, by_taste]).astype(np.int64))[:limit]


def coverage(ratings: Ratings) -> str:
    """What the data holds, for someone whose search found nothing."""
    years = ratings.items["title"].str.extract(r"\((\d{4})\)\s*$")[0].dropna()
    span = f" from {years.min()} to {years.max()}" if len(years) > ratings.n_items / 2 else ""
    best_known = top_positive(np.where(ratings.fees, 0.0, ratings.like_counts), 2)
    examples = listing([title(label) for label in ratings.labels[best_known]])
    words = ratings.words
    held = f"{words.count_users(ratings.n_users)} and {words.count_items(ratings.n_items)}"
    return f"This data has {held}{span}, such as {examples}."


def _titles(ratings: Ratings) -> TextIndex:
    return ratings.derived.get("title index", lambda: TextIndex(ratings.titles))


def _parts(ratings: Ratings, query: str) -> list[str]:
    """The query as one name or, if nothing has that name, as a list. Titles and ids hold commas too."""
    query = query.strip()
    if ratings.has_item(query) or _titles(ratings).holding(query).any():
        return [query]
    return [part.strip() for part in re.split("[,;+]", query) if part.strip()][:_MOST_PARTS]


def _ranked_items(ratings: Ratings, query: str) -> Ints:
    """An item of that very name, then the one with that id, then the other matches, the best known first."""
    grades = _titles(ratings).grades(query).astype(float)
    if ratings.has_item(query):
        item = ratings.item_index(query)
        grades[item] = max(grades[item], _IS_THE_ID)
    found = np.flatnonzero(grades)
    return found[np.lexsort((-ratings.like_counts[found], -grades[found]))]


def _matching_shares(ratings: Ratings, query: str) -> Floats:
    """For each user who likes something for every part of the query: the share of their likes that match."""
    likes = ratings.likes
    matching = [likes @ _items_about(ratings, part).astype(float) for part in _parts(ratings, query)]
    if not matching:
        return np.zeros(ratings.n_users)
    shares = np.sum(matching, axis=0) / (np.diff(likes.indptr) + _ADDED_LIKES)
    return shares * np.all(matching, axis=0)


def _items_about(ratings: Ratings, query: str) -> Flags:
    """The items of a kind with that name or, failing that, those whose titles match best."""
    kinds = Tastes.of(ratings).kinds
    named_kinds = kinds.names[TextIndex(kinds.names).holding(query)]
    if len(named_kinds):
        return kinds.members(named_kinds)
    grades = _titles(ratings).grades(query)
    has_the_words = grades >= HAS_THE_WORDS
    return has_the_words if has_the_words.any() else grades == HAS_THE_LETTERS
