"""A table of cases, such as the Titanic's passengers, whose items are `column=value`."""

import numpy as np
import pandas as pd

from rulerec.importing import limits, names
from rulerec.importing.body import Body
from rulerec.importing.cells import Column, is_word, numbers
from rulerec.importing.entries import Entries
from rulerec.importing.grids.lines import as_entries, take_given_ids
from rulerec.importing.grids.sample import Sample, are_distinct
from rulerec.importing.options import Reading

_BLANKS = ("", "?", "NA", "N/A", "NaN", "nan", "NULL", "null")
_MOST_NUMBERS = 10  # a column with more distinct numbers is cut into ranges
_RANGES = 3


def are_likely(sample: Sample) -> bool:
    """Whether the rows have one width, and most columns have a few values, which are words."""
    columns = [set(sample.body.column(index)) for index in range(sample.first, min(sample.width, 50))]
    few = [column for column in columns if len(column) <= min(12, 0.6 * len(sample.body.rows))]
    has_words = any(is_word(cell) for column in few for cell in column)
    return has_words and len(few) >= max(3, len(columns) / 2) and not sample.is_ragged


def propose(body: Body, reading: Reading) -> None:
    """Settle the column of ids. A column of words that seldom recur, such as names, has no use."""
    key = names.key(body.name(body.first))
    is_named = key.endswith("id") or key in names.ROW_NAMES or names.has_role(key, "user")
    are_ids = body.header and is_named and are_distinct(body.top.column(body.first))
    if not take_given_ids(body, reading) and are_ids:
        reading.uses.setdefault(body.first, "user")
    for column in range(body.first, len(body.names)):
        cells = [cell for cell in body.examples(column) if cell not in _BLANKS]
        if any(map(is_word, cells)) and len(set(cells)) > max(20, len(cells) / 2):
            reading.uses.setdefault(column, "")


def apply(body: Body, reading: Reading) -> Entries:
    """An entry for each cell that is not blank."""
    grid = body.grid.of_items(reading.uses)
    grid = grid.take(~grid.cells.among([*_BLANKS, *(reading.missing or [])]))
    items, notes = np.full(len(grid.rows), "", object), list[str]()
    weights = np.ones(len(grid.lines), np.int64)
    for column, where in pd.Series(grid.places).groupby(grid.places).indices.items():
        cells = grid.cells.take(where).compact()
        # R writes a table of counts with how many cases each line stands for.
        if names.key(body.name(column)) in ("freq", "frequency") and cells.matches("^[0-9]+$").all():
            weights[grid.rows[where]] = cells.numbers().clip(0, limits.ROWS.most + 1)[cells.codes]
        else:
            items[where] = _as_items(body, column, cells, notes)
    grid = grid._replace(cells=Column.of(pd.Series(items, dtype=object)))
    grid = grid.take(~grid.cells.is_blank & (weights[grid.rows] > 0))
    entries = as_entries(body, reading, grid, "an attribute", "no attributes or no cases")
    entries.summary.notes += notes
    if (weights > 1).any():
        _repeat_cases(body, entries, weights, grid.rows)
    return entries


def _as_items(body: Body, index: int, cells: Column, notes: list[str]) -> np.ndarray:
    """The item of each cell in a column."""
    name = body.title(index)
    found = numbers(cells.texts)
    if len(found) > _MOST_NUMBERS and np.isfinite(found).all():
        ranges, _ = pd.qcut(found[cells.codes], _RANGES, labels=False, retbins=True, duplicates="drop")
        ends = pd.Series(found[cells.codes]).groupby(ranges).agg(["min", "max"])
        texts = {code: f"{name}={low:g} to {high:g}" for code, low, high in ends.itertuples()}
        notes.append(f"The numbers in {body.label(index)} are cut into {len(texts)} ranges by rank.")
        return pd.Series(ranges).map(texts).to_numpy(object)
    if cells.texts.to_pylist() == ["t"]:  # Weka's mark for "present"
        return np.full(len(cells.codes), name, object)
    return np.array([f"{name}={text}" for text in cells.texts.to_pylist()], object)[cells.codes]


def _repeat_cases(body: Body, entries: Entries, weights: np.ndarray, rows: np.ndarray) -> None:
    """Make a case of each that a line stands for, numbered from 1."""
    limits.ROWS.check(weights[rows].sum(), body.file)
    copies = np.repeat(np.arange(len(rows)), weights[rows])
    which_copy = pd.Series(copies).groupby(copies).cumcount().to_numpy()
    entries.take(copies)
    firsts = np.cumsum(weights) - weights
    entries.columns["user"] = Column.counting(int(weights.sum())).take(firsts[rows[copies]] + which_copy)
    entries.note(f"The lines stand for {weights.sum():,} cases, which are numbered from 1.")
