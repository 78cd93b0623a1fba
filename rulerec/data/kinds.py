"""Items by kind: the attribute that describes tastes, the finest categories, and rows at the level of either."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.data.catalog import Kinds, attribute_cells, kinds_by
from rulerec.data.ids import Axis
from rulerec.data.products import are_fees
from rulerec.data.rows import Rows

# An attribute with more distinct values than this describes items, but not tastes.
_MOST_BROAD_KINDS = 300


def broad_kinds(items: pd.DataFrame) -> Kinds:
    """By the first attribute that has few enough values to describe a taste."""
    for column in _text_columns(items):
        kinds = _named_kinds(items[column])
        if 1 < len(kinds.names) <= min(_MOST_BROAD_KINDS, len(items) / 2):
            return kinds
    return Kinds(np.empty(0, object), sparse.csr_array((len(items), 0), dtype=np.float32))


def narrow_kinds(items: pd.DataFrame, broad: Kinds) -> Kinds:
    """By the finest attribute that is called a category or subcategory, where one is finer than `broad`.

    It goes by the column's name, since a brand or a supplier also splits a department.
    """
    columns = [column for column in _text_columns(items) if "categor" in str(column).lower()]
    named = [_named_kinds(items[column]) for column in columns]
    shared = [kinds for kinds in named if 1 < len(kinds.names) <= len(items) / 2]
    return max([broad, *shared], key=lambda kinds: len(kinds.names))


def with_values_as_items(rows: Rows, attribute: str, *, without_fees: bool) -> Rows:
    """A row for each row and each value that its item has of the attribute."""
    assert rows.catalog is not None
    cells = attribute_cells(rows.catalog, attribute)
    names, table = kinds_by(cells.mask(are_fees(rows.catalog["title"]) & without_fees))
    by_row = table[rows.items.codes]
    n_values = np.diff(by_row.indptr)
    sources = np.repeat(np.arange(len(rows)), n_values)
    rows = rows.take(sources)
    if "price" in rows.numbers:  # shared out, so that sales add up as before
        rows = replace(rows, numbers=rows.numbers | {"price": rows.numbers["price"] / n_values[sources]})
    return replace(rows, items=Axis.of(pd.Series(names, dtype=object)).take(by_row.indices), catalog=None)


def _text_columns(items: pd.DataFrame) -> pd.Index:
    return items.drop(columns="title").select_dtypes(exclude=["number", "datetime", "bool"]).columns


def _named_kinds(cells: pd.Series) -> Kinds:
    """Without those that are mere numbers, which describe nothing to a reader."""
    names, table = kinds_by(cells)
    is_named = ~pd.Series(names, dtype=str).str.fullmatch(r"[\d.,\s-]+").to_numpy(bool)
    return Kinds(names[is_named], table[:, is_named])
