"""Whose row it is: blanks under a name, guests, and rows that two exports both hold."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags
from rulerec.importing.cells import matches
from rulerec.importing.long.lines import Lines
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, Answers, quoted

_GUESTS = r"(?i)^(-1|guest|anonymous|unknown|walk.?in|cash)( ?(customer|user|checkout|sale))?$"


def ask_about_blanks(lines: Lines) -> None:
    """Pivot tables and merged cells give a customer or an order on the first of its rows alone."""
    owner = lines.get("order") or lines["user"]
    is_blank = owner.column.is_blank
    are_many = is_blank.sum() > max(1, lines.size / 4)
    come_once = len(owner.column.texts) == lines.size - is_blank.sum() + 1
    are_own_rows = "order" in lines and "event" in lines  # a view has no order
    if lines.reading.fill_down is None and are_many and come_once and not is_blank[0] and not are_own_rows:
        found = f"In {lines.file}, {owner.label} seems filled only on the first of its rows."
        answers = {"Yes: fill it down": {"fill_down": True}, "No: they belong to none": {"fill_down": False}}
        raise AmbiguousFileError(
            f"{found} Do the rows below belong to it?", "fill_down", answers, owner.position
        )


def ask_about_guests(lines: Lines) -> None:
    """An id that stands for any guest is no user. If it may be one, or most rows have none, ask."""
    reading, user = lines.reading, lines.get("user")
    if user is None or reading.guests is not None:
        return
    by_order: Answers = {}
    if "order" in lines and not lines.is_given(user):
        as_users = lines.giving("user", lines["order"]) | ({"order": NONE} if reading.order else {})
        by_order = {"Take each order as a basket": as_users}
    found = f"In {lines.file}, {user.label}"
    if by_order and lines.users.is_blank.mean() > 0.5:
        by_order["Take the customers; guests' rows count only in their orders"] = lines.giving("user", user)
        question = f"{found} is blank in most rows. Whose baskets count?"
        raise AmbiguousFileError(question, "user", by_order, user.position)
    if (guest := _likely_guest(lines)) is not None:
        answers: Answers = {"Any guest": {"guests": [guest]}, "One real user": {"guests": []}}
        share = lines.users.among([guest]).mean()
        question = f"{found} has {quoted(guest)} in {share:.0%} of the rows. Is that one user, or any guest?"
        raise AmbiguousFileError(question, "guests", answers | by_order, user.position)


def _likely_guest(lines: Lines) -> str | None:
    users, orders = lines.users, lines.orders
    counts = pd.Series(users.counts(), users.texts.to_pandas())
    named = counts[matches(users.texts, _GUESTS)].sort_index()
    counts = counts.drop("", errors="ignore")
    top = counts.nlargest(3)
    has_most_rows = len(top) == 3 and top.iloc[0] >= max(20, counts.sum() / 2, 5 * top.iloc[1])
    if has_most_rows and len(lines.items.take(users.among(top.index[:1])).distinct()) >= 10:
        return top.index[0]  # with fewer items, it is someone's refills
    if (named > 1).any():
        return named.idxmax()
    # 0 is a real id too, where users are counted from it.
    if orders is not None and len(top) > 1 and top.index[0] == "0" and top.iloc[0] > top.iloc[1]:
        return "0" if len(orders.take(users.among(["0"])).distinct()) > 1 else None
    return None


def ask_about_overlap(lines: Lines) -> None:
    """Exports of periods that overlap hold some orders twice."""
    if lines.reading.overlap is None and (again := in_a_later_export(lines)).any():
        found = f"{again.sum():,}, first on line {lines.body.lines[again.argmax()]:,}"
        question = f"Some rows of {lines.file} come again in a later table ({found}). Do they count once?"
        answers = {"Once, as the last table has them": {"overlap": "last"}, "Each time": {"overlap": "all"}}
        raise AmbiguousFileError(question, "overlap", answers)


def in_a_later_export(lines: Lines) -> Flags:
    """Which rows have the order, item and time of a row in a later file or sheet."""
    if len(lines.body.table.starts) < 2 or (lines.orders is None and lines.times is None):
        return np.zeros(lines.size, bool)
    pieces = pd.Series(lines.exports)
    keys: list = [(lines.orders or lines.users).codes, lines.items.codes]
    keys += [] if lines.times is None else [lines.times]
    is_earlier = pieces < pieces.groupby(keys, sort=False, dropna=False).transform("max")
    return is_earlier.to_numpy() & ~lines.items.is_blank
