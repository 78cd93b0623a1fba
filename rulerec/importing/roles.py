"""Finds the columns of a long table by their names and cells, or asks for them."""

import math
import re
from collections.abc import Iterator
from typing import Any

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.importing import names
from rulerec.importing.cells import CURRENCY, NO_ID, number
from rulerec.importing.options import COLUMN_OPTIONS, NONE
from rulerec.importing.questions import AmbiguousFileError, quoted
from rulerec.importing.reading import Reading
from rulerec.importing.sample import are_distinct

_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}")
_DATE = re.compile("[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2}|1[0-9]{9}$")  # or a Unix time
_MONEY = re.compile(rf"{CURRENCY}|[.,](?!0+$)([0-9]{{1,2}}|[0-9]{{4,}})$")
_HINTS_AT_RATINGS = re.compile("rating|stars|score")
_HINTS_AT_COUNTS = re.compile("quantit|qty")
_NEVER_RATINGS = re.compile(
    "price|cost|total|sales|revenue|amount|discount|date|time|year|month|day|hour|zip|id$"
    "|^(age|index|ts)?$|^unnamed|^(is)?(return|cancel|refund)"
)
_OF_ORDER_LINES = re.compile("line|pos|seq|order|dow|week|quarter|qtr|store|size|aisle|(no|nr|number|code)$")
_STARS = {1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5}


class Roles(dict[str, int]):
    """For each role that a long table fills, its column. "rating" holds the ratings or the counts."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.known = ["" if index in reading.ignored else name for index, name in enumerate(reading.names)]
        self.keys_of_names = [names.key(name) for name in self.known]
        self.given = {role: getattr(reading.options, role) for role in COLUMN_OPTIONS}
        self._take_given()
        self.has_users = self._find_user_or_order()  # or else the orders stand in for them
        self._look_for("item", "item")
        self._look_for("rating", "rating")
        self._require("user", "the user, customer or order")
        self._require("item", "the item")
        self._ask_about_other_items()
        self._find_counts()
        self._find_prices()
        self._ask_about_twins()
        self._find_times()
        if not names.has_role(self.name("item"), "title") or "title" in self.keys_of_names:
            self._take("title", names.find_title(self.known, self["item"], self.values()))
        self._look_for("attribute", "attribute")

    def name(self, role: str) -> str:
        """The name of a role's column, or nothing."""
        return self.reading.name(self.get(role))

    @property
    def is_rated(self) -> bool:
        """Whether the numbers are ratings, as far as the options and the names tell."""
        is_named_count = names.has_role(self.name("rating"), "count", "value")
        return "rating" in self and not is_named_count and self.reading.options.values != "counts"

    @property
    def unnamed_dates(self) -> int | None:
        """Where there are no times, a column of dates. It is not taken unasked, since they may be birthdays."""
        if "time" in self or self.given["time"] is not None:
            return None
        dated = (column for column in self._free() if all(map(_DATE.match, self.reading.sample(column))))
        return next(dated, None)

    def _free(self, *roles: str) -> list[int]:
        """The columns that hold something and have no role yet: all, or those named for one of `roles`."""
        taken = {*self.values(), *self.reading.ignored}
        named = [index for index, name in enumerate(self.known) if not roles or names.has_role(name, *roles)]
        return [index for index in named[:200] if index not in taken and self.reading.sample(index)]

    def _take(self, role: str, column: int | None) -> None:
        if column is not None and role not in self and self.given.get(role) is None:
            self[role] = column

    def _look_for(self, role: str, usual: str) -> None:
        """Exports have many columns that a shop never fills. One that holds something comes first."""
        best = names.find(usual, self.known, self.values())
        if best is not None and not self.reading.sample(best):
            free = self._free(usual)
            filled = names.find(usual, [self.known[column] for column in free])
            best = best if filled is None else free[filled]
        self._take(role, best)

    def _take_given(self) -> None:
        owners = dict.fromkeys(self.reading.ignored, "ignore")
        for role, name in self.given.items():
            if name is None or (name == NONE and role not in ("user", "item")):
                continue
            column = self.reading.position(role, name)
            if column in owners:
                owner = Setting(owners[column])
                raise SettingError(Setting(role), " and ", owner, " must name different columns.")
            owners[column] = role
            self[role] = column

    def _find_user_or_order(self) -> bool:
        self._look_for("user", "user")
        if {"name", "lineitemname"} <= set(self.keys_of_names):  # Shopify calls an order's number its Name
            number = self.keys_of_names.index("name")
            if number == self.get("user"):
                return False
            self._take("order", number)
        self._look_for("order", "order")
        if "user" not in self and "order" in self:
            self["user"] = self.pop("order")
            return False
        return not names.has_role(self.name("user"), "order")

    def _require(self, role: str, what: str) -> None:
        table = self.reading.file
        if role in self:
            return
        if role == "user" and names.key(self.name("rating")) in ("myrating", "yourrating"):
            raise DataError(f"{table} holds one person's ratings. Rules need those of many people.")
        if not self._free():
            if self.reading.ignored:
                raise SettingError(f"{table} has no column left for {what}. Check ", Setting("ignore"), ".")
            raise DataError(f"{table} has no column left for {what}. Check the export.")
        question = f"No column of {table} has a usual name for {what}. Which one holds it?"
        # A column in which nothing recurs only numbers the rows, so it is offered last.
        columns = sorted(self._free(), key=lambda column: are_distinct(self.reading.sample(column)))
        raise AmbiguousFileError(question, role, self.reading.answers(role, columns))

    def _ask_about_other_items(self) -> None:
        """An "Item #" may count the lines of an order, a "Title" may be Mr or Ms, and a track is no artist."""
        reading, item = self.reading, self["item"]
        key = self.keys_of_names[item]
        may_count_lines = key.startswith("item") and names.find("order", self.known) is not None
        if self.given["item"] is not None or (names.is_item_id(key) and not may_count_lines):
            return
        for other in self._free("item"):
            is_free_text = self.keys_of_names[other] in ("title", "description") and key != "title"
            if not is_free_text and not _go_together(reading.body.column(item), reading.body.column(other)):
                found = f"In {reading.file}, {reading.label(item)} and {reading.label(other)}"
                question = f"{found} name different things. Which holds the item?"
                raise AmbiguousFileError(question, "item", reading.answers("item", [other, item]))

    def _find_counts(self) -> None:
        if self.is_rated:
            self._ask_about_few_ratings()
            self._ask_about_worded_ratings()
            self._look_for("quantity", "quantity")
            return
        if self.given["quantity"] is None:
            self._look_for("rating", "count")
            self._look_for("rating", "value")
        if self.given["rating"] == NONE and self._free("rating"):  # that turns down the stars, not the counts
            self._look_for("quantity", "quantity")
        if self.given["rating"] is not None:
            return
        is_amount = names.key(self.name("rating")) == "amount" and not self.reading.options.like_threshold
        if is_amount and any(map(_MONEY.search, self.reading.sample(self["rating"]))):
            del self["rating"]  # $4.50 is no count
        else:
            self._ask_about_unnamed_ratings()

    def _ask_about_few_ratings(self) -> None:
        reading, rating, counts = self.reading, self["rating"], self._free("count")
        if self.given["rating"] is not None or not counts:
            return
        if len(reading.sample(rating)) < len(reading.sample(counts[0])) / 2:
            found = f"In {reading.file}, {reading.label(rating)} is mostly blank"
            question = f"{found}, and rows without a rating are dropped. Which column counts?"
            raise AmbiguousFileError(question, "rating", reading.answers("rating", [counts[0], rating]))

    def _ask_about_worded_ratings(self) -> None:
        """A film's rating may be PG."""
        reading, rating = self.reading, self["rating"]
        others = [column for column in self._free() if _HINTS_AT_RATINGS.search(self.keys_of_names[column])]
        others = [column for column in others if reading.body.holds_values(column, column + 1)]
        if others and self.given["rating"] is None and not reading.body.holds_values(rating, rating + 1):
            question = (
                f"{reading.file} has no numbers in {reading.label(rating)}. Which column holds the ratings?"
            )
            raise AmbiguousFileError(question, "rating", reading.answers("rating", others))

    def _ask_about_unnamed_ratings(self) -> None:
        reading, free = self.reading, self._free()[:50]
        likely = [column for column in free if self._may_be_ratings(column, is_alone=len(free) == 1)]
        if likely:
            answers = {label: options for column in likely for label, options in self._meanings(column)}
            counts = reading.reference(self["rating"]) if "rating" in self else NONE
            answers["No: every row is a like"] = {"rating": counts}
            found = f"{reading.file} has numbers in a column without a usual name."
            raise AmbiguousFileError(f"{found} Are they ratings or counts?", "rating", answers)

    def _meanings(self, column: int) -> Iterator[tuple[str, dict[str, Any]]]:
        """The answers that take a column as ratings or as counts, as far as its name allows."""
        key = self.keys_of_names[column]
        [(label, options)] = self.reading.answers("rating", [column]).items()
        if not _HINTS_AT_COUNTS.search(key):
            yield f"Ratings. {label}", options
        if _HINTS_AT_COUNTS.search(key) or not ("rating" in self or _HINTS_AT_RATINGS.search(key)):
            yield f"Counts. {label}", options | {"values": "counts"}

    def _may_be_ratings(self, column: int, is_alone: bool) -> bool:
        key = self.keys_of_names[column]
        found = set(filter(math.isfinite, map(number, self.reading.sample(column))))
        if not found or not self.reading.body.holds_values(column, column + 1):
            return False
        if self.reading.header is None:
            return "rating" not in self
        has_hint = _HINTS_AT_RATINGS.search(key) or _HINTS_AT_COUNTS.search(key)
        if _NEVER_RATINGS.search(key) and not has_hint:
            return False
        if "rating" not in self and (has_hint or names.find("order", self.known) is None):
            return is_alone or max(found) <= 100 or bool(_HINTS_AT_COUNTS.search(key))
        # Order lines have many numbers, so there they must look like stars.
        return found <= _STARS and len(found) > 1 and max(found) >= 4 and not _OF_ORDER_LINES.search(key)

    def _find_prices(self) -> None:
        if self.is_rated and "order" not in self and "quantity" not in self:
            return  # the price beside a review was not paid
        self._look_for("price", "price")
        if "price" not in self and self.given["price"] is None:
            self._look_for("total", "total")
        if "price" in self or "total" in self:
            self._look_for("currency", "currency")

    def _ask_about_twins(self) -> None:
        for role, column in self.items():
            key = self.keys_of_names[column]
            twins = [column, *(other for other in self._free() if self.keys_of_names[other] == key)]
            differ = any(self.reading.sample(twin) != self.reading.sample(column) for twin in twins)
            if differ and role in self.given and self.given[role] is None:
                found = f"{self.reading.file} has several columns named {quoted(self.known[column])}."
                answers = {f"Column {twin + 1}": {role: twin + 1} for twin in twins}
                raise AmbiguousFileError(f"{found} Which one counts?", role, answers)

    def _find_times(self) -> None:
        self._look_for("time", "time")
        if "time" not in self:
            return
        dates = self.reading.sample(self["time"])
        if _are_clocks(dates) and self.given["time"] is None:
            del self["time"]
        elif all(":" not in date or date.endswith("00:00:00") for date in dates):  # the time may stand apart
            for column in self._free():
                if "time" in self.keys_of_names[column] and _are_clocks(self.reading.sample(column)):
                    self._take("clock", column)


def _go_together(left: list[str], right: list[str]) -> bool:
    """Whether two columns name the same things, as an id and its title do."""
    pairs = {pair for pair in zip(left, right, strict=True) if set(pair).isdisjoint(NO_ID)}
    fewest = min(len({one for one, _ in pairs}), len({other for _, other in pairs}))
    return len(pairs) <= 1.2 * fewest


def _are_clocks(cells: list[str]) -> bool:
    return sum(bool(_CLOCK.match(cell)) for cell in cells) > len(cells) / 2
