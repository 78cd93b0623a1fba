"""One way to read a table: where its data starts, and what its columns are called."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Message, Setting
from rulerec.data.summary import ImportSummary
from rulerec.importing import names
from rulerec.importing.cells import number
from rulerec.importing.options import ColumnName, Options
from rulerec.importing.questions import AmbiguousFileError, Answers, listed, quoted
from rulerec.importing.sample import Sample
from rulerec.importing.table import FrameTable, Row, Table


class Reading:
    """A table with its shape and its header settled. Step 3 fills in the `summary`."""

    def __init__(
        self, table: Table, options: Options, shape: str, rows: list[Row], header: bool | None
    ) -> None:
        """`rows` are the first of the table proper. If it is unknown whether they start with a `header`, ask."""
        if header is None:
            raise AmbiguousFileError(
                f"Line {rows[0].line} of {table.name} starts with {quoted(', '.join(rows[0].cells[:4]))}. "
                "Does it name the columns, or is it data?",
                "header",
                {"It names the columns": {"header": True}, "It is data": {"header": False}},
            )
        if header and len(rows) == 1:
            raise DataError(f"{table.name} has column names but no rows under them. Check the export.")
        self.table, self.options, self.shape = table, options, shape
        self.file = table.name
        self.summary = ImportSummary(0)
        self.header = rows[0] if header else None
        self.first = Sample(rows).first
        self.body = Sample(rows[1:] if header else rows)
        if not isinstance(table, FrameTable):
            self._account_for_top(rows[0].line)
        usual_width = Counter(row.width for row in rows).most_common(1)[0][0]
        self.names = [rows[0].cell(index) for index in range(rows[0].width)] if header else [""] * usual_width
        self.ignored = [self.position("ignore", column) for column in options.ignore or []]

    @property
    def start(self) -> int:
        """The first line of data."""
        return self.body.top.line

    def name(self, column: int | None) -> str:
        """A column's name, or nothing."""
        return self.names[column] if column is not None and column < len(self.names) else ""

    def title(self, column: int) -> str:
        """A column's name, or else its number."""
        return self.name(column) or f"column {column + 1}"

    def sample(self, column: int) -> list[str]:
        """The first cells of a column that are not blank."""
        return list(filter(None, self.body.column(column)))

    def label(self, column: int) -> str:
        """What a message calls a column."""
        return f"column {quoted(self.name(column)) if self.name(column) else column + 1}"

    def reference(self, column: int) -> ColumnName:
        """What an option calls a column."""
        name = self.name(column)
        return name if name and not name.isdigit() and self.names.count(name) == 1 else column + 1

    def position(self, option: str, column: ColumnName) -> int:
        """Where the column is that an option gives by name or by number."""
        for same in (str.strip, names.key):
            known = [same(name) for name in self.names]
            if isinstance(column, str) and same(column) and same(column) in known:
                return known.index(same(column))
        if re.fullmatch("[0-9]{1,9}", str(column)) and 1 <= int(column) <= len(self.names):
            return int(column) - 1
        named = f"one of {listed(self.names)} or " if self.header else ""
        wanted = f" must be {named}a column number from 1 to {len(self.names)}; got {column!r}."
        raise SettingError(Setting(option), wanted)

    def answers(self, option: str, columns: Iterable[int]) -> Answers:
        """An answer for each of these columns, with its first cells."""
        answers: Answers = {}
        for index in list(columns)[:50]:
            label = f"Column{self.label(index).removeprefix('column')}: {listed(self.sample(index)[:3])}"
            answers[label] = {option: self.reference(index)}
        return answers

    def ignoring(self, *columns: int) -> dict[str, list[ColumnName]]:
        """The option that leaves out these columns too."""
        return {"ignore": [self.reference(index) for index in (*self.ignored, *columns)]}

    def note(self, *parts: str | Setting) -> None:
        """Add a sentence to the summary."""
        self.summary.notes.append(Message(*parts))

    def account_for_columns(self, uses: dict[int, str]) -> None:
        """Record what each column is used for. Those that hold anything and have no use are named."""
        filled = [index for index, name in enumerate(self.names) if name or self.sample(index)]
        self.summary.uses = [(self.title(index), uses.get(index, "")) for index in sorted({*filled, *uses})]
        if unused := [title for title, use in self.summary.uses if not use]:
            self.note(f"Not used: {listed(unused)}.")

    def _account_for_top(self, top: int) -> None:
        self.summary.skip("above the table", np.arange(1, top))
        if self.header is None:
            return
        self.summary.skip("column names", np.array([top]))
        totals = [self.start] if self._starts_with_totals(self.header) else []
        self.body = self.body.body if totals else self.body
        self.summary.skip("totals", np.array(totals, int))
        self.summary.skip("empty", np.setdiff1d(np.arange(top + 1, self.start), totals))

    def _starts_with_totals(self, header: Row) -> bool:
        label, *rest = filter(None, self.body.top.cells)
        if not (names.is_total(label) and rest and all(math.isfinite(number(cell)) for cell in rest)):
            return False
        column = header.cell(self.body.top.cells.index(label))
        may_be_item = self.shape == "baskets" or names.has_role(column, "item")
        return not may_be_item and len(self.body.rows) > 2 and label not in self.body.body.filled()
