"""Who rated what, and which of those ratings are likes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Id, Ints, Objects
from rulerec.core.csr import as_flags, keep_entries, row_sums, with_values
from rulerec.core.errors import DataError, SettingError, UnknownItemError, UnknownUserError
from rulerec.core.memo import Memo
from rulerec.core.messages import Setting
from rulerec.data.catalog import Kinds, align_items, attribute_cells, kinds_by, labels_of
from rulerec.data.cleaning import clean, rows_before
from rulerec.data.ids import Axis, id_text, positions_of
from rulerec.data.kinds import with_values_as_items
from rulerec.data.likes import Kind, kind_of, least_like, reaches
from rulerec.data.matrix import without_empty_lines
from rulerec.data.orders import Orders, as_baskets, order_numbers, stay_in_their_order
from rulerec.data.products import are_fees, have_stopped
from rulerec.data.profile import Profile
from rulerec.data.rows import Rows
from rulerec.data.summary import ImportSummary
from rulerec.data.times import Moment, are_dates, as_seconds, day_text, latest_time
from rulerec.data.words import WORDS, Who, Words


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Who rated or bought what: a users × items matrix that never changes, and the rows that it came from.

    Make one with `rr.read_ratings`, `rr.Ratings.from_frame` or `rr.load_sample`. Throughout the library, `user`
    and `item` are positions in the matrix, and `user_id` and `item_id` are what the data calls them.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array
        The ratings; 1 for a purchase. A stored 0 is a rating, and not an unknown.
    likes : scipy.sparse.csr_array
        A 1 for each like.
    like_counts : ndarray
        The number of likes of each item.
    user_ids, item_ids : ndarray
        The ids along the matrix, in natural order.
    items : DataFrame
        A row for each item: its title, then any attributes.
    kind : str
        "likes" (every entry is one), "binary" (1 and 0) or "ratings".
    like_threshold : float or None
        The least rating that is a like. None stands for each user's own mean.
    min_quantity : float or None
        The least total count that is a like. None stands for any above 0.
    timestamps : ndarray or None
        For each entry of `matrix.data`, its latest time in seconds since 1970.
    rows : Rows
        The cleaned rows. `rows.to_frame()` has `user_id`, `item_id` and, where the data has them, `order_id`,
        `rating`, `timestamp`, `quantity`, `price` and the kept columns. Σ quantity × price is net sales.
    who : str
        What a user is: "users", "viewers", "customers" or "baskets". It sets `words`.
    currency : str or None
        That of the prices, if the data gave it.
    summary : ImportSummary or None
        What became of each row of the source.

    Examples
    --------
    >>> toy = rr.load_sample("toy")
    >>> toy.n_users, toy.n_items, toy.like_rule
    (6, 8, '1 is a like and 0 is a dislike.')
    """

    matrix: sparse.csr_array
    user_ids: Objects
    item_ids: Objects
    items: pd.DataFrame
    kind: Kind
    like_threshold: float | None = None
    timestamps: Floats | None = None
    summary: ImportSummary | None = None
    who: Who = "users"
    currency: str | None = None
    min_quantity: float | None = None
    # None where the matrix says all that the rows did, so that plain ratings take no more memory.
    kept_rows: Rows | None = None
    is_from_ratings: bool = False  # whether its likes stand for ratings, and so for no purchases
    has_categories_as_items: bool = False  # as `by_attribute` makes it
    # What higher layers derive from this data, such as neighbors. It is freed with the data.
    derived: Memo = field(init=False)

    # ---- Making one

    @classmethod
    def from_frame(cls, frame: Any, items: pd.DataFrame | None = None, **options: Any) -> Ratings:
        """Read a DataFrame just as `rr.read_ratings` reads a file. Its ids keep their types.

        Parameters
        ----------
        frame : DataFrame, 2-D array or sparse matrix
            A table of any shape that a file may have. The plain column names, which never raise a question,
            are `user_id`, `item_id`, `rating`, `timestamp`, `order_id`, `quantity` and `price` (of one unit).
            An array is users × items, with 0 for no entry.
        items : DataFrame, optional
            `item_id`, `title` and any attributes.
        **options
            Those of `rr.read_ratings`, such as `like_threshold`.

        Examples
        --------
        >>> frame = pd.DataFrame({"user_id": [1, 1, 2], "item_id": ["tea", "jam", "tea"], "rating": [5, 2, 4]})
        >>> rr.Ratings.from_frame(frame, like_threshold=4).profile(1).likes
        ['tea']
        """
        from rulerec.importing.opened import read_frame  # noqa: PLC0415 (slow to import, and seldom needed)

        return read_frame(cls.from_rows, frame, items, **options)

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
        """Build ratings from coded rows. All data comes in this way; `from_frame` is the one for a table.

        `rows` may have blanks, repeats and returns. `summary` is an account of the import so far, which this
        completes, and in which each row goes by its number in `lines`. The rest become attributes.
        """
        summary = summary or ImportSummary(0)
        lines = np.arange(1, len(rows) + 1) if lines is None else lines
        catalog = rows.catalog
        if items is not None or catalog is None:
            catalog = align_items(items, rows.items.ids)
        rows, found = clean(replace(rows, catalog=catalog), min_quantity, summary, lines)

        are_purchases = rows.are_order_lines and "rating" not in rows.numbers
        has_history = rows.times is not None and len(found.merged) > 0
        matrix, held_users, held_items = without_empty_lines(found.matrix)
        ratings = cls(
            matrix,
            rows.users.ids[held_users],
            rows.items.ids[held_items],
            catalog.iloc[held_items].reset_index(drop=True),
            kind_of(matrix.data),
            like_threshold,
            found.timestamps,
            summary,
            who or ("customers" if are_purchases else "users"),
            currency,
            min_quantity,
            None if rows.fit_a_matrix and not has_history else rows,
        )
        summary.like_rule = summary.like_rule or ratings.like_rule
        return ratings

    def __post_init__(self) -> None:
        object.__setattr__(self, "derived", Memo(megabytes=160 + self.n_ratings // 10_000))
        threshold = self.like_threshold
        if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
            raise SettingError(
                Setting("like_threshold"), f" must be a number, or None for own means; got {threshold!r}."
            )

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields go to another process. Another thread may be adding to what is cached."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        return f"<Ratings: {self.n_users:,} users, {self.n_items:,} items, {self.n_ratings:,} ratings>"

    # ---- What kind of data it is

    @property
    def n_users(self) -> int:
        """The number of users."""
        return self.matrix.shape[0]

    @property
    def n_items(self) -> int:
        """The number of items."""
        return self.matrix.shape[1]

    @property
    def n_ratings(self) -> int:
        """The number of entries in the matrix."""
        return self.matrix.nnz

    @property
    def density(self) -> float:
        """The share of the matrix that is filled."""
        return self.n_ratings / (self.n_users * self.n_items)

    @property
    def fixed_threshold(self) -> float | None:
        """The like threshold that everyone shares, or None where each user has their own mean."""
        if self.like_threshold is not None:
            return self.like_threshold
        return None if self.kind == "ratings" else 1.0

    @property
    def like_rule(self) -> str:
        """What counts as a like, as a sentence."""
        if self.like_threshold is not None:
            return f"A rating of {self.like_threshold:g} or more is a like."
        like = "purchase" if self.who == "customers" else "like"
        if self.min_quantity is not None:
            return f"A total count of {self.min_quantity:g} or more is a like."
        if self.kind == "likes" and self.kept_rows is not None and "quantity" in self.kept_rows.numbers:
            return f"Any count above 0 is a {like}."
        return {
            "likes": f"Every row is a {like}.",
            "binary": "1 is a like and 0 is a dislike.",
            "ratings": "A rating at or above the user's own mean is a like.",
        }[self.kind]

    @cached_property
    def words(self) -> Words:
        """What to call things in a sentence: customers bought, baskets hold, viewers liked."""
        words = WORDS[self.who]
        if self.kept_rows is not None and self.kept_rows.owners is not None and not self.is_from_ratings:
            words = replace(words, user="order", users="orders")
        return replace(words, item="category", items="categories") if self.has_categories_as_items else words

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

    @cached_property
    def now(self) -> float:
        """A second after the last rating or purchase, passing over a few stray dates; 0 without times."""
        if self.timestamps is None or self.time_span is None:
            return 0.0
        return latest_time(self.timestamps, self.entry_users) + 1

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest rating."""
        if self.kind != "ratings" or not self.n_ratings:
            return 0.0, 1.0
        return float(self.matrix.data.min()), float(self.matrix.data.max())

    # ---- Items that are not to be offered

    @property
    def _may_be_purchases(self) -> bool:
        return self.kind == "likes" and self.who != "viewers" and not self.is_from_ratings

    @cached_property
    def fees(self) -> Flags:
        """For each item, whether it is postage, a fee or the like. Nothing that was rated is."""
        return are_fees(self.items["title"]) & self._may_be_purchases

    @cached_property
    def stopped(self) -> Flags:
        """For each item, whether it has stopped selling. Only dated orders can tell."""
        if not self._may_be_purchases or self.time_span is None or not are_dates(*self.time_span):
            return np.zeros(self.n_items, bool)
        rows = self.rows
        return have_stopped(rows, self.now)[positions_of(self.item_ids, rows.items.ids)]

    # ---- Likes

    @cached_property
    def sums(self) -> Floats:
        """The sum of each user's ratings."""
        return row_sums(self.matrix.indptr, self.matrix.data)

    @cached_property
    def means(self) -> Floats:
        """Each user's mean rating; 0 for one who has none."""
        return self.sums / np.maximum(np.diff(self.matrix.indptr), 1)

    @cached_property
    def thresholds(self) -> Floats:
        """Each user's like threshold."""
        fixed = self.fixed_threshold
        return self.means if fixed is None else np.full(self.n_users, float(fixed))

    @cached_property
    def is_like(self) -> Flags:
        """A flag for each entry of `matrix.data`."""
        return self.matrix.data >= np.repeat(least_like(self.thresholds), np.diff(self.matrix.indptr))

    @cached_property
    def likes(self) -> sparse.csr_array:
        """Users × items, with a 1 for each like: the transactions."""
        liked = self.matrix if self.is_like.all() else keep_entries(self.matrix, self.is_like)
        return with_values(liked, np.ones(liked.nnz))

    @cached_property
    def fans(self) -> sparse.csr_array:
        """The likes turned round: items × users, with True for each. An item's users ascend."""
        return as_flags(self.likes).T.tocsr()

    @cached_property
    def like_counts(self) -> Ints:
        """The number of likes of each item."""
        return np.bincount(self.likes.indices, minlength=self.n_items)

    # ---- Ids, titles and profiles

    @cached_property
    def user_column(self) -> ExtensionArray:
        """The user ids as a frame holds them, so that every table has the same dtype, even an empty one."""
        return pd.Series(self.user_ids).infer_objects().array

    @cached_property
    def item_column(self) -> ExtensionArray:
        """The item ids as a frame holds them."""
        return pd.Series(self.item_ids).infer_objects().array

    @cached_property
    def titles(self) -> Objects:
        """Each item's title, or else its id as text."""
        return self.items["title"].to_numpy(object)

    @cached_property
    def labels(self) -> Objects:
        """Each item's `label`."""
        return labels_of(self.items["title"], self.item_ids)

    @property
    def attributes(self) -> list[str]:
        """The names of the item table's columns but the title."""
        return [str(column) for column in self.items.columns if column != "title"]

    def attribute_values(self, attribute: str) -> Kinds:
        """The values of an attribute (`names`), and which items have each (`table`). A cell may hold several."""
        return self.derived.get((Kinds, attribute), lambda: kinds_by(attribute_cells(self.items, attribute)))

    @cached_property
    def _user_positions(self) -> dict[str, int]:
        return dict(zip(map(str, self.user_ids), itertools.count()))

    @cached_property
    def _item_positions(self) -> dict[str, int]:
        return dict(zip(map(str, self.item_ids), itertools.count()))

    def has_user(self, user_id: Id) -> bool:
        """Whether the data has this user. 42 and "42" are the same id."""
        return id_text(user_id) in self._user_positions

    def has_item(self, item_id: Id) -> bool:
        """Whether the data has this item. 42 and "42" are the same id."""
        return id_text(item_id) in self._item_positions

    def user_index(self, user_id: Id) -> int:
        """The position of a user in the matrix. An unknown id raises `UnknownUserError`."""
        user = self._user_positions.get(id_text(user_id))
        if user is None:
            raise UnknownUserError(_unknown("user", user_id, self.user_ids))
        return user

    def item_index(self, item_id: Id) -> int:
        """The position of an item in the matrix. An unknown id raises `UnknownItemError`."""
        item = self._item_positions.get(id_text(item_id))
        if item is None:
            raise UnknownItemError(_unknown("item", item_id, self.item_ids))
        return item

    def label(self, item_id: Id) -> str:
        """An item's title as pages show it: not in capitals, and followed by its id if another has the same."""
        return self.labels[self.item_index(item_id)]

    def join_labels(self, item_ids: Iterable[Id], separator: str = " + ") -> str:
        """An itemset in words, in the order of the ids. Titles hold commas, so a plus joins them."""
        return separator.join(self.labels[item] for item in sorted(map(self.item_index, item_ids)))

    def profile(self, user_id: Id | None = None) -> Profile:
        """One user's ratings to edit for a what-if, or without an id, those of a visitor who has rated nothing.

        Any model that is fitted on this data takes it in place of an id.

        Examples
        --------
        >>> rr.load_sample("toy").profile("User1").likes
        ['Item1', 'Item3']
        """
        if user_id is None:
            return Profile(self, np.empty(0, np.int32), np.empty(0), self.fixed_threshold)
        return self.profile_at(self.user_index(user_id))

    def profile_at(self, user: int) -> Profile:
        """`profile`, by position."""
        row = slice(*self.matrix.indptr[user : user + 2])
        threshold = float(self.thresholds[user])
        return Profile(self, self.matrix.indices[row], self.matrix.data[row], threshold, int(user))

    # ---- The rows behind the matrix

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
        # A user and an item as one number, by which a row finds its entry.
        row_keys = np.where((users < 0) | (items < 0), -1, users * self.n_items + items)
        entry_keys = self.entry_users.astype(np.int64) * self.n_items + self.matrix.indices
        return pd.Index(entry_keys).get_indexer(row_keys)

    def _flags_by_row(self, flags: Flags) -> Flags:
        """For each of `rows`, the flag of its entry; False for a row that has none."""
        return np.append(flags, False)[self.entry_of_row]

    @cached_property
    def spend(self) -> Floats | None:
        """For each entry of `matrix.data`, the money spent less returns; None without prices."""
        if not self.has_prices:
            return None
        sums = np.bincount(self.entry_of_row + 1, self.rows.spend, self.n_ratings + 1)
        return sums[1:].astype(float)  # the first sum is that of the rows without an entry

    @cached_property
    def orders(self) -> Orders:
        """Each user's orders in the order of time, holding the items that they like and did not send back."""
        is_liked = self._flags_by_row(self.is_like)
        rows, entries = self.rows.take(is_liked), self.entry_of_row[is_liked]
        orders = order_numbers(rows)
        times = np.full(len(rows), np.nan) if rows.times is None else rows.times
        stays = stay_in_their_order(orders, entries, rows.quantities)
        users, items = self.entry_users[entries[stays]], self.matrix.indices[entries[stays]]
        return Orders.of(users, items, orders[stays], times[stays], self.matrix.shape)

    def to_frame(self) -> pd.DataFrame:
        """A row for each entry: `user_id`, `item_id`, `rating`, `liked` and, if there are times, `timestamp`."""
        columns = {
            "user_id": self.user_ids[self.entry_users],
            "item_id": self.item_ids[self.matrix.indices],
            "rating": self.matrix.data,
            "liked": self.is_like,
        }
        if self.timestamps is not None:
            columns["timestamp"] = self.timestamps
        return pd.DataFrame(columns).infer_objects()

    # ---- Other data made from it

    def subset(self, keep: Flags) -> Ratings:
        """The flagged entries of `matrix.data`, on the same axes. Means and likes come from those alone."""
        timestamps = None if self.timestamps is None else self.timestamps[keep]
        rows = self.kept_rows
        if rows is not None:
            rows = rows.take(self._flags_by_row(keep))
        matrix = keep_entries(self.matrix, keep)
        return replace(self, matrix=matrix, timestamps=timestamps, summary=None, kept_rows=rows)

    def without_times(self) -> Ratings:
        """The same entries with no times, orders or prices, for a test that has no before and after."""
        if self.timestamps is None and self.kept_rows is None:
            return self
        return replace(self, timestamps=None, kept_rows=None)

    def by_order(self) -> Ratings:
        """The same data with each order as a basket, in the place of a user.

        Guests' orders count too. Where the data names no order, one user's rows of one day are one. An order
        holds an item if its quantities of it sum to more than 0. Of ratings, it holds the likes.
        Data that already is baskets returns itself.

        Examples
        --------
        >>> lines = pd.DataFrame({"user_id": "ann", "order_id": [1, 1, 2], "item_id": ["jam", "tea", "tea"]})
        >>> rr.Ratings.from_frame(lines).by_order().profile(1).likes
        ['jam', 'tea']
        """
        return self._by_order if self.has_users else self

    @cached_property
    def _by_order(self) -> Ratings:
        return self._made_of(
            as_baskets(self._liked_rows()), who="baskets", like_threshold=None, min_quantity=None
        )

    @cached_property
    def owners(self) -> Ints:
        """For each basket of `by_order()`, a number for its customer. Anyone else has a number of their own."""
        owners = np.arange(self.n_users)
        if self.kept_rows is not None and self.kept_rows.owners is not None:
            baskets, customers = self.kept_rows.users.on(self.user_ids).codes, self.kept_rows.owners.codes
            is_known = (baskets >= 0) & (customers >= 0)
            owners[baskets[is_known]] = self.n_users + customers[is_known]
        return pd.factorize(owners)[0]

    def by_attribute(self, attribute: str) -> Ratings:
        """The same data with the values of an item attribute, such as the category, in the place of the items.

        An item with several values counts for each, and they share its price. Items without a value and fees
        are left out. Of ratings, it holds the likes.

        Examples
        --------
        >>> rr.load_sample("shop").by_attribute("category").item_ids[:2].tolist()
        ['Asian', 'Baby']
        """

        def build() -> Ratings:
            rows = with_values_as_items(self._liked_rows(), attribute, without_fees=self._may_be_purchases)
            return replace(self._made_of(rows, like_threshold=None), has_categories_as_items=True)

        return self.derived.get(("by attribute", attribute), build)

    def _liked_rows(self) -> Rows:
        """The rows without their ratings, and without those whose rating is no like."""
        rows = self.rows
        if "rating" not in rows.numbers:
            return rows
        # A guest has no mean of their own, so everyone's stands in.
        for_guests = self.matrix.data.mean() if self.fixed_threshold is None else self.fixed_threshold
        thresholds = np.append(self.thresholds, for_guests)[rows.users.on(self.user_ids).codes]
        rows = rows.take(reaches(rows.numbers["rating"], thresholds))
        return replace(
            rows, numbers={name: cells for name, cells in rows.numbers.items() if name != "rating"}
        )

    def where(self, column: str, values: Id | Iterable[Id]) -> Ratings:
        """The data of the rows that have one of some values.

        Parameters
        ----------
        column : str
            A kept column of the file, or "weekday", "hour" or "month".
        values : list, or one value
            In any letter case. Weekdays go by name or from 0 for Monday, hours from 0 and months from 1.

        Examples
        --------
        >>> lines = pd.DataFrame({"user_id": "ann", "item_id": ["jam", "tea"]})
        >>> lines["timestamp"] = pd.to_datetime(["2024-01-05", "2024-01-06"])
        >>> rr.Ratings.from_frame(lines).where("weekday", ["Saturday", "Sunday"]).profile("ann").likes
        ['tea']
        """
        wanted = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        is_kept = self.rows.matching(column, wanted)
        if not is_kept.any():
            raise DataError(f"No row has {' or '.join(map(str, wanted)) or 'nothing'} as its {column}.")
        return self.of_rows(is_kept)

    def of_rows(self, keep: Flags) -> Ratings:
        """The data of the flagged `rows`, with only their users and items."""
        return self._made_of(self.rows.take(keep))

    def before(self, date: Moment) -> Ratings:
        """The data as it stood before a moment, as if the file ended there.

        `date` may be text such as "2024-01-31", and is in UTC unless it has a zone. Only rows that are strictly
        earlier stay, with only their users and items. Undated rows go, and `summary` counts all that went.

        Examples
        --------
        >>> rr.load_sample("movies").before("2000-01-01").n_users
        203
        """
        moment = as_seconds(date, "date")
        if self.time_span is None:
            raise DataError("This data has no dates, so it has no before and after.")
        if moment <= self.time_span[0]:
            raise DataError(f"No row is that early. The data starts on {day_text(self.time_span[0])}.")
        rows, summary, lines = rows_before(self.rows, moment)
        return self._made_of(rows, summary=summary, lines=lines)

    def _made_of(self, rows: Rows, **changes: Any) -> Ratings:
        """Data of this kind from other rows. `changes` are arguments of `from_rows`."""
        same = {name: getattr(self, name) for name in ("like_threshold", "min_quantity", "who", "currency")}
        return replace(
            Ratings.from_rows(rows, **same | changes),
            is_from_ratings=not self._may_be_purchases,
            has_categories_as_items=self.has_categories_as_items,
        )


def check_ratings(ratings: object) -> None:
    """Refuse anything but a `Ratings`."""
    if not isinstance(ratings, Ratings):
        raise SettingError(
            f"Pass a Ratings; got {type(ratings).__name__}. "
            "Build one with rr.Ratings.from_frame or rr.read_ratings, or take model.ratings."
        )


def _unknown(noun: str, value: Id, ids: Objects) -> str:
    examples = ", ".join(repr(known) for known in ids[:3])
    return f"There is no {noun} {value!r} in this data. Use one of its {len(ids):,} ids, such as {examples}."
