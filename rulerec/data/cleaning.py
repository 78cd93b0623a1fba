"""Leaves out the rows that cannot be used, and writes into the import summary what became of each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.data.matrix import NO_USER, Tally, all_but, by_first_reason, tally
from rulerec.data.rows import Rows
from rulerec.data.summary import ImportSummary


def clean(rows: Rows, min_quantity: float | None, summary: ImportSummary, lines: Ints) -> tuple[Rows, Tally]:
    """The rows that have no blanks, and their matrix. In the summary, the rows go by their `lines`."""
    rows = _without_blank_columns(rows)
    rows, lines = _without(rows, _blank_rows(rows), summary, lines)
    found = tally(rows, min_quantity)
    _record(summary, found.dropped, lines)
    summary.kept = found.matrix.nnz
    summary.merged = lines[found.merged]
    if not summary.kept:
        causes = "; ".join(f"{reason}: {len(lost):,}" for reason, lost in summary.dropped.items())
        why = f" ({causes})" if causes else ""
        raise DataError(f"No row can be used{why}. Check that the right columns are filled.")
    if NO_USER in found.dropped:
        summary.notes.append("A row with no user counts only as part of its order.")
    return rows, found


def rows_before(rows: Rows, moment: float) -> tuple[Rows, ImportSummary, Ints]:
    """The rows before a moment, a summary of the others, and the numbers that it gives to those kept."""
    assert rows.times is not None
    summary = ImportSummary(0, notes=[f"The rows before {pd.Timestamp(moment, unit='s')} UTC."])
    left_out = by_first_reason({"no date": np.isnan(rows.times), "a later date": rows.times >= moment})
    earlier, lines = _without(rows, left_out, summary, np.arange(1, len(rows) + 1))
    return earlier, summary, lines


def _without_blank_columns(rows: Rows) -> Rows:
    """A column of times, quantities, prices or orders that nobody filled in is as good as none."""
    numbers = {
        name: values
        for name, values in rows.numbers.items()
        if name == "rating" or not np.isnan(values).all()
    }
    has_orders = rows.orders is not None and len(rows.orders.ids) > 0
    return replace(rows, numbers=numbers, orders=rows.orders if has_orders else None)


def _blank_rows(rows: Rows) -> dict[str, Ints]:
    """The rows that lack a part, by reason. A guest's row lacks nothing if it is part of an order."""
    no_user = rows.users.codes < 0
    if rows.orders is not None:
        no_user &= rows.orders.codes < 0
    faults = {NO_USER: no_user, "no item": rows.items.codes < 0}
    if "rating" in rows.numbers:
        faults["no rating"] = np.isnan(rows.numbers["rating"])
    elif "quantity" in rows.numbers:
        faults["no count"] = np.isnan(rows.quantities)
        faults["a count of 0"] = rows.quantities == 0
    return by_first_reason(faults)


def _without(rows: Rows, dropped: dict[str, Ints], summary: ImportSummary, lines: Ints) -> tuple[Rows, Ints]:
    """The other rows, and their lines."""
    if not dropped:
        return rows, lines
    _record(summary, dropped, lines)
    left = all_but(dropped, len(rows))
    return rows.take(left), lines[left]


def _record(summary: ImportSummary, dropped: dict[str, Ints], lines: Ints) -> None:
    for reason, rows in dropped.items():
        found = np.sort(np.append(summary.dropped.get(reason, lines[:0]), lines[rows]))
        if found.any():  # line 0 is none of the source: the return that a later cancellation adds
            summary.dropped[reason] = found[found > 0]
