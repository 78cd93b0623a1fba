"""Of the files in a folder or the sheets in a workbook: which hold the data, and its orders, users and items."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

import pandas as pd

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Setting
from rulerec.importing import names
from rulerec.importing.cells import is_numeral
from rulerec.importing.files.joins import partition, stacked
from rulerec.importing.files.sources import Source
from rulerec.importing.files.table import Table
from rulerec.importing.grids.sample import Sample
from rulerec.importing.options import Reading
from rulerec.importing.questions import AmbiguousFileError, Answers, listed

_TABLE = r"(?!readme|license|[._~]).*\.([ct]sv|tab|txt|data?|item|xlsx?|parquet|gz|arff|basket|(nd)?jsonl?)"
_PART = r"part-[0-9].*|[0-9]{6}_[0-9].*"  # as Spark and Hive name the pieces of one table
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
    """Choose among a source's files, and then among a file's sheets."""

    def open_file(path: str) -> Parts:
        return _pick_sheets(source.sheets(path, reading.encoding, reading.separator), reading)

    @cache
    def peek(path: str) -> Sample:
        try:
            return _sample(open_file(path).data)
        except RulerecError:  # if the file is chosen, its fault is raised then
            return Sample([])

    if not source.is_folder:
        return open_file(source.name)
    _check_given(source.name, "member", reading.member, list(source.files))
    files = [path for path in sorted(source.files) if not _base(path).startswith((".", "_"))]
    pieces = [path for path in files if _named(_PART, [path]) or (_named(_TABLE, [path]) and partition(path))]
    chosen = reading.member or pieces or _likely_files(source.name, _named(_TABLE, files), peek)
    parts = open_file(chosen[0])
    if len(chosen) > 1 or partition(chosen[0]):
        parts.data = stacked(source.name, {path: open_file(path).data for path in chosen}, not pieces)

    others = [path for path in files if path not in chosen]
    folder = PurePosixPath(chosen[0]).parent
    beside = [path for path in _named(_TABLE, others) if PurePosixPath(path).parent == folder]
    people = _named(".*(user|customer|client|member).*", beside)
    used = _find_beside(parts, beside, people, peek, lambda path: open_file(path).data)
    products = (path for path in _named(".*product.*", beside) if _describes(peek(path), "item"))
    items = next(iter(_named(_ITEMS, beside)), None) or next(products, None)
    if items and with_items:
        parts.items = item_table(source, reading, items)
    _note_unread(parts, "Files", others, [*used, items])
    return parts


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
    return max(sheets.values(), key=lambda one: (_describes(_sample(one), "item"), _is_tabular(_sample(one))))


def _pick_sheets(sheets: dict[str, Table], reading: Reading) -> Parts:
    if list(sheets) == [""]:
        return Parts(sheets[""])
    name = next((table.name for table in sheets.values()), "The workbook")
    _check_given(name, "sheet", reading.sheet, list(sheets))
    samples = {title: _sample(table) for title, table in sheets.items() if table.head(most=1)}
    if not samples:
        raise DataError(f"{name} is empty. Export the data again.")
    tabular = [title for title in samples if _is_tabular(samples[title]) or samples[title].usual_names]
    peek = samples.__getitem__
    chosen = reading.sheet or _choose(name, "sheet", tabular or list(samples), list(samples), peek)
    parts = Parts(stacked(name, {each: sheets[each] for each in chosen}) if chosen[1:] else sheets[chosen[0]])

    others = [title for title in samples if title not in chosen]
    used = _find_beside(parts, others, others, peek, sheets.__getitem__)
    items = next((title for title in others if _describes(samples[title], "item", "title")), None)
    parts.items = sheets[items] if items else None
    _note_unread(parts, "Sheets", others, [*used, items])
    return parts


def _likely_files(name: str, tables: list[str], peek: Peek) -> list[str]:
    if not tables:
        raise DataError(f"{name} holds no CSV, .xlsx or Parquet file. Save the data as one of those.")
    if _named(_RATINGS, tables):
        return _choose(name, "member", _named(_MORE_RATINGS, tables), tables, peek)
    likely = [path for path in tables if not _named(_LOOKUPS, [path])]
    likely = [path for path in likely if not _describes(peek(path), "order", "user")]
    return _choose(name, "member", likely or tables, tables, peek)


def _choose(name: str, option: str, likely: list[str], others: list[str], peek: Peek) -> list[str]:
    """The one likely file or sheet, or all files if they have one header. Otherwise ask."""
    if len(likely) == 1:
        return likely
    first = max(likely, key=lambda part: bool(peek(part).usual_names))
    rest = [part for part in likely if part != first and _continues(peek(first), peek(part))]
    if peek(first).usual_names:  # then a table without such names is none of the data
        likely = [part for part in likely if peek(part).usual_names or part in rest or not peek(part).rows]
    header = peek(first).usual_header or next(iter(peek(first).rows), None)
    are_alike = header and all(header.cells in [row.cells for row in peek(part).rows] for part in likely)
    if len(likely) == 1 or (are_alike and option == "member"):
        return likely
    answers: Answers = {f"{listed([first, *rest], 4)} as one table": {option: [first, *rest]}} if rest else {}
    if not all(peek(part).rows for part in likely):  # they may be in another encoding
        answers = {f"{listed(likely, 4)} as one table": {option: likely}} | answers
    answers |= {part: {option: part} for part in [*likely, *others]}
    asked = AmbiguousFileError(f"{name} holds several tables. Which has the data?", option, answers)
    starts = [", ".join(peek(part).top.cells)[:200] if peek(part).rows else "" for part in likely]
    asked.preview = pd.DataFrame({"starts with": starts}, pd.Index(likely, name=option))
    raise asked


def _check_given(name: str, option: str, given: list[str] | None, parts: list[str]) -> None:
    for part in given or []:
        if part not in parts:
            raise SettingError(f"{name} has no {part!r}. Set ", Setting(option), f" to {listed(parts)}.")


def _continues(first: Sample, other: Sample) -> bool:
    """Whether a table has the same column names as the first, or none and rows of the same kind."""
    if not first.rows or not other.rows:
        return False
    if other.usual_names:
        return other.usual_names == first.usual_names
    if other.top.cells == first.top.cells:
        return True
    numerals = [[is_numeral(cell) for cell in row.cells] for row in first.body.rows]
    return not other.n_roles and [is_numeral(cell) for cell in other.top.cells] in numerals


def _find_beside(
    parts: Parts, others: list[str], people: list[str], peek: Peek, table: Callable[[str], Table]
) -> list[str]:
    """Take the one table of orders, if the data names no customers, and the one of customers. Returns their names."""
    columns = _sample(parts.data).usual_names
    if not columns:
        return []
    has_users = names.find("user", columns) is not None
    orders = [] if has_users else [part for part in others if _describes(peek(part), "order", "user")]
    users = [one for one in people if _describes(peek(one), "user") and not _describes(peek(one), "order")]
    orders, users = (found if len(found) == 1 else [] for found in (orders, users))
    parts.orders = table(orders[0]) if orders else parts.orders
    parts.users = table(users[0]) if users else parts.users
    return orders + users


def _note_unread(parts: Parts, noun: str, others: list[str], used: list[str | None]) -> None:
    if unread := [part for part in others if part not in used]:
        parts.notes.append(f"{noun} not read: {listed(unread)}.")


def _describes(sample: Sample, *roles: str) -> bool:
    """Whether a table has a column for each of these roles, and is not itself the data."""
    if not sample.rows or sample.usual_names:
        return False
    return all(names.find(role, sample.top.cells) is not None for role in roles)


def _is_tabular(sample: Sample) -> bool:
    return sum(len(row.cells) > 1 for row in sample.rows) > 1 or sample.width > 2


def _sample(table: Table) -> Sample:
    return Sample(table.head(most=30))


def _named(pattern: str, paths: list[str]) -> list[str]:
    return [path for path in paths if re.fullmatch(pattern, _base(path))]


def _base(path: str) -> str:
    return PurePosixPath(path).name.lower()
