"""Derives the users × items matrix from rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import keep_entries, with_values
from rulerec.data.rows import Rows

NO_USER = "no user"


class Tally(NamedTuple):
    """A matrix on the axes of its rows, and what became of the rows that it does not show."""

    matrix: sparse.csr_array
    timestamps: Floats | None  # for each entry, the time of its latest row
    merged: Ints  # the rows that a later one of the same user and item stands for
    dropped: dict[str, Ints]  # by reason


def all_but(dropped: dict[str, Ints], size: int) -> Ints:
    """The numbers of the rows that are left."""
    left = np.ones(size, bool)
    for numbers in dropped.values():
        left[numbers] = False
    return np.flatnonzero(left)


def tally(rows: Rows, min_quantity: float | None = None) -> Tally:
    """The matrix of rows that have no blanks. Of a user's rows of one item, the latest stands."""
    # 1. Set aside the rows that give nobody an item.
    faults = {NO_USER: rows.users.codes < 0}
    if "quantity" in rows.numbers and "rating" not in rows.numbers:
        faults |= _not_held(rows, min_quantity)
    dropped = by_first_reason(faults)

    # 2. Sort the others into cells, each of which holds its row's number.
    shape = len(rows.users.ids), len(rows.items.ids)
    if dropped:
        left = all_but(dropped, len(rows))
        cells = _cells_in_order(rows.users.codes[left], rows.items.codes[left], shape)
        cells.data = left[cells.data]
    else:
        cells = _cells_in_order(rows.users.codes, rows.items.codes, shape)

    # 3. Keep one cell for each user and item.
    superseded = _superseded(cells, rows.times)
    merged = np.sort(cells.data[superseded])
    if len(merged):
        cells = keep_entries(cells, ~superseded)

    # 4. Look up the rating and the time of each cell's row.
    values = rows.numbers["rating"][cells.data] if "rating" in rows.numbers else np.ones(cells.nnz)
    matrix = with_values(cells, values.astype(np.float64, copy=False))
    timestamps = None if rows.times is None else rows.times[cells.data]
    return Tally(matrix, timestamps, merged, dropped)


def without_empty_lines(matrix: sparse.csr_array) -> tuple[sparse.csr_array, Ints, Ints]:
    """The matrix without its empty rows and columns, and the positions of the rows and columns that stay."""
    users = np.flatnonzero(np.diff(matrix.indptr))
    is_held = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
    items = np.flatnonzero(is_held)
    indices = matrix.indices if is_held.all() else (np.cumsum(is_held, dtype=np.int32) - 1)[matrix.indices]
    indptr = np.append(0, matrix.indptr[users + 1]).astype(np.int32)
    return sparse.csr_array((matrix.data, indices, indptr), (len(users), len(items))), users, items


def by_first_reason(faults: dict[str, Flags]) -> dict[str, Ints]:
    """The numbers of the flagged rows. A row with several faults is listed under the first."""
    found: dict[str, Ints] = {}
    for reason, flags in faults.items():
        for earlier in found.values():
            flags[earlier] = False
        if flags.any():
            found[reason] = np.flatnonzero(flags)
    return found


def _not_held(rows: Rows, min_quantity: float | None) -> dict[str, Flags]:
    """Flags returns, and the purchases whose user ends up with none of the item, or with too few."""
    is_return = rows.quantities < 0
    if min_quantity is None and not is_return.any():
        return {}
    pairs = rows.users.codes.astype(np.int64) * len(rows.items.ids) + rows.items.codes
    # Only the users and items in doubt are added up, since hashing few pairs is much quicker than hashing all.
    in_doubt = pd.Index(pairs[is_return] if min_quantity is None else pairs).unique()
    places = in_doubt.get_indexer(pairs) + 1  # 0 for all the others
    # Rounded, since 0.1 kg and 0.2 kg less a return of 0.3 kg must come to 0.
    sums = np.bincount(places, rows.quantities).round(9)
    sums[0] = np.inf
    totals = sums[places]
    faults = {"a return: the count is below 0": is_return, "returned in full": totals <= 0}
    if min_quantity is not None:
        faults[f"a total count below {min_quantity:g}"] = totals < min_quantity
    return faults


def _cells_in_order(users: Ints, items: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix of row numbers, sorted by user, then item, then row. It may hold a user's item twice."""
    row_bits = len(users).bit_length()
    item_bits = shape[1].bit_length()
    if row_bits + item_bits + shape[0].bit_length() > 63:
        order = np.lexsort((items, users))
        indptr = np.searchsorted(users[order], np.arange(shape[0] + 1))
        return sparse.csr_array((order, items[order].astype(np.int32), indptr.astype(np.int32)), shape)

    # User, item and row fit in one 64-bit key. Sorting keys is several times faster than sorting by columns.
    keys = users.astype(np.int64)
    keys <<= item_bits
    keys |= items
    keys <<= row_bits
    keys |= np.arange(len(keys))
    keys.sort()

    indptr = keys.searchsorted(np.arange(shape[0] + 1) << (row_bits + item_bits))
    indices = (keys >> row_bits) & ((1 << item_bits) - 1)
    keys &= (1 << row_bits) - 1
    return sparse.csr_array((keys, indices.astype(np.int32), indptr.astype(np.int32)), shape)


def _superseded(cells: sparse.csr_array, times: Floats | None) -> Flags:
    """Flags all but the last cell of each user and item, after putting those cells in order of time."""
    same_as_next = np.zeros(cells.nnz, bool)
    same_as_next[:-1] = cells.indices[1:] == cells.indices[:-1]
    ends = cells.indptr[1:]
    same_as_next[ends[ends > 0] - 1] = False  # the next cell is another user's
    if times is not None and same_as_next.any():
        same_as_previous = np.roll(same_as_next, 1)
        repeated = np.flatnonzero(same_as_next | same_as_previous)
        pair = np.cumsum(~same_as_previous[repeated])
        rows = cells.data[repeated]
        cells.data[repeated] = rows[np.lexsort((np.nan_to_num(times[rows], nan=-np.inf), pair))]
    return same_as_next
