"""Tables with a row for each rating, purchase or order line."""

import itertools
import math
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.errors import SettingError
from rulerec.data.readers import names, values
from rulerec.data.readers.cells import NO_LABEL, Column, is_numeral, number, undo_floats
from rulerec.data.readers.clues import are_distinct
from rulerec.data.readers.entries import Entries, split_lists
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import NONE, Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table
from rulerec.data.readers.times import CLOCK, parse_times
from rulerec.data.summary import ImportSummary

_PARTS = {"user": "Users", "item": "items", "value": "numbers", "time": "times", "title": "titles"}
_GUESTS = ("0", "-1", "guest", "anonymous", "unknown")
_FOOTER_ROWS = 3


def read_long(table: Table, layout: Layout, options: Options, summary: ImportSummary) -> Entries:
    at = _find_columns(table, layout, options)
    known = layout.names
    summary.notes.append(
        ", ".join(f"{noun} from {layout.label(at[part])}" for part, noun in _PARTS.items() if part in at)
        + "."
    )
    if unused := [name for column, name in enumerate(known) if name and column not in at.values()]:
        summary.notes.append(
            f"Not used: {', '.join(map(quoted, unused[:20]))}{', ...' * (len(unused) > 20)}."
        )

    read = {**at, "first": layout.first}  # where a totals row has its label
    varied = [column for column in (at.get("time"), layout.first) if column is not None]
    varied = [column for column in varied if column == at.get("time") or column not in at.values()]
    lines, columns = table.columns(layout.start, layout.width, sorted(set(read.values())), varied)
    entries = Entries(lines, {part: columns[column] for part, column in read.items()}, summary)
    _skip_what_is_not_data(entries, {part: known[at[part]] for part in ("user", "item")})

    words = [mark for mark in options.missing or () if not is_numeral(mark)]  # 0 may be a real id
    if "title" in at:
        _name_items_without_ids(entries)
    for part in ("user", "item"):
        entries.drop(f"no {part}", entries.columns[part].among([*NO_LABEL, *words]))
    doubts = values.doubtful_ids(entries.columns["user"]) | values.doubtful_ids(entries.columns["item"])
    doubts |= values.subtotals(entries.columns["item"])
    split_lists(table, entries, options, names.names_a_list(known[at["item"]]))
    if "value" in at:
        _read_values(table, entries, known[at["value"]], doubts, options)
    else:
        values.settle_missing(table, doubts, options)
    if "time" in at:
        time, clock = entries.columns["time"], entries.columns.get("clock")
        seconds = parse_times(table, time, clock, entries.lines, options)
        if not np.isnan(seconds).all():
            entries.numbers["timestamp"] = seconds
    if about := {part: known[at[part]] for part in ("title", "attribute") if part in at}:
        entries.items = _item_table(entries, about)
    return entries


def _find_columns(table: Table, layout: Layout, options: Options) -> dict[str, int]:
    known = layout.names
    given = {"user": options.user, "item": options.item, "value": options.rating, "time": options.time}
    at = {
        part: layout.position("rating" if part == "value" else part, column)
        for part, column in given.items()
        if column is not None and (column != NONE or part in ("user", "item"))
    }
    if len(set(at.values())) < len(at):
        raise SettingError("user, item, rating and time must be different columns.")

    def look_for(part: str, *roles: str) -> None:
        for role in roles if given.get(part) is None else ():
            if part not in at and (column := names.find(role, known, list(at.values()))) is not None:
                at[part] = column

    def free() -> list[int]:
        return [
            column for column in range(layout.width) if column not in at.values() and layout.sample(column)
        ]

    look_for("user", "user", "order")
    look_for("item", "item")
    look_for("value", "rating", "count", "amount")
    for part, what in {"user": "the user, customer or order", "item": "the item"}.items():
        if part not in at:
            if not free():
                raise SettingError(f"{table.name} has no column left for {what}. Check separator and shape.")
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
    known, user, item = layout.names, at["user"], at["item"]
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


def _skip_what_is_not_data(entries: Entries, header: dict[str, str]) -> None:
    empty = entries.columns["item"].among([""])
    if empty.any():
        entries.skip(
            "empty", np.logical_and.reduce([column.among([""]) for column in entries.columns.values()])
        )
    if all(header.values()) and (again := entries.columns["user"].among([header["user"]])).any():
        entries.skip("the column names again", again & entries.columns["item"].among([header["item"]]))
    size, item = len(entries.lines), entries.columns["item"]
    for row, part in itertools.product(range(max(size - _FOOTER_ROWS, 1), size), ("first", "user")):
        label = entries.columns[part].text(row)
        # An item may be called Total. Then its row has a user.
        bought = label == item.text(row) and entries.columns["user"].text(row)
        if bought or not names.is_total(label) or any(map(item.text, range(row + 1, size))):
            continue
        if (total := entries.columns[part].among([label])).sum() == 1:
            entries.skip("totals", total)
            break
    del entries.columns["first"]


def _name_items_without_ids(entries: Entries) -> None:
    """Shops leave the SKU blank for products that have none."""
    item, title = entries.columns["item"], entries.columns["title"]
    if (blank := item.among([""]) & ~title.among([""])).any():
        codes = np.where(blank, title.codes.astype(np.int32) + len(item.texts), item.codes)
        ids = pa.concat_arrays([undo_floats(item.texts), title.texts])
        entries.columns["item"] = Column(codes, ids).compact()
        entries.summary.notes.append(f"Where the item has no id, its title serves as one ({blank.sum():,}).")


def _read_values(table: Table, entries: Entries, name: str, doubts: dict[str, int], options: Options) -> None:
    column = entries.columns.pop("value")
    parsed, counts = values.parse_values(table, column, entries.lines, options)
    seen = values.tally(parsed, counts)
    role = next((role for role in ("rating", "count") if names.has_role(name, role)), None)
    are_counts = values.are_counts(table, seen, column, role, options)
    values.settle_missing(table, doubts if are_counts else doubts | values.doubtful_ratings(seen), options)
    if are_counts and options.like_threshold is not None:
        parsed = values.with_thousands(parsed, column)
    entries.numbers["rating"] = values.for_each_cell(parsed, column)
    if counts[np.isnan(parsed)].any():
        entries.drop("no count" if are_counts else "no rating", np.isnan(parsed)[column.codes])
    if are_counts:
        values.count_as_likes(entries, entries.numbers.pop("rating"), options)


def _item_table(entries: Entries, about: dict[Any, str]) -> pd.DataFrame:
    """Each item's first title and attribute that is not blank."""
    ids = entries.columns["item"].ids()
    table = pd.DataFrame({"item_id": ids.texts.to_pandas()})
    for part, name in about.items():
        column = entries.columns.pop(part)
        filled = np.flatnonzero(~column.among([""]))[::-1]
        codes = np.full(len(table), -1)
        codes[ids.codes[filled]] = column.codes[filled]
        others = np.count_nonzero(codes[ids.codes[filled]] != column.codes[filled])
        if names.key(name) == "title" and others > 0.8 * (len(filled) - np.count_nonzero(codes >= 0)):
            entries.summary.notes.append(f"{quoted(name)} differs from row to row, so it names no item.")
            continue  # the headlines of reviews
        table["title" if part == "title" else name] = np.array([*column.texts.to_pylist(), None])[codes]
    return table
