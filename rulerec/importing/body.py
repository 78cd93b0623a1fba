"""A table with its shape and header settled: what its columns are called, and which lines are data."""

import re
from collections import Counter
from typing import Any

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Flags, Ints
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import in_threads
from rulerec.importing import names
from rulerec.importing.cells import is_word
from rulerec.importing.fields import Field
from rulerec.importing.files.table import Row, Table
from rulerec.importing.grids.grid import Grid
from rulerec.importing.grids.sample import Sample
from rulerec.importing.options import COLUMN_OPTIONS, NONE, ColumnName, Reading
from rulerec.importing.questions import AmbiguousFileError, listed, quoted


class Body:
    """The table proper. It holds nothing that depends on the roles, so one serves many readings."""

    def __init__(self, table: Table, shape: str, rows: list[Row], header: bool | None) -> None:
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
        self.table, self.shape, self.file, self.form = table, shape, table.name, table.form
        self.is_plain = table.is_plain and shape == "long"
        self.header = rows[0] if header else None
        self.first = Sample(rows).first  # the first column that is in use
        self.top = Sample(rows[1:] if header else rows)  # the first rows of data
        self.start = self.top.top.line
        usual_width = Counter(row.width for row in rows).most_common(1)[0][0]
        self.names = [rows[0].cell(index) for index in range(rows[0].width)] if header else [""] * usual_width
        self.n_own_columns = len(self.names)  # others come from a joined table
        self.skipped: list[tuple[str, Ints]] = []  # the lines that are not data, by reason
        if not table.is_named:
            self.skipped.append(("above the table", np.arange(1, rows[0].line)))
            self.skipped.append(("column names", np.array([rows[0].line] if header else [], int)))
            self.skipped.append(("empty", np.arange(rows[0].line + 1, self.start)))

    # ---- Its columns, as messages and options call them

    @property
    def width(self) -> int:
        """How many columns it has. A basket may run on past those that are named."""
        return len(self.names) if self.shape == "long" else max(len(self.names), self.top.width)

    def name(self, column: int | None) -> str:
        """A column's name, or nothing."""
        return self.names[column] if column is not None and column < len(self.names) else ""

    def title(self, column: int) -> str:
        """A column's name, or else its number."""
        return self.name(column) or f"column {column + 1}"

    def label(self, column: int) -> str:
        """What a message calls a column."""
        return f"column {quoted(self.name(column)) if self.name(column) else column + 1}"

    def examples(self, column: int) -> list[str]:
        """The first cells of a column that are not blank."""
        return list(filter(None, self.top.column(column)))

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
        if re.fullmatch("[0-9]{1,9}", str(column)) and 1 <= int(column) <= self.width:
            return int(column) - 1
        named = f"one of {listed(self.names)} or " if self.header else ""
        wanted = f" must be {named}a column number from 1 to {self.width}; got {column!r}."
        raise SettingError(Setting(option), wanted)

    def given_roles(self, reading: Reading) -> dict[int, str]:
        """The roles that the options give, by position. An option such as `user` comes before `roles`."""
        named = {self.position("ignore", column): "" for column in reading.ignore or []}
        for role in COLUMN_OPTIONS if self.shape == "long" else ():
            column = getattr(reading, role)
            if column is None or (column == NONE and role not in ("user", "item")):
                continue
            if (position := self.position(role, column)) in named:
                other = Setting(named[position] or "ignore")
                raise SettingError(Setting(role), " and ", other, " must name different columns.")
            named[position] = role
        others = {self.position("roles", column): role for column, role in (reading.roles or {}).items()}
        others = {column: role for column, role in others.items() if not role or role not in named.values()}
        return others | named

    def giving(self, reading: Reading, role: str, *columns: int) -> dict[str, Any]:
        """The option that gives these columns a role, beside those given before."""
        references = list(map(self.reference, columns))
        if role in COLUMN_OPTIONS:
            return {role: references[0]}
        if role:
            return {"roles": (reading.roles or {}) | dict.fromkeys(references, role)}
        return {"ignore": [*(reading.ignore or []), *references]}

    # ---- Its cells

    @cached_property
    def grid(self) -> Grid:
        """Each cell that is not blank, for the shapes with many entries to a line."""
        grid, skipped = Grid.read(self.table, self.start, self.shape)
        self.skipped += skipped
        return grid

    @property
    def lines(self) -> Ints:
        """The lines of a long table that hold data."""
        return self._data[0]

    @property
    def fields(self) -> list[Field]:
        """The columns of those lines."""
        return self._data[1]

    def join(self, other: "Body", role: str, given: ColumnName | None = None) -> None:
        """Add the columns of a table of orders or users. `given` is the column that says which each line is."""
        own = names.find(role, self.names) if given is None else self.position(role, given)
        keys = [field.key for field in other.fields]
        shared = [key for key in [names.key(self.name(own)), *names.ROLES[role], "id"] if key and key in keys]
        if own is None or not shared:
            file = self.file if own is None else other.file
            raise DataError(
                f"{file} has no column such as {role}_id, by which to join the lines to their {role}s."
            )
        # Both sides go by the cleaned id, so that 17.0 finds 17.
        theirs = other.fields[keys.index(shared[0])].column.axis()
        row_of_id = np.full(len(theirs.ids) + 1, -1)
        row_of_id[theirs.codes] = np.arange(len(theirs.codes))
        row_of_id[-1] = -1
        rows = row_of_id[self.fields[own].column.axis().on(theirs.ids).codes]
        if (rows < 0).all():
            raise DataError(f"{other.file} has none of the {role}s. Check that the tables belong together.")
        known = {shared[0], *(field.key for field in self.fields)}
        for field in other.fields:
            if field.key not in known:
                cells = field.cells.reset_index(drop=True).reindex(rows)
                self.fields.append(Field(len(self.names), field.name, cells, self.is_plain, joined=role))
                self.names.append(field.name)
        self.form += f", joined to {other.file} by {self.label(own)}"

    @cached_property
    def _data(self) -> tuple[Ints, list[Field]]:
        self._refuse_spilled_cells()
        lines, cells = self.table.columns(self.start, len(self.names))
        fields = [Field(at, name, cells.pop(0), self.is_plain) for at, name in enumerate(self.names)]
        needed = [field for field in fields if names.has_role(field.name, "user", "order", "item", "rating")]
        in_threads(lambda field: field.column, needed, len(lines))  # side by side, and not one by one later
        others = {} if self.is_plain or self.first >= len(fields) else self._not_data(fields[self.first :])
        if not any(map(len, others.values())):
            return lines, fields
        self.skipped += [(reason, lines[rows]) for reason, rows in others.items()]
        kept = np.delete(np.arange(len(lines)), np.concatenate(list(others.values())))
        if not len(kept):
            raise DataError(f"{self.file} has column names but no rows under them. Check the export.")
        for index, field in enumerate(fields):
            fields[index] = Field(index, field.name, field.cells.iloc[kept], exact=False)
        return lines[kept], fields

    def _not_data(self, fields: list[Field]) -> dict[str, Ints]:
        """The rows that are empty, repeat the header or sum up the others. A sort may put them anywhere."""
        first = fields[0]
        rows = np.flatnonzero(first.matches(rf"^\s*({re.escape(first.name)}|{names.MAY_BE_MARGIN})?\s*$"))
        labels = first.at(rows)

        def where(flags: Flags, patterns: list[str]) -> Ints:
            found = rows[flags]
            for field, pattern in zip(fields[1:], patterns, strict=False):
                found = found[field.at(found).matches(pattern)] if len(found) else found
            return found

        named = [f"^{re.escape(field.name)}$" for field in fields]
        rare = labels.texts.filter(labels.counts() <= max(1, len(self.table.starts))).to_pylist()
        margins = rows[labels.among(filter(names.is_margin, rare))]
        totals = [row for row in margins if _is_totals_row(fields, row)]
        return {
            "empty": where(labels.is_blank, ["^$"] * len(fields)),
            "the column names again": where(labels.matches(named[0]) & ~labels.is_blank, named[1:]),
            "totals": np.array(totals, int),
        }

    def _refuse_spilled_cells(self) -> None:
        """An unquoted 4,5 spills into the next column. If the last one is blank, no cell is left over to show it."""
        width = len(self.names)
        long = [row for row in self.top.rows if row.width > width]
        usual = [row.cell(width - 1) for row in self.top.rows if row.width == width]
        if long and usual and all(row.cell(width - 1) for row in long) and not any(usual):
            raise DataError(
                f"Line {long[0].line:,} of {self.file} has more cells than the table's {width} columns. "
                "Put quotes around cells that hold the separator."
            )


def _is_totals_row(fields: list[Field], row: int) -> bool:
    """Whether a row that starts with a word such as Total or Count is no data."""
    label, *rest = (field.at(np.array([row])).text(0) for field in fields)
    if names.is_total(label):  # a product may be called Total
        return not (names.has_role(fields[0].name, "item") and all(rest[:2]))
    # A person may be called Mean, and a region All.
    return not any(map(is_word, rest)) and (names.has_role(fields[0].name, "user", "order") or not all(rest))
