"""What the caller has settled. None always means: work it out, or ask."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

NONE = "none"  # as the value of an option: there is no such column or mark
SHAPES = ("long", "baskets", "wide", "transposed", "attributes")
COLUMN_OPTIONS = ("user", "item", "rating", "time", "order", "quantity", "price")

# A column's name, or its number counted from 1.
ColumnName = str | int

_CHOICES = {"shape": SHAPES, "values": ("ratings", "counts"), "thousands": (",", ".", NONE)}
_TYPES: list[tuple[Any, str, tuple[str, ...]]] = [
    (bool, "True or False", ("header", "id_column", "day_first", "fill_down", "products_only")),
    (str | int, "a column's name or number", COLUMN_OPTIONS),
    (str, "text", ("split", "encoding", "items_encoding", "separator")),
    (Real, "a number", ("like_threshold",)),
]


@dataclass
class Options:
    """The options of `read_ratings`, checked. One that takes several values holds a list."""

    like_threshold: float | None = None
    shape: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    user: ColumnName | None = None
    item: ColumnName | None = None
    rating: ColumnName | None = None
    time: ColumnName | None = None
    order: ColumnName | None = None
    quantity: ColumnName | None = None
    price: ColumnName | None = None
    id_column: bool | None = None
    ignore: list[ColumnName] | None = None
    split: str | None = None
    values: str | None = None
    missing: list[str] | None = None
    guests: list[str] | None = None
    drop: list[str] | None = None
    dislikes: list[str] | None = None
    fill_down: bool | None = None
    products_only: bool | None = None
    day_first: bool | None = None
    thousands: str | None = None
    separator: str | None = None
    encoding: str | None = None
    items_encoding: str | None = None
    sheet: list[str] | None = None
    member: list[str] | None = None

    def __post_init__(self) -> None:
        self.ignore = _as_list(self.ignore)
        for name in ("missing", "guests", "drop", "dislikes", "sheet", "member"):
            if getattr(self, name) is not None:
                setattr(self, name, [str(value) for value in _as_list(getattr(self, name))])
        self._check_values()
        if self.shape in (None, "long") and self.id_column is not None:
            raise SettingError(Setting("id_column"), " goes with a ", Setting("shape"), " other than 'long'.")
        if self.shape not in (None, "long") and self.named_columns:
            raise SettingError(Setting(self.named_columns[0]), " goes with ", Setting("shape", "long"), ".")

    @property
    def named_columns(self) -> list[str]:
        """The options given that only a long table can have."""
        return [name for name in COLUMN_OPTIONS if name != "time" and getattr(self, name) is not None]

    def _check_values(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        if self.skip_lines is not None:
            check_count("skip_lines", self.skip_lines, least=0)
        for kind, wanted, names in _TYPES:
            for name in names:
                value = getattr(self, name)
                if value is not None and (not isinstance(value, kind) or value == ""):
                    raise SettingError(Setting(name), f" must be {wanted}; got {value!r}.")


def _as_list(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]
