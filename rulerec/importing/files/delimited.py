"""The table that text becomes. `csv` gives its rows, and `pandas.read_csv` its columns."""

import csv
import io
import itertools
import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing import limits
from rulerec.importing.cells import Column
from rulerec.importing.files.table import Table
from rulerec.importing.questions import quoted

_CELLS_AT_ONCE = 100_000
_CELLS_IN_A_BLOCK = 4_000_000


@dataclass
class TextTable(Table):
    """Rows of any length, whose cells are text."""

    data: bytes  # UTF-8
    separator: str = ","
    has_quoting: bool = True

    def __post_init__(self) -> None:
        if b"\r" in self.data:
            self.data = self.data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not self.data.endswith(b"\n"):
            self.data += b"\n"
        self.n_lines = self.data.count(b"\n")
        limits.ROWS.check(self.n_lines, self.name)
        self._refuse_long_lines()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line that it starts on."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES.most))
        dialect = {"delimiter": self.separator, "quoting": self._quoting, "skipinitialspace": True}
        stream = io.BytesIO(self.data)
        reader = csv.reader(map(bytes.decode, stream), **dialect)
        line, start = 1, 0
        try:
            for row in reader:
                end = stream.tell()
                if reader.line_num > line or (row and row[-1][-1:] == "\n"):
                    # A stray quote swallows the lines after it. A strict reader tells it from a line break.
                    next(csv.reader(io.StringIO(self.data[start:end].decode()), strict=True, **dialect))
                yield line, row
                line, start = reader.line_num + 1, end
        except csv.Error as error:
            way_out = 'Inside quotes, write a quote as "".'
            raise DataError(
                f"Line {line:,} of {self.name} has a quote that is not closed. {way_out}"
            ) from error

    def columns(self, start: int, width: int) -> tuple[Ints, list[pd.Series]]:
        """A short row's last cells are blank. A row with too many is refused."""
        above = sum(1 for _ in itertools.takewhile(lambda row: row[0] < start, self.rows()))
        try:
            columns = self._parse(above, max(width, *(row.width for row in self.head(start)), 0))
        except pd.errors.ParserError:  # pandas must be told of a later row that is wider than the first ones
            columns = self._parse(above, max(len(row) for _, row in self.rows()))
        if above + len(columns[0]) == self.n_lines:
            lines = np.arange(above + 1, self.n_lines + 1, dtype=np.int32)
        else:  # some cells hold line breaks
            lines = np.fromiter((line for line, _ in self.rows()), np.int32)[above:]
        for spare in columns[width:]:
            self._refuse_spare_cells(lines, Column.of(spare), width)
        return lines, columns[:width]

    def cells(self, start: int) -> tuple[Ints, Ints, Column]:
        """Row by row, since one long basket would make pandas pad all the others to its length."""
        lines, widths = array("i"), array("i")
        chunks: list[pa.Array] = []
        waiting: list[str] = []
        for line, row in itertools.dropwhile(lambda row: row[0] < start, self.rows()):
            lines.append(line)
            widths.append(len(row))
            waiting += row
            if len(waiting) > _CELLS_AT_ONCE:
                chunks.append(pa.array(waiting, pa.string()))
                waiting.clear()
                limits.CELLS.check(sum(map(len, chunks)), self.name)
        chunks.append(pa.array(waiting, pa.string()))
        limits.COLUMNS.check(max(widths), f"A line of {self.name}")
        return np.array(lines), np.array(widths), Column.of_texts(pa.chunked_array(chunks))

    def first(self, size: int) -> "TextTable":
        """The rows that start on those lines."""
        after = next((line for line, _ in self.rows() if line > size), self.n_lines + 1)
        return replace(self, data=b"".join(itertools.islice(io.BytesIO(self.data), after - 1)))

    @property
    def _quoting(self) -> Any:
        return csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE

    def _parse(self, rows_above: int, width: int) -> list[pd.Series]:
        limits.CELLS.check(self.n_lines * width - len(self.data), self.name)  # those that padding adds
        blocks = pd.read_csv(
            io.BytesIO(self.data),
            sep=self.separator,
            quoting=self._quoting,
            skipinitialspace=True,
            skiprows=rows_above,
            skip_blank_lines=False,
            names=range(width + 1),  # a spare one, since pandas cuts off some rows that are too long
            dtype=pd.ArrowDtype(pa.string()),
            na_filter=False,
            engine="c" if self.separator.isascii() else "python",
            chunksize=_CELLS_IN_A_BLOCK // (width + 1),
        )
        # Most columns repeat a few texts. As dictionaries, they take a fraction of the memory.
        pieces: list[list[pa.Array]] = [[] for _ in range(width + 1)]
        repeats: list[bool] = []
        for block in blocks:
            texts = [
                pa.chunked_array(pa.array(block[column])).combine_chunks().fill_null("") for column in block
            ]
            repeats = repeats or [len(cells.unique()) < len(cells) / 2 for cells in texts]
            for piece, cells, is_coded in zip(pieces, texts, repeats, strict=True):
                piece.append(cells.dictionary_encode() if is_coded else cells)
        whole = (pa.concat_arrays(pieces.pop(0)) for _ in range(width + 1))
        return [pd.Series(pd.arrays.ArrowExtensionArray(cells)) for cells in whole]

    def _refuse_long_lines(self) -> None:
        start = 0
        while start < len(self.data):  # leap to the last line end that lies within the limit
            end = self.data.rfind(b"\n", start, start + limits.LINE_BYTES.most + 1)
            if end < 0:
                limits.LINE_BYTES.check(math.inf, self.name)
            start = end + 1

    def _refuse_spare_cells(self, lines: Ints, cells: Column, width: int) -> None:
        if not cells.is_blank.all():
            row = int(cells.is_blank.argmin())
            raise DataError(
                f"Line {lines[row]:,} of {self.name} has more cells than the table's {width} columns: "
                f"{quoted(cells.text(row))} is left over. Put quotes around cells that hold the separator, "
                "name every column, or pass ",
                Setting("shape", "baskets"),
                " if each line lists items.",
            )
