"""Of the files in a folder or the sheets in a workbook: which hold the data, and its orders, users and items."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Setting
from rulerec.importing import limits, names
from rulerec.importing.files.delimited import TextTable
from rulerec.importing.files.sources import Source
from rulerec.importing.files.table import FrameTable, Table
from rulerec.importing.grids.sample import Sample
from rulerec.importing.options import Reading
from rulerec.importing.questions import AmbiguousFileError, Answers, listed

_TABLE = r"(?!readme|license|[._~]).*\.([ct]sv|tab|txt|data?|item|xlsx?|parquet|gz|arff|basket|(nd)?jsonl?)"
_PIECE = r"part-[0-9].*|[0-9]{6}_[0-9].*"  # as Spark and Hive name the pieces of one table
_RATINGS = r"u\.data|ratings\..*"
_MORE_RATINGS = r"u\.data|ratings[\W_]*(part|cont[a-z]*)?[\W_]*[0-9]*\)?\..*"
_ITEMS = r"u\.item|(movies|items|products)\..*"
_LOOKUPS = rf"{_ITEMS}|(users|customers|aisles|departments|categories|stores)\..*"

# Gives the first rows of a file or a sheet: none, if it cannot be opened.
Peek = Callable[[str], Sample]


@dataclass
class Parts:
    """The table to read, and the tables beside it that belong to it."""

    data: Table
    orders: Table | None = None
    users: Table | None = None
    items: Table | None = None
    notes: list[str] = field(default_factory=list)


def pick_parts(source: Source, reading: Reading, with_items: bool = True) -> Parts:
    """Choose among a source's files, and then in the same way among a file's sheets."""

    def open_file(path: str) -> Parts:
        sheets = source.sheets(path, reading.encoding, reading.separator)
        if "" in sheets:
            return Parts(sheets[""])
        titles = [title for title, table in sheets.items() if table.head(most=1)]
        if not titles:
            raise DataError(f"{path} is empty. Export the data again.")
        parts, items = _pick(path, "sheet", reading.sheet, titles, lambda title: Parts(sheets[title]))
        return replace(parts, items=sheets.get(items))

    if not source.is_folder:
        return open_file(source.name)
    files = sorted({*_named("[^._].*", list(source.files)), *source.files.keys() & set(reading.member or [])})
    parts, items = _pick(source.name, "member", reading.member, files, open_file)
    return replace(parts, items=item_table(source, reading, items)) if items and with_items else parts


def item_table(source: Source, reading: Reading, file: str | None = None) -> Table:
    """The table of titles and attributes in a source, or in one of its files."""
    if file is None:
        files = _named(_TABLE, list(source.files)) if source.is_folder else [source.name]
        files = _named(_ITEMS, files) or files
        if len(files) != 1:
            raise DataError(f"{source.name} holds {len(files)} tables. Pass the item table alone.")
        file = files[0]
    encoding = reading.items_encoding or reading.encoding
    try:
        sheets = source.sheets(file, encoding, None, "items_encoding")
    except AmbiguousFileError as asked:
        if asked.option != "separator":
            raise
        sheets = source.sheets(file, encoding, ",")  # only words and spaces: a title on each line
    # Best is a sheet that names items but no users, and then any that has columns.
    return max(sheets.values(), key=lambda one: (_describes(_sample(one), "item"), _sample(one).width > 1))


def _pick(
    name: str, option: str, given: list[str] | None, held: list[str], open_part: Callable[[str], Parts]
) -> tuple[Parts, str]:
    """The data with its orders and users, and the name of its item table or nothing."""

    @cache
    def peek(part: str) -> Sample:
        try:
            return _sample(open_part(part).data)
        except RulerecError:  # if it is chosen, its fault is raised then
            return Sample([])

    for part in given or []:
        if part not in held:
            raise SettingError(f"{name} has no {part!r}. Set ", Setting(option), f" to {listed(held)}.")
    are_files = option == "member"
    tables = _named(_TABLE, held) if are_files else held
    pieces = (_named(_PIECE, held) if are_files else []) or list(filter(_partition, tables))
    chosen = given or pieces or _choose(name, option, tables, peek)
    parts = open_part(chosen[0])
    if len(chosen) > 1 or _partition(chosen[0]):
        parts.data = _stacked(name, {part: open_part(part).data for part in chosen}, may_overlap=not pieces)

    folder = PurePosixPath(chosen[0]).parent
    beside = [part for part in tables if part not in chosen and PurePosixPath(part).parent == folder]
    header, orders, users = _sample(parts.data).usual_header, [], []
    if header and names.find("user", header.cells) is None:
        orders = [part for part in beside if _describes(peek(part), "order", "user")]
    if header:
        users = [part for part in _named(".*(user|customer|client|member).*", beside) if part not in orders]
        users = [
            part for part in users if _describes(peek(part), "user") and not _describes(peek(part), "order")
        ]
    orders, users = (found if len(found) == 1 else [] for found in (orders, users))
    parts.orders = open_part(orders[0]).data if orders else parts.orders
    parts.users = open_part(users[0]).data if users else parts.users

    products = (part for part in _named(".*product.*", beside) if _describes(peek(part), "item"))
    titles = (part for part in beside if not are_files and _describes(peek(part), "item", "title"))
    items = next(itertools.chain(_named(_ITEMS, beside), products, titles), "")
    if unread := [part for part in held if part not in {*chosen, *orders, *users, items}]:
        parts.notes.append(f"{'Files' if are_files else 'Sheets'} not read: {listed(unread)}.")
    return parts, items


def _choose(name: str, option: str, tables: list[str], peek: Peek) -> list[str]:
    """The one likely file or sheet, or all files if they have one header. Otherwise ask."""
    if not tables:
        raise DataError(f"{name} holds no CSV, .xlsx or Parquet file. Save the data as one of those.")
    likely = _named(_MORE_RATINGS, tables) if _named(_RATINGS, tables) else tables
    if len(likely) > 1:
        likely = [part for part in likely if not _is_lookup(part, peek(part))] or likely
    if len(likely) == 1:
        return likely
    first = peek(max(likely, key=lambda part: bool(peek(part).usual_header)))
    if first.usual_header:  # then a table with other names is none of the data. One with none may continue it
        likely = [part for part in likely if peek(part).usual_header or _may_continue(first, peek(part))]
    header = first.usual_header or next(iter(first.rows), None)
    are_alike = header and all(header.cells in [row.cells for row in peek(part).rows] for part in likely)
    if len(likely) == 1 or (are_alike and option == "member"):
        return likely

    answers: Answers = {part: {option: part} for part in [*likely, *tables]}
    if len({len(peek(part).rows[-1].cells) for part in likely if peek(part).rows}) <= 1 or are_alike:
        answers = {f"{listed(likely, 4)} as one table": {option: likely}} | answers
    asked = AmbiguousFileError(f"{name} holds several tables. Which has the data?", option, answers)
    starts = [", ".join(peek(part).top.cells)[:200] if peek(part).rows else "" for part in likely]
    asked.preview = pd.DataFrame({"starts with": starts}, pd.Index(likely, name=option))
    raise asked


def _is_lookup(part: str, sample: Sample) -> bool:
    """Whether a table describes items, users or orders, or is a mere note."""
    is_note = sample.width == 1 and len(sample.rows) < 5
    is_named = bool(_named(_LOOKUPS, [part])) and not sample.usual_header
    return is_note or is_named or _describes(sample, "order", "user")


def _may_continue(first: Sample, other: Sample) -> bool:
    """Whether a table has no column names and as many columns, or may be in another encoding."""
    return not other.rows or (not other.has_table_header and other.width == first.width)


def _describes(sample: Sample, *roles: str) -> bool:
    """Whether a table has a column for each of these roles, and is not itself the data."""
    if not sample.rows or sample.usual_header:
        return False
    return all(names.find(role, sample.top.cells) is not None for role in roles)


def _stacked(name: str, tables: dict[str, Table], may_overlap: bool) -> Table:
    """Several tables as one. The lines count on, and only the first keeps what stands above its data."""
    samples = list(map(_sample, tables.values()))
    texts = [table for table in tables.values() if isinstance(table, TextTable)]
    frames = [table for table in tables.values() if isinstance(table, FrameTable)]
    forms = {getattr(table, "separator", table.is_named) for table in tables.values()}
    compared = frozenset if frames and frames[0].is_named else tuple  # named columns may change places
    headers = {compared(map(names.key, one.usual_header.cells)) for one in samples if one.usual_header}
    if len(forms) > 1 or len(headers) > 1 or (texts and any(map(_partition, tables))):
        raise DataError(f"{listed(tables, 4)} differ in their format or columns. Join them into one table.")

    tops = [0, *(_header_line(samples[0], sample) for sample in samples[1:])]
    sizes = [piece.n_lines for piece in texts] + [int(piece.lines.max(initial=0)) for piece in frames]
    starts = (0, *itertools.accumulate(sizes[:-1]))
    limits.ROWS.check(sum(sizes), name)
    form = f"{next(iter(tables.values())).form}, from {listed(tables, 4)} in a row"
    whole: dict[str, Any] = {"name": name, "form": form, "starts": starts if may_overlap else ()}
    if texts:
        limits.UNPACKED_BYTES.check(sum(len(piece.data) for piece in texts), name)
        bare = (
            b"\n" * top + piece.data.split(b"\n", top)[-1] for piece, top in zip(texts, tops, strict=True)
        )
        return replace(
            texts[0], **whole, data=b"".join(bare), has_quoting=all(one.has_quoting for one in texts)
        )
    kept, lines = [], []
    for path, piece, top, start in zip(tables, frames, tops, starts, strict=True):
        kept.append(piece.frame[piece.lines > top].assign(**_partition(path)))
        lines.append(piece.lines[piece.lines > top] + start)
    return replace(frames[0], **whole, frame=pd.concat(kept, ignore_index=True), lines=np.concatenate(lines))


def _header_line(first: Sample, other: Sample) -> int:
    """The line of a later table's column names, or else 0."""
    if other.usual_header:
        return other.usual_header.line
    is_again = first.rows and other.rows and other.top.cells == first.top.cells and len(first.top.cells) > 1
    return other.top.line if is_again else 0


def _partition(path: str) -> dict[str, str]:
    """The columns that Hive's folders, such as year=2024, stand for."""
    folders = [folder for folder in PurePosixPath(path).parts[:-1] if "=" in folder]
    pairs = [folder.replace("__HIVE_DEFAULT_PARTITION__", "").split("=", 1) for folder in folders]
    return {unquote(column): unquote(value) for column, value in pairs}


def _sample(table: Table) -> Sample:
    return Sample(table.head(most=30))


def _named(pattern: str, paths: list[str]) -> list[str]:
    return [path for path in paths if re.fullmatch(pattern, PurePosixPath(path).name.lower())]
