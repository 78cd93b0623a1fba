"""People and items in words, and finding them by those words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Ints
from rulerec.data.ratings import Profile, Ratings

# An attribute with more distinct values than this describes items, but not tastes.
_MOST_KINDS = 300


class Portrait(NamedTuple):
    name: str
    kinds: list[str]  # the genres or categories they favor
    favorites: list[str]
    n_likes: int
    n_ratings: int

    @property
    def summary(self) -> str:
        if not self.n_ratings:
            return "No likes yet."
        likes = f"{self.n_likes:,} {'item' if self.n_likes == 1 else 'items'}"
        counts = f"Likes {likes}" + (f" of {self.n_ratings:,} rated" if self.n_ratings > self.n_likes else "")
        return f"{counts}, with a taste for {' and '.join(self.kinds)}." if self.kinds else f"{counts}."

    @property
    def label(self) -> str:
        return " · ".join(filter(None, [self.name, ", ".join(self.kinds), *self.favorites[:1]]))


def user_name(user_id: object) -> str:
    """A bare number reads badly, and a name needs no prefix."""
    return f"User {user_id}" if str(user_id)[:1].isdigit() else str(user_id)


def describe_item(ratings: Ratings, item: int) -> str:
    """The item's genres or categories."""
    return ", ".join(Tastes.of(ratings).kinds_of(item))


class Tastes:
    @classmethod
    def of(cls, ratings: Ratings) -> Tastes:
        return ratings.derived.get("tastes", lambda: cls(ratings))

    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self.kinds, self._item_kinds = _kinds(ratings.items)
        self._usual_shares = ratings.like_counts @ self._item_kinds / max(ratings.likes.nnz, 1)
        # A telling favorite is one that people know, but that not everyone likes.
        share = ratings.like_counts / (ratings.like_counts.max() + 1)
        self._telling = np.sqrt(share) * (1 - share)

    def kinds_of(self, item: int) -> list[str]:
        return self.kinds[self._item_kinds[item] > 0].tolist()

    def portrait(self, profile: Profile, n_favorites: int = 5) -> Portrait:
        liked = profile.liked
        order = np.lexsort((-self._telling[liked], -profile.values[profile.is_like]))
        excess = self._item_kinds[liked].sum(axis=0) / max(len(liked), 1) - self._usual_shares
        kinds = [self.kinds[kind] for kind in np.argsort(-excess, kind="stable")[:2] if excess[kind] > 0]
        name = "You" if profile.user is None else user_name(profile.user_id)
        favorites = self.ratings.labels[liked[order[:n_favorites]]].tolist()
        return Portrait(name, kinds, favorites, len(liked), len(profile.items))

    def label(self, user: int) -> str:
        return self.ratings.derived.get(
            ("label", user), lambda: self.portrait(self.ratings.profile_at(user)).label
        )

    @cached_property
    def starters(self) -> list[int]:
        """A few users with a history of a readable size, something left to rate, and clear, different tastes."""
        ratings = self.ratings
        sizes = np.diff(ratings.likes.indptr)
        pool = np.flatnonzero((sizes > 0) & (np.diff(ratings.matrix.indptr) <= 0.8 * ratings.n_items))
        if not len(pool):
            return [0]
        if len(pool) > 20:
            low, high = np.quantile(sizes[pool], [0.6, 0.9], method="nearest")
            pool = pool[(sizes[pool] >= low) & (sizes[pool] <= high)][:2000]
        if len(pool) <= 20 or not len(self.kinds):
            return pool[:6].tolist()
        excess = (
            self.ratings.likes[pool] @ self._item_kinds / np.maximum(sizes[pool, None], 1)
            - self._usual_shares
        )
        clearest = np.argsort(-excess.max(axis=0), kind="stable")[:6]
        return list(dict.fromkeys(pool[excess[:, clearest].argmax(axis=0)].tolist()))

    def find_items(self, query: str, limit: int) -> Ints:
        """Items whose id is the query or whose title holds all its words, the best known first."""
        found = np.flatnonzero(_matches(self._titles, query))
        found = found[np.argsort(-self.ratings.like_counts[found], kind="stable")]
        exact = [self.ratings.item_index(query.strip())] if self.ratings.has_item(query.strip()) else []
        return pd.unique(np.concatenate([exact, found[:limit]]).astype(np.int64))[:limit]

    def find_users(self, query: str, limit: int) -> Ints:
        """Users by their id, then by how much of what they like has a matching title, genre or category."""
        ratings, name = self.ratings, query.strip().removeprefix("User ").removeprefix("user ")
        exact = [ratings.user_index(name)] if ratings.has_user(name) else []
        by_id = np.flatnonzero(_matches(self._user_names, name))[:limit]
        wanted = _matches(self._titles, query) | (self._item_kinds @ _matches(_folded(self.kinds), query) > 0)
        shares = ratings.likes @ wanted.astype(float) / (np.diff(ratings.likes.indptr) + 20)
        by_taste = np.argsort(-shares, kind="stable")[: min(limit, np.count_nonzero(shares))]
        return pd.unique(np.concatenate([exact, by_id, by_taste]).astype(np.int64))[:limit]

    @cached_property
    def _titles(self) -> pd.Series:
        return _folded(self.ratings.titles)

    @cached_property
    def _user_names(self) -> pd.Series:
        return _folded(self.ratings.user_ids)


def compare(profile: Profile, other: Profile) -> pd.DataFrame:
    """The items both rated, best known first: title, rating, other_rating, liked, other_liked."""
    items, own, theirs = np.intersect1d(profile.items, other.items, return_indices=True)
    columns = {
        "title": profile.ratings.labels[items],
        "rating": profile.values[own],
        "other_rating": other.values[theirs],
        "liked": profile.is_like[own],
        "other_liked": other.is_like[theirs],
    }
    order = np.argsort(-profile.ratings.like_counts[items], kind="stable")
    return pd.DataFrame(columns).iloc[order].reset_index(drop=True)


def _kinds(items: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The values of the first attribute that sorts items into kinds, and an items × kinds table of 0 and 1."""
    for column in items.drop(columns="title").select_dtypes(exclude=["number", "datetime", "bool"]):
        codes, combinations = pd.factorize(items[column])
        parts = pd.Series(combinations.astype(str)).str.split("|").explode().str.strip()
        parts = parts[(parts != "") & ~parts.str.fullmatch(r"[\d.,\s-]+")]
        kinds, names = pd.factorize(parts)
        if 1 < len(names) <= min(_MOST_KINDS, len(items) / 2):
            shape = len(combinations) + 1, len(names)  # the last row is for items without a value
            table = sparse.coo_array((np.ones(len(kinds), bool), (parts.index, kinds)), shape).toarray()
            return names.to_numpy(object), table[codes].astype(np.float32)
    return np.empty(0, object), np.zeros((len(items), 0), np.float32)


def _folded(texts: np.ndarray) -> pd.Series:
    """Without case and accents, so that "amelie" finds "Amélie"."""
    return (
        pd.Series(texts, dtype="str")
        .astype(str)
        .str.normalize("NFKD")
        .str.replace("[\u0300-\u036f]", "", regex=True)
        .str.lower()
    )


def _matches(texts: pd.Series, query: str) -> Flags:
    found = np.ones(len(texts), bool)
    for word in _folded(np.array([query], object))[0].split()[:10]:
        found &= texts.str.contains(word, regex=False).to_numpy(bool)
    return found
