"""What each line cost. Money is right or absent: an order's total, or a mix of currencies, gives none."""

import itertools
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags
from rulerec.core.messages import Message, Setting
from rulerec.importing import names, values
from rulerec.importing.cells import CURRENCY, NO_ID, Column, nearly_all
from rulerec.importing.entries import Entries
from rulerec.importing.fields import Field
from rulerec.importing.long import deductions, statuses
from rulerec.importing.long.lines import Lines, codes_of, share_constant
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, likely_first, listed

_SAYS_PRICE = r"\w*price|rate|\w*preis|prix|precio|pre[cç]o|prezzo|prijs"
_SAYS_TOTAL = r"\w*total|amount|amt|sales?|revenue|value|spen[dt]|paid|gross|net|cost|betrag|umsatz|valor"
_SAYS_LESS = f"{deductions.SAYS_DISCOUNT}|{deductions.SAYS_REFUND}"
_NOT_PAID = rf"{_SAYS_LESS}|tax\w*|vat|shipping|freight|fees?|profit|margin|cogs|weight|compare|id|points"
_SAYS_CURRENCY = r"currency\w*|ccy|curr|währung|devise|moneda"
_CODES = {"€": "EUR", "£": "GBP", "₹": "INR", "₪": "ILS", "₩": "KRW", "$": "USD", "¥": "JPY"}
_MOST_SEARCHED = 12  # columns of numbers


def find_by_product(lines: Lines) -> None:
    """Quantity × price = total tells the three apart, whatever they are called."""
    if not lines.is_open("price") or "total" in lines or lines.body.is_plain:
        return
    free = [field for field in _candidates(lines) if not names.says(field.name, "cost")]
    counts = lines.having("quantity") or (free if lines.is_open("quantity") else [])
    sample = {field: abs(lines.numbers(field.sample)) for field in {*free, *counts}}
    # Of the two factors, the count is the one that is whole, or else the smaller.
    counts = sorted(counts, key=lambda field: ((field.values % 1).any(), np.median([0, *field.values])))
    for count, (price, total) in itertools.product(counts, itertools.permutations(free, 2)):
        product = sample[count] * sample[price]
        can_tell = (sample[count] != 1) & (sample[price] != 1) & (product * sample[total] > 0)
        paid = sample[total][can_tell] / product[can_tell]
        n_exact = np.isclose(paid, 1, rtol=0.005).sum()  # the others may have a discount
        if count not in (price, total) and n_exact >= max(2, len(paid) / 4) and _is_near(paid).mean() > 0.9:
            lines.take("quantity", [count])
            lines.take("price", [price])
            lines.take("total", [total])
            return


def propose(lines: Lines) -> None:
    """Settle the columns of prices, totals and currencies, and the decimal mark."""
    reading = lines.reading
    is_review = "rating" in lines and "order" not in lines and "quantity" not in lines
    _settle_thousands(lines)
    if reading.price is not None and "price" in lines and lines.is_open("total"):
        _check_name(lines, lines["price"])
    is_settled = reading.price is not None or any(map(lines.is_given, lines.having("price", "total")))
    if not is_settled and not is_review:  # the price beside a review was not paid
        _find(lines)
    field = lines.get("total") or lines.get("price")
    if field is None:
        return
    _settle_thousands(lines)
    free = lines.free("currency", "words")
    lines.take("currency", [other for other in free if names.says(other.name, _SAYS_CURRENCY)])
    lines.take("currency", [other for other in free if nearly_all(other.filled.matches(f"^({CURRENCY})$"))])
    statuses.ask_if_most(lines, field, (lines.numbers(field.column) < 0) & (lines.counts > 0), "below 0")
    if not lines.body.is_plain:
        deductions.propose(lines)


def _candidates(lines: Lines) -> list[Field]:
    """The columns that may hold what was paid, the likeliest first."""
    free = [field for field in lines.free("price", "numbers") if not names.says(field.name, _NOT_PAID)]
    free.sort(key=lambda field: not names.says(field.name, f"{_SAYS_PRICE}|{_SAYS_TOTAL}"))
    return free[:_MOST_SEARCHED]


def _find(lines: Lines) -> None:
    """A line's total wins over quantity × price, and a net total over a gross one."""
    lines.take("price", [field for field in lines.named("price") if len(field.values)])
    product = lines.having("total")
    for field in product:
        del lines.reading.uses[field.position]
    totals = [field for field in lines.named("total") if len(field.values)] + product
    if "price" in lines:
        totals += [field for field in _candidates(lines) if names.says(field.name, r"\w*total|net|paid")]
    if lines.name("price") == "Lineitem price":  # Shopify's other amounts are those of the order
        totals = []
    for field in sorted(totals, key=lambda field: not names.says(field.name, "net|after|final")):
        if lines.is_open("total") and _fits_the_price(lines, field):
            lines.take("order total" if _is_of_orders(lines, field) else "total", [field])

    found = lines.having("price", "total")
    if len(found) == 1 and not product:
        _settle_thousands(lines)
        _check_name(lines, found[0])
    for field in _candidates(lines) if not found and not lines.body.is_plain else []:
        if lines.is_open("price") and lines.is_open("total"):
            _take_if_money(lines, field)


def _take_if_money(lines: Lines, field: Field) -> None:
    """Amounts that rise with the count are sure to be money. Others that may be are asked about."""
    says_price, says_total = names.says(field.name, _SAYS_PRICE), names.says(field.name, _SAYS_TOTAL)
    is_trade = "quantity" in lines or "order" in lines  # elsewhere, numbers up to 10 are likelier ratings
    has_cents = field.looks_like_money and (is_trade or np.median(field.values) > 10)
    may_be = says_price or says_total or (has_cents and not names.says(field.name, r"lat\w*|lo?ng?\w*"))
    role = _role_by_counts(lines, field)
    if not may_be and role != "total":
        return
    if not says_price and _is_of_orders(lines, field):
        lines.take("order total", [field])
    elif (role == "total" and may_be) or (role == "price" and says_price):
        lines.take(role, [field])
    else:
        as_price = {"The price of one unit": lines.giving("price", field) | {"total": NONE}}
        as_total = {"The total of its line": lines.giving("total", field)}
        answers = likely_first(role == "price" or (role is None and not says_total), as_price, as_total)
        answers["No money: leave it out"] = lines.giving("", field)
        question = f"{lines.file} has {field.examples} in {field.label}. Is that money?"
        raise AmbiguousFileError(question, "price", answers, field.position)


def _check_name(lines: Lines, field: Field) -> None:
    """An "item_price" may be that of the whole line. What several of an item cost tells."""
    by_name = "total" if names.has_role(field.name, "total") else lines.reading.uses[field.position]
    role = (not lines.body.is_plain and _role_by_counts(lines, field)) or by_name
    lines.reading.uses[field.position] = role
    if role != by_name:
        holds = "what the whole line cost" if role == "total" else "the price of one unit"
        lines.reading.note(f"Going by the counts, {field.label} holds {holds}.")


def _role_by_counts(lines: Lines, field: Field) -> str | None:
    """Whether more of an item cost the same, as a "price" does, or so much more, as a "total" does."""
    if "quantity" not in lines:
        return None
    counts, amounts = lines.counts, lines.numbers(field.column)
    kept = (counts > 0) & (amounts > 0) & lines.some_items
    items, counts, amounts = (pd.Series(each[kept]) for each in (lines.items.codes, counts, amounts))
    more = counts / counts.groupby(items).transform("min")
    dearer = amounts / amounts.where(more == 1).groupby(items).transform("median")
    more, dearer = more[more > 1.2], dearer[more > 1.2]
    as_price, as_total = (np.isclose(dearer, expected, rtol=0.05).sum() for expected in (1, more))
    if max(as_price, as_total) < max(2, len(more) / 4, 3 * min(as_price, as_total)):
        return None
    return "price" if as_price > as_total else "total"


def _is_near(paid: np.ndarray) -> Flags:
    """Which shares of the list price a discount or a tax can explain."""
    return (paid > 0.3) & (paid < 1.5)


def _fits_the_price(lines: Lines, total: Field) -> bool:
    if "price" not in lines or "quantity" not in lines:
        return True
    paid, counts, prices = (abs(lines.numbers(f.sample)) for f in (total, lines["quantity"], lines["price"]))
    known = paid * counts * prices > 0
    return _is_near(paid[known] / (counts * prices)[known]).sum() > known.sum() / 2


def _is_of_orders(lines: Lines, field: Field) -> bool:
    """An order's total is the same on all its lines, or stands on one. A line's total follows the item's price."""
    if lines.orders is not None:
        orders = codes_of(lines.orders)
    elif lines.times is not None:
        orders = pd.factorize(pd.factorize(lines.times)[0] * lines.size + lines.users.codes)[0]
    else:
        return False
    amounts = abs(lines.numbers(field.column))
    if not share_constant(np.where(statuses.only_looked(lines), -1, orders), amounts) > 0.5:
        return False
    each = amounts / np.where(lines.counts == 0, np.nan, abs(lines.counts))
    return not share_constant(np.where(np.isnan(each), -1, lines.items.codes), each, tolerance=0.01) > 0.5


def _settle_thousands(lines: Lines) -> None:
    fields = lines.having("quantity", "price", "total")
    values.settle_thousands(lines.body, lines.reading, {field.position: field.column for field in fields})


def apply(lines: Lines, entries: Entries) -> Flags:
    """Give the entries their currency and the price of one unit. Returns which rows paid money back."""
    prices = lines.unit_prices()
    if "price" not in lines and "total" not in lines:
        return (lines.numbers(lines["order total"].column) if "order total" in lines else prices) < 0
    field = lines.get("total") or lines["price"]
    n_unread = field.column.counts()[np.isinf(field.column.numbers())].sum()
    if n_unread > max(1, lines.size / 20) and not field.column.among(lines.reading.missing or []).any():
        entries.note(f"The money is not added up, since {n_unread:,} cells of {field.label} hold no number.")
        return prices < 0
    is_sale = ~lines.items.is_blank & ~statuses.only_looked(lines)
    entries.note_odd("A row whose price is blank or no number adds no money", np.isnan(prices) & is_sale)
    if (is_counted := _in_one_currency(lines, entries)) is not None:
        entries.numbers["price"] = np.where(is_counted, abs(prices), np.nan)
    return prices < 0


def _in_one_currency(lines: Lines, entries: Entries) -> Flags | None:
    """Which rows are in the currency that was chosen, or that nearly all have. None if there is no such."""
    currencies, chosen = _currencies(lines), lines.reading.currency
    seen = pd.Series(currencies.counts(), currencies.texts.to_pylist()).drop("", errors="ignore").sort_index()
    if chosen and chosen.upper() in seen.index:
        counted = chosen.upper()
    else:
        counted = seen.idxmax() if len(seen) else ""
        if len(seen) > 1 and (seen.max() < 4 or seen.sum() - seen.max() > max(1, seen.sum() / 100)):
            found = f"The prices are in several currencies, {listed(seen.index, 5)}, so they are not used. "
            entries.note(Message(found, Setting("currency", counted), " counts that one alone."))
            return None
    in_name = re.search(rf"(?<!\w)({CURRENCY})(?!\w)", f"{lines.name('total')} {lines.name('price')}")
    entries.currency = chosen or counted[:10] or (in_name[1] if in_name else None)
    is_counted = (lines.shared(currencies) if len(seen) > 1 else currencies).among([counted, ""])
    entries.note_odd(f"A row in another currency than {counted} adds no money", ~is_counted)
    return is_counted


def _currencies(lines: Lines) -> Column:
    """Each row's currency in capitals, from its own column or from beside the amount."""
    if "currency" in lines:
        codes, texts, _ = lines["currency"].column.blanked(NO_ID)
    else:
        codes, texts, _ = (lines.get("total") or lines["price"]).column
        texts = pc.extract_regex(texts, f"(?:^[-(]?|[0-9] ?)(?P<sign>{CURRENCY})(?: ?[-0-9]|$)").field("sign")
    found = pc.utf8_upper(texts).to_pylist()
    for sign, code in _CODES.items():  # one file may write a currency in both ways
        found = [sign if text == code else text for text in found] if sign in found else found
    return Column(codes, pa.array(found, pa.string())).merged()
