"""People and items in words."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.data.catalog import Kinds
from rulerec.data.kinds import broad_kinds, narrow_kinds
from rulerec.data.ratings import Profile, Ratings
from rulerec.data.words import Words

_FEW_USERS = 20  # too few to choose among
_STARTERS = 6


class Portrait(NamedTuple):
    """A person's tastes in a few words."""

    name: str
    kinds: list[str]  # the genres or categories they favor
    favorites: list[str]
    n_likes: int
    n_ratings: int
    words: Words

    @property
    def summary(self) -> str:
        """A sentence, such as "Liked 40 films of 70 rated, with a taste for Crime."."""
        if not self.n_ratings:
            return f"No {self.words.likes} yet."
        sentence = f"{self.words.one_liked.capitalize()} {self.words.count_items(self.n_likes)}"
        if self.n_ratings > self.n_likes:
            sentence += f" of {self.n_ratings:,} rated"
        if self.kinds:
            joint = ", and for " if any(" and " in kind for kind in self.kinds) else " and "
            sentence += f", with a taste for {joint.join(self.kinds)}"
        return f"{sentence}."

    @property
    def label(self) -> str:
        """One line for a list of people."""
        return " · ".join(filter(None, [self.name, ", ".join(self.kinds), *self.favorites[:1]]))


def user_noun(ratings: Ratings) -> str:
    """What stands before a user's number: "User", "Customer" or "Basket"."""
    return ratings.words.user.capitalize() if ratings.who in ("customers", "baskets") else "User"


def user_name(user_id: object, ratings: Ratings) -> str:
    """A user as a page calls them. A bare number reads badly, and a name needs no prefix."""
    return f"{user_noun(ratings)} {user_id}" if str(user_id)[:1].isdigit() else str(user_id)


def describe_item(ratings: Ratings, item: int) -> str:
    """The item's genres or categories."""
    return ", ".join(Tastes.of(ratings).categories.of(item))


class Tastes:
    """Describes the users and items of one data set."""

    @classmethod
    def of(cls, ratings: Ratings) -> Tastes:
        """The one that is kept with the data."""
        return ratings.derived.get("tastes", lambda: cls(ratings))

    def __init__(self, ratings: Ratings) -> None:
        self.ratings = ratings
        self.kinds = broad_kinds(ratings.items)
        self._item_kinds = self.kinds.table.toarray()
        self._usual_shares = ratings.like_counts @ self._item_kinds / max(ratings.likes.nnz, 1)
        # A telling favorite is one that people know, but that not everyone likes.
        share = ratings.like_counts / (ratings.like_counts.max() + 1)
        self._telling = np.sqrt(share) * (1 - share)

    @cached_property
    def categories(self) -> Kinds:
        """The finest kinds that the data has: a shop's categories, where `kinds` are its departments."""
        return narrow_kinds(self.ratings.items, self.kinds)

    def portrait(self, profile: Profile, n_favorites: int = 5) -> Portrait:
        """The two kinds that someone likes most beyond the usual, and their most telling favorites."""
        liked = profile.liked
        order = np.lexsort((-self._telling[liked], -profile.values[profile.is_like]))
        excess = self._item_kinds[liked].sum(axis=0) / max(len(liked), 1) - self._usual_shares
        favored = np.argsort(-excess, kind="stable")[:2]
        kinds = self.kinds.names[favored[excess[favored] > 0]].tolist()
        name = "You" if profile.user is None else user_name(profile.user_id, self.ratings)
        favorites = self.ratings.labels[liked[order[:n_favorites]]].tolist()
        return Portrait(name, kinds, favorites, len(liked), len(profile.items), self.ratings.words)

    def label(self, user: int) -> str:
        """The one-line portrait of the user at this position."""
        return self.ratings.derived.get(
            ("label", user), lambda: self.portrait(self.ratings.profile_at(user)).label
        )

    @cached_property
    def starters(self) -> list[int]:
        """A few users with a history of a readable size, something left to rate, and clear, different tastes."""
        ratings = self.ratings
        sizes = np.diff(ratings.likes.indptr)
        has_items_left = np.diff(ratings.matrix.indptr) <= 0.8 * ratings.n_items
        pool = np.flatnonzero((sizes > 0) & has_items_left)
        if not len(pool):
            return [0]
        if len(pool) > _FEW_USERS:
            low, high = np.quantile(sizes[pool], [0.6, 0.9], method="nearest")
            pool = pool[(sizes[pool] >= low) & (sizes[pool] <= high)][:2000]
        if len(pool) <= _FEW_USERS or not len(self.kinds.names):
            return pool[:_STARTERS].tolist()
        shares = ratings.likes[pool] @ self._item_kinds / sizes[pool, None]
        excess = shares - self._usual_shares
        clearest_kinds = np.argsort(-excess.max(axis=0), kind="stable")[:_STARTERS]
        top_fans = pool[excess[:, clearest_kinds].argmax(axis=0)]
        return list(dict.fromkeys(top_fans.tolist()))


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
