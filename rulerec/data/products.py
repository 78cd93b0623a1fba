"""Items that should not be offered: postage and fees, and products that have stopped selling."""

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags
from rulerec.data.orders import order_numbers
from rulerec.data.rows import Rows
from rulerec.data.times import DAY

_FEE = (
    r"(?:(?:dotcom|standard|express|flat.rate|free|next.day) )?(?:postage|carriage|shipping|delivery|freight)"
    r"(?: (?:fees?|costs?|charges?|protection|(?:and|&) (?:handling|packing|packaging)))?"
    r"|(?:\w+ )?(?:fees?|charges|surcharge|commission)|service charge|(?:sales )?tax|vat|tips?|gratuity|rounding"
    r"|discount|coupon|manual|samples|adjustment|adjust bad debt|(?:bottle )?deposit|none|versand(?:kosten)?|pfand"
)
_IMPLAUSIBLE = 0.001  # the chance of a silence, below which the item has stopped
_LEAST_SILENT_DAYS = 14  # a best seller that is gone for less is out of stock


def are_fees(titles: pd.Series) -> Flags:
    """Which titles stand for postage, a fee, a discount or the like."""
    return titles.astype(str).str.strip().str.fullmatch(_FEE, case=False).to_numpy(bool)


def have_stopped(rows: Rows, now: float) -> Flags:
    """For each of `rows.items.ids`, whether its own earlier rate makes the silence up to `now` implausible.

    The clock is the shop's orders, so that a holiday or a thin last week silences nothing.
    """
    assert rows.times is not None
    sales = rows.take((rows.quantities > 0) & (rows.times < now))
    assert sales.times is not None

    # 1. Number the orders by time, and list each item's.
    orders, _ = pd.factorize(order_numbers(sales))
    order_times = np.full(orders.max() + 1, -np.inf)
    np.maximum.at(order_times, orders, sales.times)
    places = np.argsort(np.argsort(order_times, kind="stable"))
    shape = len(rows.items.ids), len(places)
    by_item = sparse.csr_array((np.ones(len(sales), bool), (sales.items.codes, places[orders])), shape)

    # 2. For each item that sold twice: the orders from its first sale to its last, and those since.
    counts = np.diff(by_item.indptr)
    items = np.flatnonzero(counts > 1)
    first, last = by_item.indices[by_item.indptr[items]], by_item.indices[by_item.indptr[items + 1] - 1]
    order_times.sort()
    while_selling = last - first
    since = len(places) - np.searchsorted(order_times, order_times[last], side="right")

    # 3. Had it sold on at a steady rate, this is the chance that all its sales fell in the earlier stretch.
    chance = (while_selling / (while_selling + since)) ** (counts[items] - 1)
    stopped = np.zeros(shape[0], bool)
    stopped[items] = (chance < _IMPLAUSIBLE) & (now - order_times[last] >= _LEAST_SILENT_DAYS * DAY)
    return stopped
