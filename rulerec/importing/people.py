"""Whose row it is: blanks under a name, and guests."""

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.arrays import Flags
from rulerec.importing.cells import Column, matches
from rulerec.importing.entries import Entries
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, Answers, quoted
from rulerec.importing.reading import Reading
from rulerec.importing.roles import Roles

_GUESTS = r"^(-1|guest|anonymous|unknown|walk.?in|cash)( ?(customer|user|checkout|sale))?$"


def fill_blanks(reading: Reading, roles: Roles, entries: Entries) -> None:
    """Pivot tables and shops give a customer, a date or a status on the first of its rows alone."""
    owner = "order" if "order" in entries.columns else "user"
    is_named = ~entries.columns[owner].is_blank
    if reading.options.fill_down is None and _seems_merged(entries.columns[owner], is_named):
        raise AmbiguousFileError(
            f"In {reading.file}, {reading.label(roles[owner])} seems filled only on the first of its rows. "
            "Do the blank rows under it belong to it?",
            "fill_down",
            {"Yes: fill it down": {"fill_down": True}, "No: they belong to nobody": {"fill_down": False}},
        )
    if reading.options.fill_down:
        _fill_from(entries, is_named, list({"user", owner}))
    codes = entries.columns[owner].codes
    starts = np.append(True, codes[1:] != codes[:-1]) | entries.columns[owner].is_blank
    if owner == "order":
        _fill_from(entries, starts, ["user"])
    statuses = [role for role in entries.columns if role.startswith(("status", "flag"))]
    filled = {role: ~entries.columns[role].is_blank for role in statuses}
    if any(role.startswith("status") and np.array_equal(rows, starts) for role, rows in filled.items()):
        _fill_from(entries, starts, [role for role, rows in filled.items() if not rows[~starts].any()])


def _seems_merged(column: Column, is_named: Flags) -> bool:
    n_named = is_named.sum()
    are_blanks_many = len(is_named) - n_named > max(1, len(is_named) / 4)
    return bool(are_blanks_many and is_named[0] and len(np.unique(column.codes[is_named])) == n_named)


def _fill_from(entries: Entries, firsts: Flags, roles: list[str]) -> None:
    """Fill the blanks in these columns, and in the times, from the first row of their run."""
    first = np.maximum.accumulate(np.where(firsts, np.arange(len(firsts)), 0))
    for role in roles:
        column = entries.columns[role]
        entries.columns[role] = column.take(np.where(column.is_blank, first, np.arange(len(first))))
    if (times := entries.numbers.get("timestamp")) is not None:
        entries.numbers["timestamp"] = np.where(np.isnan(times), times[first], times)


def settle_guests(reading: Reading, roles: Roles, entries: Entries) -> None:
    """An id that stands for any guest is no user. If it may be one, or most rows have none, ask."""
    options, users = reading.options, entries.columns["user"]
    entries.columns["user"] = users.blanked(options.guests or [])
    if options.guests is not None:
        return
    by_order: Answers = {}
    if "order" in roles and options.user is None:
        as_users = {"user": reading.reference(roles["order"])} | ({"order": NONE} if options.order else {})
        by_order = {"Take each order as a basket": as_users}
    found = f"In {reading.file}, {reading.label(roles['user'])}"
    if by_order and users.is_blank.mean() > 0.5:
        by_customer = {"user": reading.reference(roles["user"])}
        by_order["Take the customers; guests' rows count only in their orders"] = by_customer
        raise AmbiguousFileError(f"{found} is blank in most rows. Whose baskets count?", "user", by_order)
    if (guest := _likely_guest(users, entries.columns["item"], entries.columns.get("order"))) is not None:
        answers: Answers = {"Any guest": {"guests": [guest]}, "One real user": {"guests": []}}
        share = users.among([guest]).mean()
        question = f"{found} has {quoted(guest)} in {share:.0%} of the rows. Is that one user, or any guest?"
        raise AmbiguousFileError(question, "guests", answers | by_order)


def _likely_guest(users: Column, items: Column, orders: Column | None) -> str | None:
    counts = pd.Series(users.counts(), users.texts.to_pandas()).drop("", errors="ignore")
    top = counts.nlargest(3)
    has_most_rows = len(top) == 3 and top.iloc[0] >= max(20, counts.sum() / 2, 5 * top.iloc[1])
    if has_most_rows and len(items.take(users.among(top.index[:1])).distinct()) >= 10:  # or it is refills
        return top.index[0]
    named = counts[matches(pa.array(counts.index, pa.string()), f"(?i){_GUESTS}")]
    if (named > 1).any():
        return named.idxmax()
    # 0 is a real id too, where users are counted from it.
    if orders is not None and list(top.index[:1]) == ["0"]:
        return "0" if len(orders.take(users.among(["0"])).distinct()) > 1 else None
    return None
