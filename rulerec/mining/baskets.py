"""Baskets in the forms that people have them, as `Transactions`."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Id, Ints, Objects
from rulerec.core.errors import DataError
from rulerec.data.ratings import Ratings
from rulerec.mining.rule_set import Transactions

Baskets: TypeAlias = Iterable[Collection[Id]] | Ratings | pd.DataFrame | np.ndarray | sparse.sparray

_BLOCK_ITEMS = 4096
_SHAPE = (
    'Pass baskets as lists of items, such as [["tea", "milk"], ["tea"]], as a one-hot table, or as a Ratings.'
)


def as_transactions(baskets: Baskets) -> Transactions:
    """Lists of items, a one-hot frame, array or sparse matrix, any frame that `Ratings` reads, or a `Ratings`."""
    if isinstance(baskets, Ratings):
        return Transactions.of_likes(baskets)
    if sparse.issparse(baskets):
        return _of_one_hot(baskets)
    if isinstance(baskets, np.ndarray) and baskets.ndim == 2 and _is_one_hot(baskets):
        return _of_one_hot(baskets == 1)
    if isinstance(baskets, pd.DataFrame):
        return _of_frame(baskets)
    return _of_lists(baskets)


def _is_one_hot(cells: np.ndarray) -> bool:
    """Whether every cell is a flag, 0, 1 or missing."""
    if cells.dtype == bool:
        return True
    if cells.dtype.kind not in "iufO":
        return False
    return bool(((cells == 0) | (cells == 1) | pd.isna(cells)).all())


def _of_one_hot(table: Any, labels: Objects | None = None) -> Transactions:
    """A row for each basket, and a positive cell for each of its items. Without labels, items are 0, 1, 2..."""
    held = sparse.csr_array(table) > 0
    item_ids = np.arange(held.shape[1]).astype(object) if labels is None else labels
    return Transactions(held.indptr.astype(np.int32), held.indices.astype(np.int32), item_ids)


def _of_frame(frame: pd.DataFrame) -> Transactions:
    """A one-hot frame keeps its empty rows, which count towards support. Any other frame is read as data."""
    holders = []
    for _, column in frame.items():  # one at a time, so that a sparse frame is never dense as a whole
        is_plain = isinstance(column.dtype, np.dtype)
        cells = column.to_numpy() if is_plain else column.to_numpy(object, na_value=0)
        if not _is_one_hot(cells):
            return Transactions.of_likes(Ratings.from_frame(frame))
        holders.append(np.flatnonzero(cells == 1))
    if frame.columns.has_duplicates:
        raise DataError(
            f"Two columns are called {frame.columns[frame.columns.duplicated()][0]!r}. Rename one."
        )
    starts = np.cumsum([0, *map(len, holders)])
    rows = np.concatenate([np.empty(0, np.intp), *holders])
    table = sparse.csc_array((np.ones(len(rows), bool), rows, starts), frame.shape)
    return _of_one_hot(table, np.fromiter(frame.columns, object, len(holders)))


def _of_lists(baskets: Any) -> Transactions:
    """Collections of items. None, NaN and blank text pad baskets that come from a table, and are no items."""
    if isinstance(baskets, Mapping):
        raise DataError(_SHAPE)
    try:
        baskets = baskets.tolist() if isinstance(baskets, np.ndarray) else list(baskets)
        kinds = set(map(type, baskets))
        if any(issubclass(kind, str | bytes) for kind in kinds):
            raise DataError(_SHAPE)
        if any(issubclass(kind, Mapping) for kind in kinds):
            baskets = [_held(basket) if isinstance(basket, Mapping) else basket for basket in baskets]
        indptr = np.zeros(len(baskets) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, baskets), np.int32, len(baskets)), out=indptr[1:])
        codes, item_ids = _number_items(baskets, indptr)
    except TypeError as error:
        raise DataError(_SHAPE) from error

    if pd.api.types.infer_dtype(item_ids, skipna=False) == "boolean":  # the rows of a one-hot table
        if len(set(map(len, baskets))) > 1:
            raise DataError("Rows of True and False must all have the same length: a flag for each item.")
        return _of_one_hot(item_ids.astype(bool)[codes].reshape(len(baskets), -1))
    is_blank = np.array([isinstance(item, str) and not item.strip() for item in item_ids], bool)
    return _without(Transactions(indptr, codes, item_ids), is_blank | pd.isna(item_ids))


def _held(basket: Mapping[Id, Any]) -> list[Id]:
    """The items of a basket such as {"tea": 2, "jam": 0}, which holds no jam."""
    return [item for item, amount in basket.items() if pd.notna(amount) and amount]


def _without(baskets: Transactions, dropped: Flags) -> Transactions:
    """The same baskets without the flagged items of the catalog."""
    if not dropped.any():
        return baskets
    indptr, indices, item_ids = baskets
    is_dropped = dropped[indices]
    dropped_before = np.searchsorted(np.flatnonzero(is_dropped), indptr).astype(np.int32)
    new_codes = np.cumsum(~dropped, dtype=np.int32) - 1
    return Transactions(indptr - dropped_before, new_codes[indices[~is_dropped]], item_ids[~dropped])


def _number_items(baskets: list[Collection[Id]], indptr: Ints) -> tuple[Ints, Objects]:
    """Number the items as they first appear: the number of each entry, and the item of each number.

    This is most of the time that `mine` takes. In blocks that stay in the processor's cache, and with no Python
    step per item, it takes half as long as `pd.factorize`.
    """
    numbers: dict[Id, int] = defaultdict(count().__next__)
    codes = np.empty(indptr[-1], np.int32)
    cuts = np.unique(np.searchsorted(indptr, np.arange(0, indptr[-1], _BLOCK_ITEMS))).tolist()
    for start, stop in pairwise([*cuts, len(baskets)]):
        items: list[Id] = []
        for basket in baskets[start:stop]:
            items.extend(basket)
        if items:
            found = itemgetter(*items)(numbers) if len(items) > 1 else [numbers[items[0]]]
            struct.pack_into(f"{len(items)}i", codes.data, codes.itemsize * int(indptr[start]), *found)
    return codes, np.fromiter(numbers, object, len(numbers))
