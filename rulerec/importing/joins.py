"""Several tables as one: the pieces of a table in a row, and order lines beside their orders."""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.importing import limits, names
from rulerec.importing.cells import Column
from rulerec.importing.delimited import TextTable
from rulerec.importing.options import ColumnName
from rulerec.importing.questions import listed
from rulerec.importing.reading import Reading
from rulerec.importing.sample import Sample
from rulerec.importing.table import FrameTable, Table


def stacked(name: str, tables: dict[str, Table]) -> Table:
    """Files or sheets as one table, with the lines counted on from each to the next."""
    form = f"{next(iter(tables.values())).form}, from {listed(tables, 4)} in a row"
    samples = [Sample(table.head(most=30)) for table in tables.values()]
    frames = {path: table.frame for path, table in tables.items() if isinstance(table, FrameTable)}
    if len(frames) == len(tables) and len({frozenset(sample.usual_names) for sample in samples}) == 1:
        limits.ROWS.check(sum(map(len, frames.values())), name)
        with_folders = (frame.assign(**partition(path)) for path, frame in frames.items())
        return FrameTable.of(name, form, pd.concat(with_folders, ignore_index=True))
    return _stacked_texts(name, form, tables, samples)


def _stacked_texts(name: str, form: str, tables: dict[str, Table], samples: list[Sample]) -> TextTable:
    headers = {tuple(sample.usual_names) for sample in samples if sample.usual_names}
    pieces = [table for table in tables.values() if isinstance(table, TextTable)]
    separators = {piece.separator for piece in pieces}
    if len(pieces) < len(tables) or len(headers) > 1 or len(separators) > 1 or any(map(partition, tables)):
        raise DataError(f"{listed(tables, 4)} differ in their format or columns. Join them into one table.")
    header_line = 0 if headers else _shared_first_line(samples)  # usual names are skipped later
    if header_line:
        pieces[1:] = [_blank_up_to(header_line, piece) for piece in pieces[1:]]
    limits.UNPACKED_BYTES.check(sum(len(piece.data) for piece in pieces), name)
    data = b"".join(piece.data for piece in pieces)
    has_quoting = all(piece.has_quoting for piece in pieces)
    return replace(pieces[0], name=name, form=form, data=data, has_quoting=has_quoting)


def _shared_first_line(samples: list[Sample]) -> int:
    """The line of a first row that starts every piece, and so names the columns. Else 0."""
    tops = [sample.top for sample in samples if sample.rows]
    start_alike = all(top.cells == tops[0].cells and len(top.cells) > 1 for top in tops)
    return tops[0].line if tops and start_alike else 0


def _blank_up_to(last: int, table: TextTable) -> TextTable:
    return table.with_rows(row if line > last else [] for line, row in table.rows())


def partition(path: str) -> dict[str, str]:
    """The columns that Hive's folders, such as year=2024, stand for."""
    folders = [folder for folder in PurePosixPath(path).parts[:-1] if "=" in folder]
    pairs = [folder.replace("__HIVE_DEFAULT_PARTITION__", "").split("=", 1) for folder in folders]
    return {unquote(column): unquote(value) for column, value in pairs}


def join_orders(lines: Reading, orders: Reading, given: ColumnName | None) -> FrameTable:
    """The order lines, with the columns of the orders table beside them. `given` is the lines' column of orders."""
    own = names.find("order", lines.names) if given is None else lines.position("order", given)
    keys = [names.key(name) for name in orders.names]
    wanted = [names.key(lines.name(own)), *names.ROLES["order"], "id"]
    other = next((keys.index(key) for key in wanted if key in keys), None)
    if own is None or other is None:
        name = (lines if own is None else orders).table.name
        raise DataError(f"{name} has no column such as order_id, by which to join the lines to their orders.")

    numbers, frame = _whole(lines)
    _, beside = _whole(orders)
    # Both sides go by the cleaned id, so that 17.0 finds 17.
    beside.index = pd.Index(Column.of(beside[other]).axis().values())
    beside = beside[beside.index.notna() & ~beside.index.duplicated(keep="last")]
    ids = pd.Index(Column.of(frame[own]).axis().values())
    if not ids.isin(beside.index).any():
        raise DataError(f"{orders.table.name} has none of the orders. Check that the tables belong together.")

    # An order's total or count is not that of a line.
    of_whole_order = names.ROLES["total"] + names.ROLES["price"] + names.ROLES["count"]
    left_out = {keys[other], *map(names.key, lines.names), *of_whole_order}
    added = [column for column, key in enumerate(keys) if key not in left_out]
    frame = pd.concat([frame, beside[added].reindex(ids).reset_index(drop=True)], axis=1)
    frame.columns = pd.Index([*lines.names, *map(orders.name, added)])
    if unused := [name for column, name in enumerate(orders.names) if column not in (other, *added)]:
        lines.note(f"Not used from {orders.table.name}: {listed(unused)}.")
    form = f"{lines.table.form}, joined to {orders.table.name} by {lines.label(own)}"
    return FrameTable(lines.table.name, form, frame, numbers, keeps_types=lines.table.keeps_types)


def _whole(reading: Reading) -> tuple[Ints, pd.DataFrame]:
    width = len(reading.names)
    lines, columns = reading.table.columns(reading.start, width, range(width))
    return lines, pd.DataFrame({column: cells.reset_index(drop=True) for column, cells in columns.items()})
