"""Where a table stands in its file, and what its columns are called."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from propcache import cached_property

from rulerec.core.errors import DataError, SettingError
from rulerec.data.readers import names
from rulerec.data.readers.cells import number
from rulerec.data.readers.clues import first_column
from rulerec.data.readers.options import ColumnName
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Row, Table


@dataclass(frozen=True)
class Layout:
    shape: str
    header: Row | None
    body: list[Row]  # the first rows of data
    ids: int | None = None  # in baskets and matrices: the column that names the rows
    unused: tuple[int, ...] = ()  # columns to leave out, such as those that describe a matrix's rows
    totals: Row | None = None  # a row of totals right under the header

    @classmethod
    def of(cls, table: Table, shape: str, rows: list[Row], header: bool | None) -> "Layout":
        """`header` says whether the first of the rows names the columns. If that is unknown, ask."""
        top, body = rows[0], rows[1:]
        if header is None:
            raise table.ask(
                f"Line {top.line} of {table.name} starts with {quoted(', '.join(top.cells[:4]))}. "
                "Does it name the columns, or is it data?",
                "header",
                {"It names the columns": {"header": True}, "It is data": {"header": False}},
            )
        if not header:
            return cls(shape, None, rows)
        if not body:
            raise DataError(f"{table.name} has column names but no rows under them. Check the export.")
        label, *rest = filter(None, body[0].cells)
        sums = names.is_total(label) and rest and all(math.isfinite(number(cell)) for cell in rest)
        lists_items = shape == "baskets" or names.has_role(top.cell(body[0].cells.index(label)), "item")
        if sums and not lists_items and len(body) > 2 and not any(label in row.cells for row in body[1:]):
            return cls(shape, top, body[1:], totals=body[0])
        return cls(shape, top, body)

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

    @property
    def names_in_use(self) -> list[str]:
        return ["" if at in self.unused else name for at, name in enumerate(self.names)]

    def without(self, ignore: Iterable[ColumnName]) -> "Layout":
        return replace(self, unused=(*(self.position("ignore", column) for column in ignore), *self.unused))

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
