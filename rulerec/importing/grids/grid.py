"""The cells of a table with many entries to a line."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rulerec.core.arrays import Flags, Ints
from rulerec.importing import names
from rulerec.importing.cells import Column, is_word
from rulerec.importing.files.table import Table

_FOOTER_ROWS = 5


class Grid(NamedTuple):
    """The lines of data, and each of their cells that is not blank."""

    lines: Ints
    rows: Ints  # for each cell, which of the lines it is in
    places: Ints  # and its column
    cells: Column

    @classmethod
    def read(cls, table: Table, start: int, shape: str) -> tuple["Grid", list[tuple[str, Ints]]]:
        """The cells from line `start` on, and the lines that are empty or sum up the others."""
        lines, widths, cells = table.cells(start)
        filled = np.flatnonzero(~cells.is_blank)
        starts = np.cumsum(widths) - widths
        sizes = np.diff(np.searchsorted(filled, starts), append=len(filled))
        rows = np.repeat(np.arange(len(lines), dtype=np.int32), sizes)
        grid = cls(lines, rows, (filled - starts[rows]).astype(np.int32), cells.take(filled))

        is_data, used = sizes > 0, np.flatnonzero(sizes)
        for row in used[:0:-1][:_FOOTER_ROWS]:
            if not grid._is_totals_row(row, only_totals=shape == "baskets"):
                break
            is_data[row] = False
        if shape != "baskets" and len(used) > 2 and grid._is_totals_row(used[0], only_totals=True):
            is_data[used[0]] = False
        if not is_data.all():
            grid = grid.take(is_data[rows])
            grid = grid._replace(
                lines=lines[is_data], rows=(np.cumsum(is_data, dtype=np.int32) - 1)[grid.rows]
            )
        return grid, [("empty", lines[sizes == 0]), ("totals", lines[~is_data & (sizes > 0)])]

    def take(self, which: Flags) -> "Grid":
        """Some of the cells."""
        return Grid(self.lines, self.rows[which], self.places[which], self.cells.take(which))

    def of_items(self, uses: dict[int, str]) -> "Grid":
        """Without the columns that name the lines or have no use."""
        others = [column for column, role in uses.items() if role != "item"]
        return self.take(~np.isin(self.places, others)) if others else self

    def column(self, place: int) -> Column:
        """A cell for each line."""
        _, texts, typed = self.cells
        codes = np.full(len(self.lines), len(texts), np.int32)  # a blank, unless the line has that cell
        codes[self.rows[self.places == place]] = self.cells.codes[self.places == place]
        typed = None if typed is None else np.append(typed, np.array([None]))
        return Column(codes, pa.concat_arrays([texts, pa.array([""])]), typed).compact()

    def _is_totals_row(self, row: int, only_totals: bool) -> bool:
        own = self.cells.codes[slice(*np.searchsorted(self.rows, [row, row + 1]))]
        label, *rest = self.cells.texts.take(own).to_pylist()
        is_labelled = names.is_total(label) if only_totals else names.is_margin(label)
        return is_labelled and not any(map(is_word, rest)) and self.cells.among([label]).sum() == 1
