"""What every shape comes down to: a user and an item for each entry, and the line it stood on."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import DataError
from rulerec.data.summary import ImportSummary
from rulerec.data.words import Who
from rulerec.importing import limits, names
from rulerec.importing.cells import NO_ID, Column, ItemList, is_word, matches
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, quoted
from rulerec.importing.reading import Reading
from rulerec.importing.table import FrameTable

BRACKETS = r"""^[\[{]* *['"]?|['"]? *[\]}]*$"""  # of ['tea', 'jam'] or {tea,jam}, as Python and R print them
_HOW_MANY = "^[0-9]+ ?[x×] "  # as in "2× Tea"


@dataclass
class Entries:
    """Arrays that line up, with an element for each entry."""

    summary: ImportSummary
    lines: Ints
    columns: dict[str, Column]  # user and item, and whatever else was read
    numbers: dict[str, Floats] = field(default_factory=dict)  # any that `Rows` can carry
    who: Who = "users"
    currency: str | None = None
    items: pd.DataFrame | None = None  # titles and attributes that the table itself gives

    def take(self, which: Ints | Flags) -> None:
        """Keep some of the entries."""
        self.lines = self.lines[which]
        self.columns = {name: column.take(which) for name, column in self.columns.items()}
        self.numbers = {name: values[which] for name, values in self.numbers.items()}

    def drop(self, reason: str, which: Flags) -> None:
        """Leave out entries that are data, but cannot be used."""
        if which.any():
            self.summary.dropped[reason] = self.lines[which]
            self.take(~which)

    def skip(self, reason: str, which: Flags) -> None:
        """Leave out lines that are not data."""
        if which.any():
            self.summary.skip(reason, self.lines[which])
            self.take(~which)


@dataclass
class Grid:
    """For shapes with many entries to a line: the lines of data, and each of their cells that is not blank."""

    lines: Ints
    labels: Column  # an id for each line
    rows: Ints  # for each cell, which of the lines it is in
    places: Ints  # and its column
    cells: Column

    @classmethod
    def read(cls, reading: Reading, ids: int | None, uses: dict[int, str]) -> "Grid":
        """The cells under the header. The column `ids` names the lines, and a column whose use is "" is left out."""
        reading.summary.unit = "entry"
        lines, widths, cells = reading.table.cells(reading.start)
        filled = np.flatnonzero(~cells.is_blank)
        starts = np.cumsum(widths) - widths
        sizes = np.diff(np.searchsorted(filled, starts), append=len(filled))
        reading.summary.skip("empty", lines[sizes == 0])
        lines, starts, sizes = lines[sizes > 0], starts[sizes > 0], sizes[sizes > 0]
        rows = np.repeat(np.arange(len(lines), dtype=np.int32), sizes)
        places = (filled - starts[rows]).astype(np.int32)
        grid = cls(lines, Column.counting(len(lines)), rows, places, cells.take(filled))
        grid._skip_totals(reading)
        grid._name_lines(reading, ids)
        uses = uses | dict.fromkeys(reading.ignored, "") | ({} if ids is None else {ids: "ids"})
        reading.account_for_columns({column: use for column, use in uses.items() if use})
        grid.keep(~np.isin(grid.places, [column for column, use in uses.items() if use in ("", "ids")]))
        return grid

    def keep(self, which: Flags) -> None:
        """Keep some of the cells."""
        self.rows, self.places, self.cells = self.rows[which], self.places[which], self.cells.take(which)

    def entries(self, reading: Reading, items: Column, if_none: str) -> Entries:
        """An entry for each cell that is left. Lines with none are skipped, for the reason `if_none`."""
        reading.summary.skip(if_none, self.lines[np.bincount(self.rows, minlength=len(self.lines)) == 0])
        columns = {"user": self.labels.blanked(NO_ID).take(self.rows), "item": items}
        return Entries(reading.summary, self.lines[self.rows], columns, who="baskets")

    def _skip_totals(self, reading: Reading) -> None:
        is_total = names.is_total if reading.shape == "baskets" else names.is_margin
        while len(self.lines) > 1:
            is_last = self.rows == len(self.lines) - 1
            label, *rest = self.cells.texts.take(self.cells.codes[is_last]).to_pylist()
            if not is_total(label) or any(map(is_word, rest)) or self.cells.among([label]).sum() > 1:
                return
            reading.summary.skip("totals", self.lines[-1:])
            self.lines, self.labels = self.lines[:-1], self.labels.take(slice(-1))
            self.keep(~is_last)

    def _name_lines(self, reading: Reading, ids: int | None) -> None:
        if ids is not None:
            reading.note(f"Each line is named in {reading.label(ids)}.")
            _, texts, typed = self.cells
            codes = np.full(len(self.lines), len(texts), np.int32)  # a blank, unless the line has an id
            codes[self.rows[self.places == ids]] = self.cells.codes[self.places == ids]
            typed = None if typed is None else np.append(typed, np.array([None]))
            self.labels = Column(codes, pa.concat_arrays([texts, pa.array([""])]), typed).compact()
        elif isinstance(reading.table, FrameTable) and reading.table.keeps_types:
            self.labels = Column.of(reading.table.frame.index.to_series()).take(self.lines - 1)
        else:
            reading.note("The lines have no ids, so they are numbered from 1.")


def split_lists(reading: Reading, entries: Entries, expected: bool) -> None:
    """Where a cell lists several items, make an entry of each. `expected`: the column's name says so."""
    codes, texts, typed = entries.columns["item"]
    if typed is not None and any(isinstance(cell, ItemList) for cell in typed):
        lists = [(cell or (None,)) if isinstance(cell, ItemList) else (cell,) for cell in typed]
        sizes = np.array([len(cell) for cell in lists])
        parts = Column.of(pd.Series([part for cell in lists for part in cell], dtype=object))
        if parts.matches(r"^\{'.*': ").any():
            raise DataError(
                f"{reading.file} has lists of records for items. Save it with a row for each item."
            )
    else:
        mark = reading.options.split or _list_mark(reading.file, texts, expected)
        if mark is None or mark == NONE:
            return
        reading.note(f"A cell lists several items, separated by {mark!r}.")
        split = pc.split_pattern(texts, mark)
        sizes = split.value_lengths().to_numpy()
        parts = Column.of(split.flatten().to_pandas())
        if matches(texts, r"^[\[{].*[\]}]$").mean() >= 0.5:
            parts = parts.replaced(BRACKETS)
    limits.BASKET_ITEMS.check(sizes.max(initial=0), f"A cell of {reading.file}")
    limits.ROWS.check(sizes[codes].sum(), reading.file)
    if matches(parts.texts, _HOW_MANY + "|^$").all():
        parts = parts.replaced(_HOW_MANY)

    # Each entry is repeated for each part of its cell. `ends` are where those parts end, in `parts` and in all.
    rows = np.repeat(np.arange(len(codes)), sizes[codes])
    ends_in_parts, ends_in_all = np.cumsum(sizes)[codes], np.cumsum(sizes[codes])
    entries.take(rows)
    entries.columns["item"] = parts.take(np.arange(len(rows)) + (ends_in_parts - ends_in_all)[rows])
    entries.summary.unit = "entry"
    if len(rows) > len(codes):  # a price beside a list is that of all its items
        entries.numbers.pop("price", None)


def _list_mark(name: str, texts: pa.Array, expected: bool) -> str | None:
    cells = [text for text in texts[:2000].to_pylist() if text]
    if cells and all(re.fullmatch(r"""\[(['"].*['"])?\]""", cell) for cell in cells):
        return ","
    for mark in "|;, " if expected else "|;,":
        lists = [cell for cell in cells if mark in cell]
        if not lists or len(lists) < 0.3 * len(cells):
            continue
        recur, change_places = _compare_parts(cells, mark)
        if expected and (mark in "|;" or (mark == "," and recur)):
            return mark
        if (expected and mark == ",") or change_places:
            raise AmbiguousFileError(
                f"Cells of {name} such as {quoted(lists[0])} hold {mark!r}. Is that a list?",
                "split",
                {"A list of items": {"split": mark}, "One item": {"split": NONE}},
            )
    return None


def _compare_parts(cells: list[str], mark: str) -> tuple[bool, bool]:
    """Whether parts recur, and also change places, as items do but the halves of "Matrix, The" do not."""
    parts = [
        (re.sub(_HOW_MANY, "", part.strip(" '\"[]{}")), place > 0)
        for cell in cells
        for place, part in enumerate(cell.split(mark, 100))
    ]
    n_distinct = len({part for part, _ in parts})
    return len(parts) > n_distinct, len(set(parts)) > 1.2 * n_distinct
