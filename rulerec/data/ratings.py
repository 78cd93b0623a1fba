"""Who rated what, and which of those ratings are likes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Id, Ints, Objects
from rulerec.core.csr import by_rows, keep_entries, row_sums
from rulerec.core.errors import SettingError, UnknownItemError, UnknownUserError
from rulerec.core.memo import Memo
from rulerec.data.frames import Encoded, align_items, encode_frame
from rulerec.data.ids import id_text
from rulerec.data.summary import ImportSummary

# "likes": every row is a like. "binary": 1 is a like and 0 a dislike. "ratings": any other scale.
Kind = Literal["likes", "binary", "ratings"]


def reaches(values: Floats, thresholds: Floats | float) -> Flags:
    """At or above the threshold, allowing for a mean's rounding: the mean of three 0.1s is above 0.1."""
    return values >= _least(thresholds)


def _least(thresholds: Floats | float) -> Floats:
    return thresholds - 1e-12 * np.abs(thresholds) - 1e-15


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """A users × items matrix that never changes. Both axes are in the natural order of their ids.

    In the library, `user` and `item` as `int` are positions on these axes; `Id` is what the data calls them.
    """

    matrix: sparse.csr_array
    user_ids: Objects
    item_ids: Objects
    items: pd.DataFrame  # a row per item: title, then any attributes
    kind: Kind
    like_threshold: float | None = None
    timestamps: Floats | None = None  # seconds, one for each entry of matrix.data
    summary: ImportSummary | None = None
    # What higher layers derive from this data, such as neighbors. It is freed with the data.
    derived: Memo = field(init=False)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, items: pd.DataFrame | None = None, *, like_threshold: float | None = None
    ) -> Ratings:
        """From the columns `user_id`, `item_id` and, optionally, `rating` and `timestamp`.

        `items` holds `item_id`, `title` and any attributes. `like_threshold` replaces each user's own mean.
        """
        return cls.from_encoded(encode_frame(frame), items, like_threshold)

    @classmethod
    def from_encoded(
        cls, encoded: Encoded, items: pd.DataFrame | None, like_threshold: float | None
    ) -> Ratings:
        matrix, user_ids, item_ids, timestamps, summary = encoded
        kind, table = _kind(matrix.data), align_items(items, item_ids)
        return cls(matrix, user_ids, item_ids, table, kind, like_threshold, timestamps, summary)

    def __post_init__(self) -> None:
        object.__setattr__(self, "derived", Memo(megabytes=160 + self.n_ratings // 10_000))
        threshold = self.like_threshold
        if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
            raise SettingError(f"like_threshold must be a number, or None for own means; got {threshold!r}.")

    def __repr__(self) -> str:
        return f"<Ratings: {self.n_users:,} users, {self.n_items:,} items, {self.n_ratings:,} ratings>"

    @property
    def n_users(self) -> int:
        return self.matrix.shape[0]

    @property
    def n_items(self) -> int:
        return self.matrix.shape[1]

    @property
    def n_ratings(self) -> int:
        return self.matrix.nnz

    @property
    def density(self) -> float:
        return self.n_ratings / (self.n_users * self.n_items)

    @property
    def fixed_threshold(self) -> float | None:
        """The like threshold that everyone shares, or None where each user has their own mean."""
        if self.like_threshold is not None:
            return self.like_threshold
        return None if self.kind == "ratings" else 1.0

    @property
    def like_rule(self) -> str:
        if self.like_threshold is not None:
            return f"A rating of {self.like_threshold:g} or more is a like."
        return {
            "likes": "Every row is a like.",
            "binary": "1 is a like and 0 is a dislike.",
            "ratings": "A rating at or above the user's own mean is a like.",
        }[self.kind]

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest rating."""
        if self.kind != "ratings" or not self.n_ratings:
            return 0.0, 1.0
        return float(self.matrix.data.min()), float(self.matrix.data.max())

    @cached_property
    def sums(self) -> Floats:
        return row_sums(self.matrix.indptr, self.matrix.data)

    @cached_property
    def means(self) -> Floats:
        return self.sums / np.maximum(np.diff(self.matrix.indptr), 1)

    @cached_property
    def thresholds(self) -> Floats:
        """Each user's like threshold."""
        fixed = self.fixed_threshold
        return self.means if fixed is None else np.full(self.n_users, float(fixed))

    @cached_property
    def is_like(self) -> Flags:
        """A flag for each entry of `matrix.data`."""
        data, least = self.matrix.data, _least(self.thresholds)

        def judge(rows: slice, entries: slice, starts: Ints) -> Flags:
            return data[entries] >= np.repeat(least[rows], np.diff(starts))

        return np.concatenate(by_rows(judge, self.matrix.indptr))

    @cached_property
    def likes(self) -> sparse.csr_array:
        """Users × items, with a 1 for each like: the transactions."""
        matrix = self.matrix
        flags = sparse.csr_array((self.is_like, matrix.indices, matrix.indptr), matrix.shape)
        liked = keep_entries(flags, self.is_like)
        return sparse.csr_array((np.ones(liked.nnz), liked.indices, liked.indptr), matrix.shape)

    @cached_property
    def like_counts(self) -> Ints:
        return np.bincount(self.likes.indices, minlength=self.n_items)

    @cached_property
    def user_column(self) -> ExtensionArray:
        """The ids as a frame holds them, so that every table has the same dtype, even an empty one."""
        return pd.Series(self.user_ids).infer_objects().array

    @cached_property
    def item_column(self) -> ExtensionArray:
        return pd.Series(self.item_ids).infer_objects().array

    @cached_property
    def titles(self) -> Objects:
        return self.items["title"].to_numpy(object)

    @cached_property
    def labels(self) -> Objects:
        """Titles that tell items apart: a title that several share is followed by the id."""
        labels = self.titles.copy()
        for item in np.flatnonzero(self.items["title"].duplicated(keep=False)):
            labels[item] = f"{labels[item]} [{self.item_ids[item]}]"
        return labels

    @cached_property
    def _user_positions(self) -> dict[str, int]:
        return dict(zip(map(str, self.user_ids), itertools.count()))

    @cached_property
    def _item_positions(self) -> dict[str, int]:
        return dict(zip(map(str, self.item_ids), itertools.count()))

    def has_user(self, user_id: Id) -> bool:
        return id_text(user_id) in self._user_positions

    def has_item(self, item_id: Id) -> bool:
        return id_text(item_id) in self._item_positions

    def user_index(self, user_id: Id) -> int:
        if (user := self._user_positions.get(id_text(user_id))) is None:
            raise UnknownUserError(_unknown("user", user_id, self.user_ids))
        return user

    def item_index(self, item_id: Id) -> int:
        if (item := self._item_positions.get(id_text(item_id))) is None:
            raise UnknownItemError(_unknown("item", item_id, self.item_ids))
        return item

    def label(self, item_id: Id) -> str:
        return self.labels[self.item_index(item_id)]

    def join_labels(self, item_ids: Iterable[Id], separator: str = " + ") -> str:
        """An itemset in words. Titles hold commas, so the default separator is a plus."""
        return separator.join(self.labels[item] for item in sorted(map(self.item_index, item_ids)))

    def profile(self, user_id: Id | None = None) -> Profile:
        """A user's ratings, to edit for a what-if. Without an id, a visitor who has rated nothing."""
        if user_id is None:
            return Profile(self, np.empty(0, np.int32), np.empty(0), self.fixed_threshold)
        return self.profile_at(self.user_index(user_id))

    def profile_at(self, user: int) -> Profile:
        row = slice(*self.matrix.indptr[user : user + 2])
        threshold = float(self.thresholds[user])
        return Profile(self, self.matrix.indices[row], self.matrix.data[row], threshold, int(user))

    def subset(self, keep: Flags) -> Ratings:
        """The flagged entries of `matrix.data`, on the same axes. Means and likes come from those alone."""
        timestamps = None if self.timestamps is None else self.timestamps[keep]
        return replace(self, matrix=keep_entries(self.matrix, keep), timestamps=timestamps, summary=None)

    def to_frame(self) -> pd.DataFrame:
        """A row per rating: user_id, item_id, rating, liked, and timestamp where there is one."""
        columns = {
            "user_id": np.repeat(self.user_ids, np.diff(self.matrix.indptr)),
            "item_id": self.item_ids[self.matrix.indices],
            "rating": self.matrix.data,
            "liked": self.is_like,
        }
        if self.timestamps is not None:
            columns["timestamp"] = self.timestamps
        return pd.DataFrame(columns).infer_objects()


def _kind(values: Floats) -> Kind:
    for some in (values[:1000], values):  # most ratings give themselves away at once
        ones = some == 1
        if not (ones | (some == 0)).all():
            return "ratings"
    return "likes" if ones.all() else "binary"


def _unknown(noun: str, value: Id, ids: Objects) -> str:
    examples = ", ".join(repr(known) for known in ids[:3])
    return f"There is no {noun} {value!r} in this data. Use one of its {len(ids):,} ids, such as {examples}."


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """One person's ratings. Each edit returns a new profile, and the data stays as it is."""

    ratings: Ratings
    items: Ints  # ascending positions
    values: Floats
    threshold: float | None  # None: a visitor's own mean, which moves with their ratings
    user: int | None = None  # the row it came from, which is never its neighbor
    taken_back: frozenset[int] = frozenset()
    edited: bool = False

    def __repr__(self) -> str:
        who = "a visitor" if self.user is None else f"user {self.user_id!r}"
        return f"<Profile of {who}: {len(self.items):,} ratings, {len(self.liked):,} likes>"

    @property
    def user_id(self) -> Id | None:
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
        return self.user, self.items.tobytes(), self.values.tobytes(), self.taken_back

    @cached_property
    def is_like(self) -> Flags:
        if self.threshold is not None:
            return reaches(self.values, self.threshold)
        return reaches(self.values, self.values.sum() / max(len(self.values), 1))

    @cached_property
    def liked(self) -> Ints:
        return self.items[self.is_like]

    @property
    def likes(self) -> list[Id]:
        return self.ratings.item_ids[self.liked].tolist()

    @cached_property
    def seen(self) -> Ints:
        """What is never recommended: items rated either way, and items taken back."""
        return np.union1d(self.items, list(self.taken_back)) if self.taken_back else self.items

    def without(self, *item_ids: Id) -> Profile:
        """Take ratings back. An item that is not rated has none, and stays as it is."""
        gone = (
            np.intersect1d([self.ratings.item_index(item) for item in item_ids], self.items)
            .astype(int)
            .tolist()
        )
        keep = ~np.isin(self.items, gone)
        return self._with(self.items[keep], self.values[keep], self.taken_back.union(gone))

    def rate(self, item_id: Id, rating: float) -> Profile:
        """Add a rating, or replace one."""
        if not isinstance(rating, Real) or not math.isfinite(rating):
            raise SettingError(f"A rating must be a finite number; got {rating!r}.")
        item = self.ratings.item_index(item_id)
        others = self.items != item
        items, values = self.items[others], self.values[others]
        at = int(np.searchsorted(items, item))
        return self._with(np.insert(items, at, item), np.insert(values, at, rating), self.taken_back - {item})

    def like(self, *item_ids: Id) -> Profile:
        """Give items the highest rating of the scale."""
        profile = self
        for item_id in item_ids:
            profile = profile.rate(item_id, self.ratings.scale[1])
        return profile

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "item_id": self.ratings.item_ids[self.items],
                "title": self.ratings.titles[self.items],
                "rating": self.values,
                "liked": self.is_like,
            }
        ).infer_objects()

    def _with(self, items: Ints, values: Floats, taken_back: frozenset[int]) -> Profile:
        return replace(self, items=items, values=values, taken_back=taken_back, edited=True)
