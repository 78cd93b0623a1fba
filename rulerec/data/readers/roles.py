"""Finds the columns of a long table by their names and cells, or asks for them."""

import math
import re

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.readers import names
from rulerec.data.readers.cells import CURRENCY, number
from rulerec.data.readers.options import COLUMN_OPTIONS, NONE
from rulerec.data.readers.questions import AmbiguousFileError, quoted
from rulerec.data.readers.reading import Reading

_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}")
_HINTS_AT_RATINGS = re.compile("rating|stars|score|quantit|qty")
_NEVER_RATINGS = re.compile("price|cost|total|discount|year|month|day|hour|^age$|zip|^unnamed|^index$|id$|^$")
_OF_ORDER_LINES = re.compile(
    "line|pos|seq|order|dow|week|q(uarte|t)r|store|size|aisle|(no|nr|num|number|code)$"
)


class Roles(dict[str, int]):
    """For each role that a long table fills, its column. "rating" holds the ratings or the counts."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.known = ["" if at in reading.ignored else name for at, name in enumerate(reading.names)]
        self.given = {role: getattr(reading.options, role) for role in COLUMN_OPTIONS}
        for role, column in self.given.items():
            if column is not None and (column != NONE or role in ("user", "item")):
                self[role] = self._unless_taken(role, reading.position(role, column))
        self._find_user_and_item()
        self._find_numbers()
        self._ask_about_twins()
        self._find_times()
        if not names.has_role(self.name("item"), "title") or "title" in map(names.key, self.known):
            self._take("title", names.find_title(self.known, self["item"], self.values()))
        self._look_for("attribute", "attribute")

    def name(self, role: str) -> str:
        """The name of a role's column, or nothing."""
        return self.reading.name(self.get(role))

    def free(self, *roles: str) -> list[int]:
        """The columns that hold something and have no role yet: all, or those named for one of `roles`."""
        taken = {*self.values(), *self.reading.ignored}
        named = [at for at, name in enumerate(self.known) if not roles or names.has_role(name, *roles)]
        return [at for at in named[:200] if at not in taken and self.reading.sample(at)]

    def _unless_taken(self, role: str, column: int) -> int:
        if column in self.values() or column in self.reading.ignored:
            other = next((other for other in self if self[other] == column), "ignore")
            raise SettingError(Setting(role), " and ", Setting(other), " must be different columns.")
        return column

    def _take(self, role: str, column: int | None) -> None:
        if column is not None and role not in self and self.given.get(role) is None:
            self[role] = column

    def _look_for(self, role: str, *usual: str) -> None:
        for kind in usual:
            self._take(role, names.find(kind, self.known, self.values()))

    def _ask(self, role: str, question: str, columns: list[int]) -> AmbiguousFileError:
        return AmbiguousFileError(question, role, self.reading.answers(role, columns))

    def _find_user_and_item(self) -> None:
        name = self.reading.table.name
        self._look_for("user", "user")
        keys = list(map(names.key, self.known))
        self._look_for("order", "order")
        shop_order = keys.index("name") if {"name", "lineitemname"} <= set(keys) else None  # as in Shopify
        if shop_order not in self.values():
            self._take("order", shop_order)
        self.has_users = (
            "user" in self and self["user"] != shop_order and not names.has_role(self.name("user"), "order")
        )
        self.has_users |= "user" not in self and "order" not in self
        if "user" not in self and "order" in self:
            self["user"] = self.pop("order")
        self._look_for("item", "item")
        self._look_for("rating", "rating")
        if "user" not in self and {"myrating", "yourrating"} & set(keys):
            raise DataError(
                f"{name} holds one person's ratings. Rules need those of many, with a column of users."
            )
        for role, what in {"user": "the user, customer or order", "item": "the item"}.items():
            if role not in self and not self.free():
                raise SettingError(
                    f"{name} has no column left for {what}. Check ",
                    Setting("ignore"),
                    " and ",
                    Setting("shape"),
                    ".",
                )
            if role not in self:
                raise self._ask(
                    role, f"No column of {name} has a usual name for {what}. Which one holds it?", self.free()
                )
        if self.given["item"] is None:
            self._ask_about_other_items()

    def _ask_about_other_items(self) -> None:
        """An "Item #" may count the lines of an order, a "Title" may be Mr or Ms, and a track is no artist."""
        reading, item, name = self.reading, self["item"], names.key(self.name("item"))
        in_orders = names.find("order", self.known) is not None
        if names.is_item_id(name) and not (in_orders and name.startswith("item")):
            return
        for other in self.free("item"):
            pairs = {pair for pair in zip(*map(reading.body.column, (item, other)), strict=True) if all(pair)}
            is_free_text = names.key(self.known[other]) in ("title", "description") and name != "title"
            fewest = min((len(set(side)) for side in zip(*pairs, strict=True)), default=0)
            if len(pairs) > 1.2 * fewest and not is_free_text:
                found = f"In {reading.table.name}, {reading.label(item)} and {reading.label(other)}"
                raise self._ask(
                    "item", f"{found} name different things. Which holds the item?", [other, item]
                )

    def _find_numbers(self) -> None:
        reading = self.reading
        is_rated = "rating" in self and not names.has_role(self.name("rating"), "count")
        if is_rated and self.given["rating"] is None:
            for count in self.free("count")[:1]:
                if len(reading.sample(self["rating"])) < len(reading.sample(count)) / 2:
                    found = f"In {reading.table.name}, {reading.label(self['rating'])} is mostly blank"
                    question = f"{found}, and rows without a rating are dropped. Which column counts?"
                    raise self._ask("rating", question, [count, self["rating"]])
        if is_rated:
            self._look_for("quantity", "quantity")
        elif "quantity" not in self:
            self._look_for("rating", "count", "value")
        if (
            self.given["rating"] is None
            and self._holds_money("rating")
            and not reading.options.like_threshold
        ):
            del self["rating"]  # an "Amount" of $4.50
        elif self.given["rating"] is None and not is_rated:
            self._ask_about_unnamed_ratings()
        if not is_rated or "order" in self or "quantity" in self:  # the price beside a review was not paid
            self._look_for("price", "price")
            if "price" not in self and self.given["price"] is None:
                self._look_for("total", "total")
        if "price" in self or "total" in self:
            self._look_for("currency", "currency")

    def _holds_money(self, role: str) -> bool:
        cells = self.reading.sample(self[role]) if names.key(self.name(role)) == "amount" else []
        return any(re.search(rf"{CURRENCY}|[.,](?!00?$)[0-9]{{1,2}}$", cell) for cell in cells)

    def _ask_about_unnamed_ratings(self) -> None:
        reading, free = self.reading, self.free()[:50]
        likely = [at for at in free if self._may_be_ratings(at, is_alone=len(free) == 1)]
        if likely:
            no = {"rating": reading.reference(self["rating"]) if "rating" in self else NONE}
            raise AmbiguousFileError(
                f"{reading.table.name} has numbers in a column without a usual name. Are they ratings or counts?",
                "rating",
                reading.answers("rating", likely) | {"No: every row is a like": no},
            )

    def _may_be_ratings(self, column: int, is_alone: bool) -> bool:
        name, cells = names.key(self.known[column]), self.reading.sample(column)
        found = [value for value in map(number, cells) if math.isfinite(value)]
        if not found or sum(math.isinf(number(cell)) for cell in cells) > 0.1 * len(cells):
            return False
        if self.reading.header is None:
            return "rating" not in self
        if "rating" not in self and _HINTS_AT_RATINGS.search(name):
            return is_alone or max(found) <= 100
        if (
            _NEVER_RATINGS.search(name)
            or names.has_role(name, "time", "total")
            or re.match("(is)?(return|cancel|refund)", name)
        ):
            return False
        if "rating" not in self and names.find("order", self.known) is None:
            return is_alone or max(found) <= 100
        # Order lines have many numbers, so there they must look like stars.
        return (
            {value * 2 for value in found} <= set(range(2, 11))
            and min(found) < max(found) >= 4
            and not _OF_ORDER_LINES.search(name)
        )

    def _ask_about_twins(self) -> None:
        keys = list(map(names.key, self.known))
        for role, column in self.items():
            twins = [
                column,
                *(at for at, key in enumerate(keys) if key == keys[column] and at not in self.values()),
            ]
            if self.given.get(role, "") is None and len({tuple(self.reading.sample(at)) for at in twins}) > 1:
                found = f"{self.reading.table.name} has several columns named {quoted(self.known[column])}"
                answers = {f"Column {at + 1}": {role: at + 1} for at in twins}
                raise AmbiguousFileError(f"{found}. Which one counts?", role, answers)

    def _find_times(self) -> None:
        def is_clock(column: int) -> bool:
            cells = self.reading.sample(column)
            return sum(bool(_CLOCK.match(cell)) for cell in cells) > len(cells) / 2

        self._look_for("time", "time")
        if "time" in self and self.given["time"] is None and is_clock(self["time"]):
            del self["time"]
        if "time" in self and not any(
            re.search(":(?!00)|[1-9]0?:", cell) for cell in self.reading.sample(self["time"])
        ):
            self._take(
                "clock",
                next((at for at in self.free() if "time" in self.known[at].lower() and is_clock(at)), None),
            )
