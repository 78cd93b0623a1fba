"""Reads ratings, purchases, baskets and matrices from the files and frames that people have."""

from collections.abc import Iterable

import pandas as pd

from rulerec.core.errors import DataError
from rulerec.data.ratings import Ratings
from rulerec.importing.files.sources import Origin
from rulerec.importing.opened import Opened
from rulerec.importing.options import ColumnName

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
    total: ColumnName | None = None,
    roles: dict[ColumnName, str] | None = None,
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
    currency: str | None = None,
    overlap: str | None = None,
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
    rating, time, order, quantity, price, total : str or int, optional
        Likewise, or "none". `rating` may hold ratings or counts, `price` is that of one unit, and `total`
        that of a line.
    roles : dict, optional
        For other columns: "title", "category", "status", "event", "cancelled", "currency", "clock" (the
        time of day), "group" (to compare by), "discount", "unit discount", "order discount", "discount rate",
        "refund" or "order refund".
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
        Whether to leave out postage, fees and the like. They are never recommended either way.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    thousands : {",", ".", "none"}, optional
        What groups the digits of counts and prices.
    currency : str, optional
        What the money is in, such as "€" or "EUR". Of several in the file, only that one is counted.
    overlap : {"last", "all"}, optional
        Whether a row that several files hold counts once, as the last has it, or each time.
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
    return open_source(source, items, orders).read(**options)


def open_source(
    source: Origin, items: Origin | pd.DataFrame | None = None, orders: Origin | pd.DataFrame | None = None
) -> Opened:
    """Open a file once, to propose readings of it and apply them."""
    if isinstance(source, pd.DataFrame):
        raise DataError(
            "Pass a path or a file opened in binary mode. For a DataFrame, use Ratings.from_frame."
        )
    return Opened(Ratings.from_rows, source, items, orders)
