"""The table of the items' titles and attributes."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Objects
from rulerec.core.csr import row
from rulerec.core.errors import DataError, SettingError
from rulerec.data.ids import id_text

_SEPARATOR = re.compile(
    r"""
    [|;>]
    | ,(?!\d{3}\b)                  # but not the comma of 1,000
    | (?<=[^\W\d]{2})\ ?/(?!\d)     # a slash after a word, but not that of N/A or 1/2
    """,
    re.VERBOSE,
)
_WRAPPING = " \t\r\n[]'\""  # as in ['Horror', 'Thriller']
_WORD = re.compile(r"[^\W_]+(?:['’][^\W\d_]+)?")
_HAS_A_WORD = r"(?:^| )[^\W\d_]{4,}(?: |$)"
_SMALL_WORDS = {"AND", "AT", "BY", "FOR", "IN", "OF", "ON", "OR", "THE", "TO", "WITH"}


class Kinds(NamedTuple):
    """The items sorted by one attribute, such as their genres. An item can be of several kinds, or of none."""

    names: Objects
    table: sparse.csr_array  # items × names, with a 1 where the item is of that kind

    def of(self, item: int) -> list[str]:
        """The kinds of the item at this position."""
        return self.names[row(self.table, item)].tolist()

    def members(self, names: Collection[str]) -> Flags:
        """For each item, whether it is of any of these kinds."""
        return self.table @ np.isin(self.names, list(names)).astype(np.float32) > 0


def align_items(items: pd.DataFrame | None, item_ids: Objects) -> pd.DataFrame:
    """The item table with a row for each id, in order. An item without a title goes by its id."""
    texts = pd.Index(item_ids)
    if texts.inferred_type != "string":
        texts = pd.Index([id_text(item) for item in item_ids])
    if items is None:
        return pd.DataFrame({"title": texts})
    if not isinstance(items, pd.DataFrame) or "item_id" not in items:
        raise DataError("The item table needs an item_id column, beside title and any attributes.")

    table = items.set_index(items["item_id"].map(id_text)).drop(columns="item_id")
    table = _one_row_each(table[table.index.isin(texts)]).reindex(texts).reset_index(drop=True)
    given = table.pop("title") if "title" in table else [None] * len(texts)
    titles = [
        text if pd.isna(title) or not str(title).strip() else id_text(title)
        for title, text in zip(given, texts, strict=True)
    ]
    table.insert(0, "title", titles)
    return table


def _one_row_each(table: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of each id. Its last title stands, and other values that differ are joined: "Crime|Drama"."""
    if table.index.is_unique:
        return table
    merged = table.groupby(level=0, sort=False).last()  # of each column, the last value that is not blank
    for name in table.columns.drop("title", errors="ignore"):
        texts = table[name].dropna().map(id_text).astype(str).str.strip()
        pairs = pd.DataFrame({"id": texts.index, "text": texts.to_numpy()})
        pairs = pairs[pairs["text"] != ""].drop_duplicates()
        if pairs["id"].duplicated().any():
            merged[name] = pairs.groupby("id")["text"].agg("|".join)
    return merged


def attribute_cells(items: pd.DataFrame, attribute: str) -> pd.Series:
    """A column of the item table other than the title, by its name as text."""
    columns = {str(column): column for column in items.columns if column != "title"}
    if attribute not in columns:
        way_out = f"Use one of: {', '.join(columns)}." if columns else "Load an item table that has it."
        raise SettingError(f"The items have no attribute “{attribute}”. {way_out}")
    return items[columns[attribute]]


def parts_of(cell: str) -> list[str]:
    """A cell split at everything that may separate values: bars, commas, semicolons, slashes and ">"."""
    return [part.strip(_WRAPPING) for part in _SEPARATOR.split(cell)]


def kinds_by(cells: pd.Series) -> Kinds:
    """Sort the items by a column of their table. Of a value's spellings in letter case, the first stands."""
    codes, distinct = pd.factorize(cells)
    parts = pd.Series(_split([id_text(cell) for cell in distinct]), dtype=object).explode()
    parts = parts[parts != ""]
    columns, _ = pd.factorize(parts.str.casefold())
    names = parts.groupby(columns).first().to_numpy(object)
    shape = len(distinct) + 1, len(names)  # the last row is for items without a value, whose code is -1
    by_cell = sparse.csr_array((np.ones(len(columns), bool), (parts.index, columns)), shape)
    return Kinds(names, by_cell[codes].astype(np.float32).sorted_indices())


def _split(cells: list[str]) -> list[list[str]]:
    """The values in each of a column's distinct cells.

    Bars always separate values. Other marks do where the parts come back in other cells, as those of
    "Action, Crime" do. "Bread, buns and rolls" is one name.
    """
    at_bars = [[part.strip() for part in cell.split("|")] for cell in cells]
    at_all = [parts_of(cell) for cell in cells]
    cells_with = Counter(part.casefold() for parts in at_all for part in set(parts))
    in_doubt = [part for few, many in zip(at_bars, at_all, strict=True) if few != many for part in many]
    n_recurring = sum(cells_with[part.casefold()] > 1 for part in in_doubt)
    return at_all if 2 * n_recurring >= len(in_doubt) else at_bars


def labels_of(titles: pd.Series, item_ids: Objects) -> Objects:
    """Titles as pages show them: not in capitals, and followed by the id where several items share one."""
    # One title in capitals among ordinary ones is meant so, as "JFK" is. And a code is no title.
    is_in_capitals = titles.str.isupper()
    if (is_in_capitals & titles.str.contains(_HAS_A_WORD)).mean() > 0.5:
        is_code = (titles == item_ids) & ~titles.str.contains(_HAS_A_WORD)
        titles = titles.mask(is_in_capitals & ~is_code, titles.map(_in_ordinary_case))
    labels = titles.to_numpy(object, copy=True)
    for item in np.flatnonzero(titles.duplicated(keep=False)):
        labels[item] = f"{labels[item]} [{item_ids[item]}]"
    return labels


def _in_ordinary_case(title: str) -> str:
    """As in "Set of 3 Cake Tins". Codes such as A4, and letters without a vowel such as DVD, stay."""

    def recased(match: re.Match[str]) -> str:
        word = match[0]
        if word in _SMALL_WORDS and match.start() > 0:
            return word.lower()
        is_code = re.search(r"\d", word) or re.fullmatch("[B-DF-HJ-NP-TV-XZ]+", word)
        return word.replace("'S", "'s") if is_code else word.capitalize()

    return _WORD.sub(recased, title)
