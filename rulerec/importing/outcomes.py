"""What became of a row: sold, cancelled or returned; liked, disliked or skipped."""

import re

import numpy as np

from rulerec.core.arrays import Flags
from rulerec.importing import names
from rulerec.importing.cells import Column, matches, numbers
from rulerec.importing.entries import Entries
from rulerec.importing.questions import AmbiguousFileError, Answers, listed
from rulerec.importing.reading import Reading
from rulerec.importing.roles import Roles

# Not "Customer status": someone who has cancelled their account still bought what they bought.
_OF_ORDERS = "(order|financial|payment|invoice|transaction|fulfill?ment|delivery|ship(ping|ment)|courier|line"
_OF_ORDERS += "|(line)?item)?"
_KINDS = {
    "status": f"{_OF_ORDERS}(status|state)|(is)?paid|bestellstatus|statut|estado|stato",
    "action": "(event|action|interaction|behaviou?r|activity)(type|name)?|feedback|reaction|swipe",
    "type": f"({_OF_ORDERS}|sale)type",
    "flag": "(is|order)?((cancel(l?ed|l?ation)|returned|refunded|voided)(at|on|date|flag)?"
    "|(return|refund)(s|status|flag)?)",
    "money": "(unit|total|line|item|net|order|product)?(price|total|sales|revenue|amount)",
}
_UNDONE = r"cancel|refund|return(ed|s)?\b|\bvoid|remove.?from.?cart|storn|erstattet|annul|rembours|reembols"
_FAILED = "failed|declined|rejected"
# "Partially refunded", "Not returned" and "Return rejected" are still purchases.
_STANDS = rf"partial|partiel|parcial|teil|\b(no|not|non)[ _-]?({_UNDONE})|request|pending"
_STANDS += f"|({_UNDONE}).*({_FAILED}|denied)"
_SOLD = (
    r"^(wc-)?(sales?|sold|order|purchase|buy|bought|invoice|payment|paid|transaction|checkout|complete|shipping|"
    r"(un)?shipp|deliver|(un)?fulfill|process|in.?(process|progress|transit)|on.?hold|open|close|new|confirm|"
    r"approve|authori[sz]e|success(ful)?|succeed|ok|done|dispatch|resolve|receive|active|yes|true|((page|product|item).?)?view|"
    r"click|(add.?to.?)?cart|play|watch|listen|bezahlt|versendet|geliefert)(e?d|ing)?$|^shipped\b"
)
_LOOKED = r"view|click|cart|wish|search|play|watch|listen|like|fav"
_DISLIKED = r"^(dislike|hate|thumbs?.?down|down.?vote)"
_LIKED = r"^(like|love|thumbs?.?up|up.?vote|fav)"
_DATE = "^0?[1-9][0-9]*[-/. ][0-9a-z]+[-/. ][0-9]|^[a-z]+ [0-9]+, [0-9]{4}"
_MOST_VALUES = 20  # a column with more holds no statuses


def find_columns(roles: Roles) -> dict[str, int]:
    """The columns that can tell what became of a row, each under its kind and position."""
    taken = [column for role, column in roles.items() if role not in ("price", "total")]
    return {
        f"{kind} {index}": index
        for index, name in enumerate(roles.known)
        for kind, pattern in _KINDS.items()
        if index not in taken and re.fullmatch(pattern, names.key(name))
    }


def apply(reading: Reading, entries: Entries, columns: dict[str, int], order: str) -> None:
    """Drop the rows that were no purchase, and mark returns and dislikes. `order` is the role of the orders."""
    if order in entries.columns:
        _mark_credit_notes(reading, entries, entries.columns[order])
    _ask_about_words(reading, entries, columns)
    dropped = reading.options.drop or []
    for role, index in columns.items():
        kind, column = role.split()[0], entries.columns[role].compact()
        quantities = entries.numbers.get("quantity", np.ones(len(entries.lines)))
        is_unsold = _is_unsold(kind, column, quantities) & (quantities > 0)  # below 0, it is a return already
        is_unsold &= ~column.among(dropped)
        reason = f"{'below 0' if kind == 'money' else 'cancelled or returned'} in {reading.label(index)}"
        if is_unsold.sum() > len(is_unsold) / 2:  # as a library's loans are, or a bank's spending
            answers: Answers = {"They count": reading.ignoring(index)}
            words = column.take(is_unsold).distinct()
            if len(words) <= _MOST_VALUES:
                answers["Leave them out"] = {"drop": dropped + words}
            question = f"Most rows of {reading.file} are {reason}. Do they count?"
            raise AmbiguousFileError(question, "ignore", answers)
        if kind == "type":
            is_unsold &= ~_mark_returns(entries, is_unsold & column.matches("return|refund"))
        entries.drop(reason, is_unsold)
        drop_as_told(reading, entries, role, index)
        column = entries.columns[role]
        is_disliked = column.matches(_DISLIKED) | column.among(reading.options.dislikes or [])
        if is_disliked.any():
            entries.numbers["rating"] = np.where(is_disliked, 0, entries.numbers.get("rating", 1.0))


def drop_as_told(reading: Reading, entries: Entries, role: str, index: int) -> None:
    """Drop the rows whose value in a column the `drop` option names."""
    is_named = entries.columns[role].among(reading.options.drop or [])
    entries.drop(f"left out by its value in {reading.label(index)}", is_named)


def unpaid(entries: Entries) -> Flags:
    """Which rows stay as likes or ratings, though no money came of them."""
    found = only_looked(entries)
    if "rating" not in entries.numbers:  # then the cancelled rows are gone already
        return found
    quantities = entries.numbers.get("quantity", np.ones(len(found)))
    for role, column in entries.columns.items():
        kind = role.split()[0]
        if kind in _KINDS:
            found |= _is_unsold(kind, column, quantities) & (quantities > 0)
    return found


def only_looked(entries: Entries) -> Flags:
    """Which rows are views, clicks and the like. They show interest, but nothing was bought."""
    actions = [column for role, column in entries.columns.items() if role.startswith("action")]
    looked = np.zeros(len(entries.lines), bool)
    for column in actions:
        looked |= column.matches(_LOOKED)
    return looked


def _is_unsold(kind: str, column: Column, quantities: np.ndarray) -> Flags:
    if kind == "money":
        return (numbers(column.texts) < 0)[column.codes]
    words = _UNDONE if kind == "flag" else f"{_UNDONE}|{_FAILED}"
    is_undone = column.matches(words) & ~column.matches(_STANDS)
    if kind != "flag":  # among singles, a return is a ticket
        return is_undone & (kind == "status" or column.matches(_SOLD).any())
    # A yes, a date, or how many came back. One of three leaves a purchase.
    values = np.nan_to_num(numbers(column.texts), posinf=0)
    enough = quantities if values.max(initial=0) > 1 else 1
    return is_undone | column.matches(_DATE) | (values[column.codes] >= enough)


def _ask_about_words(reading: Reading, entries: Entries, columns: dict[str, int]) -> None:
    """Ask about the statuses and actions that are not known."""
    has_item = ~entries.columns["item"].is_blank  # a login has none, and is dropped for that
    found = {
        role: _unknown_words(reading, entries.columns[role].take(has_item), index)
        for role, index in columns.items()
        if role.startswith(("status", "action"))
    }
    unknown = list(dict.fromkeys(word for words in found.values() for word in words))
    if not unknown or reading.options.drop is not None:
        return
    answers: Answers = {f"Leave out {listed(unknown, 5)}": {"drop": unknown}}
    if len(unknown) > 1:
        answers |= {f"Leave out only {listed([word])}": {"drop": [word]} for word in unknown}
    if any(role.startswith("action") for role in found):
        answers[f"Count {listed(unknown, 5)} as disliked"] = {"drop": [], "dislikes": unknown}
    where = " and ".join(reading.label(columns[role]) for role, words in found.items() if words)
    question = f"{reading.file} has {listed(unknown, 5)} in {where}. Do those rows count?"
    raise AmbiguousFileError(question, "drop", answers | {"They count like the others": {"drop": []}})


def _unknown_words(reading: Reading, column: Column, index: int) -> list[str]:
    column = column.compact()
    is_known = matches(column.texts, f"(?i){_UNDONE}|{_FAILED}|{_STANDS}|{_SOLD}|{_LIKED}|{_DISLIKED}")
    may_be_place = names.key(reading.name(index)) in ("state", "estado", "stato") and not is_known.any()
    if may_be_place or not 1 < len(column.texts) <= _MOST_VALUES:
        return []
    settled = ["", *(reading.options.dislikes or [])]
    return [word for word in column.texts.filter(~is_known).to_pylist() if word not in settled]


def _mark_credit_notes(reading: Reading, entries: Entries, orders: Column) -> None:
    """Among invoices with plain numbers, C536379 is a cancellation."""
    is_credit = orders.matches("^C[0-9]{4,}$")
    if is_credit.any() and orders.matches("^[0-9]+$").mean() >= 0.5:
        is_marked = _mark_returns(entries, is_credit)
        entries.drop("a cancellation: its invoice starts with C", is_credit & ~is_marked)


def _mark_returns(entries: Entries, is_return: Flags) -> Flags:
    """Give rows that send something back a quantity below 0, so that they undo a purchase. Returns those rows."""
    if "quantity" not in entries.numbers:
        return np.zeros_like(is_return)
    quantities = entries.numbers["quantity"]
    entries.numbers["quantity"] = np.where(is_return, -abs(quantities), quantities)
    return is_return
