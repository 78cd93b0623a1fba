"""Who rated what, and which of those ratings are likes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Id, Ints, Objects
from rulerec.core.csr import by_rows, keep_entries, row_sums
from rulerec.core.errors import DataError, SettingError, UnknownItemError, UnknownUserError
from rulerec.core.memo import Memo
from rulerec.core.messages import Setting
from rulerec.data.frames import Encoded, align_items, rows_of_frame
from rulerec.data.ids import Axis, id_text
from rulerec.data.likes import Kind, kind_of, least_like, reaches
from rulerec.data.matrix import NO_USER, all_but, blank_rows, tally, without_empty_lines
from rulerec.data.orders import Orders, order_axis, order_numbers
from rulerec.data.profile import Profile
from rulerec.data.rows import Rows
from rulerec.data.summary import ImportSummary
from rulerec.data.times import Moment, as_seconds, day_text
from rulerec.data.words import WORDS, Who, Words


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
    who: Who = "users"  # what a row of the matrix stands for
    currency: str | None = None  # of the prices, only if the data gave it
    min_quantity: float | None = None  # the least total count that is a like
    # None where the matrix says all that the rows did, so that plain ratings take no more memory.
    kept_rows: Rows | None = None
    # What higher layers derive from this data, such as neighbors. It is freed with the data.
    derived: Memo = field(init=False)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, items: pd.DataFrame | None = None, *, like_threshold: float | None = None
    ) -> Ratings:
        """From the columns `user_id`, `item_id` and, optionally, `rating` and `timestamp`.

        `items` holds `item_id`, `title` and any attributes. `like_threshold` replaces each user's own mean.
        """
        return cls.from_rows(rows_of_frame(frame), items, like_threshold=like_threshold)

    @classmethod
    def from_rows(
        cls,
        rows: Rows,
        items: pd.DataFrame | None = None,
        *,
        like_threshold: float | None = None,
        min_quantity: float | None = None,
        who: Who | None = None,
        currency: str | None = None,
        summary: ImportSummary | None = None,
        lines: Ints | None = None,
    ) -> Ratings:
        """The one way in for all data: drop rows with blanks, derive the matrix, and account for each row.

        `summary` is an account to complete, in which the rows go by their `lines`, or else count from 1.
        """
        summary = summary or ImportSummary(0)
        lines = np.arange(1, len(rows) + 1) if lines is None else lines
        blanks = blank_rows(rows)
        if blanks:
            _record_dropped(summary, blanks, lines)
            left = all_but(blanks, len(rows))
            rows, lines = rows.take(left), lines[left]
        if items is not None or rows.catalog is None:
            rows = replace(rows, catalog=align_items(items, rows.items.ids))
        assert rows.catalog is not None

        found = tally(rows, min_quantity)
        _record_dropped(summary, found.dropped, lines)
        summary.kept, summary.merged = found.matrix.nnz, lines[found.merged]
        if not summary.kept:
            causes = "; ".join(f"{len(lost):,} with {reason}" for reason, lost in summary.dropped.items())
            raise DataError(
                f"No row can be used{f' ({causes})' if causes else ''}. Check that the right columns are filled."
            )
        if NO_USER in found.dropped:
            summary.notes.append("A row with no user counts only as part of its order.")

        has_order_lines = rows.orders is not None or bool(rows.numbers.keys() - {"rating", "timestamp"})
        has_history = rows.times is not None and len(found.merged) > 0
        matrix, held_users, held_items = without_empty_lines(found.matrix)
        ratings = cls(
            matrix,
            rows.users.ids[held_users],
            rows.items.ids[held_items],
            rows.catalog.iloc[held_items].reset_index(drop=True),
            kind_of(matrix.data),
            like_threshold,
            found.timestamps,
            summary,
            who or ("customers" if has_order_lines and "rating" not in rows.numbers else "users"),
            currency,
            min_quantity,
            rows if has_order_lines or has_history else None,
        )
        summary.like_rule = summary.like_rule or ratings.like_rule
        return ratings

    @classmethod
    def from_encoded(
        cls, encoded: Encoded, items: pd.DataFrame | None, like_threshold: float | None
    ) -> Ratings:
        matrix, user_ids, item_ids, timestamps, summary = encoded
        kind, table = kind_of(matrix.data), align_items(items, item_ids)
        return cls(matrix, user_ids, item_ids, table, kind, like_threshold, timestamps, summary)

    def __post_init__(self) -> None:
        object.__setattr__(self, "derived", Memo(megabytes=160 + self.n_ratings // 10_000))
        threshold = self.like_threshold
        if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
            raise SettingError(
                Setting("like_threshold"), f" must be a number, or None for own means; got {threshold!r}."
            )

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
        if self.min_quantity is not None:
            return f"A total count of {self.min_quantity:g} or more is a like."
        if self.kind == "likes" and self.kept_rows is not None and "quantity" in self.kept_rows.numbers:
            return "Any count above 0 is a like."
        return {
            "likes": "Every row is a like.",
            "binary": "1 is a like and 0 is a dislike.",
            "ratings": "A rating at or above the user's own mean is a like.",
        }[self.kind]

    @property
    def words(self) -> Words:
        """What to call things in a sentence: customers bought, baskets hold, viewers liked."""
        return WORDS[self.who]

    @property
    def has_users(self) -> bool:
        """Whether the rows of the matrix are people, and not mere baskets."""
        return self.who != "baskets"

    @property
    def has_orders(self) -> bool:
        """Whether the users' purchases fall into orders, by an order column or by day."""
        named = self.kept_rows is not None and self.kept_rows.orders is not None
        return self.has_users and (named or (self.kind == "likes" and self.timestamps is not None))

    @cached_property
    def has_repeats(self) -> bool:
        """Whether someone took an item in more than one order."""
        if self.kept_rows is None or not self.has_orders or self.kind != "likes":
            return False
        return self.orders.items.nnz > self.n_ratings

    @property
    def has_prices(self) -> bool:
        """Whether the rows have prices."""
        return self.kept_rows is not None and "price" in self.kept_rows.numbers

    @cached_property
    def time_span(self) -> tuple[float, float] | None:
        """The first and the last time of a user's rating or purchase, in seconds; None without times."""
        if self.timestamps is None or np.isnan(self.timestamps).all():
            return None
        times = self.timestamps if self.kept_rows is None else self.kept_rows.times
        assert times is not None
        return float(np.nanmin(times)), float(np.nanmax(self.timestamps))

    @property
    def now(self) -> float:
        """A second after the last rating or purchase: the time of whatever is added by hand."""
        return self.time_span[1] + 1 if self.time_span else 0.0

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
        data, least = self.matrix.data, least_like(self.thresholds)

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
        rows = self.kept_rows
        if rows is not None:
            rows = rows.take(np.append(keep, False)[self.entry_of_row])
        matrix = keep_entries(self.matrix, keep)
        return replace(self, matrix=matrix, timestamps=timestamps, summary=None, kept_rows=rows)

    def without_times(self) -> Ratings:
        """The matrix alone, with no times, orders or prices."""
        if self.timestamps is None and self.kept_rows is None:
            return self
        return replace(self, timestamps=None, kept_rows=None)

    @property
    def rows(self) -> Rows:
        """The cleaned rows, with repeats, returns and guests' lines."""
        if self.kept_rows is not None:
            return self.kept_rows
        numbers = {} if self.kind == "likes" else {"rating": self.matrix.data}
        if self.timestamps is not None:
            numbers["timestamp"] = self.timestamps
        users, items = Axis(self.entry_users, self.user_ids), Axis(self.matrix.indices, self.item_ids)
        return Rows(users, items, numbers=numbers, catalog=self.items)

    @property
    def entry_users(self) -> Ints:
        """The user of each entry of `matrix.data`, as `matrix.indices` has its item."""
        return np.repeat(np.arange(self.n_users, dtype=np.int32), np.diff(self.matrix.indptr))

    @cached_property
    def entry_of_row(self) -> Ints:
        """For each of `rows`, its entry in `matrix.data`; -1 for a guest's row and an item not held."""
        if self.kept_rows is None:
            return np.arange(self.n_ratings)
        users = self.kept_rows.users.on(self.user_ids).codes.astype(np.int64)
        items = self.kept_rows.items.on(self.item_ids).codes
        entries = pd.Index(self.entry_users.astype(np.int64) * self.n_items + self.matrix.indices)
        return entries.get_indexer(np.where((users < 0) | (items < 0), -1, users * self.n_items + items))

    @cached_property
    def spend(self) -> Floats | None:
        """For each entry of `matrix.data`, the money spent less returns; None without prices."""
        if not self.has_prices:
            return None
        return np.bincount(self.entry_of_row + 1, self.rows.spend, self.n_ratings + 1)[1:]

    @cached_property
    def orders(self) -> Orders:
        """Each user's orders in the order of time, holding the items that they like and did not send back."""
        is_taken = np.append(self.is_like, False)[self.entry_of_row] & ~(self.rows.quantities < 0)
        rows, entries = self.rows.take(is_taken), self.entry_of_row[is_taken]
        times = np.full(len(rows), np.nan) if rows.times is None else rows.times
        users, items = self.entry_users[entries], self.matrix.indices[entries]
        return Orders.of(users, items, order_numbers(rows), times, self.matrix.shape)

    def by_order(self) -> Ratings:
        """The same data with each order as a basket."""
        return self._by_order if self.has_users else self

    @cached_property
    def _by_order(self) -> Ratings:
        rows = self.rows
        if "rating" in rows.numbers:
            # A guest has no mean of their own, so everyone's stands in.
            for_guests = self.matrix.data.mean() if self.fixed_threshold is None else self.fixed_threshold
            thresholds = np.append(self.thresholds, for_guests)[rows.users.on(self.user_ids).codes]
            rows = rows.take(reaches(rows.numbers["rating"], thresholds))
        numbers = {name: values for name, values in rows.numbers.items() if name != "rating"}
        baskets = replace(rows, users=order_axis(rows), orders=None, numbers=numbers)
        return Ratings.from_rows(baskets, who="baskets", currency=self.currency)

    def before(self, date: Moment) -> Ratings:
        """The data as it stood before a moment."""
        moment, rows = as_seconds(date, "date"), self.rows
        if rows.times is None or self.time_span is None:
            raise DataError("This data has no dates, so it has no before and after.")
        if moment <= self.time_span[0]:
            raise DataError(f"No row is that early. The data starts on {day_text(self.time_span[0])}.")
        summary = ImportSummary(0, notes=[f"The rows before {pd.Timestamp(moment, unit='s')} UTC."])
        lines = np.arange(1, len(rows) + 1)
        for reason, is_out in {"no date": np.isnan(rows.times), "too late": rows.times >= moment}.items():
            if is_out.any():
                summary.dropped[reason] = lines[is_out]
        is_earlier = rows.times < moment
        return Ratings.from_rows(
            rows.take(is_earlier),
            like_threshold=self.like_threshold,
            min_quantity=self.min_quantity,
            who=self.who,
            currency=self.currency,
            summary=summary,
            lines=lines[is_earlier],
        )

    def of_rows(self, rows: Rows) -> Ratings:
        """Other rows on these axes, such as those of one period. Users and items not on them are left out."""
        users, items = rows.users.on(self.user_ids), rows.items.on(self.item_ids)
        rows = replace(rows, users=users, items=items, catalog=self.items)
        rows = rows.take((users.codes >= 0) & (items.codes >= 0))
        found = tally(rows, self.min_quantity)
        return replace(self, matrix=found.matrix, timestamps=found.timestamps, summary=None, kept_rows=rows)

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


def _record_dropped(summary: ImportSummary, dropped: dict[str, Ints], lines: Ints) -> None:
    for reason, rows in dropped.items():
        summary.dropped[reason] = np.sort(np.append(summary.dropped.get(reason, lines[:0]), lines[rows]))


def _unknown(noun: str, value: Id, ids: Objects) -> str:
    examples = ", ".join(repr(known) for known in ids[:3])
    return f"There is no {noun} {value!r} in this data. Use one of its {len(ids):,} ids, such as {examples}."
