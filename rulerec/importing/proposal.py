"""A reading as the reader proposes it, with what is needed to show it and to change it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.errors import RulerecError
from rulerec.importing.body import Body
from rulerec.importing.options import COLUMN_OPTIONS, NONE, ROLES, SHARED_ROLES, Reading
from rulerec.importing.questions import AmbiguousFileError

_ROWS_SHOWN, _COLUMNS_SHOWN = 8, 100


@dataclass(frozen=True, eq=False)
class Proposal:
    """The reading that the options give, with the likeliest answer to each open question."""

    given: dict[str, Any]  # the options that the caller gave
    assumed: dict[str, Any]  # those of the likeliest answers
    questions: list[AmbiguousFileError]
    reading: Reading
    body: Body | None  # None if the file is no table so far
    error: RulerecError | None = None  # why this reading cannot be applied

    @property
    def header(self) -> tuple[str, ...]:
        """The column names, by which to know the next export of this kind."""
        return tuple(self.body.names) if self.body and self.body.header else ()

    @cached_property
    def preview(self) -> pd.DataFrame:
        """The first rows of data as text, by line. No two columns have the same label."""
        body = self.body
        if body is None:
            return pd.DataFrame()
        rows = body.top.rows[:_ROWS_SHOWN]
        lines = pd.Index([row.line for row in rows], name="line")
        table = {}
        for column in range(min(body.width, _COLUMNS_SHOWN)):
            cells = [row.cell(column) for row in rows]
            if column >= body.n_own_columns and body.shape == "long":
                joined = body.fields[column].at(np.searchsorted(body.lines[:-1], lines))
                cells = list(map(joined.text, range(len(rows))))
            label = body.title(column)
            table[f"{label} ({column + 1})" if label in table else label] = [cell[:200] for cell in cells]
        return pd.DataFrame(table, lines)

    @property
    def roles(self) -> list[str]:
        """The role of each column of the preview. "" is none."""
        usual = "" if self._is_long else "item"
        return [self.reading.uses.get(column, usual) for column in range(self.preview.shape[1])]

    @property
    def role_labels(self) -> dict[str, str]:
        """The roles that a column of this shape can have, in words."""
        if self._is_long:
            return {role: label for role, (label, _) in ROLES.items()}
        cells = {"wide": "An item", "transposed": "A user", "attributes": "An attribute"}
        return {"user": "Names the line", "item": cells.get(str(self.reading.shape), "Items"), "": "Not used"}

    def with_role(self, column: int, role: str) -> dict[str, Any]:
        """The options that were given, changed so that a column has this role."""
        body, reading = self.body, self.reading
        assert body is not None
        given: dict[str, Any] = self.given | {"shape": body.shape, "header": body.header is not None}
        # From here on, `roles` says what the options that name columns said.
        roles = {at: reading.uses.get(at, use) for at, use in body.given_roles(Reading(**given)).items()}
        if role not in SHARED_ROLES and (self._is_long or role == "user"):
            roles = {index: use for index, use in roles.items() if use != role}
        roles[column] = role
        stale = [name for name in COLUMN_OPTIONS if given.get(name) != NONE or name == role] + ["ignore"]
        stale += ["id_column"] * ("user" in (role, self.roles[column])) + ["values"] * (role == "rating")
        given = {name: value for name, value in given.items() if name not in stale}
        return given | {"roles": {body.reference(index): use for index, use in roles.items()}}

    @property
    def options(self) -> dict[str, Any]:
        """The whole reading as options of `read_ratings`. With them, it asks nothing about this file."""
        body, reading = self.body, self.reading
        options = self.given | self.assumed
        if body is None or self.error is not None:
            return options
        settled = ("shape", "header", "values", "day_first", "thousands", "split")
        options |= {name: getattr(reading, name) for name in settled if getattr(reading, name) is not None}
        # A column that only lacks a role is not ignored: the next export may fill it with cancellations.
        return options | {"roles": {body.reference(column): role for column, role in reading.uses.items()}}

    @property
    def _is_long(self) -> bool:
        return self.body is not None and self.body.shape == "long"
