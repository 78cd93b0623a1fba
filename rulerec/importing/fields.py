"""One column of a long table, and what nearly all of its cells are."""

import numpy as np
import pandas as pd
import pyarrow as pa
from propcache import cached_property

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.importing import names
from rulerec.importing.cells import CURRENCY, NO_VALUE, Column, holds_text, matches, nearly_all, numbers
from rulerec.importing.questions import listed, quoted
from rulerec.importing.times import LIKE_A_DATE, Times

_SAMPLE_ROWS = 3000
_KINDS = {"clocks": "^[0-9]{1,2}:[0-9]{2}", "dates": LIKE_A_DATE}


class Field:
    """A column's cells. Each form of them is worked out once, however many readings are tried."""

    def __init__(self, position: int, name: str, cells: pd.Series, exact: bool, joined: str = "") -> None:
        self.position, self.name, self.key = position, name, names.key(name)
        self.label = f"column {quoted(name) if name else position + 1}"
        self.joined = joined  # "order" or "user", if it comes from the table of those
        self._exact = exact
        self._cells: pd.Series | None = cells
        self._size = len(cells)

    @property
    def cells(self) -> pd.Series:
        """The cells with their types."""
        return self.column.texts.take(self.column.codes).to_pandas() if self._cells is None else self._cells

    @cached_property
    def column(self) -> Column:
        """Every cell."""
        column = Column.of(self.cells, self._exact)
        if holds_text(self.cells) and not self._exact:
            self._cells = None  # written out, text takes several times the memory
        return column

    @cached_property
    def times(self) -> Times:
        """Every cell as a time."""
        return Times.of(self.cells, self._exact)

    @cached_property
    def sample(self) -> Column:
        """The cells of some rows from all over the table, which are the same for each of its columns."""
        if self._size <= _SAMPLE_ROWS:
            return self.at(np.arange(self._size))
        return self.at(np.sort(np.random.default_rng(0).choice(self._size, _SAMPLE_ROWS, replace=False)))

    @cached_property
    def filled(self) -> Column:
        """The cells of the sample that hold something. If none does, those of the whole column."""
        found = _without_blanks(self.sample)
        return found if len(found.codes) or self._size <= _SAMPLE_ROWS else _without_blanks(self.column)

    @cached_property
    def kind(self) -> str:
        """What nearly all its filled cells are: "dates", "clocks", "numbers" or "words". Or else "empty"."""
        if not len(self.filled.codes):
            return "empty"
        for kind, pattern in _KINDS.items():
            if nearly_all(self.filled.matches(pattern)):
                return kind
        return "numbers" if nearly_all(np.isfinite(self._numbers)) else "words"

    @property
    def values(self) -> Floats:
        """The numbers among the filled cells, for a first look."""
        return self._numbers[np.isfinite(self._numbers)]

    @property
    def holds_times(self) -> bool:
        """Whether it holds dates, or numbers large enough to be a spreadsheet's days or Unix times."""
        return self.kind == "dates" or (self.kind == "numbers" and bool(np.median(self.values) > 20_000))

    @property
    def looks_like_money(self) -> bool:
        """Whether its numbers have cents or a currency. Zeros tell nothing, and one cell may be a slip."""
        has_cents = self.filled.matches(r"[.,]([0-9]?[1-9]0?|[0-9]{4,})$")
        is_money = has_cents | self.filled.matches(f"^-?({CURRENCY})|({CURRENCY})$")
        is_money = is_money[self._numbers != 0]
        return bool(is_money.sum() > len(is_money) / 5 and (is_money.sum() > 1 or len(is_money) < 3))

    @property
    def examples(self) -> str:
        """Some of its cells, as a message shows them."""
        return listed(self.filled.texts[:3].to_pylist())

    @property
    def share_filled(self) -> float:
        """The share of the rows that hold something."""
        return 1 - self.sample.is_blank.mean()

    @property
    def is_distinct(self) -> bool:
        """Whether hardly anything comes twice."""
        return len(self.filled.texts) > 0.95 * len(self.filled.codes)

    def at(self, rows: Ints) -> Column:
        """The cells of some rows."""
        return self.column.take(rows).compact() if self._cells is None else Column.of(self._cells.iloc[rows])

    def matches(self, pattern: str) -> Flags:
        """Which cells hold a regular expression. Times seldom repeat, so they are searched as they stand."""
        if self.kind == "dates" and self._cells is not None and holds_text(self._cells):
            return matches(pa.array(self._cells).cast(pa.string()).fill_null(""), f"(?i){pattern}")
        if pd.api.types.is_datetime64_any_dtype(self._cells):
            return self.cells.isna().to_numpy()
        return self.column.matches(pattern)

    @cached_property
    def _numbers(self) -> Floats:
        has_digits = matches(self.filled.texts, "[0-9]")
        found = np.full(len(has_digits), np.inf)
        found[has_digits] = numbers(self.filled.texts.filter(has_digits))
        return found[self.filled.codes]


def _without_blanks(column: Column) -> Column:
    is_blank = np.array([text.lower() in NO_VALUE for text in column.texts.to_pylist()], bool)
    return column.take(~is_blank[column.codes]).compact()
