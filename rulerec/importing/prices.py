"""What one unit cost, from a column of prices or of each line's total."""

import re

import numpy as np

from rulerec.core.arrays import Floats
from rulerec.importing import names, outcomes, values
from rulerec.importing.cells import CURRENCY, numbers
from rulerec.importing.entries import Entries
from rulerec.importing.reading import Reading
from rulerec.importing.roles import Roles

_SAMPLE = 100_000  # rows


def read(reading: Reading, roles: Roles, entries: Entries) -> None:
    """Give the entries their prices and currency. A column that cannot be added up loses its role."""
    role = "price" if "price" in roles else "total"
    if role not in roles:
        return
    column = entries.columns.pop(role).compact()
    amounts = values.with_thousands(reading, column, numbers(column.texts), may_ask=False)[column.codes]
    is_total = role == "total" or names.has_role(roles.name(role), "total")
    unpaid = outcomes.unpaid(entries)
    is_paid = np.isfinite(amounts) & ~unpaid
    if not is_paid.any() or (role == "total" and _are_of_whole_orders(entries, amounts)):
        del roles[role]
        return

    if "currency" in roles:
        currencies = set(entries.columns.pop("currency").distinct()) - {""}
    else:
        currencies = set(re.findall(CURRENCY, "".join(column.texts[:1000].to_pylist())))
    if len(currencies) > 1:
        reading.note("The prices are in several currencies, so they are not used.")
        del roles[role]
        return

    if unpaid.any():
        amounts[unpaid] = 0
        reading.note("Rows that were no sale, such as views or cancelled orders, add no money.")
    if _name_misleads(reading, entries, amounts, is_total):
        is_total = not is_total
        holds = "what the whole line cost" if is_total else "the price of one unit"
        reading.note(f"Going by the counts, {reading.label(roles[role])} holds {holds}.")
    if is_total:
        quantities = entries.numbers.get("quantity", 1.0)
        amounts = np.divide(amounts, quantities, out=np.full(len(amounts), np.nan), where=quantities != 0)
    entries.numbers["price"] = np.where(np.isfinite(amounts), abs(amounts), np.nan)
    unpriced = entries.lines[np.isnan(entries.numbers["price"]) & ~entries.columns["item"].is_blank]
    if len(unpriced):
        which = f"{len(unpriced):,}, first on line {unpriced[0]:,}"
        reading.note(f"A row whose price is blank or no number adds no money ({which}).")
    entries.currency = currencies.pop()[:10] if currencies else None


def _name_misleads(reading: Reading, entries: Entries, amounts: Floats, is_total: bool) -> bool:
    """An "item_price" may be that of the whole line. What several of an item cost tells."""
    if "quantity" not in entries.numbers or reading.table.is_plain:
        return False
    items, quantities = entries.columns["item"], entries.numbers["quantity"]
    codes, quantities, amounts = items.codes[:_SAMPLE], quantities[:_SAMPLE], amounts[:_SAMPLE]
    price_of_one = np.full(len(items.texts), np.nan)
    price_of_one[codes[quantities == 1]] = amounts[quantities == 1]
    are_several = (quantities > 1) & (price_of_one[codes] > 0)
    times_dearer = amounts[are_several] / price_of_one[codes[are_several]]
    # Other than the name says, two would cost as much as one, or twice as much.
    against_name = np.isclose(times_dearer, 1 if is_total else quantities[are_several], rtol=0.02)
    return bool(against_name.sum() > max(1, len(against_name) / 2))


def _are_of_whole_orders(entries: Entries, amounts: Floats) -> bool:
    """An order's total is the same on each of its lines, or stands on the first alone."""
    orders = entries.columns.get("user" if entries.who == "baskets" else "order")
    if orders is None:
        return False
    in_same_order = orders.codes[1:] == orders.codes[:-1]
    is_unchanged = (amounts[1:] == amounts[:-1]) | np.isnan(amounts[1:])
    return bool(in_same_order.any() and is_unchanged[in_same_order].all())
