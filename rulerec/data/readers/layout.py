"""Where a table stands in its file, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rulerec.core.errors import SettingError
from rulerec.data.readers import names
from rulerec.data.readers.clues import first_column
from rulerec.data.readers.options import ColumnName
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Row


@dataclass(frozen=True)
class Layout:
    shape: str
    header: Row | None
    body: list[Row]  # the first rows of data
    ids: int | None = None  # in baskets and matrices: the column that names the rows
    unused: tuple[int, ...] = ()  # in a matrix: other columns that describe the rows

    @property
    def start(self) -> int:
        return self.body[0].line

    @cached_property
    def first(self) -> int:
        """The first column that is in use."""
        return first_column([self.header, *self.body] if self.header else self.body)

    @cached_property
    def width(self) -> int:
        return self.header.width if self.header else Counter(r.width for r in self.body).most_common(1)[0][0]

    @cached_property
    def names(self) -> list[str]:
        return [self.header.cell(at) if self.header else "" for at in range(self.width)]

    def sample(self, column: int) -> list[str]:
        return [cell for row in self.body if (cell := row.cell(column))]

    def label(self, column: int) -> str:
        name = self.header.cell(column) if self.header else ""
        return f"column {quoted(name) if name else column + 1}"

    def reference(self, column: int) -> ColumnName:
        """What an option calls a column."""
        name = self.header.cell(column) if self.header else ""
        return name if name and not name.isdigit() and self.names.count(name) == 1 else column + 1

    def position(self, option: str, column: ColumnName) -> int:
        """Where the column is that an option gives by name or by number."""
        known = self.names
        if isinstance(column, str):
            for same in (str.strip, names.key):
                if same(column) and same(column) in (found := [same(name) for name in known]):
                    return found.index(same(column))
        if re.fullmatch("[0-9]{1,9}", str(column)) and 1 <= int(column) <= len(known):
            return int(column) - 1
        named = f"one of {known[:20]} or " if self.header else ""
        raise SettingError(f"{option} must be {named}a column number from 1 to {len(known)}; got {column!r}.")
