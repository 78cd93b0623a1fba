"""Of the files in a folder or the sheets in a workbook: which hold the data, its orders and its items."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from urllib.parse import unquote

import pandas as pd

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.readers import limits, names
from rulerec.data.readers.cells import is_numeral
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import AmbiguousFileError, Answers, listed
from rulerec.data.readers.sources import Source
from rulerec.data.readers.table import Batch, FrameTable, Row, RowTable, Table

_TABLE = re.compile(
    r"(?!readme|license|[._~]).*\.(csv|tsv|tab|txt|dat|data|item|xlsx?|parquet|gz|arff|basket|jsonl?|ndjson)"
)
_PART = re.compile(r"part-[0-9].*|[0-9]{6}_[0-9].*")  # as Spark and Hive name the pieces of one table
_RATINGS = re.compile(r"u\.data|ratings\..*")
_MORE_RATINGS = re.compile(r"u\.data|ratings[\W_]*(part|cont[a-z]*)?[\W_]*[0-9]*\)?\..*")
_ITEMS = re.compile(r"u\.item|(movies|items|products)\..*")
_LOOKUPS = re.compile(r"(users|customers|aisles|departments|categories|stores)\..*")


@dataclass
class Parts:
    """The table to read, and the tables beside it that belong to it."""

    data: Table
    orders: Table | None = None
    items: Callable[[], Table] | None = None
    notes: list[str] = field(default_factory=list)

    def note_unread(self, noun: str, others: list[str], used: list[str]) -> None:
        """Name the other files or sheets that have no use."""
        if unread := [part for part in others if part not in used]:
            self.notes.append(f"{noun} not read: {listed(unread)}.")


def pick_parts(source: Source, options: Options) -> Parts:
    """Choose among a source's files, and then among a file's sheets."""

    def open_file(path: str) -> Parts:
        return _pick_sheets(source.sheets(path, options.encoding, options.separator), options)

    def head(path: str) -> list[Row]:
        try:
            return open_file(path).data.head(most=30)
        except RulerecError:  # if the file is chosen, its fault is raised then
            return []

    if not source.is_folder:
        return open_file(source.name)
    _check_given(source.name, "member", options.member, list(source.files))
    files = [path for path in sorted(source.files) if not _base(path).startswith((".", "_"))]
    chosen = options.member or _likely_files(source.name, files, head)
    parts = open_file(chosen[0])
    if len(chosen) > 1 or _partition(chosen[0]):
        parts.data = _stacked(source.name, {path: open_file(path).data for path in chosen})
    others = [path for path in files if path not in chosen]
    beside = [path for path in _named(_TABLE, others) if _folder(path) == _folder(chosen[0])]
    orders, items = _orders_table(parts.data, beside, head), _named(_ITEMS, beside)[:1]
    if orders:
        parts.orders = open_file(orders[0]).data
    if items:
        parts.items = lambda: item_table(source, options, items[0])
    parts.note_unread("Files", others, orders + items)
    return parts


def item_table(source: Source, options: Options, file: str | None = None) -> Table:
    """The table of titles and attributes in a source."""
    files = [path for path in source.files if not source.is_folder or _TABLE.fullmatch(_base(path))]
    files = [file] if file else _named(_ITEMS, files) or files
    if len(files) != 1:
        raise DataError(f"{source.name} holds {len(files)} tables. Pass the item table alone.")
    try:
        sheets = source.sheets(files[0], options.items_encoding or options.encoding, None, "items_encoding")
    except AmbiguousFileError as asked:
        if asked.option != "separator":
            raise
        sheets = source.sheets(files[0], options.items_encoding or options.encoding, ",")  # bare titles
    # Best a sheet that names items but no users, and then any that has columns.
    heads = {title: table.head(most=30) for title, table in sheets.items()}
    return sheets[
        max(heads, key=lambda title: (_names_only(heads[title], "item"), _is_tabular(heads[title])))
    ]


def _pick_sheets(sheets: dict[str, Table], options: Options) -> Parts:
    if list(sheets) == [""]:
        return Parts(sheets[""])
    name = next((table.name for table in sheets.values()), "The workbook")
    _check_given(name, "sheet", options.sheet, list(sheets))
    heads = {title: head for title, table in sheets.items() if (head := table.head(most=30))}
    if not heads:
        raise DataError(f"{name} is empty. Export the data again.")
    chosen = options.sheet or _likely_sheets(name, heads)
    parts = Parts(sheets[chosen[0]] if len(chosen) == 1 else _stacked(name, {t: sheets[t] for t in chosen}))
    others = [title for title in heads if title not in chosen]
    orders = _orders_table(parts.data, others, heads.__getitem__)
    items = [
        title for title in others if _names_only(heads[title], "item") and _names_only(heads[title], "title")
    ]
    if orders:
        parts.orders = sheets[orders[0]]
    if items:
        parts.items = lambda: sheets[items[0]]
    parts.note_unread("Sheets", others, orders + items[:1])
    return parts


def _likely_files(name: str, paths: list[str], head: Callable[[str], list[Row]]) -> list[str]:
    if pieces := list(filter(_is_piece, paths)):
        return pieces
    items = _named(_ITEMS, _named(_TABLE, paths))
    paths = [path for path in _named(_TABLE, paths) if path not in items] or items
    if not paths:
        raise DataError(f"{name} holds no CSV, .xlsx or Parquet file. Save the data as one of those.")
    if _named(_RATINGS, paths):
        likely = _named(_MORE_RATINGS, paths)
    else:
        likely = [path for path in paths if not _LOOKUPS.fullmatch(_base(path))]
        likely = [path for path in likely if len(likely) == 1 or not _names_orders(head(path))] or paths
    if len(likely) == 1:
        return likely
    heads = {path: head(path) for path in likely}
    raise _ask(f"{name} holds several tables. Which has the ratings or purchases?", "member", heads, paths)


def _likely_sheets(name: str, heads: dict[str, list[Row]]) -> list[str]:
    named = [title for title, head in heads.items() if _header(head)]
    likely = [
        title for title in heads if title in named or (named and _continues(heads[named[0]], heads[title]))
    ]
    likely = likely or [title for title, head in heads.items() if _is_tabular(head)] or list(heads)
    if len(likely) == 1:
        return likely
    question = f"{name} has several sheets. Which holds the data?"
    raise _ask(question, "sheet", {title: heads[title] for title in likely}, list(heads))


def _ask(question: str, option: str, likely: dict[str, list[Row]], others: list[str]) -> AmbiguousFileError:
    first = next((part for part, head in likely.items() if _header(head)), next(iter(likely)))
    together = [
        first,
        *(part for part in likely if part != first and _continues(likely[first], likely[part])),
    ]
    answers: Answers = {part: {option: part} for part in [*likely, *others]}
    if len(together) > 1:
        answers = {f"{listed(together, 4)} as one table": {option: together}} | answers
    asked = AmbiguousFileError(question, option, answers)
    starts = [", ".join(head[0].cells[:8])[:200] if head else "" for head in likely.values()]
    asked.preview = pd.DataFrame({"starts with": starts}, pd.Index(likely, name=option))
    return asked


def _check_given(name: str, option: str, given: list[str] | None, parts: list[str]) -> None:
    for part in given or []:
        if part not in parts:
            raise SettingError(
                f"{name} holds no {part!r}. Set ", Setting(option), f" to one of {listed(parts)}."
            )


def _header(head: list[Row]) -> list[str]:
    """The names of the columns, if they include a user or an order, and an item."""
    return next((list(map(names.key, row.cells)) for row in head if names.names_user_and_item(row.cells)), [])


def _continues(first: list[Row], other: list[Row]) -> bool:
    """Whether a table has the same column names as the first, or none and rows of the same kind."""
    if not (first and other) or _header(other):
        return bool(other) and _header(other) == _header(first)
    kinds = [list(map(is_numeral, row.cells)) for row in (*first[1:], other[0])]
    return other[0].cells == first[0].cells or (
        kinds[-1] in kinds[:-1] and not any(map(names.has_role, other[0].cells))
    )


def _is_tabular(head: list[Row]) -> bool:
    return sum(len(row.cells) > 1 for row in head) > 1


def _names_only(head: list[Row], role: str) -> bool:
    """Whether the first row has a column of this role, in a table that is not itself the data."""
    return bool(head) and not _header(head) and names.find(role, head[0].cells) is not None


def _names_orders(head: list[Row]) -> bool:
    return _names_only(head, "order") and _names_only(head, "user")


def _orders_table(data: Table, others: list[str], head: Callable[[str], list[Row]]) -> list[str]:
    """The one table that names the customers, if the data has orders but no customers."""
    header = _header(data.head(most=30))
    if not header or names.find("user", header) is not None:
        return []
    found = [part for part in others if _names_orders(head(part))]
    return found if len(found) == 1 else []


def _stacked(name: str, tables: dict[str, Table]) -> Table:
    """Several tables as one, with the lines counted on from each to the next."""
    first = next(iter(tables.values()))
    form = f"{first.form}, from {listed(tables, 4)} in a row"
    frames = [
        table.frame.assign(**_partition(path))
        for path, table in tables.items()
        if isinstance(table, FrameTable)
    ]
    if len(frames) == len(tables):
        limits.ROWS.check(sum(map(len, frames)), name)
        return FrameTable.of(name, form, pd.concat(frames, ignore_index=True))
    texts = [table for table in tables.values() if isinstance(table, RowTable)]
    headers = {tuple(_header(table.head(most=30))) for table in texts} - {()}
    if frames or len(headers) > 1 or any(map(_partition, tables)):
        raise DataError(
            f"{listed(tables, 4)} differ in their format or their columns. Join them into one table."
        )
    top = first.head(most=1)
    # Column names that are known as such are skipped later. Any others are left out here.
    has_names = not headers and len(top[0].cells if top else []) > 1
    has_names &= len({tuple(row.cells) for table in texts for row in table.head(most=1)}) == 1

    def batches() -> Iterator[Batch]:
        before = last = 0
        for table in texts:
            for lines, rows in table.batches():
                last = before + int(lines[-1])
                limits.ROWS.check(last, name)
                keep = lines > (top[0].line if has_names and before else 0)
                if keep.any():
                    yield lines[keep] + before, rows.filter(keep)
            before = last

    return replace(texts[0], name=name, form=form, batches=batches)


def _partition(path: str) -> dict[str, str]:
    """The columns that folders such as year=2024 stand for."""
    pairs = [map(unquote, folder.split("=", 1)) for folder in PurePosixPath(path).parts[:-1] if "=" in folder]
    return {column: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for column, value in pairs}


def _is_piece(path: str) -> bool:
    return bool(_PART.fullmatch(_base(path)) or (_partition(path) and _TABLE.fullmatch(_base(path))))


def _named(pattern: re.Pattern[str], paths: list[str]) -> list[str]:
    return [path for path in paths if pattern.fullmatch(_base(path))]


def _base(path: str) -> str:
    return PurePosixPath(path).name.lower()


def _folder(path: str) -> PurePosixPath:
    return PurePosixPath(path).parent
