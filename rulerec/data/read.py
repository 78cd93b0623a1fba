"""Reads ratings, purchases, baskets and matrices from the files people have."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial

import numpy as np
import pandas as pd

from rulerec.core.arrays import Objects
from rulerec.core.errors import DataError, SettingError
from rulerec.data.frames import encode
from rulerec.data.ids import Axis
from rulerec.data.ratings import Ratings
from rulerec.data.readers import movielens
from rulerec.data.readers.detect import find_layout
from rulerec.data.readers.entries import Entries, check_for_rounded_ids
from rulerec.data.readers.files import (
    File,
    Opener,
    Source,
    open_files,
    open_items,
    open_table,
    refusing_damage,
)
from rulerec.data.readers.grids import read_baskets, read_matrix
from rulerec.data.readers.items import read_items
from rulerec.data.readers.long import read_long
from rulerec.data.readers.options import ColumnName, Options, as_tuple
from rulerec.data.summary import ImportSummary

_SHAPES = {
    "long": (read_long, "a row for each user and item"),
    "baskets": (read_baskets, "a basket on each line"),
    "wide": (read_matrix, "a row for each user and a column for each item"),
    "transposed": (read_matrix, "a row for each item and a column for each user"),
}


def read_ratings(
    source: Source,
    items: Source | None = None,
    *,
    like_threshold: float | None = None,
    shape: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    user: ColumnName | None = None,
    item: ColumnName | None = None,
    rating: ColumnName | None = None,
    time: ColumnName | None = None,
    id_column: bool | None = None,
    ignore: ColumnName | Iterable[ColumnName] | None = None,
    split: str | None = None,
    values: str | None = None,
    missing: float | str | Iterable[float | str] | None = None,
    day_first: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    items_encoding: str | None = None,
    sheet: str | None = None,
    member: str | None = None,
) -> Ratings:
    """Read a file, a folder or a binary file object. `items` is a table of titles and attributes.

    The options are worked out from the file. Where it can be read in several ways, `AmbiguousFileError` names
    the one to set. The result's `summary` accounts for every row. Columns go by name, or by number from 1.

    Args:
        like_threshold: The least rating, or total count, that is a like.
        shape: "long" (a row per user and item), "baskets", "wide" (a row per user) or "transposed".
        header: Whether the first row names the columns.
        skip_lines: How many lines stand above the table.
        user: In a long table, the column of users, customers or orders.
        item: Its column of items.
        rating: Its column of ratings or counts, or "none".
        time: Its column of dates, or "none".
        id_column: In baskets and matrices, whether the first column names the rows.
        ignore: The columns to leave out.
        split: What separates several items in one cell, or "none".
        values: Whether the numbers are "ratings" or "counts".
        missing: Values that stand for a blank, such as 0 or 99. An empty list says that none does.
        day_first: Whether 01/02/2024 is in February.
        separator: What separates the cells: its characters, "tab" or "space".
        encoding: The encoding of text that is not UTF-8.
        items_encoding: The item table's encoding, if it differs.
        sheet: The sheet of a workbook.
        member: The file in a zip or folder.
    """
    ignore, missing = as_tuple(ignore), None if missing is None else tuple(map(str, as_tuple(missing)))
    given = locals()
    options = Options(**{option.name: given[option.name] for option in fields(Options)})
    with refusing_damage(source):
        entries, items_beside = _read_entries(source, member, options)
        users, products = (Axis.of_texts(*entries.columns[part].ids()) for part in ("user", "item"))
        table = entries.items
        opener = items_beside if items is None else partial(open_items, items)
        if opener:
            with refusing_damage(source if items is None else items):
                table = _read_item_table(opener(), items_encoding or encoding, products.ids, entries)
        return _build(users, products, table, entries, like_threshold)


def _read_entries(source: Source, member: str | None, options: Options) -> tuple[Entries, Opener | None]:
    file, items_beside = open_files(source, member)
    options = movielens.with_known_columns(file, options)
    table = open_table(file, options)
    layout = find_layout(table, options)
    read, in_words = _SHAPES[layout.shape]
    summary = ImportSummary(0, notes=[f"Read {table.name} as {table.form}, with {in_words}."])
    top = layout.header.line if layout.header else layout.start
    summary.skip("above the table", np.arange(1, top))
    if layout.header:
        summary.skip("column names", np.arange(max(top, 1), top + 1))
        between = np.arange(top + 1, layout.start)
        is_total = between == (layout.totals and layout.totals.line)
        summary.skip("empty", between[~is_total])
        summary.skip("totals", between[is_total])
        summary.columns = layout.names if layout.shape == "long" else []
    entries = read(table, layout, options, summary)
    if not len(entries.lines):
        causes = "; ".join(f"{len(lines):,} with {reason}" for reason, lines in summary.dropped.items())
        raise DataError(
            f"No row of {table.name} can be used{f' ({causes})' if causes else ''}. "
            "Check that its columns are filled, and the options."
        )
    check_for_rounded_ids(table, entries)
    return entries, items_beside


def _read_item_table(file: File, encoding: str | None, ids: Objects, entries: Entries) -> pd.DataFrame:
    table = movielens.read_movies(file, encoding)
    if table is None:
        table = read_items(open_table(file, Options(encoding=encoding), for_items=True), ids)
    listed = table["item_id"][table["item_id"].isin(ids)]
    note = f"{file.name} describes {listed.nunique():,} of the {len(ids):,} items."
    if repeats := len(listed) - listed.nunique():
        note += f" Of its rows, {repeats:,} repeat an id; the last one stands."
    entries.summary.notes.append(note)
    if entries.items is not None and "title" in entries.items and "title" not in table:
        table = entries.items[["item_id", "title"]].merge(table, how="left", on="item_id")
    return movielens.with_years(table)


def _build(
    users: Axis, items: Axis, table: pd.DataFrame | None, entries: Entries, threshold: float | None
) -> Ratings:
    summary, rated = entries.summary, "rating" in entries.numbers
    values = entries.numbers["rating"] if rated else np.ones(len(entries.lines), np.int8)
    encoded = encode(users, items, values, entries.numbers.get("timestamp"))
    summary.kept, summary.merged = encoded.summary.kept, entries.lines[encoded.summary.merged - 1]
    ratings = Ratings.from_encoded(encoded._replace(summary=summary), table, None)
    if rated:
        if (
            threshold is None
            and values.min() < 0
            and ratings.scale == (-1, 1)
            and (ratings.matrix.data % 1 == 0).all()
        ):
            threshold = 1  # thumbs: by their own mean, someone who only turns things down would like them all
        if threshold is not None and threshold > ratings.scale[1]:
            raise SettingError(
                f"like_threshold={threshold:g} is above the highest rating, {ratings.scale[1]:g}."
            )
        ratings = replace(ratings, like_threshold=threshold)
    elif not summary.like_rule:
        if threshold is not None and threshold > 1:
            raise SettingError(
                "like_threshold needs ratings or counts, and this data has none. Leave it out."
            )
        summary.like_rule = (
            "Every row is a like." if summary.unit == "row" else "Every item listed is a like."
        )
    summary.like_rule = summary.like_rule or ratings.like_rule
    return ratings
