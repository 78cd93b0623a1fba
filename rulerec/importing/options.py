"""What the caller has settled, and the whole reading that grows from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Message, Setting

NONE = "none"  # as the value of an option: there is no such column or mark
SHAPES = {
    "long": "a row for each user and item",
    "baskets": "a basket on each line",
    "wide": "a row for each user and a column for each item",
    "transposed": "a row for each item and a column for each user",
    "attributes": "a case on each line, whose items are column=value",
}
# For each role of a long table's column: what a menu calls it, and what the summary says it gave.
ROLES = {
    "user": ("Customer or user", "users"),
    "item": ("Product or item", "items"),
    "rating": ("Rating", "ratings"),
    "quantity": ("Quantity or count", "counts"),
    "order": ("Order", "orders"),
    "price": ("Price of one", "prices"),
    "total": ("Total of the line", "amounts paid"),
    "order total": ("Order's total", "orders' totals (not added up)"),
    "unit discount": ("Discount on one", "discounts on each unit"),
    "discount": ("Discount on the line", "discounts"),
    "order discount": ("Discount on the order", "orders' discounts"),
    "discount rate": ("Discount in percent", "rates of discount"),
    "refund": ("Refund on the line", "refunds"),
    "order refund": ("Refund on the order", "orders' refunds"),
    "currency": ("Currency", "the currency"),
    "time": ("Date", "times"),
    "clock": ("Time of day", "times of day"),
    "title": ("Name of the item", "titles"),
    "category": ("Category", "an attribute"),
    "status": ("Status", "statuses"),
    "event": ("Event", "events"),
    "cancelled": ("Cancelled", "cancellations"),
    "group": ("To compare by", "groups"),
    "": ("Not used", ""),
}
# Several columns may have these.
SHARED_ROLES = ("category", "status", "event", "cancelled", "discount", "refund", "group", "")
COLUMN_OPTIONS = ("user", "item", "rating", "time", "order", "quantity", "price", "total")

# A column's name, or its number counted from 1.
ColumnName = str | int

_CHOICES = {
    "shape": tuple(SHAPES),
    "values": ("ratings", "counts"),
    "thousands": (",", ".", NONE),
    "overlap": ("last", "all"),
}
_TYPES: list[tuple[Any, str, tuple[str, ...]]] = [
    (bool, "True or False", ("header", "id_column", "day_first", "fill_down", "products_only")),
    (str | int, "a column's name or number", COLUMN_OPTIONS),
    (str, "text", ("split", "encoding", "items_encoding", "separator", "currency")),
    (Real, "a number", ("like_threshold",)),
    (dict, "a dict that gives columns their roles", ("roles",)),
]


@dataclass
class Reading:
    """How to read a table. It starts as the options of `read_ratings`, and proposing settles the rest.

    An option that takes several values holds a list. None means that nobody has said.
    """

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
    total: ColumnName | None = None
    roles: dict[ColumnName, str] | None = None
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
    currency: str | None = None
    overlap: str | None = None
    separator: str | None = None
    encoding: str | None = None
    items_encoding: str | None = None
    sheet: list[str] | None = None
    member: list[str] | None = None

    uses: dict[int, str] = field(default_factory=dict, init=False)  # each column's role, by its position
    notes: list[str] = field(default_factory=list, init=False)  # reasons for the summary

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

    def column(self, role: str) -> int | None:
        """The position of the column that has a role."""
        return next((column for column, use in self.uses.items() if use == role), None)

    def note(self, *parts: str | Setting) -> None:
        """Add a sentence to the summary."""
        self.notes.append(Message(*parts))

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
        for role in (self.roles or {}).values():
            check_choice("roles", role, tuple(ROLES))


def _as_list(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]
