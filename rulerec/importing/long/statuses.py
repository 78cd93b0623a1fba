"""What became of a row: looked at, sold, cancelled or sent back; liked, disliked or skipped."""

import re

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats
from rulerec.importing import names
from rulerec.importing.cells import Column, matches, nearly_all
from rulerec.importing.entries import Entries
from rulerec.importing.fields import Field
from rulerec.importing.long.lines import Lines
from rulerec.importing.questions import AmbiguousFileError, Answers, listed, quoted

_OF_ORDERS = "(order|financial|payment|invoice|transaction|fulfill?ment|delivery|ship(ping|ment)|courier|line"
_OF_ORDERS += "|(line)?item)?"
_NAMES = {
    "status": f"{_OF_ORDERS}status|(is)?paid|bestellstatus|statut",
    "event": "(event|action|interaction|behaviou?r|activity)(type|name)?|feedback|reaction|swipe",
    "cancelled": "(is|order|qty|quantity)?(cancel(l?ed|l?ation)?|return(ed|s)?|refund(ed|s)?|voided)"
    "(at|on|date|flag|status|qty|quantity)?",
}
# Someone who has cancelled their account still bought what they bought.
_OF_SOMETHING_ELSE = "customer|user|account|member\\w*|subscri\\w*|reason|policy|product|stock|name|title"

_UNDONE = r"cancel|refund|return(ed|s)?\b|\bvoid|storn|erstattet|annul|rembours|reembols"
_FAILED = "failed|declined|rejected"
_REMOVED = "remove.{0,6}cart|cart.?remov"
# "Partially refunded", "Not returned" and "Return rejected" are still purchases.
_STANDS = rf"partial|partiel|parcial|teil|\b(no|not|non)[ _-]?({_UNDONE})|request|pending"
_STANDS += rf"|({_UNDONE}).*({_FAILED}|denied|able\b)|returnable"
_BOUGHT = "^(sales?|sold|order|purchase|buy|bought|invoice|payment|paid|transaction|checkout)(e?d)?$"
_FINE = (
    r"^(wc-)?(compl[eé]t(e|é|ad[oa])|(un)?shipp|deliver|(un)?fulfill|process|in.?(process|progress|transit)|"
    r"on.?hold|open|close|new|confirm|approve|authori[sz]e|success(ful)?|succeed|ok|done|dispatch|resolve|"
    r"receive|active|yes|true|bezahlt|versendet|geliefert)(e?d|ing)?$|^(shipped|delivered)\b"
)
_LOOKED = r"view|click|cart|wish|search|play|watch|listen|^(like|love|thumbs?.?up|up.?vote|fav)"
_DISLIKED = r"^(dislike|hate|thumbs?.?down|down.?vote)"
_KNOWN = "(?i)" + "|".join([_UNDONE, _FAILED, _REMOVED, _STANDS, _BOUGHT, _FINE, _LOOKED, _DISLIKED, "^$"])
_DATE = "^0?[1-9][0-9]*[-/. ][0-9a-z]+[-/. ][0-9]|^[a-z]+ [0-9]+, [0-9]{4}"
_MOST_VALUES = 30  # a column with more holds no statuses


def find(lines: Lines) -> None:
    """The columns that tell what became of a row, by their names or by their words."""
    is_trade = lines.named("price") or lines.named("total") or lines.named("quantity")
    if lines.named("rating") and lines.is_open("rating") and not (is_trade or lines.reading.drop):
        return  # a rating stands, whatever became of the order
    for field in lines.free("status"):
        role = next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, field.key)), None)
        if field.key in ("refund", "refunds", "refunded") and _holds_amounts(lines, field):
            continue
        has_few = len(field.filled.texts) <= _MOST_VALUES
        if (has_few or role == "cancelled") and (role := role or _by_words(lines, field)):
            lines.reading.uses[field.position] = role


def _holds_amounts(lines: Lines, field: Field) -> bool:
    """Whether a column says how much was paid back, and not how many came back: never more than were bought."""
    counts = next(iter(lines.having("quantity") + lines.named("quantity")), None)
    back, bought = abs(lines.numbers(field.sample)), abs(lines.numbers(counts.sample)) if counts else 1
    return field.kind == "numbers" and (
        field.looks_like_money or (back > bought).sum() > (back > 0).sum() / 2
    )


def _by_words(lines: Lines, field: Field) -> str | None:
    is_other = names.says(field.name, _OF_SOMETHING_ELSE) or names.has_role(field.name)
    if (
        field.kind != "words"
        or is_other
        or (lines.body.is_plain and not names.says(field.name, "state|type"))
    ):
        return None
    column = field.column
    is_undone = _is_undone(column) & column.matches(rf"^\S*({_UNDONE}|{_FAILED})")
    is_type = names.says(field.name, r"\w*typ\w*|kind") or not column.matches(f"^paid|{_FINE}|ed$").any()
    has_events = column.matches("view|click|cart").any() or (is_type and is_undone.any())
    has_states = is_undone.any() or names.says(field.name, "state|estado|stato")
    if has_events and column.matches(_BOUGHT).any():
        return "event"
    if has_states and column.matches(f"{_BOUGHT}|{_FINE}").any():
        return "status"
    if is_undone.any() and not names.says(field.name, "type"):  # among singles, a return is a ticket
        found = f"{lines.file} has {listed(sorted(column.take(is_undone).distinct()), 3)} in {field.label}."
        answers = {"Yes: leave those rows out": lines.giving("status", field), "No": lines.giving("", field)}
        raise AmbiguousFileError(f"{found} Is that the status of an order?", "roles", answers, field.position)
    return None


def ask(lines: Lines) -> None:
    """Ask where most rows are undone, about the statuses that are not known, and about views beside purchases."""
    if "rating" in lines:
        return
    for field in lines.having("status", "event", "cancelled"):
        ask_if_most(lines, field, _undone_in(lines, field) & ~_is_removal(lines), "cancelled or returned")
    if lines.reading.drop is not None:
        return
    found = {field: words for field in lines.having("status", "event") if (words := _unclear(lines, field))}
    if not found:
        return
    words = sorted(set().union(*found.values()))
    are_looks = any(_has_purchases(lines, field) for field in found)
    leave_out: Answers = {f"Leave out {listed(words, 5)}": {"drop": words}}
    keep: Answers = {f"They count{', but add no money' * are_looks}": {"drop": []}}
    others: Answers = {f"Leave out only {quoted(word)}": {"drop": [word]} for word in words[:8] if words[1:]}
    if "event" in lines and not are_looks:
        others[f"Count {listed(words, 5)} as disliked"] = {"drop": [], "dislikes": words}
    # Most orders go through. So a word that most rows have, in whatever language, is likely to say that.
    are_rare = all(lines.of_orders(field).among(words).mean() <= 0.5 for field in found)
    where = " and ".join(field.label for field in found)
    question = f"{lines.file} has {listed(words, 5)} in {where}. Do those rows count?"
    answers = leave_out | others | keep if are_looks or are_rare else keep | others | leave_out
    raise AmbiguousFileError(question, "drop", answers, next(iter(found)).position)


def _has_purchases(lines: Lines, field: Field) -> bool:
    return field in lines.having("event") and bool(field.column.matches(_BOUGHT).any())


def _unclear(lines: Lines, field: Field) -> list[str]:
    """The words of a column whose rows may or may not count."""
    has_item = ~lines.items.is_blank  # a login has none, and is dropped for that
    if _has_purchases(lines, field):
        column = field.column.take(has_item & _is_look(field.column) & ~_is_removal(lines)).compact()
        words = column.texts.to_pylist()
    else:
        column = field.column.take(has_item).compact()
        words = column.texts.filter(~matches(column.texts, _KNOWN)).to_pylist()
        words = [word for word in words if word not in (lines.reading.dislikes or [])]
        words = words if 1 < len(column.texts) <= _MOST_VALUES else []
    if column.among(words).sum() == 1 and lines.size >= 20 and not re.search(_KNOWN, words[0]):
        line = lines.body.lines[field.column.among(words).argmax()]
        lines.reading.note(f"Only line {line:,} has {listed(words)} in {field.label}. It counts.")
        return []
    return words


def ask_if_most(lines: Lines, field: Field, is_undone: Flags, how: str) -> None:
    """Most of a library's loans are returned, and most of a bank statement is below 0."""
    is_undone = is_undone & ~field.column.among(lines.reading.drop or [])
    if is_undone.mean() > 0.5 and not lines.is_given(field) and not lines.body.is_plain:
        answers: Answers = {"They count: do not use that column": lines.giving("", field)}
        answers["They do not count"] = lines.giving(lines.reading.uses[field.position], field)
        question = f"Most rows of {lines.file} are {how} in {field.label}. Do they count?"
        raise AmbiguousFileError(question, "ignore", answers, field.position)


def are_undone(lines: Lines) -> Flags:
    """Which rows any column calls cancelled or returned."""
    found = [_undone_in(lines, field) for field in lines.having("status", "event", "cancelled")]
    return np.any(found, axis=0) if found else np.zeros(lines.size, bool)


def only_looked(lines: Lines) -> Flags:
    """Which rows are views, clicks and the like. They show interest, but nothing was bought."""
    looks = [_is_look(field.column) for field in lines.having("event")]
    return np.any(looks, axis=0) if looks else np.zeros(lines.size, bool)


def apply(
    lines: Lines, entries: Entries, is_refund: Flags, is_refunded: Flags, left_out: dict[str, Flags]
) -> None:
    """Drop the rows that were no purchase, and mark returns and dislikes.

    `is_refund`: the row pays money back. `is_refunded`: its own money was paid back. `left_out` holds
    further rows to drop, by reason.
    """
    reading, numbers = lines.reading, entries.numbers
    is_return = is_refund | _is_credit_note(lines)
    unsold = {"refunded in full": is_refunded}
    is_disliked = np.zeros(lines.size, bool)
    for field in lines.having("status", "event", "cancelled"):
        column, is_undone = lines.of_orders(field), _undone_in(lines, field)
        left_out[f"left out by its value in {field.label}"] = column.among(reading.drop or [])
        is_disliked |= column.matches(_DISLIKED) | column.among(reading.dislikes or [])
        if reading.uses[field.position] == "event":  # a refund is a row of its own, beside its purchase
            is_return |= is_undone & column.matches(_UNDONE)
        unsold[f"cancelled or returned in {field.label}"] = is_undone & ~is_return
    unsold[f"taken out of the cart, by column {lines.name('event')!r}"] = _is_removal(lines)

    for field in lines.having("cancelled") if "quantity" in numbers else []:
        if field.kind == "numbers" and not field.holds_times:
            n_back = _number_returned(lines, field)
            numbers["quantity"] -= np.where(n_back < numbers["quantity"], n_back, 0)
    if is_return.any():
        _mark_returns(entries, is_return)
    is_unpaid = only_looked(lines)
    if "rating" in numbers:  # a rating stands, whatever became of the order
        is_unpaid, unsold = np.any([is_unpaid, *unsold.values()], axis=0), {}
    elif is_disliked.any():
        numbers["rating"] = np.where(is_disliked | is_return, 0.0, 1.0)
    if "price" in numbers and is_unpaid.all():
        del numbers["price"]
    elif "price" in numbers and is_unpaid.any():
        numbers["price"] = np.where(is_unpaid, 0, numbers["price"])
        entries.note("Rows that were no sale, such as views or cancelled orders, add no money.")

    undone_at = _undone_at(lines) if "rating" not in numbers else np.full(lines.size, np.nan)
    is_later = ~np.isnan(undone_at) & ~np.any([is_return, *left_out.values()], axis=0)
    reasons = left_out | {reason: flags & ~is_later for reason, flags in unsold.items()}
    if is_later.any():
        _undo_later(entries, is_later, undone_at)
        reasons = {reason: np.pad(flags, (0, is_later.sum())) for reason, flags in reasons.items()}
    entries.drop(reasons)


def _mark_returns(entries: Entries, is_return: Flags) -> None:
    """Give them a count below 0. One that states no count or price returns one, at the price that was paid."""
    numbers = entries.numbers
    counts = numbers.get("quantity", np.ones(len(is_return)))
    numbers["quantity"] = np.where(is_return, -abs(np.nan_to_num(counts, nan=1)), counts)
    if "price" in numbers and (is_unpriced := is_return & np.isnan(numbers["price"])).any():
        pairs = [entries.columns["user"].codes, entries.columns["item"].codes]
        paid = pd.Series(numbers["price"]).groupby(pairs).transform("median")
        numbers["price"] = np.where(is_unpriced, paid, numbers["price"])


def _undo_later(entries: Entries, which: Flags, moments: Floats) -> None:
    """Add a return for each of some purchases, at a later moment."""
    entries.note_odd("A row that was cancelled later counts until then", which)
    size = len(which)
    entries.numbers.setdefault("quantity", np.ones(size))
    entries.take(np.append(np.arange(size), np.flatnonzero(which)))
    entries.lines[size:] = 0
    entries.numbers["quantity"][size:] *= -1
    entries.numbers["timestamp"][size:] = moments[which]


def _undone_at(lines: Lines) -> Floats:
    """When each purchase was cancelled, if the file says so and that is after it was made."""
    found = np.full(lines.size, np.nan)
    for field in lines.having("cancelled"):
        if field.holds_times and lines.times is not None:
            seconds = field.times.seconds(lines.reading.day_first)
            seconds = lines.shared_numbers(seconds) if lines.is_of_orders(field) else seconds
            is_later = np.isfinite(seconds) & (seconds > lines.times) & _undone_in(lines, field)
            found = np.fmin(found, np.where(is_later, seconds, np.nan))
    return found


def _is_undone(column: Column, words: str = f"{_UNDONE}|{_FAILED}") -> Flags:
    return column.matches(words) & ~column.matches(_STANDS)


def _undone_in(lines: Lines, field: Field) -> Flags:
    """Which rows a column calls cancelled or returned, but for those whose count is below 0 already."""
    column, counts = lines.of_orders(field), np.nan_to_num(lines.counts, nan=1)
    if lines.reading.uses[field.position] != "cancelled":
        return _is_undone(column) & (counts > 0)
    are_all_back = _number_returned(lines, field) >= counts  # one of three leaves a purchase
    return (_is_undone(column, _UNDONE) | column.matches(_DATE) | are_all_back) & (counts > 0)


def _number_returned(lines: Lines, field: Field) -> Floats:
    """How many of each row came back. A yes, or a 1 in a column of flags, stands for all: infinity."""
    column = lines.of_orders(field)
    found = np.nan_to_num(column.numbers(), posinf=0)[column.codes]
    says_count = names.says(field.name, "qty|quantity")
    if not says_count and nearly_all(found[found > 0] == 1):
        return np.where(found > 0, np.inf, 0)
    return abs(found) if says_count else found.clip(0)


def _is_look(events: Column) -> Flags:
    """Beside purchases, any other event is a look, whatever it is called."""
    if events.matches(_BOUGHT).any():
        return ~events.matches(f"{_BOUGHT}|{_FINE}|{_UNDONE}|{_FAILED}|{_DISLIKED}|^$")
    return events.matches(_LOOKED)


def _is_removal(lines: Lines) -> Flags:
    """Which rows take an item out of a cart, or put one in that is taken out afterwards."""
    found = np.zeros(lines.size, bool)
    for field in lines.having("event"):
        if (is_out := field.column.matches(_REMOVED)).any():
            rows = np.flatnonzero(field.column.matches("cart"))
            times = pd.Series(rows * 0 if lines.times is None else lines.times[rows]).fillna(0)
            pairs = [lines.users.codes[rows], lines.items.codes[rows]]
            found[rows] |= (times <= times.where(is_out[rows]).groupby(pairs).transform("max")).to_numpy()
    return found


def _is_credit_note(lines: Lines) -> Flags:
    """Among invoices with plain numbers, C536379 is a cancellation."""
    orders = lines.orders
    if orders is None or "rating" in lines:
        return np.zeros(lines.size, bool)
    is_credit = orders.matches("^C[0-9]{4,}$")
    return is_credit & (is_credit.any() and orders.matches("^[0-9]+$").mean() >= 0.5)
