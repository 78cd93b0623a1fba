"""Whose row it is: blanks under a name, orders that name their customer, and guests."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags
from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import Column
from rulerec.data.readers.entries import Entries
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import AmbiguousFileError, Answers, quoted
from rulerec.data.readers.reading import Reading
from rulerec.data.readers.roles import Roles
from rulerec.data.readers.table import FrameTable

_GUESTS = r"^(guest|anonymous|unknown|walk.?in|cash)( ?(customer|user|checkout|sale))?$"


def join_orders(lines: Reading, orders: Reading, options: Options) -> FrameTable:
    """The order lines, with the columns of the orders table beside them."""
    keys = [names.key(name) for name in orders.names]
    own = (
        names.find("order", lines.names) if options.order is None else lines.position("order", options.order)
    )
    other = keys.index(names.key(lines.name(own))) if names.key(lines.name(own)) in keys else None
    other = names.find("order", orders.names) if other is None else other
    other = keys.index("id") if other is None and "id" in keys else other
    if own is None or other is None:
        name = (lines if own is None else orders).table.name
        raise DataError(f"{name} has no column such as order_id, by which to join the lines to their orders.")
    numbers, frame = _whole(lines)
    _, beside = _whole(orders)
    ids, known = (Column.of(cells).axis() for cells in (frame[own], beside[other]))
    row_of_order = np.full(len(known.ids) + 1, -1)
    row_of_order[known.codes] = np.arange(len(known.codes))
    row_of_order[-1] = -1
    rows = row_of_order[ids.on(known.ids).codes]
    if (rows < 0).all():
        raise DataError(
            f"{orders.table.name} has no order of {lines.table.name}. Check that they belong together."
        )
    # An order's total or count is not that of a line.
    added = [
        at
        for at, name in enumerate(orders.names)
        if at != other and not names.has_role(name, "total", "price", "count")
    ]
    added = [at for at in added if keys[at] not in map(names.key, lines.names)]
    frame = pd.concat([frame, beside[added].reindex(rows).reset_index(drop=True)], axis=1)
    frame.columns = pd.Index([*lines.names, *(orders.names[at] for at in added)])
    form = f"{lines.table.form}, joined to {orders.table.name} by {lines.label(own)}"
    return FrameTable(lines.table.name, form, frame, numbers, lines.keeps_types)


def _whole(reading: Reading) -> tuple[np.ndarray, pd.DataFrame]:
    width = len(reading.names)
    lines, columns = reading.table.columns(reading.start, width, range(width))
    return lines, pd.DataFrame({at: cells.reset_index(drop=True) for at, cells in columns.items()})


def fill_blanks(reading: Reading, roles: Roles, entries: Entries) -> None:
    """Pivot tables and shops give a customer, a date or a status on the first of its rows alone."""
    owner = "order" if "order" in entries.columns else "user"
    is_named = ~entries.columns[owner].is_blank
    if reading.options.fill_down is None and _seems_merged(entries.columns[owner], is_named):
        raise AmbiguousFileError(
            f"In {reading.table.name}, {reading.label(roles[owner])} seems filled only on the first of its rows. "
            "Do the blank rows under it belong to it?",
            "fill_down",
            {"Yes: fill it down": {"fill_down": True}, "No: they belong to nobody": {"fill_down": False}},
        )
    if reading.options.fill_down:
        _fill_from(entries, is_named, list({"user", owner}))
    codes = entries.columns[owner].codes
    starts = (np.diff(codes, prepend=-1) != 0) | entries.columns[owner].is_blank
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
        entries.columns[role] = column._replace(
            codes=np.where(column.is_blank, column.codes[first], column.codes)
        )
    if (times := entries.numbers.get("timestamp")) is not None:
        entries.numbers["timestamp"] = np.where(np.isnan(times), times[first], times)


def settle_guests(reading: Reading, roles: Roles, entries: Entries) -> None:
    """An id that stands for any guest is no user. If it may be one, or most rows have none, ask."""
    options, users = reading.options, entries.columns["user"]
    entries.columns["user"] = users.blanked(options.guests or [])
    if options.guests is not None or entries.who == "baskets":
        return
    by_order: Answers = {}
    if "order" in roles and options.user is None:
        by_order = {"Take each order as a basket": {"user": reading.reference(roles["order"])}}
    found = f"In {reading.table.name}, {reading.label(roles['user'])}"
    if by_order and users.is_blank.mean() > 0.5:
        by_customer = {
            "Take the customers; guests' rows count only in their orders": {
                "user": reading.reference(roles["user"])
            }
        }
        raise AmbiguousFileError(
            f"{found} is blank in most rows. Whose baskets count?", "user", by_order | by_customer
        )
    if (guest := _likely_guest(users, entries.columns.get("order"))) is not None:
        answers: Answers = {"Any guest": {"guests": [guest]}, "One real user": {"guests": []}}
        share = users.among([guest]).mean()
        question = f"{found} has {quoted(guest)} in {share:.0%} of the rows. Is that one user, or any guest?"
        raise AmbiguousFileError(question, "guests", answers | by_order)


def _likely_guest(users: Column, orders: Column | None) -> str | None:
    counts = pd.Series(users.counts(), users.texts.to_pandas()).drop("", errors="ignore")
    top = counts.nlargest(3)
    if len(top) == 3 and top.iloc[0] >= max(20, counts.sum() / 2, 5 * top.iloc[1]):
        return top.index[0]
    for guest in counts.index[
        counts.index.str.contains(_GUESTS.replace("(", "(?:"), case=False) & (counts > 1)
    ]:
        return guest
    # 0 is a real id too, where users are counted from it.
    for guest in top.index[:1].intersection(["0", "-1"]):
        if guest == "-1" or (orders is not None and len(np.unique(orders.codes[users.among([guest])])) > 1):
            return guest
    return None
