"""A long table seen through a reading: its columns by role, and its rows by user, order and item."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from propcache import cached_property

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.importing import names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import (
    CURRENCY,
    NO_ID,
    Column,
    are_few,
    is_numeral,
    matches,
    nearly_all,
    without_decimals,
)
from rulerec.importing.fields import Field
from rulerec.importing.options import COLUMN_OPTIONS, Reading
from rulerec.importing.questions import Answers

_MOST_COLUMNS = 200  # that are looked at for a role
_ROWS_COMPARED = 200_000
# What a joined table may give. An order's total is not that of a line, and a sign-up is no purchase.
_JOINED_ROLES = {"user": ("user", "group"), "order": ("user", "group", "time", "clock", "status", "currency")}


class Lines:
    """The cached properties hold once the roles that they rest on are settled."""

    def __init__(self, body: Body, reading: Reading) -> None:
        self.body, self.reading, self.file = body, reading, body.file
        self.size = len(body.lines)
        self.given = set(reading.uses)  # the columns whose roles the options give

    # ---- Columns by role

    def having(self, *roles: str) -> list[Field]:
        """The columns that have one of these roles."""
        return [field for field in self.body.fields if self.reading.uses.get(field.position) in roles]

    def get(self, role: str) -> Field | None:
        """The column that has a role, if one does."""
        return next(iter(self.having(role)), None)

    def __getitem__(self, role: str) -> Field:
        return self.having(role)[0]

    def __contains__(self, role: str) -> bool:
        return role in self.reading.uses.values()

    def name(self, role: str) -> str:
        """The name of a role's column, or nothing."""
        return self.body.name(self.reading.column(role))

    def is_open(self, role: str) -> bool:
        """Whether no column has a role yet, and no option rules it out."""
        return role not in self and (role not in COLUMN_OPTIONS or getattr(self.reading, role) is None)

    def free(self, role: str, *kinds: str) -> list[Field]:
        """The columns that could have a role: they hold something, perhaps of given kinds, and have none yet."""
        fields = [field for field in self.body.fields[:_MOST_COLUMNS] if self._is_free(field, role)]
        return [field for field in fields if not kinds or field.kind in kinds]

    def named(self, role: str, usual: str = "") -> list[Field]:
        """The free columns that have a usual name for a role, the most usual first."""
        known = names.ROLES[usual or role]
        found = [field for field in self.body.fields if field.key in known and self._is_free(field, role)]
        return sorted(found, key=lambda field: known.index(field.key))

    def _is_free(self, field: Field, role: str) -> bool:
        is_allowed = not field.joined or role in _JOINED_ROLES[field.joined]
        return is_allowed and field.position not in self.reading.uses and field.kind != "empty"

    def take(self, role: str, fields: list[Field]) -> None:
        """Give a role that is open to the first of some columns."""
        if fields and self.is_open(role):
            self.reading.uses[fields[0].position] = role

    def is_given(self, field: Field) -> bool:
        """Whether an option gave a column its role."""
        return field.position in self.given

    def answers(self, role: str, fields: list[Field], what: str = "") -> Answers:
        """For each of some columns, the answer that gives it a role. `what` says what it would hold."""
        start = f"{what}, in c" if what else "C"
        return {f"{start}{each.label[1:]}: {each.examples}": self.giving(role, each) for each in fields[:50]}

    def giving(self, role: str, field: Field) -> dict:
        """The option that gives a column a role."""
        return self.body.giving(self.reading, role, field.position)

    # ---- Rows by user, order and item

    @cached_property
    def orders(self) -> Column | None:
        """Each row's order."""
        return self._ids("order") if "order" in self else None

    @cached_property
    def users(self) -> Column:
        """Each row's user. Where there are none, the orders stand in for them."""
        if "user" not in self:
            return self._ids("order")
        return self._ids("user") if self.body.is_plain else self.shared(self._ids("user"))

    @cached_property
    def items(self) -> Column:
        """Each row's item. Shops leave the SKU blank for some products, and then the title serves."""
        items = self._ids("item")
        if "title" not in self or self.body.is_plain or not items.is_blank.any():
            return items
        titles = self._ids("title")
        codes = np.where(items.is_blank, titles.codes + len(items.texts), items.codes)
        texts = pa.concat_arrays([without_decimals(items.texts), titles.texts])
        return Column(codes, texts).compact().merged()

    @cached_property
    def some_items(self) -> Flags:
        """In a long table, the rows of a part of the items. Their ids choose them, and not their places."""
        items, step = self.items, self.size // _ROWS_COMPARED + 1
        step = min(step, len(items.texts) // 100 + 1)
        return (pd.util.hash_array(items.texts.to_numpy(zero_copy_only=False)) % step == 0)[items.codes]

    @property
    def exports(self) -> Ints:
        """Which of several files or sheets each row comes from."""
        return np.searchsorted(self.body.table.starts, self.body.lines)

    @property
    def counts(self) -> Floats:
        """Each row's count, or NaN. Without a column of them, 1."""
        return self.numbers(self.count_cells) if "quantity" in self else np.ones(self.size)

    @property
    def count_cells(self) -> Column:
        """The column of counts. Money that has slipped into it, such as $4.50, is spelled as no number."""
        column = self["quantity"].column
        is_money = matches(column.texts, CURRENCY)
        if not is_money.any() or not are_few(column.counts()[is_money].sum(), self.size):
            return column
        return column._replace(texts=pc.if_else(is_money, "money", column.texts))

    def unit_prices(self) -> Floats:
        """What one unit cost on each row, or NaN. A line's total wins over its price."""
        prices = self.numbers(self["price"].column) if "price" in self else np.full(self.size, np.nan)
        if "total" in self:
            totals, counts = self.numbers(self["total"].column), abs(self.counts)
            np.divide(totals, counts, out=prices, where=~np.isnan(totals) & (counts > 0))
        return prices

    def numbers(self, column: Column) -> Floats:
        """Each cell's number, or NaN."""
        found = column.numbers(self.reading.thousands or values.likely_marks(self.body)[0])
        return np.where(np.isfinite(found), found, np.nan)[column.codes]

    @cached_property
    def times(self) -> Floats | None:
        """Each row's time in seconds: NaN where it is blank, and infinity where it is no date."""
        if "time" not in self:
            return None
        seconds = self["time"].times.seconds(self.reading.day_first)
        if "clock" in self:
            seconds = seconds + np.nan_to_num(self["clock"].times.rest, posinf=0)
        if self.reading.missing and np.isinf(seconds).any():
            seconds = np.where(self["time"].column.among(self.reading.missing), np.nan, seconds)
        return seconds if self.body.is_plain else self.shared_numbers(seconds)

    def shared(self, column: Column) -> Column:
        """With each blank filled from the other rows of its order, if they agree."""
        if self._sharing is None or not (is_blank := column.is_blank).any():
            return column
        codes = self.shared_numbers(np.where(is_blank, np.nan, column.codes))
        return column._replace(codes=np.where(np.isnan(codes), column.codes, codes).astype(np.int32))

    def shared_numbers(self, numbers: Floats) -> Floats:
        """Likewise, for numbers."""
        if self._sharing is None or not np.isnan(numbers).any():
            return numbers
        low, high = _ranges(self._sharing, numbers)
        return np.where(np.isnan(numbers), np.where(low == high, low, np.nan)[self._sharing], numbers)

    def of_whole_order(self, numbers: Floats, how: str = "max") -> Floats:
        """For each row, the "max" or the "sum" over its order. A row in no order keeps its own number."""
        if self._sharing is None:
            return numbers
        found = pd.Series(numbers).groupby(self._sharing).transform(how)
        return np.where(self._sharing < 0, numbers, found)

    def is_of_orders(self, field: Field) -> bool:
        """Whether a column is filled on one line for its whole order, as Shopify fills its statuses."""
        if self._sharing is None or not field.column.is_blank.any():
            return False
        n_filled = self._n_filled(field)
        return nearly_all(n_filled == 1) or (self._has_status_lines and nearly_all(n_filled <= 1))

    def of_orders(self, field: Field) -> Column:
        """A column's cells. If they speak for whole orders, each line gets its order's."""
        return self.shared(field.column) if self.is_of_orders(field) else field.column

    @cached_property
    def _has_status_lines(self) -> bool:
        statuses = [field for field in self.having("status") if field.column.is_blank.any()]
        return any(nearly_all(self._n_filled(field) == 1) for field in statuses)

    def _n_filled(self, field: Field) -> Ints:
        """For each order, on how many of its lines a column is filled."""
        assert self._sharing is not None
        places = self._sharing + 1
        return np.bincount(places, ~field.column.is_blank)[1:][np.bincount(places)[1:] > 0]

    @cached_property
    def _sharing(self) -> Ints | None:
        """A number for the rows that share their blanks: those of an order, or those under a name."""
        if self.orders is not None:
            codes, n_exports = codes_of(self.orders), len(self.body.table.starts)
            # A later export may give an order another status.
            if self.reading.overlap == "last" and n_exports:
                apart, _ = pd.factorize(self.exports + codes * np.int64(n_exports + 1))
                return np.where(codes < 0, -1, apart)
            return codes
        return np.cumsum(~self["user"].column.is_blank) if self.reading.fill_down else None

    def _ids(self, role: str) -> Column:
        column = self[role].column
        if self.body.is_plain:
            return column
        if self.reading.fill_down and role == "order":
            column = column.take(np.maximum.accumulate(np.where(column.is_blank, 0, np.arange(self.size))))
        words = [mark for mark in self.reading.missing or [] if not is_numeral(mark)]  # 0 may be a real id
        return column.blanked([*NO_ID, *words])


def codes_of(column: Column) -> Ints:
    """A number for each cell's text, and -1 for a blank."""
    return np.where(column.is_blank, -1, column.codes)


def share_constant(groups: Ints, numbers: Floats | Ints, tolerance: float = 0) -> float:
    """Of the groups with several rows and a number, the share whose numbers are all alike. NaN if there are none."""
    low, high = _ranges(groups, numbers)
    can_tell = (np.bincount(groups[groups >= 0], minlength=len(low)) > 1) & np.isfinite(low)
    return (high - low <= tolerance * abs(low))[can_tell].mean() if can_tell.any() else np.nan


def _ranges(groups: Ints, numbers: Floats | Ints) -> tuple[Floats, Floats]:
    """The least and the greatest number of each group, and then NaN for the rows that are in none."""
    low, high = np.full((2, groups.max(initial=-1) + 2), np.nan)
    numbers = np.where(np.isinf(numbers), np.nan, numbers)
    np.fmin.at(low, groups, numbers)
    np.fmax.at(high, groups, numbers)
    low[-1] = high[-1] = np.nan
    return low, high
