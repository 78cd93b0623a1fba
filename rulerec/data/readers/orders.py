"""Order lines that are no purchase: cancelled, failed or refunded."""

import re

import numpy as np
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats
from rulerec.data.readers import names
from rulerec.data.readers.cells import Column, flags, numbers
from rulerec.data.readers.entries import Entries
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.table import Table

# Not "Customer status": someone who has cancelled their account still bought what they bought.
_OF_ORDERS = "(order|financial|payment|invoice|transaction|fulfill?ment|delivery|ship(ping|ment)|courier"
_OF_ORDERS += "|line|item|lineitem)?"
_KINDS = {
    "status": re.compile(f"{_OF_ORDERS}(status|state)|bestellstatus|statut|estado|stato"),
    "type": re.compile(f"({_OF_ORDERS}|event|sale)type|event|action"),
    "flag": re.compile(
        "(is|order)?((cancel(l?ed|l?ation)|returned|refunded|voided)(at|on|date|flag)?|(return|refund)(s|status|flag)?)"
    ),
    "money": re.compile("(unit|total|line|item|net|order|product)?(price|total|sales|revenue|amount)"),
}
_UNDONE = r"cancel|refund|return(ed|s)?\b|\bvoid|remove.?from.?cart|storn|erstattet|annul|rembours|reembols"
_FAILED = "failed|declined|rejected"
# "Partially refunded", "Not returned" and "Return rejected" are still purchases.
_STANDS = (
    rf"partial|partiel|parcial|teil|\b(no|not|non)(\b|_)|request|pending|({_UNDONE}).*({_FAILED}|denied)"
)
_SOLD = "^(sales?|order|purchase|invoice|payment|view|cart)$"
_DATE = "^0?[1-9][0-9]*[-/. ][0-9a-z]+[-/. ][0-9]|^[a-z]+ [0-9]+, [0-9]{4}"
_NEGATIVE = r"^[^0-9]{0,4}[-−(][^0-9]{0,2}[0-9.,]*[1-9]"


def find_columns(layout: Layout, taken: dict[str, int]) -> dict[str, int]:
    """The columns that can tell what became of a line, each under its kind and position."""
    found = {
        f"{kind} {at}": at
        for at, name in enumerate(layout.names_in_use)
        for kind, pattern in _KINDS.items()
        if at not in taken.values() and pattern.fullmatch(names.key(name))
    }
    if any(part.startswith("status") for part in found):
        order = names.find("order", layout.names)
        found["order"] = layout.first if order is None else order
    return found


def spread_to_lines(entries: Entries) -> None:
    """Some shops give an order's status on its first line alone. It holds for the other lines too."""
    if "order" not in entries.columns:
        return
    firsts = np.diff(entries.columns.pop("order").codes, prepend=-1) != 0
    filled = {
        part: ~column.among([""])
        for part, column in entries.columns.items()
        if part.startswith(("status", "flag"))
    }
    if any(part.startswith("status") and np.array_equal(rows, firsts) for part, rows in filled.items()):
        for part, rows in filled.items():
            if not rows[~firsts].any():
                entries.columns[part] = entries.columns[part].take(
                    np.flatnonzero(firsts)[firsts.cumsum() - 1]
                )


def drop_unsold(table: Table, layout: Layout, entries: Entries, columns: dict[str, int]) -> None:
    for part, at in columns.items():
        if part not in entries.columns:
            continue
        kind = part.split()[0]
        counts = entries.numbers.get("rating", np.ones(len(entries.lines), np.int8))
        # Rows with a count of 0 or less are dropped later, for that count.
        unsold = _unsold(kind, entries.columns.pop(part), counts) & (counts > 0)
        reason = f"{'below 0' if kind == 'money' else 'cancelled or returned'} in {layout.label(at)}"
        # A library's loans are returned, and a bank lists spending below 0.
        if unsold.sum() > len(unsold) / 2:
            raise table.ask(
                f"Most rows of {table.name} are {reason}. Remove them from the file, or do they count?",
                "ignore",
                {"They count": {"ignore": [*map(layout.reference, layout.unused), layout.reference(at)]}},
            )
        entries.drop(reason, unsold)


def _unsold(kind: str, column: Column, counts: Floats) -> Flags:
    def match(pattern: str) -> Flags:
        return flags(pc.match_substring_regex(column.texts, pattern, ignore_case=True))

    if kind == "money":
        return match(_NEGATIVE)[column.codes]
    undone = match(_UNDONE if kind == "flag" else f"{_UNDONE}|{_FAILED}") & ~match(_STANDS)
    if kind != "flag":  # among singles, a return is a ticket
        return (undone & (kind == "status" or match(_SOLD).any()))[column.codes]
    # A yes, a date, or how many came back. One of three leaves a purchase.
    said, values = undone | match(_DATE), np.zeros(len(column.texts))
    values[~said] = np.nan_to_num(numbers(column.texts.filter(~said)), posinf=0)
    return said[column.codes] | (values[column.codes] >= (counts if values.max(initial=0) > 1 else 1))
