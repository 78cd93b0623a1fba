"""What every format offers: its first rows to look at, and then some columns or all cells."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.data.readers import limits
from rulerec.data.readers.cells import PADDING, Column
from rulerec.data.readers.questions import AmbiguousFileError, quoted

_HEAD_ROWS, _HEAD_CELLS = 300, 100_000
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 12
_BATCH = 1 << 19

Rows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, up to the last one that is filled
    width: int  # with the blank cells after that

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Grid(NamedTuple):
    """Rows of any lengths, end to end."""

    lines: Ints
    widths: Ints
    cells: Column


class Table:
    has_header = False  # whether the format itself names the columns

    def __init__(self, name: str, form: str) -> None:
        self.name = name
        self.form = form  # how it was read, in words

    def rows(self, start: int = 0) -> Rows:
        """Each row from line `start` on, with the number of the line it starts on."""
        raise NotImplementedError

    def head(self, start: int = 0, most: int = _HEAD_ROWS) -> list[Row]:
        """The first rows that hold anything."""
        head, size = [], 0
        for line, raw in self.rows(start):
            size += len(raw)
            cells = [cell.strip(PADDING) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                head.append(Row(line, cells, len(raw)))
            if len(head) == most or (size > _HEAD_CELLS and len(head) > _PREVIEW_ROWS):
                break
            if not head and max(line - start, size) > 10 * _HEAD_CELLS:
                break
        return head

    def grid(self, start: int) -> Grid:
        return self._gather(self.rows(start))

    def columns(
        self, start: int, width: int, wanted: Sequence[int], varied: Sequence[int] = ()
    ) -> tuple[Ints, dict[int, Column]]:
        """The lines and the wanted columns of a table `width` wide. `varied` ones have few repeats."""

        def picked() -> Rows:
            for line, row in self.rows(start):
                if len(row) != width:
                    if extra := "".join(row[width:]).strip(PADDING):
                        raise DataError(
                            f"Line {line:,} of {self.name} has more cells than the table's {width} columns: "
                            f"{quoted(extra)} is left over. Put quotes around cells that hold the separator, "
                            "name every column, or pass shape='baskets' if each line lists items."
                        )
                    row += [""] * (width - len(row))
                yield line, [row[column] for column in wanted]

        lines, _, (codes, texts) = self._gather(picked())
        return lines, {at: Column(codes[n :: len(wanted)], texts).compact() for n, at in enumerate(wanted)}

    def ask(self, question: str, option: str, choices: Mapping[str, dict[str, Any]]) -> AmbiguousFileError:
        return AmbiguousFileError(question, option, choices, self.preview)

    @cached_property
    def preview(self) -> pd.DataFrame:
        """The top left corner as text, with lines and columns numbered as options count them."""
        rows = self.head(most=_PREVIEW_ROWS)
        width = min(max((len(row.cells) for row in rows), default=0), _PREVIEW_COLUMNS)
        return pd.DataFrame(
            [[row.cell(column)[:200] for column in range(width)] for row in rows],
            index=pd.Index([row.line for row in rows], name="line"),
            columns=[str(column + 1) for column in range(width)],
        )

    def _gather(self, rows: Iterable[tuple[int, list[str]]]) -> Grid:
        lines, widths, size = array("i"), array("i"), 0
        batches, cells = [], []
        for line, row in rows:
            lines.append(line)
            widths.append(len(row))
            cells += row
            if len(cells) > _BATCH:
                limits.CELLS.check(size := size + len(cells), self.name)
                batches.append(pa.array(cells, pa.string()).dictionary_encode())
                cells = []
        batches.append(pa.array(cells, pa.string()).dictionary_encode())
        return Grid(np.asarray(lines), np.asarray(widths), Column.of(pa.chunked_array(batches)))
