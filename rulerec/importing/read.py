"""Reads ratings, purchases, baskets and matrices from the files and frames that people have."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.errors import DataError, RulerecError
from rulerec.data.ratings import Ratings
from rulerec.data.times import day_text
from rulerec.importing.build import Inputs, build
from rulerec.importing.options import ColumnName, Options
from rulerec.importing.parts import pick_parts
from rulerec.importing.questions import CHOICES_SHOWN, AmbiguousFileError, Choice
from rulerec.importing.sources import Origin, Source

_PREVIEW_CELLS = 100_000
_FURTHER_QUESTIONS = 4

Values = float | str | Iterable[float | str]


def read_ratings(
    source: Origin,
    items: Origin | pd.DataFrame | None = None,
    *,
    orders: Origin | pd.DataFrame | None = None,
    like_threshold: float | None = None,
    shape: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    user: ColumnName | None = None,
    item: ColumnName | None = None,
    rating: ColumnName | None = None,
    time: ColumnName | None = None,
    order: ColumnName | None = None,
    quantity: ColumnName | None = None,
    price: ColumnName | None = None,
    id_column: bool | None = None,
    ignore: ColumnName | Iterable[ColumnName] | None = None,
    split: str | None = None,
    values: str | None = None,
    missing: Values | None = None,
    guests: Values | None = None,
    drop: Values | None = None,
    dislikes: Values | None = None,
    fill_down: bool | None = None,
    products_only: bool | None = None,
    day_first: bool | None = None,
    thousands: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    items_encoding: str | None = None,
    sheet: str | Iterable[str] | None = None,
    member: str | Iterable[str] | None = None,
) -> Ratings:
    """Read a file as it was exported. Each option is worked out from the file unless it is given.

    Parameters
    ----------
    source : path or binary file
        Text, Excel, Parquet, JSON Lines or ARFF, or a folder, zip or gzip of those.
    items : path, binary file or DataFrame, optional
        A table of the items' titles and attributes.
    orders : path, binary file or DataFrame, optional
        A table that names each order's customer, to which the lines of `source` are joined.
    like_threshold : float, optional
        The least rating, or total count, that is a like.
    shape : {"long", "baskets", "wide", "transposed", "attributes"}, optional
        What a line holds: a user and an item, a basket, a user, an item, or a case.
    header : bool, optional
        Whether the first row names the columns.
    skip_lines : int, optional
        How many lines stand above the table.
    user, item : str or int, optional
        Those columns of a long table, by name or by number from 1.
    rating, time, order, quantity, price : str or int, optional
        Likewise, or "none". `rating` may hold ratings or counts, and `price` is that of one unit.
    id_column : bool, optional
        In the other shapes, whether the first column names the lines.
    ignore : str, int or list, optional
        The columns to leave out.
    split : str, optional
        What separates several items in one cell, or "none".
    values : {"ratings", "counts"}, optional
        What the numbers are.
    missing : value or list, optional
        Values that stand for a blank, such as 0 or 99. An empty list says that none does.
    guests : value or list, optional
        Ids that stand for any guest, such as "Guest". An empty list says that none does.
    drop : value or list, optional
        Statuses or actions whose rows do not count, besides those known to be cancelled.
    dislikes : value or list, optional
        Actions that are dislikes.
    fill_down : bool, optional
        Whether a blank user or order is the one above it.
    products_only : bool, optional
        Whether to leave out postage, fees and the like, which the summary names.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    thousands : {",", ".", "none"}, optional
        What groups the digits of counts and prices.
    separator : str, optional
        What separates the cells: its characters, "tab" or "space".
    encoding, items_encoding : str, optional
        The encoding of text that is not UTF-8, and that of the item table if it differs.
    sheet, member : str or list, optional
        The sheet of a workbook, and the file in a zip or folder. Several are read as one table.

    Returns
    -------
    Ratings
        The data. Its `summary` accounts for every line, column, sheet and file.

    Raises
    ------
    AmbiguousFileError
        If the file can be read in several ways. It says what each answer would give.

    Examples
    --------
    >>> sold = pd.DataFrame({"Customer": ["ann", "ann", "bo"], "SKU": ["tea", "jam", "tea"], "Qty": 2})
    >>> sold.to_csv("sold.csv", index=False)
    >>> rr.read_ratings("sold.csv").profile("ann").likes
    ['jam', 'tea']
    """
    options = {name: value for name, value in locals().items() if name not in ("source", "items", "orders")}
    if isinstance(source, pd.DataFrame):
        raise DataError(
            "Pass a path or a file opened in binary mode. For a DataFrame, use Ratings.from_frame."
        )
    return _read(source, items, orders, Options(**options))


def read_frame(frame: Any, items: Any = None, *, orders: Any = None, **options: Any) -> Ratings:
    """Read a DataFrame as a file would be read, or a users × items array in which 0 is no entry."""
    if sparse.issparse(frame) or (
        isinstance(frame, np.ndarray) and frame.ndim == 2 and frame.dtype.kind in "biuf"
    ):
        cells = sparse.coo_array(frame)
        frame = pd.DataFrame({"user_id": cells.row, "item_id": cells.col, "rating": cells.data})
        frame = frame[frame["rating"] != 0]
    if not isinstance(frame, pd.DataFrame):
        raise DataError(
            f"Pass a DataFrame, such as one with user_id and item_id, not {type(frame).__name__}."
        )
    return _read(frame, items, orders, Options(**options))


def _read(data: Any, items: Any, orders: Any, options: Options) -> Ratings:
    inputs = Inputs(Source(data), *(None if table is None else Source(table) for table in (items, orders)))
    try:
        return build(inputs, options)
    except AmbiguousFileError as asked:
        shown = [_tried(inputs, options, choice) for choice in asked.choices[:CHOICES_SHOWN]]
        asked.choices[:CHOICES_SHOWN] = shown
        raise
    except MemoryError as error:
        raise DataError(
            f"{inputs.data.name} does not fit in the free memory. Keep a sample of the users."
        ) from error


def _tried(inputs: Inputs, options: Options, choice: Choice) -> Choice:
    """The choice, with what it gives on the first lines. Further questions get their first answer."""
    answer, guesses = choice.options, 0
    while not choice.gives and guesses <= _FURTHER_QUESTIONS:
        try:
            options = replace(options, **answer)
            table = pick_parts(inputs.data, options).data
            most = _PREVIEW_CELLS // max((row.width for row in table.head(most=30)), default=1) + 30
            ratings = build(inputs, options, most)
        except AmbiguousFileError as further:
            if further.option in ("user", "item"):  # no column is likelier than another
                break
            answer, guesses = further.choices[0].options, guesses + 1
        except RulerecError as error:
            return choice._replace(gives=f"It cannot be read so. {error}")
        else:
            part = f"In the first {most:,} lines: " if table.head(most + 1, most=1) else ""
            caveat = " (further questions may change this)" if guesses else ""
            return choice._replace(gives=part + _outline(ratings) + caveat)
    return choice


def _outline(ratings: Ratings) -> str:
    """As in "8 baskets, 4 items: tea, jam, rice, …; 15 likes"."""
    words, likes = ratings.words, ratings.likes.nnz
    top = [title[:30] for title in ratings.titles[np.argsort(-ratings.like_counts, kind="stable")[:4]]]
    parts = [f"{words.count_users(ratings.n_users)}, {words.count_items(ratings.n_items)}: {', '.join(top)}"]
    parts[0] += ", …" if ratings.n_items > len(top) else ""
    if ratings.kind == "likes":
        parts.append(f"{likes:,} in all")
    else:
        low, high = ratings.scale
        parts.append(f"{ratings.n_ratings:,} ratings from {low:g} to {high:g}, of which {likes:,} liked")
    if ratings.time_span:
        parts.append(" to ".join(dict.fromkeys(map(day_text, ratings.time_span))))
    return "; ".join(parts)
