"""What each line cost. Money is right or absent: an order's total, or a mix of currencies, gives none."""

import itertools
import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats
from rulerec.core.messages import Message, Setting
from rulerec.importing import names, values
from rulerec.importing.cells import CURRENCY, Column, nearly_all
from rulerec.importing.entries import Entries
from rulerec.importing.fields import Field
from rulerec.importing.long import statuses
from rulerec.importing.long.lines import Lines, codes_of, share_constant
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, listed

_SAYS_PRICE = r"\w*price|rate|\w*preis|prix|precio|pre[cç]o|prezzo|prijs"
_SAYS_TOTAL = (
    r"\w*total|amount|amt|sales?|revenue|value|spen[dt]|paid|gross|net|cost|betrag|umsatz|valor|importe"
)
_SAYS_LESS = r"discounts?|rebate|refund\w*|rabatt"
_NOT_PAID = (
    rf"{_SAYS_LESS}|tax\w*|vat|shipping|freight|fees?|profit|margin|cogs|balance|weight|compare|id|points"
)
_MOST_SEARCHED = 12  # columns, for a product of two


def find_thousands(lines: Lines) -> None:
    """Let the numbers of all columns show the decimal mark, before any are compared."""
    fields = lines.free("price", "numbers") + lines.having("quantity", "price", "total", "rating")
    shown = values.shown_thousands(lines.body, [field.filled for field in fields])
    lines.reading.thousands = lines.reading.thousands or shown


def is_money(field: Field) -> bool:
    """Whether a column's numbers have cents or a currency."""
    has_cents = field.filled.matches(r"[.,]([0-9][1-9]|[1-9]0?)$").mean() > 0.2
    if field.key == "amount":  # a count, unless it has fractions or is large
        has_cents = (
            field.filled.matches("[.,]([0-9]{0,1}[1-9]0?|[0-9]{4,})$").any()
            or np.median([0, *field.values]) > 20
        )
    return has_cents or field.filled.matches(f"[0-9] ?({CURRENCY})$|({CURRENCY}) ?[-0-9]").mean() > 0.5


def find_by_product(lines: Lines) -> None:
    """Quantity × price = total tells the three apart, whatever they are called."""
    if not (lines.is_open("price") and "total" not in lines) or lines.body.is_plain:
        return
    free = [field for field in lines.free("price", "numbers") if not names.says(field.name, _NOT_PAID)]
    free = sorted(free, key=lambda field: not names.has_role(field.name, "price", "total"))[:_MOST_SEARCHED]
    counts = lines.having("quantity") or (free if lines.is_open("quantity") else [])
    sample = {
        field: field.sample.numbers(_thousands(lines))[field.sample.codes] for field in {*free, *counts}
    }
    sample = {field: np.where(np.isfinite(found), abs(found), np.nan) for field, found in sample.items()}
    # Of the two factors, the count is the one that is whole, or else the smaller.
    for count in sorted(
        counts, key=lambda field: ((field.values % 1 != 0).any(), np.median([0, *field.values]))
    ):
        for price, total in itertools.permutations([field for field in free if field is not count], 2):
            telling = (
                (sample[count] != 1)
                & (sample[price] != 1)
                & (sample[count] * sample[price] * sample[total] > 0)
            )
            fits = np.isclose(sample[count] * sample[price], sample[total], rtol=0.005)[telling]
            if fits.sum() >= 2 and fits.mean() > 0.6 and not names.says(price.name, "cost"):
                lines.take("quantity", [count])
                lines.take("price", [price])
                lines.take("total", [total])
                return


def propose(lines: Lines) -> None:
    """Settle the columns of prices, totals and currencies, and the decimal mark."""
    reading = lines.reading
    is_review = (
        "rating" in lines and "order" not in lines and "quantity" not in lines
    )  # its price was not paid
    is_given = reading.price is not None or any(
        field.position in lines.given for field in lines.having("price", "total")
    )
    if is_given or (lines.body.is_plain and "price" in lines):
        _settle_thousands(lines)
        if reading.price is not None and "price" in lines and lines.is_open("total"):
            _check_name(lines, lines["price"])
    elif not is_review:
        _find(lines)
    _settle_thousands(lines)
    if "price" not in lines and "total" not in lines:
        return

    free = lines.free("currency", "words")
    named = [field for field in free if names.says(field.name, r"currency\w*|ccy|curr|währung|devise|moneda")]
    lines.take(
        "currency", named + [field for field in free if nearly_all(field.filled.matches(f"^({CURRENCY})$"))]
    )
    field = lines.get("total") or lines["price"]
    is_negative = (_amounts(lines, field) < 0) & (_counts(lines) > 0)
    statuses.ask_if_most(lines, field, is_negative, "below 0")
    for other in lines.free("price", "numbers") if "total" not in lines else []:
        if names.says(other.name, _SAYS_LESS) and other.values.any():
            reading.note(f"The sales are quantity × price. Nothing is taken off for {other.label}.")


def _find(lines: Lines) -> None:
    """A line's total wins over quantity × price."""
    lines.take("price", [field for field in lines.named("price") if len(field.values)])
    product = lines.having("total")  # quantity × price, which a total with a usual name may improve on
    for field in product:
        del lines.reading.uses[field.position]
    totals = [field for field in lines.named("total") if len(field.values)]
    _settle_thousands(lines, *totals[:1])
    others = [field for field in lines.free("price", "numbers") if not names.says(field.name, _NOT_PAID)]
    others = [field for field in others if field not in totals]
    if "price" in lines:
        hinted = [field for field in others if names.says(field.name, r"\w*total|net|paid")]
        # Of several, the one that has a discount taken off.
        totals = sorted(
            dict.fromkeys(totals + hinted + product), key=lambda field: not _is_less(lines, field)
        )
    if lines.name("price") == "Lineitem price":  # Shopify's other amounts are those of the order
        totals = []
    lines.take("total", list(itertools.islice((field for field in totals if _is_of_lines(lines, field)), 1)))
    found = lines.having("price", "total")
    if len(found) == 1 and not product:
        _check_name(lines, found[0])
    elif not found and not lines.body.is_plain and lines.is_open("total"):
        _find_unnamed(lines, others)


def _is_less(lines: Lines, field: Field) -> bool:
    return bool(
        (_amounts(lines, field) < 0.99 * _counts(lines) * _amounts(lines, lines["price"])).mean() > 0.05
    )


def _find_unnamed(lines: Lines, fields: list[Field]) -> None:
    """Amounts that rise with the count are sure to be money. Others that may be are asked about."""
    fields = sorted(fields, key=lambda field: not names.says(field.name, f"{_SAYS_PRICE}|{_SAYS_TOTAL}"))
    for field in fields[:_MOST_SEARCHED]:
        says_price, says_total = names.says(field.name, _SAYS_PRICE), names.says(field.name, _SAYS_TOTAL)
        role = _role_by_counts(lines, field)
        # Without a name or counts, numbers up to 10 are likelier to be ratings.
        may_be = is_money(field) and ("quantity" in lines or "order" in lines or np.median(field.values) > 10)
        if not (says_price or says_total or role == "total" or may_be) or not _is_of_lines(lines, field):
            continue
        if (role == "total" and (says_price or says_total or may_be)) or (role == "price" and says_price):
            return lines.take(role, [field])
        answers = [
            ("The price of one unit", lines.giving("price", field) | {"total": NONE}),
            ("The total of its line", lines.giving("total", field)),
        ][:: -1 if role == "total" or (says_total and role is None) else 1]
        question = (
            f"{lines.file} has numbers such as {listed(field.filled.texts[:3].to_pylist())} in {field.label}."
        )
        no_money = {"No money: leave it out": lines.giving("", field)}
        raise AmbiguousFileError(
            f"{question} Is that money?", "price", dict(answers) | no_money, field.position
        )
    return None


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
    rows = pd.DataFrame(
        {"item": lines.items.codes, "count": _counts(lines), "amount": _amounts(lines, field)}
    )
    rows = rows[(rows["count"] > 0) & (rows["amount"] > 0) & lines.some_items]
    more = rows["count"] / rows.groupby("item")["count"].transform("min")
    dearer = rows["amount"] / rows["item"].map(rows[more == 1].groupby("item")["amount"].median())
    more, dearer = more[more > 1.2], dearer[more > 1.2]
    votes = {
        "price": np.isclose(dearer, 1, rtol=0.05).sum(),
        "total": np.isclose(dearer, more, rtol=0.05).sum(),
    }
    role = max(votes, key=votes.__getitem__)
    return role if votes[role] >= max(2, len(more) / 4, 3 * min(votes.values())) else None


def _is_of_lines(lines: Lines, field: Field) -> bool:
    """An order's total is the same on all its lines, or stands on one. A line's total follows the item's price."""
    amounts, counts = abs(_amounts(lines, field)), abs(_counts(lines))
    with np.errstate(divide="ignore", invalid="ignore"):
        each = amounts / counts
        if "price" in lines and "quantity" in lines:
            paid = each / abs(_amounts(lines, lines["price"]))  # as a share of the list price
            if not np.isfinite(paid).any() or not 0.3 < np.median(paid[np.isfinite(paid)]) < 1.5:
                return False
    if lines.orders is not None:
        orders = codes_of(lines.orders)
    elif lines.times is not None:
        orders = (
            pd.DataFrame({"user": lines.users.codes, "time": lines.times}).groupby(["user", "time"]).ngroup()
        )
        orders = orders.fillna(-1).to_numpy(int)
    else:
        return True
    is_of_orders = share_constant(np.where(statuses.only_looked(lines), -1, orders), amounts) > 0.5
    if is_of_orders and not share_constant(np.where(np.isnan(each), -1, lines.items.codes), each, 0.01) > 0.5:
        lines.take("order total", [field])
        return False
    return True


def _settle_thousands(lines: Lines, *more: Field) -> None:
    fields = [*lines.having("quantity", "price", "total"), *more]
    values.settle_thousands(lines.body, lines.reading, {field.position: field.column for field in fields})


def _thousands(lines: Lines) -> str:
    return lines.reading.thousands or values.likely_marks(lines.body)[0]


def _counts(lines: Lines) -> Floats:
    if "quantity" not in lines:
        return np.ones(lines.size)
    return _amounts(lines, lines["quantity"])


def _amounts(lines: Lines, field: Field) -> Floats:
    """Each row's number, or NaN."""
    found = field.column.numbers(_thousands(lines))
    return np.where(np.isfinite(found), found, np.nan)[field.column.codes]


def apply(lines: Lines, entries: Entries) -> Flags:
    """Give the entries their currency and the price of one unit. Returns which rows paid money back."""
    if "price" not in lines and "total" not in lines:
        return (
            _amounts(lines, lines["order total"]) < 0
            if "order total" in lines
            else np.zeros(lines.size, bool)
        )
    prices = _amounts(lines, lines["price"]) if "price" in lines else np.full(lines.size, np.nan)
    if "total" in lines:
        totals, counts = _amounts(lines, lines["total"]), _counts(lines)
        np.divide(totals, abs(counts), out=prices, where=~np.isnan(totals) & (abs(counts) > 0))
    is_refund = prices < 0
    is_sale = ~lines.items.is_blank & ~statuses.only_looked(lines)
    entries.note_odd("A row whose price is blank or no number adds no money", np.isnan(prices) & is_sale)

    currencies, chosen = _currencies(lines), lines.reading.currency
    seen = pd.Series(currencies.counts(), currencies.texts.to_pylist()).drop("", errors="ignore").sort_index()
    counted = (
        chosen.upper() if chosen and chosen.upper() in seen.index else seen.idxmax() if len(seen) else ""
    )
    n_others = seen.sum() - seen.get(counted, 0)
    if counted != (chosen or "").upper() and n_others > (max(1, seen.sum() / 100) if seen.sum() > 4 else 0):
        found = f"The prices are in several currencies ({listed(seen.index, 5)}), so they are not added up. "
        entries.note(Message(found, Setting("currency", counted), " counts the money in that one alone."))
        return is_refund
    is_other = ~currencies.among([counted, ""])
    entries.note_odd(f"A row in another currency than {counted} adds no money", is_other)
    entries.numbers["price"] = np.where(is_other, np.nan, abs(prices))

    in_name = re.search(
        rf"(?<![A-Za-z])({CURRENCY})(?![A-Za-z])", f"{lines.name('total')} {lines.name('price')}"
    )
    entries.currency = chosen or counted[:10] or (in_name[1] if in_name else None)
    return is_refund


def _currencies(lines: Lines) -> Column:
    """Each row's currency in capitals, from its own column or from beside the amount."""
    if "currency" in lines:
        column = lines.shared(lines["currency"].column)
        return Column(column.codes, pc.utf8_upper(column.texts)).merged()
    column = (lines.get("total") or lines["price"]).column
    found = pc.extract_regex(column.texts, f"(?:^[-(]?|[0-9] ?)(?P<sign>{CURRENCY})(?: ?[-0-9]|$)")
    return Column(column.codes, pc.utf8_upper(found.field("sign"))).merged()
