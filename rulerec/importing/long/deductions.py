"""Columns of discounts and refunded amounts, which come off the sales."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats
from rulerec.importing import names
from rulerec.importing.cells import nearly_all
from rulerec.importing.entries import Entries
from rulerec.importing.fields import Field
from rulerec.importing.long import statuses
from rulerec.importing.long.lines import Lines, codes_of, share_constant
from rulerec.importing.questions import AmbiguousFileError, likely_first

SAYS_DISCOUNT = r"disc|discounts?|rebates?|rabatt|remise|descuento|desconto|sconto|korting"
SAYS_REFUND = r"refund(s|ed)?"
_OF_SOMETHING_ELSE = (
    r"ship\w*|tax\w*|vat|code|id|no|number|date|at|days|is|has|flag|price|after|before|without"
)
# A name with any other word, such as "Max Discount", may mean something else.
_USUAL_WORDS = (
    r"amount|amt|value|total|line\w*|item|order|cart|invoice|promotion|per|unit|percent\w*|pct|rate|prozent"
)
_MEANINGS = {
    "unit discount": "An amount off each unit",
    "discount": "An amount off its line",
    "order discount": "An amount off the whole order",
    "discount rate": "A percentage or a share of the price",
    "refund": "An amount paid back for its line",
    "order refund": "An amount paid back for the whole order",
}
_HALF_A_CENT = 0.005


def propose(lines: Lines) -> None:
    """Give each such column its meaning, unless the amounts paid are net of it already."""
    for field in lines.free("discount", "numbers", "words"):
        may_be_price = field.kind == "numbers" and "total" not in lines and not lines.is_given(lines["price"])
        if may_be_price and names.says(field.name, "discount(ed)? ?price"):
            answers = {"Yes": lines.giving("price", field), "No: leave it out": lines.giving("", field)}
            question = f"{lines.file} has {field.examples} in {field.label}. Is that what one unit cost?"
            raise AmbiguousFileError(question, "price", answers, field.position)
        if _holds_amounts(field) and _amounts(lines, field).any():
            _settle(lines, field, "refund" if names.says(field.name, SAYS_REFUND) else "discount")


def _settle(lines: Lines, field: Field, role: str) -> None:
    amounts = _amounts(lines, field)
    is_net = _is_net_of_refunds(lines) if role == "refund" else _is_net_of_discounts(lines, amounts > 0)
    meanings = _meanings(lines, field, amounts, role)
    is_usual = not names.says(field.name, rf"(?!({SAYS_DISCOUNT}|{SAYS_REFUND}|{_USUAL_WORDS})\b)\w+")
    if is_net:
        lines.reading.note(f"The amounts paid already allow for {field.label}.")
    elif len(meanings) == 1 and is_net is not None and is_usual:
        lines.reading.uses[field.position] = meanings[0]
    else:
        taken_off = {_MEANINGS[meaning]: lines.giving(meaning, field) for meaning in meanings}
        answers = likely_first(is_usual, taken_off, {"Nothing: leave it out": lines.giving("", field)})
        question = f"{lines.file} has {field.examples} in {field.label}. What comes off the sales?"
        raise AmbiguousFileError(question, "roles", answers, field.position)


def _holds_amounts(field: Field) -> bool:
    if not names.says(field.name, f"{SAYS_DISCOUNT}|{SAYS_REFUND}") or names.says(
        field.name, _OF_SOMETHING_ELSE
    ):
        return False
    return field.kind == "numbers" or nearly_all(field.filled.matches("^-?[0-9.,]+ ?%?$"))


def _amounts(lines: Lines, field: Field) -> Floats:
    """Some systems write what comes off with a minus. A blank is 0."""
    column = field.column if field.kind == "numbers" else field.column.replaced(" ?%$")
    return abs(np.nan_to_num(lines.numbers(column)))


def _meanings(lines: Lines, field: Field, amounts: Floats, role: str) -> list[str]:
    """The roles that a column's name and numbers leave open, the likeliest first."""
    has_percent = "%" in field.name or field.filled.matches("%").mean() > 0.1
    if role == "discount" and (has_percent or names.says(field.name, r"percent\w*|pct|rate|prozent")):
        return ["discount rate"]
    if role == "discount" and names.says(field.name, "unit|per item"):
        return ["unit discount"]

    meanings = [role]
    if lines.orders is not None and not names.says(field.name, r"line\w*|item"):
        orders = np.where(lines.of_whole_order(amounts) > 0, codes_of(lines.orders), -1)
        if lines.is_of_orders(field) or names.says(field.name, "order|cart|invoice"):
            meanings = [f"order {role}"]
        elif share_constant(orders, amounts) > 0.5:
            meanings = [f"order {role}", role]
    if role == "refund" or names.says(field.name, r"amount|amt|value|total|line\w*"):
        return meanings

    # Under a bare "Discount", 0.2 and 15 may each be money or a part of the price.
    given = amounts[amounts > 0]
    may_be_rate = nearly_all(given < 1) or nearly_all((given % 1 == 0) & (given <= 100))
    return ["discount rate", *meanings] if may_be_rate else meanings


def _is_net_of_refunds(lines: Lines) -> bool | None:
    """None if that cannot be told: the file may hold each refund as a row of its own too."""
    if names.says(f"{lines.name('quantity')} {lines.name('total')}", f"net|{SAYS_REFUND}"):
        return True
    return None if (lines.counts < 0).any() or (lines.unit_prices() < 0).any() else False


def _is_net_of_discounts(lines: Lines, has_discount: Flags) -> bool | None:
    """Whether the lines with a discount cost less than the list price. None if that cannot be told."""
    if names.says(lines.name("total") or lines.name("price"), "net|after|final|paid"):
        return True
    paid = abs(lines.unit_prices())
    list_prices = [
        pd.Series(paid).mask(has_discount).groupby(lines.items.codes).transform("median").to_numpy()
    ]
    if "price" in lines and "total" in lines:
        list_prices.append(abs(lines.numbers(lines["price"].column)))
    is_full_price = False
    for listed in list_prices:
        gaps = (listed - paid)[has_discount & ~np.isnan(listed - paid)]
        if len(gaps) and (gaps > _HALF_A_CENT).mean() > 0.75:
            return True
        is_full_price |= bool(len(gaps) and (abs(gaps) <= _HALF_A_CENT).mean() > 0.5)
    return False if is_full_price or "total" not in lines else None


def apply(lines: Lines, entries: Entries) -> Flags:
    """Lower the entries' prices, to no less than 0. Returns which rows were refunded in full."""
    if "price" not in entries.numbers or not lines.having(*_MEANINGS):
        return np.zeros(lines.size, bool)
    for field in lines.having(*_MEANINGS):
        is_odd = np.isinf(field.column.replaced(" ?%$").numbers())[field.column.codes]
        entries.note_odd(f"A cell of {field.label} that is no number takes nothing off", is_odd)

    counts = abs(lines.counts)
    paid = entries.numbers["price"] * counts
    for field in lines.having("unit discount"):
        paid -= _amounts(lines, field) * counts
    for field in lines.having("discount rate"):
        rates = _amounts(lines, field)
        are_fractions = nearly_all(rates[rates > 0] <= 1) and (rates % 1).any()
        are_shares = are_fractions and not field.filled.matches("%").mean() > 0.1
        paid *= (1 - (rates if are_shares else rates / 100)).clip(0)
    paid = (paid - _taken_off(lines, "discount", paid)).clip(0)

    # A return, and a row that its status undoes, are taken off as a whole elsewhere.
    stands = (lines.counts > 0) & ~statuses.are_undone(lines)
    refunded = np.where(stands, _taken_off(lines, "refund", paid), 0)
    is_refunded = (refunded > 0) & (refunded > paid - _HALF_A_CENT)
    np.divide((paid - refunded).clip(0), counts, out=entries.numbers["price"], where=counts > 0)
    return is_refunded


def _taken_off(lines: Lines, role: str, paid: Floats) -> Floats:
    """Each line's own amount, and its share by value of what its order's amount has beyond those."""
    own = sum((_amounts(lines, field) for field in lines.having(role)), np.zeros(lines.size))
    for field in lines.having(f"order {role}"):
        rest = (lines.of_whole_order(_amounts(lines, field)) - lines.of_whole_order(own, "sum")).clip(0)
        whole = lines.of_whole_order(paid, "sum")
        own += rest * np.divide(paid, whole, out=np.zeros(lines.size), where=(whole > 0) & (paid > 0))
    return own
