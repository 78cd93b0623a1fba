"""Runs the three steps, and hands the rows to `Ratings`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.data.ids import Axis
from rulerec.data.ratings import Ratings
from rulerec.data.rows import Rows
from rulerec.importing import odd_ids
from rulerec.importing.entries import Entries
from rulerec.importing.items import add_found_table, add_table, set_apart_non_products
from rulerec.importing.joins import join_orders
from rulerec.importing.options import NONE, Options
from rulerec.importing.parts import item_table, pick_parts
from rulerec.importing.questions import AmbiguousFileError
from rulerec.importing.reading import Reading
from rulerec.importing.shapes import UNITS, find_reading
from rulerec.importing.sources import Source
from rulerec.importing.table import FrameTable, Table

_SHAPES = {
    "long": "a row for each user and item",
    "baskets": "a basket on each line",
    "wide": "a row for each user and a column for each item",
    "transposed": "a row for each item and a column for each user",
    "attributes": "a case on each line, whose items are column=value",
}
_PLAIN_NAMES = {"user": "user_id", "item": "item_id", "rating": "rating", "time": "timestamp"}
_PLAIN_NAMES |= {"order": "order_id", "quantity": "quantity", "price": "price"}


@dataclass
class Inputs:
    """The data, and the tables that were given with it."""

    data: Source
    items: Source | None = None
    orders: Source | None = None


def build(inputs: Inputs, options: Options, most_lines: int | None = None) -> Ratings:
    """Read the inputs, or the first lines of their data."""
    parts = pick_parts(inputs.data, options)
    table = parts.data.first(most_lines) if most_lines else parts.data
    if inputs.orders:
        parts.orders = pick_parts(inputs.orders, Options(encoding=options.encoding)).data
    try:
        reading = _find_reading(table, parts.orders, options)
        how = f"Read {table.name} as {reading.table.form}, with {_SHAPES[reading.shape]}."
        reading.summary.notes.insert(0, how)
        entries = UNITS[reading.shape].read(reading)
    except AmbiguousFileError as asked:
        asked.preview = table.preview
        raise
    reading.summary.notes += parts.notes
    odd_ids.check_for_rounding(reading, entries)

    items = entries.columns["item"].axis(reading.table.keeps_types)
    if table.titles:
        entries.items = pd.DataFrame(table.titles.items(), columns=["item_id", "title"])
    if len(items.ids) and inputs.items:
        add_table(reading, entries, items, item_table(inputs.items, options))
    elif len(items.ids) and parts.items:
        add_found_table(reading, entries, items, parts.items())
    if "rating" not in entries.numbers and reading.shape != "attributes":
        items = set_apart_non_products(reading, entries, items)
    sources = filter(None, [inputs.data, inputs.items, inputs.orders])
    reading.summary.paths = tuple(dict.fromkeys(path for source in sources for path in source.paths))
    return _as_ratings(reading, entries, items)


def _find_reading(table: Table, orders: Table | None, options: Options) -> Reading:
    if orders is not None:
        lines = find_reading(table, Options(shape="long", header=True, skip_lines=options.skip_lines))
        joined = join_orders(lines, find_reading(orders, Options(shape="long", header=True)), options.order)
        reading = find_reading(joined, _with_known(joined, replace(options, shape="long")))
        reading.summary = lines.summary
        return reading
    return find_reading(table, _with_known(table, options))


def _with_known(table: Table, options: Options) -> Options:
    """The options, and whatever MovieLens' layout or a frame's plain names settle."""
    known = {} if options.shape or options.named_columns else table.known
    columns = table.frame.columns if isinstance(table, FrameTable) and table.keeps_types else []
    if "user_id" in columns and "item_id" in columns and options.shape in (None, "long"):
        table.is_plain = True
        taken = [*(options.ignore or []), *(getattr(options, role) for role in _PLAIN_NAMES)]
        known = {role: name for role, name in _PLAIN_NAMES.items() if name in columns and name not in taken}
        known |= {"missing": [], "split": NONE} | ({"values": "ratings"} if "rating" in known else {})
    unsettled = {name: value for name, value in known.items() if getattr(options, name) is None}
    return replace(options, **unsettled)


def _as_ratings(reading: Reading, entries: Entries, items: Axis) -> Ratings:
    summary, threshold = reading.summary, reading.options.like_threshold
    values = entries.numbers.get("rating")
    if values is not None:
        threshold = _rating_threshold(values[~np.isnan(values)], threshold, reading.table.is_plain)
    elif "quantity" not in entries.numbers:
        if threshold is not None and not threshold <= 1:
            raise SettingError(Setting("like_threshold"), " needs ratings or counts, and this data has none.")
        threshold = None
        if summary.unit == "entry" and not summary.like_rule:
            summary.like_rule = "Every item listed is a like."
    users = entries.columns["user"].axis(reading.table.keeps_types)
    odd_ids.note_letter_case(reading, "Users", users)
    odd_ids.note_letter_case(reading, "Items", items)
    orders = entries.columns["order"].axis(reading.table.keeps_types) if "order" in entries.columns else None
    who = "users" if entries.who == "baskets" and values is not None else entries.who  # baskets rate nothing
    return Ratings.from_rows(
        Rows(users, items, orders, entries.numbers),
        entries.items,
        like_threshold=None if values is None else threshold,
        min_quantity=threshold if values is None else None,
        who="viewers" if reading.table.known else who,
        currency=entries.currency,
        summary=summary,
        lines=entries.lines,
    )


def _rating_threshold(values: np.ndarray, given: float | None, is_plain: bool) -> float | None:
    if not len(values):
        return given
    if given is None and values.min() == -1 and values.max() == 1 and (values % 1 == 0).all():
        return 1  # thumbs: by their own mean, someone who only turns things down would like them all
    if given is not None and given > values.max() and not is_plain:
        raise SettingError(
            Setting("like_threshold", given), f" is above the highest rating, {values.max():g}."
        )
    return given
