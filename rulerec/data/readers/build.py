"""Runs the three steps, and hands the rows to `Ratings`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.catalog import align_items
from rulerec.data.ids import Axis, id_text
from rulerec.data.ratings import Ratings
from rulerec.data.readers.cells import Column, matches
from rulerec.data.readers.entries import Entries
from rulerec.data.readers.items import are_not_products, read_items
from rulerec.data.readers.joins import join_orders
from rulerec.data.readers.options import NONE, Options
from rulerec.data.readers.parts import item_table, pick_parts
from rulerec.data.readers.questions import AmbiguousFileError, listed
from rulerec.data.readers.reading import Reading
from rulerec.data.readers.shapes import UNITS, find_reading
from rulerec.data.readers.sources import Source
from rulerec.data.readers.table import FrameTable, Table
from rulerec.data.rows import Rows

_SHAPES = {
    "long": "a row for each user and item",
    "baskets": "a basket on each line",
    "wide": "a row for each user and a column for each item",
    "transposed": "a row for each item and a column for each user",
    "attributes": "a case on each line, whose items are column=value",
}
_ROUNDED = r"^[1-9]([.,][0-9]{1,6}E\+1[1-4]|([.,][0-9]+)?[eE]\+(1[5-9]|[23][0-9]))$"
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
    _check_for_rounded_ids(reading, entries)

    items = entries.columns["item"].axis(reading.table.keeps_types)
    _note_letter_case(reading, items)
    if table.titles:
        entries.items = pd.DataFrame(table.titles.items(), columns=["item_id", "title"])
    if len(items.ids) and inputs.items:
        _add_item_table(reading, entries, items, item_table(inputs.items, options))
    elif len(items.ids) and parts.items:
        _add_found_table(reading, entries, items, parts.items())
    if "rating" not in entries.numbers and reading.shape != "attributes":
        items = _set_apart_non_products(reading, entries, items)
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


def _check_for_rounded_ids(reading: Reading, entries: Entries) -> None:
    """A spreadsheet writes a long number as 4.00638E+12, or with 15 digits and then zeros. Ids then merge."""
    for role in ("user", "item", "order"):
        column = entries.columns.get(role, Column.counting(0)).compact()
        is_rounded = matches(column.texts, _ROUNDED)
        is_long = matches(column.texts, r"^[1-9][0-9]{15,}(\.0)?$")
        if is_long.sum() > 1 and matches(column.texts.filter(is_long), r"^[0-9]{15}0+(\.0)?$").all():
            is_rounded |= is_long & (not reading.table.is_plain)
        if count := int(column.counts()[is_rounded].sum()):
            found = f"A spreadsheet has rounded {count:,} {role} ids, such as {column.texts.filter(is_rounded)[0]}"
            if count <= len(entries.lines) / 20:
                reading.note(f"{found}. Those stay as written.")
            elif role == "order":
                reading.note(f"{found}, so the orders are not used.")
                del entries.columns[role]
            else:
                raise DataError(f"{found}. Export {reading.file} again with that column as text.")


def _note_letter_case(reading: Reading, items: Axis) -> None:
    ids = pd.Series(items.ids).astype(str)
    alike = ids[ids.str.casefold().duplicated(keep=False)].sort_values(key=lambda ids: ids.str.casefold())
    if len(alike):
        reading.note(f"Items that differ only in letter case stay apart: {listed(alike, 4)}.")


def _add_item_table(reading: Reading, entries: Entries, items: Axis, table: Table) -> None:
    ids = list(map(id_text, items.ids))
    frame = read_items(table, ids, reading.table.is_plain)
    found = frame["item_id"].map(id_text)
    found = found[found.isin(ids)]
    name = f"{table.name}, {table.form}," if table.form.startswith("Excel") else table.name
    note = f"The item table {name} describes {found.nunique():,} of the {len(ids):,} items."
    if repeats := len(found) - found.nunique():
        note += f" Of its rows, {repeats:,} repeat an id."
    reading.note(note)
    if entries.items is not None and "title" in entries.items and "title" not in frame:
        titles = entries.items[["item_id", "title"]].assign(item_id=entries.items["item_id"].map(id_text))
        frame = titles.merge(frame.assign(item_id=frame["item_id"].map(id_text)), how="left", on="item_id")
    entries.items = frame


def _add_found_table(reading: Reading, entries: Entries, items: Axis, table: Table) -> None:
    """A table that only lies beside the data may not belong to it."""
    try:
        _add_item_table(reading, entries, items, table)
    except RulerecError as error:
        reading.note("Not used for titles: ", error.message)


def _set_apart_non_products(reading: Reading, entries: Entries, items: Axis) -> Axis:
    titles = align_items(entries.items, items.ids)["title"]
    is_other = are_not_products(titles)
    if not is_other.any():
        return items
    rows = np.append(is_other, False)[items.codes]
    by_frequency = pd.Series(titles.to_numpy()[items.codes[rows]]).value_counts()
    reading.summary.not_products = list(by_frequency.index)
    if not reading.options.products_only:
        found = f"Probably not products: {listed(by_frequency.index, 10)}. "
        reading.note(found, Setting("products_only", True), " leaves them out.")
        return items
    reading.note(f"Left out as not products: {listed(by_frequency.index, 10)}.")
    entries.drop("not a product", rows)
    return items.take(~rows).compact()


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
