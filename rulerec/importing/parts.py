"""Of the files in a folder or the sheets in a workbook: which hold the data, its orders and its items."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import pandas as pd

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Setting
from rulerec.importing import names
from rulerec.importing.cells import is_numeral
from rulerec.importing.joins import partition, stacked
from rulerec.importing.options import Options
from rulerec.importing.questions import AmbiguousFileError, Answers, listed
from rulerec.importing.sample import Sample
from rulerec.importing.sources import Source
from rulerec.importing.table import Table

_TABLE = re.compile(
    r"(?!readme|license|[._~]).*\.(csv|tsv|tab|txt|dat|data|item|xlsx?|parquet|gz|arff|basket|jsonl?|ndjson)"
)
_PART = re.compile(r"part-[0-9].*|[0-9]{6}_[0-9].*")  # as Spark and Hive name the pieces of one table
_RATINGS = re.compile(r"u\.data|ratings\..*")
_MORE_RATINGS = re.compile(r"u\.data|ratings[\W_]*(part|cont[a-z]*)?[\W_]*[0-9]*\)?\..*")
_ITEMS = re.compile(r"u\.item|(movies|items|products)\..*")
_LOOKUPS = re.compile(r"(users|customers|aisles|departments|categories|stores)\..*")

Glance = Callable[[str], Sample]  # gives the first rows of a file or a sheet


@dataclass
class Parts:
    """The table to read, and the tables beside it that belong to it."""

    data: Table
    orders: Table | None = None
    items: Callable[[], Table] | None = None
    notes: list[str] = field(default_factory=list)

    def note_unread(self, noun: str, others: list[str], used: list[str | None]) -> None:
        """Name the other files or sheets that have no use."""
        if unread := [part for part in others if part not in used]:
            self.notes.append(f"{noun} not read: {listed(unread)}.")


def pick_parts(source: Source, options: Options) -> Parts:
    """Choose among a source's files, and then among a file's sheets."""

    def open_file(path: str) -> Parts:
        return _pick_sheets(source.sheets(path, options.encoding, options.separator), options)

    def glance(path: str) -> Sample:
        try:
            return _sample(open_file(path).data)
        except RulerecError:  # if the file is chosen, its fault is raised then
            return Sample([])

    if not source.is_folder:
        return open_file(source.name)
    _check_given(source.name, "member", options.member, list(source.files))
    files = [path for path in sorted(source.files) if not _base(path).startswith((".", "_"))]
    chosen = options.member or _likely_files(source.name, files, glance)
    parts = open_file(chosen[0])
    if len(chosen) > 1 or partition(chosen[0]):
        parts.data = stacked(source.name, {path: open_file(path).data for path in chosen})

    others = [path for path in files if path not in chosen]
    folder = PurePosixPath(chosen[0]).parent
    beside = [path for path in _named(_TABLE, others) if PurePosixPath(path).parent == folder]
    orders = _find_orders(parts.data, beside, glance)
    if orders:
        parts.orders = open_file(orders).data
    items = next(iter(_named(_ITEMS, beside)), None)
    if items:
        parts.items = lambda: item_table(source, options, items)
    parts.note_unread("Files", others, [orders, items])
    return parts


def item_table(source: Source, options: Options, file: str | None = None) -> Table:
    """The table of titles and attributes in a source, or in one of its files."""
    if file is None:
        files = _named(_TABLE, list(source.files)) if source.is_folder else [source.name]
        files = _named(_ITEMS, files) or files
        if len(files) != 1:
            raise DataError(f"{source.name} holds {len(files)} tables. Pass the item table alone.")
        file = files[0]
    encoding = options.items_encoding or options.encoding
    try:
        sheets = source.sheets(file, encoding, None, "items_encoding")
    except AmbiguousFileError as asked:
        if asked.option != "separator":
            raise
        sheets = source.sheets(file, encoding, ",")  # only words and spaces: a title on each line
    # Best is a sheet that names items but no users, and then any that has columns.
    return max(
        sheets.values(), key=lambda sheet: (_describes(_sample(sheet), "item"), _is_tabular(_sample(sheet)))
    )


def _pick_sheets(sheets: dict[str, Table], options: Options) -> Parts:
    if list(sheets) == [""]:
        return Parts(sheets[""])
    name = next((table.name for table in sheets.values()), "The workbook")
    _check_given(name, "sheet", options.sheet, list(sheets))
    samples = {title: _sample(table) for title, table in sheets.items() if table.head(most=1)}
    if not samples:
        raise DataError(f"{name} is empty. Export the data again.")
    chosen = options.sheet or _likely_sheets(name, samples)
    parts = Parts(sheets[chosen[0]])
    if len(chosen) > 1:
        parts.data = stacked(name, {title: sheets[title] for title in chosen})

    others = [title for title in samples if title not in chosen]
    orders = _find_orders(parts.data, others, samples.__getitem__)
    if orders:
        parts.orders = sheets[orders]
    items = next((title for title in others if _describes(samples[title], "item", "title")), None)
    if items:
        parts.items = lambda: sheets[items]
    parts.note_unread("Sheets", others, [orders, items])
    return parts


def _likely_files(name: str, files: list[str], glance: Glance) -> list[str]:
    tables = _named(_TABLE, files)
    pieces = [path for path in files if _PART.fullmatch(_base(path)) or (path in tables and partition(path))]
    if pieces:
        return pieces
    if not tables:
        raise DataError(f"{name} holds no CSV, .xlsx or Parquet file. Save the data as one of those.")
    tables = [path for path in tables if not _ITEMS.fullmatch(_base(path))] or tables
    if _named(_RATINGS, tables):
        likely = _named(_MORE_RATINGS, tables)
    else:
        likely = [path for path in tables if not _LOOKUPS.fullmatch(_base(path))]
        likely = [path for path in likely if not _describes(glance(path), "order", "user")] or tables
    return _only(name, "member", likely, tables, glance)


def _likely_sheets(name: str, samples: dict[str, Sample]) -> list[str]:
    first = next((sample for sample in samples.values() if sample.usual_names), None)
    if first:
        likely = [title for title, sheet in samples.items() if sheet.usual_names or _continues(first, sheet)]
    else:
        likely = [title for title, sheet in samples.items() if _is_tabular(sheet)] or list(samples)
    return _only(name, "sheet", likely, list(samples), samples.__getitem__)


def _only(name: str, option: str, parts: list[str], others: list[str], glance: Glance) -> list[str]:
    """The one likely file or sheet. If there are several, ask."""
    if len(parts) == 1:
        return parts
    likely = {part: glance(part) for part in parts}
    first = max(likely, key=lambda part: bool(likely[part].usual_names))
    rest = [part for part in likely if part != first and _continues(likely[first], likely[part])]
    answers: Answers = {f"{listed([first, *rest], 4)} as one table": {option: [first, *rest]}} if rest else {}
    answers |= {part: {option: part} for part in [*likely, *others]}
    asked = AmbiguousFileError(f"{name} holds several tables. Which has the data?", option, answers)
    starts = [", ".join(sample.top.cells)[:200] if sample.rows else "" for sample in likely.values()]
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


def _find_orders(data: Table, others: list[str], glance: Glance) -> str | None:
    """The one table that names the customers, if the data has orders but no customers."""
    columns = _sample(data).usual_names
    if not columns or names.find("user", columns) is not None:
        return None
    found = [part for part in others if _describes(glance(part), "order", "user")]
    return found[0] if len(found) == 1 else None


def _describes(sample: Sample, *roles: str) -> bool:
    """Whether a table has a column for each of these roles, and is not itself the data."""
    if not sample.rows or sample.usual_names:
        return False
    return all(names.find(role, sample.top.cells) is not None for role in roles)


def _is_tabular(sample: Sample) -> bool:
    return sum(len(row.cells) > 1 for row in sample.rows) > 1


def _sample(table: Table) -> Sample:
    return Sample(table.head(most=30))


def _named(pattern: re.Pattern[str], paths: list[str]) -> list[str]:
    return [path for path in paths if pattern.fullmatch(_base(path))]


def _base(path: str) -> str:
    return PurePosixPath(path).name.lower()
