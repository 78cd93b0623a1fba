"""Follows the reading of a long table to its entries."""

import numpy as np
import pandas as pd

from rulerec.data.words import Who
from rulerec.importing import names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID, Column
from rulerec.importing.entries import Entries, split_lists
from rulerec.importing.long import deductions, money, people, statuses
from rulerec.importing.long.lines import Lines
from rulerec.importing.options import ROLES, Reading


def apply(body: Body, reading: Reading) -> Entries:
    """An entry for each row, or for each item that a row lists."""
    lines = Lines(body, reading)
    entries = Entries(body.lines, {"user": lines.users.blanked(reading.guests or []), "item": lines.items})
    if "user" in lines and lines.orders is not None:
        entries.columns["order"] = lines.orders
    entries.groups = {body.title(field.position): lines.of_orders(field) for field in lines.having("group")}
    entries.items = _item_table(lines)
    _describe(lines, entries)

    _read_numbers(lines, entries)
    is_refund = money.apply(lines, entries)
    entries.who = _who(lines, entries)
    left_out = {"also in a later table": people.in_a_later_export(lines)} if reading.overlap == "last" else {}
    statuses.apply(lines, entries, is_refund, deductions.apply(lines, entries), left_out)
    split_lists(body, reading, entries)
    return entries


def _describe(lines: Lines, entries: Entries) -> None:
    uses = {field.position: use for role, (_, use) in ROLES.items() for field in lines.having(role) if use}
    sources = [
        f"{use} from {' and '.join(field.label for field in lines.having(role))}"
        for role, (_, use) in ROLES.items()
        if use and role in lines
    ]
    sentence = ", ".join(sources)
    entries.note(f"{sentence[0].upper()}{sentence[1:]}.")
    entries.account_for_columns(lines.body, uses)
    entries.summary.columns = lines.body.names
    if "title" in lines:
        untitled = lines["item"].column.is_blank & ~lines.items.is_blank
        entries.note_odd("Where the item has no id, its title serves as one", untitled)


def _read_numbers(lines: Lines, entries: Entries) -> None:
    """A cell that cannot be read is reported, and counts as blank."""
    body, reading, found = lines.body, lines.reading, {"time": lines.times}
    if "quantity" in lines:
        column = lines.count_cells
        parsed = column.numbers(reading.thousands)  # beside ratings, counts that cannot be read are no fault
        if "rating" not in lines:
            parsed = values.parse(body, reading, column, body.lines, reading.thousands)
        found["quantity"] = parsed[column.codes]
    if rating := lines.get("rating"):
        column = rating.column
        found["rating"] = values.parse(body, reading, column, body.lines)[column.codes]
    for role, numbers in found.items():
        if numbers is None:
            continue
        if (is_odd := np.isinf(numbers)).any():
            what = "date" if role == "time" else "number"
            entries.note_odd(f"A cell of {lines[role].label} that is no {what} counts as blank", is_odd)
            numbers = np.where(is_odd, np.nan, numbers)
        entries.numbers["timestamp" if role == "time" else role] = numbers
    for field in lines.having("time", "clock"):
        if field.times.offsets is not None and lines.times is not None:
            entries.numbers["utc_offset"] = field.times.offsets


def _who(lines: Lines, entries: Entries) -> Who:
    if "user" not in lines:
        return "baskets"
    who = names.who(lines.name("user"), lines.name("item"))
    events = lines.having("event")
    if events and (statuses.only_looked(lines) & ~events[0].column.among(lines.reading.drop or [])).any():
        return "users" if who == "customers" else who  # customers "bought", and these did not
    has_orders = "order" in lines and not lines["order"].key.startswith("session")
    is_trade = has_orders or "price" in entries.numbers or names.has_role(lines.name("quantity"), "quantity")
    return "customers" if is_trade and "rating" not in lines else who


def _item_table(lines: Lines) -> pd.DataFrame | None:
    """Each item's most frequent title and categories."""
    about = lines.having("title") + lines.having("category")
    if not about:
        return None
    items = lines.items.axis(lines.body.table.keeps_types)
    table = pd.DataFrame({"item_id": items.ids})
    for field in about:
        name = "title" if field is lines.get("title") else lines.body.title(field.position)
        table[name] = _most_frequent(items.codes, field.column.blanked(NO_ID))
    return table


def _most_frequent(items: np.ndarray, column: Column) -> pd.Series:
    """For each item, its most frequent text. Of several, the first in the alphabet."""
    is_filled = ~column.is_blank & (items >= 0)
    pairs = items[is_filled].astype(np.int64) * len(column.texts) + column.codes[is_filled]
    counts = pd.Series(pairs).value_counts()
    item, text = np.divmod(counts.index.to_numpy(), len(column.texts))
    found = pd.DataFrame({"rows": -counts.to_numpy(), "text": column.texts.take(text).to_pylist()}, item)
    found = found.sort_values(["rows", "text"])
    return found["text"][~found.index.duplicated()].astype(object)
