"""A table of cases, such as the Titanic's passengers, whose items are `column=value`."""

import numpy as np
import pandas as pd

from rulerec.importing import limits, names, values
from rulerec.importing.cells import Column, is_word, numbers
from rulerec.importing.entries import Entries, Grid
from rulerec.importing.reading import Reading
from rulerec.importing.sample import Fit, Sample, are_distinct

_BLANKS = ("", "?", "NA", "N/A", "NaN", "nan", "NULL", "null")
_WEIGHT = "how many cases a line stands for"
_MOST_NUMBERS = 10  # a column with more distinct numbers is cut into ranges
_RANGES = 3


def fit(sample: Sample) -> Fit:
    """Rows of one width. It is likely where most columns have a few values, which are words."""
    if sample.width < 2 or sample.body.width > sample.top.width or not sample.body.rows:
        return Fit({})
    columns = [set(sample.body.column(index)) for index in range(sample.first, min(sample.width, 50))]
    few = [column for column in columns if len(column) <= min(12, 0.6 * len(sample.body.rows))]
    has_words = any(is_word(cell) for column in few for cell in column)
    answers = {"One case, with its attributes as items such as color=red": {"shape": "attributes"}}
    return Fit(answers, is_likely=has_words and len(few) >= max(3, len(columns) / 2) and not sample.is_ragged)


def has_header(sample: Sample) -> bool:
    """Whether the first row names the columns: it is words, and none of them comes again in its column."""
    if sample.header is not None:
        return sample.header
    return not any(cell in sample.body.column(index) for index, cell in enumerate(sample.top.cells) if cell)


def read(reading: Reading) -> Entries:
    """An entry for each cell that is not blank."""
    uses = {column: _use(reading, column) for column in range(reading.first, len(reading.names))}
    grid = Grid.read(reading, _find_ids(reading), uses)
    grid.keep(~grid.cells.among([*_BLANKS, *(reading.options.missing or [])]))
    items = np.full(len(grid.rows), "", object)
    weights = np.ones(len(grid.lines), np.int64)
    for column, where in pd.Series(grid.places).groupby(grid.places).indices.items():
        cells = grid.cells.take(where).compact()
        if uses.get(column) == _WEIGHT:
            found = np.nan_to_num(values.parse(reading, cells, grid.lines[grid.rows[where]]))
            weights[grid.rows[where]] = found.clip(0, limits.ROWS.most + 1)[cells.codes]
        else:
            items[where] = _as_items(reading, column, cells)
    grid.cells = Column.of(pd.Series(items, dtype=object))
    grid.keep(~grid.cells.is_blank & (weights[grid.rows] > 0))
    entries = grid.entries(reading, grid.cells, "no attributes or no cases")
    if (weights > 1).any():
        _repeat_cases(reading, entries, weights, grid.rows)
    return entries


def _use(reading: Reading, column: int) -> str:
    """A column of words that seldom recur, such as names, has no use."""
    cells = [cell for cell in reading.sample(column) if cell not in _BLANKS]
    if names.key(reading.name(column)) in ("freq", "frequency") and all(map(str.isdigit, cells)):
        return _WEIGHT  # as R writes a table of counts
    is_free_text = any(map(is_word, cells)) and len(set(cells)) > max(20, len(cells) / 2)
    return "" if is_free_text else "an attribute"


def _find_ids(reading: Reading) -> int | None:
    name, cells = reading.name(reading.first), reading.body.column(reading.first)
    key = names.key(name)
    is_named = key.endswith("id") or key in names.ROW_NAMES or names.has_role(name, "user")
    is_id = reading.options.id_column
    if is_id is None:
        is_id = reading.header is not None and is_named and are_distinct(cells)
    return reading.first if is_id else None


def _as_items(reading: Reading, index: int, cells: Column) -> np.ndarray:
    """The item of each cell in a column."""
    name = reading.title(index)
    found = numbers(cells.texts)
    if len(found) > _MOST_NUMBERS and np.isfinite(found).all():
        ranges, _ = pd.qcut(found[cells.codes], _RANGES, labels=False, retbins=True, duplicates="drop")
        ends = pd.Series(found[cells.codes]).groupby(ranges).agg(["min", "max"])
        texts = {code: f"{name}={low:g} to {high:g}" for code, low, high in ends.itertuples()}
        reading.note(f"The numbers in {reading.label(index)} are cut into {len(texts)} ranges by rank.")
        return pd.Series(ranges).map(texts).to_numpy(object)
    if cells.texts.to_pylist() == ["t"]:  # Weka's mark for "present"
        return np.full(len(cells.codes), name, object)
    return np.array([f"{name}={text}" for text in cells.texts.to_pylist()], object)[cells.codes]


def _repeat_cases(reading: Reading, entries: Entries, weights: np.ndarray, rows: np.ndarray) -> None:
    """Make a case of each that a line stands for, numbered from 1."""
    limits.ROWS.check(weights[rows].sum(), reading.file)
    copies = np.repeat(np.arange(len(rows)), weights[rows])
    which_copy = pd.Series(copies).groupby(copies).cumcount().to_numpy()
    entries.take(copies)
    firsts = np.cumsum(weights) - weights
    entries.columns["user"] = Column.counting(int(weights.sum())).take(firsts[rows[copies]] + which_copy)
    reading.note(f"The lines stand for {weights.sum():,} cases, which are numbered from 1.")
