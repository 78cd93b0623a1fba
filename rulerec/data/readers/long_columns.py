"""Finds the columns of a long table by their names and cells, or asks for them."""

import math
import re
from typing import Any

from rulerec.core.errors import SettingError
from rulerec.data.readers import names
from rulerec.data.readers.cells import number
from rulerec.data.readers.clues import are_distinct
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import NONE, Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table
from rulerec.data.readers.times import CLOCK

_GUESTS = ("0", "-1", "guest", "anonymous", "unknown")


def find_columns(table: Table, layout: Layout, options: Options) -> dict[str, int]:
    known = layout.names_in_use
    given = {"user": options.user, "item": options.item, "value": options.rating, "time": options.time}
    at = {
        part: layout.position("rating" if part == "value" else part, column)
        for part, column in given.items()
        if column is not None and (column != NONE or part in ("user", "item"))
    }
    if len(set(at.values()) - set(layout.unused)) < len(at):
        raise SettingError("user, item, rating, time and ignore must be different columns.")

    def look_for(part: str, *roles: str) -> None:
        for role in roles if given.get(part) is None else ():
            if part not in at and (column := names.find(role, known, list(at.values()))) is not None:
                at[part] = column

    def free() -> list[int]:
        taken = {*at.values(), *layout.unused}
        return [column for column in range(layout.width) if column not in taken and layout.sample(column)]

    look_for("user", "user", "order")
    look_for("item", "item")
    look_for("value", "rating", "count", "amount")
    for part, what in {"user": "the user, customer or order", "item": "the item"}.items():
        if part not in at:
            if not free():
                raise SettingError(
                    f"{table.name} has no column left for {what}. Check separator, shape and ignore."
                )
            question = f"No column of {table.name} has a usual name for {what}. Which one holds it?"
            raise table.ask(question, part, _choices(layout, part, free()))
    for part, column in at.items():
        twins = [other for other, name in enumerate(known) if names.key(name) == names.key(known[column])]
        twins = [twin for twin in twins if twin == column or twin not in at.values()]
        if given[part] is None and len({tuple(layout.sample(twin)) for twin in twins}) > 1:
            option = "rating" if part == "value" else part
            question = f"{table.name} has several columns named {quoted(known[column])}. Which one counts?"
            raise table.ask(question, option, {f"Column {twin + 1}": {option: twin + 1} for twin in twins})
    _ask_about_rivals(table, layout, options, at)

    look_for("time", "time")
    if "time" in at and _is_clock(layout.sample(at["time"])) and options.time is None:
        del at["time"]
    if "time" in at and not any(":" in cell for cell in layout.sample(at["time"])):
        clocks = [c for c in free() if "time" in known[c].lower() and _is_clock(layout.sample(c))]
        if clocks:
            at["clock"] = clocks[0]
    if not names.has_role(known[at["item"]], "title") or "title" in map(names.key, known):
        look_for("title", "title")
    look_for("attribute", "attribute")

    if "value" not in at and options.rating is None:
        others = free()[:50]
        likely = [column for column in others if _may_be_ratings(layout, column, len(others) == 1)]
        if likely:
            question = (
                f"{table.name} has numbers in a column without a usual name. Are they ratings or counts?"
            )
            every_row = {"No: every row is a like": {"rating": NONE}}
            raise table.ask(question, "rating", _choices(layout, "rating", likely) | every_row)
    return at


def _choices(layout: Layout, option: str, columns: list[int]) -> dict[str, dict[str, Any]]:
    return {
        f"Column{layout.label(column)[6:]}: {', '.join(map(quoted, layout.sample(column)[:3]))}": {
            option: layout.reference(column)
        }
        for column in columns[:50]
    }


def _ask_about_rivals(table: Table, layout: Layout, options: Options, at: dict[str, int]) -> None:
    """A column with the usual name is not taken on trust where its cells speak against it."""
    known, user, item = layout.names_in_use, at["user"], at["item"]
    order = names.find("order", known)

    def rivals(*roles: str) -> list[int]:
        fitting = [column for column, name in enumerate(known) if names.has_role(name, *roles)]
        return [column for column in fitting if column not in at.values() and layout.sample(column)]

    def pairs(one: int, other: int) -> list[tuple[str, str]]:
        return [(row.cell(one), row.cell(other)) for row in layout.body if row.cell(other)]

    def ask(option: str, column: int, others: list[int], doubt: str) -> None:
        question = f"In {table.name}, {layout.label(column)} {doubt} Which column holds the {option}?"
        raise table.ask(question, option, _choices(layout, option, [*others, column]))

    if options.user is None:
        others, bought = rivals("user", "order"), pairs(user, user if order is None else order)
        for guest in _GUESTS if order not in (None, user) else ():
            if len({basket for buyer, basket in bought if buyer.lower() == guest}) > 1:
                ask("user", user, others, f"has {guest!r} in several orders, which may stand for any guest.")
        # Pivot tables and merged cells name a customer once, and leave the cells below blank.
        buyers = [buyer for buyer, _ in pairs(user, item)]
        named = list(filter(None, buyers))
        baskets = [{basket for buyer, basket in bought if bool(buyer) == side} for side in (True, False)]
        once = buyers and buyers[0] and are_distinct(named) and buyers.count("") > max(1, len(buyers) / 4)
        if (once and not baskets[1]) or len(baskets[0] & baskets[1]) > len(baskets[1]) / 2:
            doubt = "seems filled only on the first of its rows. Fill it down, or blank rows are dropped."
            ask("user", user, others, doubt)
    # "Item #" may count the lines of an order, "Title" may be Mr or Ms, and a track is not an artist.
    name = names.key(known[item])
    if options.item is None and (not names.is_item_id(name) or (order is not None and name[:4] == "item")):
        for rival in rivals("item"):
            both = {pair for pair in pairs(item, rival) if pair[0]}
            free_text = names.key(known[rival]) in ("title", "description") and name != "title"
            if not free_text and len(both) > 1.2 * min(
                map(len, map(set, zip(*both, strict=True))), default=0
            ):
                ask("item", item, [rival], f"and {layout.label(rival)} name different things.")
    counts = rivals("count") if options.rating is None and "value" in at else []
    if counts and len(layout.sample(at["value"])) < len(layout.sample(counts[0])) / 2:
        ask("rating", at["value"], counts, "is mostly blank, and rows without a rating are dropped.")


def _is_clock(sample: list[str]) -> bool:
    return sum(bool(re.match(CLOCK, cell)) for cell in sample) > len(sample) / 2


def _may_be_ratings(layout: Layout, column: int, alone: bool) -> bool:
    name, sample = layout.names[column], layout.sample(column)
    if layout.header and not names.may_be_rating(name, names.find("order", layout.names) is not None):
        return False
    found = [value for value in map(number, sample) if not math.isinf(value)]
    if len(found) < 0.9 * len(sample) or not any(map(math.isfinite, found)):
        return False
    return alone or not layout.header or not any(abs(value) > 100 for value in found)
