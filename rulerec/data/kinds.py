"""Sorting items into kinds, such as genres or departments, by a column of their table."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags
from rulerec.core.csr import row

# An attribute with more distinct values than this describes items, but not tastes.
_MOST_BROAD_KINDS = 300


class Kinds(NamedTuple):
    """One way to sort the items. An item can be of several kinds, or of none."""

    names: np.ndarray
    table: sparse.csr_array  # items × names, with a 1 where the item is of that kind

    def of(self, item: int) -> list[str]:
        """The kinds of the item at this position."""
        return self.names[row(self.table, item)].tolist()

    def members(self, names: Collection[str]) -> Flags:
        """For each item, whether it is of any of these kinds."""
        return self.table @ np.isin(self.names, list(names)).astype(np.float32) > 0


def broad_kinds(items: pd.DataFrame) -> Kinds:
    """By the first attribute that has few enough values to describe a taste."""
    for column in _text_columns(items):
        kinds = _by_column(items[column])
        if 1 < len(kinds.names) <= min(_MOST_BROAD_KINDS, len(items) / 2):
            return kinds
    return Kinds(np.empty(0, object), sparse.csr_array((len(items), 0), dtype=np.float32))


def narrow_kinds(items: pd.DataFrame, broad: Kinds) -> Kinds:
    """By the finest attribute that is called a category or subcategory, where one is finer than `broad`.

    It goes by the column's name, since a brand or a supplier also splits a department.
    """
    named = [_by_column(items[column]) for column in _text_columns(items) if "categor" in str(column).lower()]
    shared = [kinds for kinds in named if 1 < len(kinds.names) <= len(items) / 2]
    return max([broad, *shared], key=lambda kinds: len(kinds.names))


def _text_columns(items: pd.DataFrame) -> pd.Index:
    return items.drop(columns="title").select_dtypes(exclude=["number", "datetime", "bool"]).columns


def _by_column(cells: pd.Series) -> Kinds:
    """A cell may hold several kinds, as in "Action|Crime". A number is no kind."""
    codes, combinations = pd.factorize(cells)
    parts = pd.Series(combinations.astype(str)).str.split("|").explode().str.strip()
    parts = parts[(parts != "") & ~parts.str.fullmatch(r"[\d.,\s-]+")]
    columns, names = pd.factorize(parts)
    shape = len(combinations) + 1, len(names)  # the last row is for items without a value, whose code is -1
    by_combination = sparse.csr_array((np.ones(len(columns), bool), (parts.index, columns)), shape)
    return Kinds(names.to_numpy(object), by_combination[codes].astype(np.float32).sorted_indices())
