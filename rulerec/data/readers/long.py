"""Tables with a row for each rating, purchase or order line."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.errors import DataError
from rulerec.data.readers import names, orders, values
from rulerec.data.readers.cells import NO_LABEL, Column, is_numeral, undo_floats
from rulerec.data.readers.entries import Entries, split_lists
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.long_columns import find_columns
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table
from rulerec.data.readers.times import parse_times
from rulerec.data.summary import ImportSummary

_PARTS = {"user": "Users", "item": "items", "value": "numbers", "time": "times", "title": "titles"}
_FOOTER_ROWS = 5


def read_long(table: Table, layout: Layout, options: Options, summary: ImportSummary) -> Entries:
    layout = layout.without(options.ignore)
    _check_widths(table, layout)
    at, known = find_columns(table, layout, options), layout.names
    rated = options.values == "ratings" or (
        not options.values and "value" in at and names.has_role(known[at["value"]], "rating")
    )
    fates = {} if rated else orders.find_columns(layout, at)
    summary.notes.append(
        ", ".join(f"{noun} from {layout.label(at[part])}" for part, noun in _PARTS.items() if part in at)
        + "."
    )
    used = {*at.values(), *(column for part, column in fates.items() if part != "order")}
    if unused := [name for column, name in enumerate(known) if name and column not in used]:
        summary.notes.append(
            f"Not used: {', '.join(map(quoted, unused[:20]))}{', ...' * (len(unused) > 20)}."
        )

    read = {**at, **fates, "first": layout.first}  # where a totals row has its label
    varied = [column for column in (at.get("time"), layout.first) if column is not None]
    varied = [column for column in varied if column == at.get("time") or column not in (at | fates).values()]
    lines, columns = table.columns(layout.start, layout.width, sorted(set(read.values())), varied)
    entries = Entries(lines, {part: columns[column] for part, column in read.items()}, summary)
    _skip_what_is_not_data(entries, {part: known[at[part]] for part in ("user", "item")})

    orders.spread_to_lines(entries)

    words = [mark for mark in options.missing or () if not is_numeral(mark)]  # 0 may be a real id
    if "title" in at:
        _name_items_without_ids(entries)
    for part in ("user", "item"):
        entries.drop(f"no {part}", entries.columns[part].among([*NO_LABEL, *words]))
    doubts = values.doubtful_ids(entries.columns["user"]) | values.doubtful_ids(entries.columns["item"])
    doubts |= values.subtotals(entries.columns["item"])
    split_lists(table, entries, options, names.names_a_list(known[at["item"]]))
    if "value" not in at:
        values.settle_missing(table, doubts, options)
        orders.drop_unsold(table, layout, entries, fates)
    elif _read_values(table, entries, known[at["value"]], doubts, options):
        orders.drop_unsold(table, layout, entries, fates)
        values.count_as_likes(entries, entries.numbers.pop("rating"), options)
    if "time" in at:
        time, clock = entries.columns["time"], entries.columns.get("clock")
        seconds = parse_times(table, time, clock, entries.lines, options)
        if not np.isnan(seconds).all():
            entries.numbers["timestamp"] = seconds
    if about := {part: known[at[part]] for part in ("title", "attribute") if part in at}:
        entries.items = _item_table(entries, about)
    return entries


def _check_widths(table: Table, layout: Layout) -> None:
    """An unquoted 4,5 spills into the next column. If the last one is blank, no cell is left over to show it."""
    long = [row for row in layout.body if row.width > layout.width]
    usual = [row for row in layout.body if row.width == layout.width]
    last = layout.width - 1
    if long and usual and all(row.cell(last) for row in long) and not any(row.cell(last) for row in usual):
        raise DataError(
            f"Line {long[0].line:,} of {table.name} has more cells than the table's {layout.width} columns. "
            "Put quotes around cells that hold the separator."
        )


def _skip_what_is_not_data(entries: Entries, header: dict[str, str]) -> None:
    empty = entries.columns["item"].among([""])
    if empty.any():
        entries.skip(
            "empty", np.logical_and.reduce([column.among([""]) for column in entries.columns.values()])
        )
    spellings = {part: {name, name.lower(), name.upper(), name.title()} for part, name in header.items()}
    if all(header.values()) and (again := entries.columns["user"].among(spellings["user"])).any():
        entries.skip("the column names again", again & entries.columns["item"].among(spellings["item"]))
    totals = np.zeros(size := len(entries.lines), bool)
    for row in reversed(range(max(size - _FOOTER_ROWS, 1), size)):
        totals[row] = _sums_up(entries, row)
        if not totals[row] and entries.columns["item"].text(row):
            break
    entries.skip("totals", totals)
    del entries.columns["first"]


def _sums_up(entries: Entries, row: int) -> bool:
    first, user, item = (entries.columns[part] for part in ("first", "user", "item"))

    def is_alone(column: Column) -> bool:
        return np.count_nonzero(column.among([column.text(row)])) == 1

    # An item may be called Total. Then its row has a user.
    bought = first.text(row) == item.text(row) and user.text(row)
    if names.is_total(first.text(row)) and not bought and is_alone(first):
        return True
    # A person may be called Mean or Count. Then their row has an item that others have too.
    label, text = user.text(row), item.text(row)
    no_item = names.is_margin(label) and (not text or is_numeral(text) or is_alone(item))
    return (names.is_total(label) or no_item) and is_alone(user)


def _name_items_without_ids(entries: Entries) -> None:
    """Shops leave the SKU blank for products that have none."""
    item, title = entries.columns["item"], entries.columns["title"]
    if (blank := item.among([""]) & ~title.among([""])).any():
        codes = np.where(blank, title.codes.astype(np.int32) + len(item.texts), item.codes)
        ids = pa.concat_arrays([undo_floats(item.texts), title.texts])
        entries.columns["item"] = Column(codes, ids).compact()
        entries.summary.notes.append(f"Where the item has no id, its title serves as one ({blank.sum():,}).")


def _read_values(table: Table, entries: Entries, name: str, doubts: dict[str, int], options: Options) -> bool:
    """Adds each entry's number as its rating, and returns whether the numbers are counts."""
    column = entries.columns.pop("value")
    parsed, counts = values.parse_values(table, column, entries.lines, options)
    seen = values.tally(parsed, counts)
    role = next((role for role in ("rating", "count") if names.has_role(name, role)), None)
    are_counts = values.are_counts(table, seen, column, role, options)
    values.settle_missing(table, doubts if are_counts else doubts | values.doubtful_ratings(seen), options)
    if are_counts and options.like_threshold is not None:
        parsed = values.with_thousands(parsed, column)
    entries.numbers["rating"] = values.for_each_cell(parsed, column)
    if counts[np.isnan(parsed)].any():
        entries.drop("no count" if are_counts else "no rating", np.isnan(parsed)[column.codes])
    return are_counts


def _item_table(entries: Entries, about: dict[Any, str]) -> pd.DataFrame:
    """Each item's first title and attribute that is not blank."""
    ids = entries.columns["item"].ids()
    table = pd.DataFrame({"item_id": ids.texts.to_pandas()})
    for part, name in about.items():
        column = entries.columns.pop(part)
        filled = np.flatnonzero(~column.among([""]))[::-1]
        codes = np.full(len(table), -1)
        codes[ids.codes[filled]] = column.codes[filled]
        others = np.count_nonzero(codes[ids.codes[filled]] != column.codes[filled])
        if names.key(name) == "title" and others > 0.8 * (len(filled) - np.count_nonzero(codes >= 0)):
            entries.summary.notes.append(f"{quoted(name)} differs from row to row, so it names no item.")
            continue  # the headlines of reviews
        table["title" if part == "title" else name] = np.array([*column.texts.to_pylist(), None])[codes]
    return table
