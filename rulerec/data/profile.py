"""One person's ratings, to edit for a what-if."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.csr import keep_entries
from rulerec.core.errors import SettingError
from rulerec.data.likes import reaches

if TYPE_CHECKING:
    from rulerec.data.ratings import Ratings


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """One person's ratings, from `ratings.profile`. Each edit returns a new profile, and the data stays as it is.

    Attributes
    ----------
    items, values : ndarray
        The positions of the rated items, ascending, and their ratings.
    liked : ndarray
        The positions of the liked items. `likes` has their ids.
    times : ndarray or None
        When each of `items` was rated. Ratings added by hand are the newest, and equally new.
    threshold : float or None
        The least rating that is a like. None stands for a visitor's own mean, which moves with their
        ratings.
    user : int or None
        The row of the matrix that it came from, which is never its own neighbor. None for a visitor.
    taken_back, by_hand : frozenset
        The positions of the items whose rating an edit took back, and of those that an edit rated.

    Examples
    --------
    >>> rr.load_sample("toy").profile("User1").without("Item1").like("Item8").likes
    ['Item3', 'Item8']
    """

    ratings: Ratings
    items: Ints
    values: Floats
    threshold: float | None
    user: int | None = None
    taken_back: frozenset[int] = frozenset()
    edited: bool = False
    by_hand: frozenset[int] = frozenset()

    def __repr__(self) -> str:
        who = "a visitor" if self.user is None else f"user {self.user_id!r}"
        return f"<Profile of {who}: {len(self.items):,} ratings, {len(self.liked):,} likes>"

    @property
    def user_id(self) -> Id | None:
        """The id of the user that it came from; None for a visitor."""
        return None if self.user is None else self.ratings.user_ids[self.user]

    @property
    def is_stored(self) -> bool:
        """Whether this is a user's row exactly as the data holds it."""
        return self.user is not None and not self.edited

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for equal profiles on the same data."""
        if self.is_stored:
            return (self.user,)
        return (
            self.user,
            self.items.tobytes(),
            self.values.tobytes(),
            self.threshold,
            self.taken_back,
            self.by_hand,
        )

    @cached_property
    def is_like(self) -> Flags:
        """A flag for each of `items`."""
        if self.threshold is not None:
            return reaches(self.values, self.threshold)
        return reaches(self.values, self.values.sum() / max(len(self.values), 1))

    @cached_property
    def times(self) -> Floats | None:
        """When each of `items` was rated, if the data has times. Those rated by hand all are at `ratings.now`."""
        ratings = self.ratings
        if ratings.timestamps is None:
            return None
        times = np.full(len(self.items), ratings.now)
        if self.user is not None:
            stored = slice(*ratings.matrix.indptr[self.user : self.user + 2])
            is_from_data = ~np.isin(self.items, list(self.by_hand))
            places = np.searchsorted(ratings.matrix.indices[stored], self.items[is_from_data])
            times[is_from_data] = ratings.timestamps[stored][places]
        return times

    @cached_property
    def orders(self) -> sparse.csr_array:
        """Orders × items, the oldest first, with a 1 for each like. Likes added by hand are the last order."""
        n_items = self.ratings.n_items
        stored = sparse.csr_array((0, n_items))
        if self.user is not None:
            stored = self.ratings.orders.of_user(self.user)
        if self.is_stored:
            return stored
        if stored.nnz:
            stored = keep_entries(stored, np.isin(stored.indices, self.liked))
        is_by_hand = np.isin(self.liked, list(self.by_hand))
        is_in_no_order = ~np.isin(self.liked, stored.indices)  # a like only since the threshold was lowered
        added = self.liked[is_by_hand | is_in_no_order]
        if not len(added):
            return stored
        last = sparse.csr_array((np.ones(len(added)), added.astype(np.int32), [0, len(added)]), (1, n_items))
        return sparse.vstack([stored, last], format="csr")

    @cached_property
    def liked(self) -> Ints:
        """The positions of the liked items."""
        return self.items[self.is_like]

    @property
    def likes(self) -> list[Id]:
        """The ids of the liked items."""
        return self.ratings.item_ids[self.liked].tolist()

    @cached_property
    def seen(self) -> Ints:
        """What is never recommended: items rated either way, and items taken back."""
        return np.union1d(self.items, list(self.taken_back)) if self.taken_back else self.items

    def without(self, *item_ids: Id) -> Profile:
        """Take ratings back. Those items are still never recommended."""
        is_gone = np.isin(self.items, [self.ratings.item_index(item) for item in item_ids])
        gone = self.items[is_gone].tolist()
        return replace(
            self,
            items=self.items[~is_gone],
            values=self.values[~is_gone],
            taken_back=self.taken_back.union(gone),
            by_hand=self.by_hand.difference(gone),
            edited=True,
        )

    def rate(self, item_id: Id, rating: float) -> Profile:
        """Add a rating on the data's own scale, or replace one."""
        _check_rating(rating)
        item = self.ratings.item_index(item_id)
        others = self.items != item
        items, values = self.items[others], self.values[others]
        place = int(np.searchsorted(items, item))
        return replace(
            self,
            items=np.insert(items, place, item),
            values=np.insert(values, place, rating),
            taken_back=self.taken_back - {item},
            by_hand=self.by_hand | {item},
            edited=True,
        )

    def like(self, *item_ids: Id) -> Profile:
        """Give items the highest rating of the scale."""
        profile = self
        for item_id in item_ids:
            profile = profile.rate(item_id, self.ratings.scale[1])
        return profile

    def with_threshold(self, rating: float) -> Profile:
        """Count ratings from this one up as likes, in place of the person's mean."""
        _check_rating(rating)
        return replace(self, threshold=float(rating), edited=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each rated item: `item_id`, `title`, `rating` and `liked`."""
        return pd.DataFrame(
            {
                "item_id": self.ratings.item_ids[self.items],
                "title": self.ratings.titles[self.items],
                "rating": self.values,
                "liked": self.is_like,
            }
        ).infer_objects()


def _check_rating(rating: object) -> None:
    if not isinstance(rating, Real) or not math.isfinite(rating):
        raise SettingError(f"A rating must be a finite number; got {rating!r}.")
