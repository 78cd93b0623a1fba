"""What the caller has settled. None always means: work it out, or ask."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import SettingError

SHAPES = ("long", "baskets", "wide", "transposed")
VALUES = ("ratings", "counts")
NONE = "none"  # for rating, time and split: there is none

# A column's name, or its number counted from 1.
ColumnName = str | int


@dataclass(frozen=True)
class Options:
    shape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    user: ColumnName | None = None
    item: ColumnName | None = None
    rating: ColumnName | None = None
    time: ColumnName | None = None
    id_column: bool | None = None
    ignore: tuple[ColumnName, ...] = ()
    split: str | None = None
    values: str | None = None
    missing: tuple[str, ...] | None = None
    like_threshold: float | None = None
    day_first: bool | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, choices in {"shape": SHAPES, "values": VALUES}.items():
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        if self.skip_lines is not None:
            check_count("skip_lines", self.skip_lines, least=0)
        self._check(bool, "True or False", "header", "id_column", "day_first")
        self._check(str | int, "a column's name or number", "user", "item", "rating", "time")
        self._check(str, "text", "split", "encoding", "separator", "sheet")
        self._check(int | float, "a number", "like_threshold")
        if self.shape in (None, "long") and self.id_column is not None:
            raise SettingError("id_column goes with shape='baskets', 'wide' or 'transposed'.")
        if self.shape not in (None, "long") and self.names_columns:
            raise SettingError(f"user, item and rating go with shape='long', not with shape={self.shape!r}.")

    @property
    def names_columns(self) -> bool:
        return any(column is not None for column in (self.user, self.item, self.rating))

    def _check(self, kind: Any, wanted: str, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            if value is not None and (not isinstance(value, kind) or value == ""):
                raise SettingError(f"{name} must be {wanted}; got {value!r}.")


def as_tuple(given: object) -> tuple[Any, ...]:
    """None, one value or several."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
