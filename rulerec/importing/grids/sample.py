"""The first rows of a table, and what they look like."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from rulerec.importing import names
from rulerec.importing.cells import NO_VALUE, is_numeral, is_word, number
from rulerec.importing.files.table import Row
from rulerec.importing.times import LIKE_A_DATE


@dataclass(frozen=True)
class Sample:
    """Rows that are not empty. `header` says whether the first names the columns, where that is known."""

    rows: list[Row]
    header: bool | None = None

    @property
    def top(self) -> Row:
        """The first row."""
        return self.rows[0]

    @cached_property
    def body(self) -> "Sample":
        """The rows after the first."""
        return Sample(self.rows[1:])

    @cached_property
    def first(self) -> int:
        """The first column that is in use."""
        starts = (next(index for index, cell in enumerate(row.cells) if cell) for row in self.rows)
        return min(starts, default=0)

    @cached_property
    def width(self) -> int:
        """The length of the longest row."""
        return max((len(row.cells) for row in self.rows), default=0)

    def column(self, index: int) -> list[str]:
        """The cells of a column, blank ones too."""
        return [row.cell(index) for row in self.rows]

    def filled(self, start: int = 0, stop: int | None = None) -> Counter[str]:
        """How often each text stands in some of the columns."""
        return Counter(cell for row in self.rows for cell in row.cells[start:stop] if cell)

    def holds_values(self, start: int, stop: int | None = None) -> bool:
        """Whether these columns hold numbers or flags, a few slips apart."""
        cells = self.filled(start, stop)
        return sum(count for cell, count in cells.items() if is_word(cell)) < 0.1 * cells.total()

    def holds_flags(self, start: int, stop: int | None = None) -> bool:
        """Whether these columns hold nothing but 0 and 1, yes and no, or the like."""
        return all(value in (0, 1) or math.isnan(value) for value in map(number, self.filled(start, stop)))

    def holds_stars(self, start: int, stop: int | None = None) -> bool:
        """Whether these columns hold no number past 10."""
        return not any(10 < abs(number(cell)) < math.inf for cell in self.filled(start, stop))

    @cached_property
    def is_ragged(self) -> bool:
        """Whether rows differ in length, and hardly any has a gap, as a missing value would leave."""
        usual = max(Counter(len(row.cells) for row in self.rows).values(), default=0)
        gaps = sum("" in row.cells[self.first :] for row in self.rows)
        return usual < 0.95 * len(self.rows) and gaps <= len(self.rows) / 20

    def share_repeating(self, start: int = 0) -> float:
        """The share of rows that hold a value twice. Answers such as "Agree" do, and baskets seldom."""
        values = [[cell for cell in row.cells[start:] if cell.lower() not in NO_VALUE] for row in self.rows]
        return sum(not are_distinct(cells) for cells in values) / max(len(values), 1)

    @cached_property
    def n_roles(self) -> int:
        """How many cells of the first row are usual names of a long table's columns."""
        return sum(map(names.has_role, self.top.cells))

    @cached_property
    def usual_header(self) -> Row | None:
        """The first row that names a user or an order, and an item."""
        return next((row for row in self.rows if names.names_user_and_item(row.cells)), None)

    @cached_property
    def has_matrix_header(self) -> bool | None:
        """Whether the first row names the columns of a matrix. None if that cannot be told."""
        if self.header is not None or not self.body.rows:
            return self.header
        corner, heads = self.top.cell(self.first), self.top.cells[self.first + 1 :]
        labels = self.body.column(self.first)
        if any(map(is_word, heads)) or names.has_role(corner):
            return True
        if all(labels) and (not corner or (is_word(corner) and all(map(is_numeral, labels)))):
            return True
        return None if are_distinct(heads) and all(map(str.isdigit, heads)) else False  # ids, or whole stars

    @cached_property
    def has_table_header(self) -> bool | None:
        """Whether the first row names the columns of a long table. None if that cannot be told."""
        if self.header is not None or not self.body.rows:
            return self.header
        named = [(cell, self.body.column(index)) for index, cell in enumerate(self.top.cells[:50]) if cell]
        above_numbers = [cell for cell, below in named if sum(map(is_numeral, below)) > 0.9 * len(below)]
        words = list(map(is_word, above_numbers))
        if not self.n_roles and any(re.match(LIKE_A_DATE, cell) for cell, _ in named):
            return False
        if self.n_roles or (words and all(words)):
            return True
        top = self.top.cells[self.first :]
        is_numbered = top == [str(index) for index in range(len(top))]  # as pandas names columns
        if any(words) or not top[0] or is_numbered:
            return None
        return False if above_numbers or any(cell in below for cell, below in named) else None

    @property
    def names_every_column(self) -> bool:
        """Whether the first row is the header of a matrix. R leaves out its corner."""
        return bool(self.has_matrix_header) and self.body.width <= len(self.top.cells) + 1

    @cached_property
    def is_numbers_under_names(self) -> bool:
        """Whether it has the outline of a matrix: a header, and numbers or flags beside the first column."""
        return self.names_every_column and self.body.holds_values(self.body.first + 1)


def are_distinct(cells: list[str]) -> bool:
    """Whether no text comes twice."""
    return len(set(cells)) == len(cells)


def numbered(cells: list[str]) -> list[int]:
    """The positions of the longest series such as "Item 1, Item 2, Item 3" or "0, 1, 2"."""
    series: dict[str, dict[int, int]] = {}
    for index, cell in enumerate(cells):
        if found := re.fullmatch(r"(\D*)([0-9]{1,4})", cell):
            series.setdefault(found[1], {})[index] = int(found[2])
    counting = [found for found in series.values() if set(np.diff(list(found.values()))) == {1}]
    return list(max(counting, key=len, default=[]))
