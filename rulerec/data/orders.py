"""Groups rows into orders."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.data.ids import Axis, id_text
from rulerec.data.rows import Rows
from rulerec.data.times import DAY, day_text


@dataclass(frozen=True, eq=False)
class Orders:
    """What each user took in each of their orders, by user and then from the oldest order to the newest."""

    items: sparse.csr_array  # orders × items, with a 1 where the order held the item
    times: Floats  # each order's time; NaN for undated ones, which come first
    starts: Ints  # user u's orders are starts[u] up to starts[u + 1]

    @classmethod
    def of(cls, users: Ints, items: Ints, orders: Ints, times: Floats, shape: tuple[int, int]) -> Orders:
        """From each row's user, item, order number and time. `shape` counts the users and the items."""
        # 1. Find each order's user and time. An order that several users share is one for each of them.
        n_users, n_items = shape
        keys, order_of_row = np.unique(orders * n_users + users, return_inverse=True)
        order_users = keys % n_users
        order_times = np.full(len(keys), np.nan)
        np.fmax.at(order_times, order_of_row, times)

        # 2. Sort the orders by user and time, and fill in their items.
        in_order = np.lexsort((np.nan_to_num(order_times, nan=-np.inf), order_users))
        places = np.argsort(in_order).astype(np.int32)[order_of_row]
        held = sparse.csr_array((np.ones(len(items)), (places, items)), (len(keys), n_items))
        held.data[:] = 1  # an item may be on two lines of an order
        starts = np.searchsorted(order_users[in_order], np.arange(n_users + 1))
        return cls(held, order_times[in_order], starts)

    @property
    def users(self) -> Ints:
        """Each order's user."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def of_user(self, user: int) -> sparse.csr_array:
        """One user's orders × items, the oldest first."""
        return self.items[self.starts[user] : self.starts[user + 1]]


def order_numbers(rows: Rows) -> Ints:
    """A number for each row's order. Where a row names none, its user's rows of that day are one order."""
    named = np.full(len(rows), -1, np.int64) if rows.orders is None else rows.orders.codes.astype(np.int64)
    unnamed = named < 0
    if unnamed.any():
        days = pd.factorize(_days(rows)[unnamed], use_na_sentinel=False)[0]
        user_days = days * len(rows.users.ids) + rows.users.codes[unnamed]
        named[unnamed] = named.max() + 1 + pd.factorize(user_days)[0]
    return named


def stay_in_their_order(orders: Ints, entries: Ints, quantities: Floats) -> Flags:
    """Which rows are purchases that no return in the same order undoes. `entries` name a user and an item."""
    is_return = quantities < 0
    if not is_return.any():
        return ~is_return
    lines, _ = pd.factorize(orders * (entries.max() + 1) + entries)
    return ~is_return & (np.bincount(lines, quantities).round(9)[lines] > 0)


def as_baskets(rows: Rows) -> Rows:
    """The rows with each order in the place of a user, who becomes its owner."""
    return replace(rows, users=_order_axis(rows), orders=None, owners=rows.users)


def _order_axis(rows: Rows) -> Axis:
    """Each row's order. One that the data does not name goes by its user and day: "17850 2011-11-01"."""
    orders = order_numbers(rows)
    per_user = _are_numbered_per_user(rows)
    if per_user:  # a number for each order and user together
        orders = orders * (len(rows.users.ids) + 1) + rows.users.codes + 1
    elif rows.orders is not None and (rows.orders.codes >= 0).all():
        return rows.orders

    # All rows of an order would give it the same id, so any one of them can stand for it.
    order_of_row, distinct = pd.factorize(orders)
    example_rows = np.empty(len(distinct), np.int64)
    example_rows[order_of_row] = np.arange(len(rows))
    examples = rows.take(example_rows)
    given = [None] * len(examples) if examples.orders is None else examples.orders.values()
    ids = []
    for order_id, user_id, day in zip(given, examples.users.values(), _days(examples).tolist(), strict=True):
        if order_id is None:
            when = "undated" if math.isnan(day) else day_text(day * DAY)
            ids.append(f"{id_text(user_id)} {when}")
        elif per_user and user_id is not None:
            ids.append(f"{id_text(user_id)} {id_text(order_id)}")
        else:
            ids.append(order_id)
    return Axis.of(pd.Series(ids, dtype=object)).take(order_of_row)


def _are_numbered_per_user(rows: Rows) -> bool:
    """Whether most rows are in an "order" that several users share, as when everyone's first is number 1."""
    if rows.orders is None:
        return False
    known = (rows.orders.codes >= 0) & (rows.users.codes >= 0)
    orders, users = rows.orders.codes[known], rows.users.codes[known]
    one_user = np.zeros(len(rows.orders.ids), users.dtype)
    one_user[orders] = users
    is_shared = np.zeros(len(rows.orders.ids), bool)
    is_shared[orders[users != one_user[orders]]] = True
    return bool(is_shared[orders].sum() > len(orders) / 2)


def _days(rows: Rows) -> Floats:
    """Each row's day by the file's own clock, counted from 1970; NaN where it has none."""
    times = rows.local_times
    return np.full(len(rows), np.nan) if times is None else np.floor(times / DAY)
