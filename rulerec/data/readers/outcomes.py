"""What became of a row: sold, cancelled or returned; liked, disliked or skipped."""

import re

import numpy as np

from rulerec.core.arrays import Flags
from rulerec.core.messages import Setting
from rulerec.data.readers import names
from rulerec.data.readers.cells import Column, matches, numbers
from rulerec.data.readers.entries import Entries
from rulerec.data.readers.questions import AmbiguousFileError, Answers, listed
from rulerec.data.readers.reading import Reading
from rulerec.data.readers.roles import Roles

# Not "Customer status": someone who has cancelled their account still bought what they bought.
_OF_ORDERS = "(order|financial|payment|invoice|transaction|fulfill?ment|delivery|ship(ping|ment)|courier|line"
_OF_ORDERS += "|(line)?item)?"
_KINDS = {
    "status": f"{_OF_ORDERS}(status|state)|bestellstatus|statut|estado|stato",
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
    r"^(wc-)?(sales?|sold|order|purchase|buy|bought|invoice|pay|paid|transaction|checkout|complete|(un)?shipped|"
    r"shipping|deliver|(un)?fulfilled|processing|processed|in.?(process|progress|transit)|on.?hold|open|closed|new|"
    r"confirmed|approved|authori[sz]ed|success|succeeded|ok$|done|dispatched|resolved|received|active|"
    r"(page.?)?view|click|(add.?to.?)?cart|play|watch|listen|bezahlt|versendet|abgeschlossen|geliefert|$)"
)
_DISLIKED = r"^(dislike|hate|thumbs?.?down|down.?vote)"
_LIKED = r"^(like|love|thumbs?.?up|up.?vote|fav)"
_DATE = "^0?[1-9][0-9]*[-/. ][0-9a-z]+[-/. ][0-9]|^[a-z]+ [0-9]+, [0-9]{4}"
_MOST_VALUES = 20  # a column with more holds no statuses


def find_columns(roles: Roles) -> dict[str, int]:
    """The columns that can tell what became of a row, each under its kind and position."""
    taken = [column for role, column in roles.items() if role not in ("price", "total")]
    return {
        f"{kind} {at}": at
        for at, name in enumerate(roles.known)
        for kind, pattern in _KINDS.items()
        if at not in taken and re.fullmatch(pattern, names.key(name))
    }


def apply(reading: Reading, entries: Entries, columns: dict[str, int], order: str) -> None:
    """Drop the rows that were no purchase, and mark returns and dislikes. `order` is the role of the orders."""
    if order in entries.columns:
        _mark_credit_notes(reading, entries, entries.columns[order])
    for role, at in columns.items():
        kind, column = role.split()[0], entries.columns[role].compact()
        quantities = entries.numbers.get("quantity", np.ones(len(entries.lines)))
        is_unsold = _is_unsold(kind, column, quantities) & (
            quantities > 0
        )  # a count below 0 is a return already
        reason = f"{'below 0' if kind == 'money' else 'cancelled or returned'} in {reading.label(at)}"
        if (
            is_unsold.mean() > 0.5 and reading.options.drop is None
        ):  # as a library's loans, or a bank's spending
            question = f"Most rows of {reading.table.name} are {reason}. Do they count?"
            answers: Answers = {"They count": reading.ignoring(at), "Leave them out": {"drop": []}}
            raise AmbiguousFileError(question, "ignore", answers)
        if kind in ("status", "action", "type"):
            is_unsold |= _settle_words(reading, entries, column, kind, at)
        if kind == "type":
            is_unsold &= ~_mark_returns(entries, is_unsold & column.matches("return|refund"))
        entries.drop(
            reason.replace(" or returned", " or left out") if reading.options.drop else reason, is_unsold
        )


def _is_unsold(kind: str, column: Column, quantities: np.ndarray) -> Flags:
    if kind == "money":
        return (numbers(column.texts) < 0)[column.codes]
    is_undone = column.matches(_UNDONE if kind == "flag" else f"{_UNDONE}|{_FAILED}") & ~column.matches(
        _STANDS
    )
    if kind != "flag":  # among singles, a return is a ticket
        return is_undone & (kind == "status" or column.matches(_SOLD.replace("|$)", ")")).any())
    # A yes, a date, or how many came back. One of three leaves a purchase.
    values = np.nan_to_num(numbers(column.texts), posinf=0)
    enough = quantities if values.max(initial=0) > 1 else 1
    return is_undone | column.matches(_DATE) | (values[column.codes] >= enough)


def _settle_words(reading: Reading, entries: Entries, column: Column, kind: str, at: int) -> Flags:
    """Ask about statuses and actions that are not known. Returns the rows that the answer leaves out."""
    options, texts = reading.options, column.texts
    is_known = matches(texts, f"(?i){_UNDONE}|{_FAILED}|{_STANDS}|{_SOLD}|{_LIKED}|{_DISLIKED}")
    is_known |= np.isin(texts.to_pylist(), options.dislikes or [])
    is_disliked = column.matches(_DISLIKED) | column.among(options.dislikes or [])
    # A "Type" or a "State" may be anything, unless it has a word that we know.
    is_vague = kind == "type" or names.key(reading.name(at)) in ("state", "estado", "stato")
    tells = not is_vague or (kind == "status" and (is_known & ~matches(texts, "^$")).any())
    unknown = texts.filter(~is_known).to_pylist()
    if unknown and tells and options.drop is None and 1 < len(texts) <= _MOST_VALUES:
        answers: Answers = {f"Leave out {listed(unknown, 5)}": {"drop": unknown}}
        answers |= {
            f"Leave out only {listed([word])}": {"drop": [word]} for word in unknown if len(unknown) > 1
        }
        if kind == "action":
            answers[f"Take {listed(unknown, 5)} for dislikes"] = {"drop": [], "dislikes": unknown}
        question = (
            f"{reading.table.name} has {listed(unknown, 5)} in {reading.label(at)}. Do those rows count?"
        )
        raise AmbiguousFileError(question, "drop", answers | {"They count like the others": {"drop": []}})
    if is_disliked.any():
        entries.numbers["rating"] = np.where(is_disliked, 0, entries.numbers.get("rating", 1.0))
    elif kind == "action" and len(texts) > 1:
        reading.note(
            f"Each action in {reading.label(at)} counts alike. ", Setting("drop"), " leaves some out."
        )
    return column.among(options.drop or [])


def _mark_credit_notes(reading: Reading, entries: Entries, orders: Column) -> None:
    """Among invoices with plain numbers, C536379 is a cancellation."""
    is_credit = orders.matches("^C[0-9]{4,}$")
    if is_credit.any() and orders.matches("^[0-9]+$").mean() >= 0.5:
        entries.drop(
            "a cancellation: its invoice starts with C", is_credit & ~_mark_returns(entries, is_credit)
        )


def _mark_returns(entries: Entries, is_return: Flags) -> Flags:
    """Give rows that send something back a quantity below 0, so that they undo a purchase. Returns those rows."""
    if "quantity" not in entries.numbers:
        return np.zeros_like(is_return)
    quantities = entries.numbers["quantity"]
    entries.numbers["quantity"] = np.where(is_return, -abs(quantities), quantities)
    return is_return
