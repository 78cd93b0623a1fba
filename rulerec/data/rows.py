"""The cleaned rows of a data set, as arrays that line up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.errors import SettingError
from rulerec.core.wording import listing
from rulerec.data.ids import Axis, id_text
from rulerec.data.times import WEEKDAYS, part_of_date

# The numbers that a row may carry, each NaN where it is blank. One listed here follows its row through
# every selection, into `to_frame` and into the model file.
NUMBERS = {
    "rating": "the rating, on the data's own scale",
    "timestamp": "seconds since 1970, in UTC",
    "utc_offset": "the seconds by which the file's own clock is ahead of UTC, where it says",
    "quantity": "how many were bought; below 0 for a return",
    "price": "the price of one unit",
}
_WEEKDAYS = np.array(WEEKDAYS, object)
_PARTS_OF_DATE = {"weekday": _WEEKDAYS, "hour": np.arange(24), "month": np.arange(1, 13)}


@dataclass(frozen=True, eq=False)
class Rows:
    """A row for each rating, purchase or return.

    The axes may list users and items that a `Ratings` of these rows does not, such as an item that only
    guests bought. So their codes are not positions in its matrix; `Ratings.entry_of_row` links the two.
    """

    users: Axis  # blank for a guest
    items: Axis
    orders: Axis | None = None
    numbers: dict[str, Floats] = field(default_factory=dict)  # any of NUMBERS
    catalog: pd.DataFrame | None = None  # the title and attributes for each of items.ids
    # Other columns of the file that have few values, such as the country, by their names.
    columns: dict[str, Axis] = field(default_factory=dict)
    owners: Axis | None = None  # where orders stand in the place of users, each row's customer

    def __len__(self) -> int:
        return len(self.items.codes)

    @property
    def axes(self) -> dict[str, Axis]:
        """The users, the items and, if the data has them, the orders and the owners."""
        axes = {"users": self.users, "items": self.items, "orders": self.orders, "owners": self.owners}
        return {name: axis for name, axis in axes.items() if axis is not None}

    @property
    def times(self) -> Floats | None:
        """Each row's time, if the data has times."""
        return self.numbers.get("timestamp")

    @property
    def local_times(self) -> Floats | None:
        """The times by the file's own clock, which says where a day ends."""
        if self.times is None or "utc_offset" not in self.numbers:
            return self.times
        return self.times + np.nan_to_num(self.numbers["utc_offset"])

    @property
    def are_order_lines(self) -> bool:
        """Whether they hold more than a matrix can: orders, or numbers other than ratings and times."""
        return self.orders is not None or bool(self.numbers.keys() - {"rating", "timestamp", "utc_offset"})

    @property
    def fit_a_matrix(self) -> bool:
        """Whether each holds just a user, an item, and perhaps a rating and a time."""
        has_more = self.columns or self.owners is not None or "utc_offset" in self.numbers
        return not (self.are_order_lines or has_more)

    @property
    def quantities(self) -> Floats:
        """Each row's quantity: 1 where the data has none."""
        return self.numbers["quantity"] if "quantity" in self.numbers else np.ones(len(self))

    @property
    def spend(self) -> Floats | None:
        """What each row cost, if the data has prices: below 0 for a return, and 0 for a blank price."""
        if "price" not in self.numbers:
            return None
        amounts = np.nan_to_num(self.quantities * self.numbers["price"])
        return np.where(self.quantities < 0, -np.abs(amounts), amounts)  # some shops negate the price too

    def take(self, which: Ints | Flags) -> Rows:
        """Some of the rows, on the same axes."""
        numbers = {name: values[which] for name, values in self.numbers.items()}
        return self._with_axes(lambda axis: axis.take(which), numbers=numbers)

    def compact(self) -> Rows:
        """The same rows, without the ids and titles that none of them uses."""
        catalog = self.catalog
        if catalog is not None:
            catalog = catalog[self.items.used].reset_index(drop=True)
        return self._with_axes(Axis.compact, catalog=catalog)

    def during(self, start: float = -np.inf, end: float = np.inf) -> Rows:
        """The rows from `start` up to but not including `end`. Undated rows are in no period."""
        assert self.times is not None
        return self.take((self.times >= start) & (self.times < end))

    def matching(self, column: str, values: Iterable[Id]) -> Flags:
        """Which rows have one of the values, in a kept column or as their "weekday", "hour" or "month"."""
        axis = self._column(column)
        known = [id_text(value).casefold() for value in axis.ids]
        is_wanted = np.zeros(len(known) + 1, bool)  # the last place is for blanks
        for value in values:
            is_day_number = axis.ids is _WEEKDAYS and value in range(7)
            text = id_text(WEEKDAYS[int(value)] if is_day_number else value).casefold()
            if text not in known:
                choices = listing([id_text(choice) for choice in axis.ids], most=12)
                raise SettingError(f"No row has “{value}” as its {column}. The values are {choices}.")
            is_wanted[:-1] |= np.array(known) == text
        return is_wanted[axis.codes]

    def to_frame(self) -> pd.DataFrame:
        """The rows as a table: user_id, item_id, and whichever other columns they have."""
        ids = {f"{name.removesuffix('s')}_id": axis.values() for name, axis in self.axes.items()}
        numbers = {name: values.astype(float) for name, values in self.numbers.items()}
        table = ids | numbers
        for name, axis in self.columns.items():
            table[f"{name} (file)" if name in table else name] = axis.values()
        return pd.DataFrame(table).infer_objects()

    def _column(self, name: str) -> Axis:
        if name in self.columns:
            return self.columns[name]
        if name in _PARTS_OF_DATE and (times := self.local_times) is not None:
            values = _PARTS_OF_DATE[name]
            codes = part_of_date(times, name) - (1 if name == "month" else 0)
            return Axis(np.nan_to_num(codes, nan=-1).astype(np.int32), values)
        names = [*self.columns, *(_PARTS_OF_DATE if self.times is not None else [])]
        way_out = f"Use one of: {', '.join(names)}." if names else "It has no other columns, and no dates."
        raise SettingError(f"The data has no column “{name}”. {way_out}")

    def _with_axes(self, change: Callable[[Axis], Axis], **others: Any) -> Rows:
        axes: dict[str, Any] = {name: change(axis) for name, axis in self.axes.items()}
        columns = {name: change(axis) for name, axis in self.columns.items()}
        return replace(self, **axes, columns=columns, **others)
