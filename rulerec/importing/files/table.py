"""What every format becomes: a table that offers its first rows, its columns, or all its cells."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.importing import limits
from rulerec.importing.cells import PADDING, Column, cell_text

_HEAD_ROWS, _HEAD_CELLS = 300, 100_000
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 12


class Row(NamedTuple):
    """One of a table's first rows."""

    line: int
    cells: list[str]  # trimmed, up to the last one that is filled
    width: int  # with the blank cells after that

    def cell(self, column: int) -> str:
        """A cell, which is blank past the row's end."""
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Table(ABC):
    """Rows of cells, of which nothing is known yet."""

    name: str
    form: str  # how it was read, in words
    _: KW_ONLY
    titles: dict[str, str] = field(default_factory=dict)  # of items, if its format lists them
    keeps_types: bool = False  # a DataFrame's ids do, and a file's are text
    is_named: bool = False  # its format names the columns, as line 0
    starts: tuple[int, ...] = ()  # if it is several exports, the line before each

    @property
    def is_plain(self) -> bool:
        """Whether it is to be taken at its word, with no cell cleaned."""
        return False

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line."""

    @abstractmethod
    def columns(self, start: int, width: int) -> tuple[Ints, list[pd.Series]]:
        """From line `start` on, the lines and the columns of a table that is `width` wide."""

    @abstractmethod
    def cells(self, start: int) -> tuple[Ints, Ints, Column]:
        """From line `start` on, the lines, how many cells each has, and those cells end to end."""

    @abstractmethod
    def first(self, size: int) -> "Table":
        """A table of the first `size` lines."""

    def head(self, start: int = 0, most: int = _HEAD_ROWS) -> list[Row]:
        """The first rows that hold anything, from line `start` on."""
        head: list[Row] = []
        size = 0
        for line, raw in itertools.dropwhile(lambda row: row[0] < start, self.rows()):
            limits.COLUMNS.check(len(raw), f"A line of {self.name}")
            size += len(raw) + 1
            cells = [cell.strip(PADDING) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                head.append(Row(line, cells, len(raw)))
            if len(head) == most or size > _HEAD_CELLS * (1 if len(head) > _PREVIEW_ROWS else 20):
                break
        return head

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


@dataclass
class FrameTable(Table):
    """A DataFrame, a sheet, or another format whose cells have types."""

    frame: pd.DataFrame
    lines: Ints

    @classmethod
    def of(cls, name: str, form: str, frame: pd.DataFrame, keeps_types: bool = False) -> "FrameTable":
        """With the rows numbered from 1. An index that names the rows becomes the first column."""
        limits.COLUMNS.check(frame.shape[1], name)
        if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
            labels = [label or "" for label in frame.index.names]
            frame = frame.reset_index(names=labels, allow_duplicates=True)
        if isinstance(frame.columns, pd.MultiIndex):  # as pivot_table gives for a list of values
            frame = frame.set_axis([levels[-1] or levels[0] for levels in frame.columns], axis=1)
        lines = np.arange(1, len(frame) + 1, dtype=np.int32)
        return cls(name, form, frame, lines, keeps_types=keeps_types, is_named=True)

    @property
    def is_plain(self) -> bool:
        """Whether it is a frame of user_id and item_id."""
        return self.keeps_types and "user_id" in self.frame.columns and "item_id" in self.frame.columns

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Any names, and then each row as text."""
        if self.is_named:
            yield 0, [cell_text(name) for name in self.frame.columns]
        step = max(_HEAD_CELLS // max(self.frame.shape[1], _HEAD_ROWS), 1)
        for start in range(0, len(self.frame), step):
            block = self.frame.iloc[start : start + step].astype(object).to_numpy()
            for line, row in zip(self.lines[start:], block, strict=False):
                yield int(line), [cell_text(cell) for cell in row]

    def columns(self, start: int, width: int) -> tuple[Ints, list[pd.Series]]:
        """The columns as they are, with their types."""
        above = int(np.searchsorted(self.lines, start))
        return self.lines[above:], [self.frame.iloc[above:, column] for column in range(width)]

    def cells(self, start: int) -> tuple[Ints, Ints, Column]:
        """Lays the rows end to end."""
        limits.CELLS.check(self.frame.size, self.name)
        above = int(np.searchsorted(self.lines, start))
        # Among other cells, Python would take True for the id 1.
        flags = {name: np.int8 for name, kind in self.frame.dtypes.items() if kind == np.bool_}
        block = self.frame.iloc[above:].astype(flags).to_numpy()
        return self.lines[above:], np.full(len(block), block.shape[1]), Column.of(pd.Series(block.ravel()))

    def first(self, size: int) -> "FrameTable":
        """Keeps the top of the frame."""
        return replace(self, frame=self.frame.iloc[:size], lines=self.lines[:size])
