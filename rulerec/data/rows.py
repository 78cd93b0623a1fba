"""The cleaned rows of a data set, as arrays that line up."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.data.ids import Axis

# The numbers that a row may carry, each NaN where it is blank. One listed here follows its row through
# every selection, into `to_frame` and into the model file.
NUMBERS = {
    "rating": "the rating, on the data's own scale",
    "timestamp": "seconds since 1970, in UTC",
    "quantity": "how many were bought; below 0 for a return",
    "price": "the price of one unit",
}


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

    def __len__(self) -> int:
        return len(self.items.codes)

    @property
    def axes(self) -> dict[str, Axis]:
        """The users, the items and, if the data has them, the orders."""
        axes = {"users": self.users, "items": self.items}
        return axes if self.orders is None else axes | {"orders": self.orders}

    @property
    def times(self) -> Floats | None:
        """Each row's time, if the data has times."""
        return self.numbers.get("timestamp")

    @property
    def are_order_lines(self) -> bool:
        """Whether they hold more than a matrix can: orders, or numbers other than ratings and times."""
        return self.orders is not None or bool(self.numbers.keys() - {"rating", "timestamp"})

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
        return self._on_axes(
            {name: axis.take(which) for name, axis in self.axes.items()},
            numbers={name: values[which] for name, values in self.numbers.items()},
        )

    def compact(self) -> Rows:
        """The same rows, without the ids and titles that none of them uses."""
        catalog = self.catalog
        if catalog is not None:
            catalog = catalog[self.items.used].reset_index(drop=True)
        return self._on_axes({name: axis.compact() for name, axis in self.axes.items()}, catalog=catalog)

    def during(self, start: float = -np.inf, end: float = np.inf) -> Rows:
        """The rows from `start` up to but not including `end`. Undated rows are in no period."""
        assert self.times is not None
        return self.take((self.times >= start) & (self.times < end))

    def to_frame(self) -> pd.DataFrame:
        """The rows as a table: user_id, item_id, and whichever other columns they have."""
        ids = {f"{name.removesuffix('s')}_id": axis.values() for name, axis in self.axes.items()}
        numbers = {name: values.astype(float) for name, values in self.numbers.items()}
        return pd.DataFrame(ids | numbers).infer_objects()

    def _on_axes(self, axes: dict[str, Axis], **changes: Any) -> Rows:
        return replace(self, users=axes["users"], items=axes["items"], orders=axes.get("orders"), **changes)
