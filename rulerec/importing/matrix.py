"""A matrix of ratings, counts or flags, with a row for each user or a row for each item."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing import names, values
from rulerec.importing.baskets import ask_about_first_column
from rulerec.importing.cells import NO_ID, Column, is_word, numbers
from rulerec.importing.entries import Entries, Grid
from rulerec.importing.questions import AmbiguousFileError, Answers, listed, quoted
from rulerec.importing.reading import Reading
from rulerec.importing.sample import Fit, Sample, are_distinct
from rulerec.importing.table import FrameTable, Row

_WIDE: Answers = {"One user, with a column for each item": {"shape": "wide"}}
_TRANSPOSED: Answers = {"One item, with a column for each user": {"shape": "transposed"}}


def fit(sample: Sample) -> Fit:
    """Numbers or flags beside a column of ids. The corner, or 0s and 1s, can tell which way up they are."""
    lead = _count_lead(sample)
    if sample.header is not False and is_survey(sample):
        return Fit(_WIDE, is_evident=True)
    is_named = sample.has_table_header or sample.has_matrix_header
    data = sample.body if is_named and sample.body.rows else sample
    if sample.width <= sample.first + 1:
        return Fit({})
    if not data.holds_values(lead or sample.first + 1):  # a title or a town may stand beside the numbers
        columns = range(sample.first + 1, min(sample.width, 50))
        n_of_numbers = sum(data.holds_values(column, column + 1) for column in columns)
        return Fit(_WIDE | _TRANSPOSED if n_of_numbers > max(2, len(columns) / 2) else {})
    if sample.is_numbers_under_names and (way := _way_up(sample)):
        return Fit(way, is_evident=True)
    width = sample.width - sample.first
    has_stars = are_distinct(data.column(sample.first)) and data.holds_stars(sample.first + 1)
    is_pivot = names.is_total(sample.top.cells[-1]) or not sample.top.cell(sample.first)
    return Fit(
        _WIDE | _TRANSPOSED, is_likely=is_pivot or width > (3 if lead or (is_named and has_stars) else 4)
    )


def is_survey(sample: Sample) -> bool:
    """Whether a time, a name and the like come before a column of stars or flags for each item."""
    lead, body = _count_lead(sample), sample.body
    about, items = [names.key(name) for name in sample.top.cells[:lead]], sample.top.cells[lead:]
    people = [index for index, name in enumerate(about) if names.has_role(name, "user", "order")]
    people += [index for index, name in enumerate(about) if name == "timestamp"]
    if not people or len(items) < 2 or any(map(names.has_role, items)) or not body.holds_values(lead):
        return False
    answer_once = len(set(body.column(people[0]))) >= 0.9 * len(body.rows)
    # Under a plain date, small numbers may as well be the facts of one purchase.
    are_stars = answer_once and "date" not in about and len(items) > 2 and body.holds_stars(lead)
    return are_stars or body.holds_flags(lead)


def _count_lead(sample: Sample) -> int:
    """Where the items start, if more than one column of ids stands before them. Else 0."""
    first, body = sample.first, sample.body
    index = first
    for name in sample.top.cells[first:20]:
        # A film may be called Time, and a fruit Date. Their columns hold stars or flags.
        is_rated = body.holds_stars(index, index + 1) and not any(map(is_word, body.column(index)))
        is_trait = names.has_role(name, "time") or names.key(name) in names.TRAITS + names.ROW_NAMES[1:]
        is_flag = index > first and body.holds_flags(index, index + 1)
        is_label = names.has_role(name, "user", "order") and not is_flag
        is_corner = index == first and names.key(name) in names.ROW_NAMES
        if not (is_label or is_corner or (is_trait and not is_rated)):
            break
        index += 1
    starts_with_time = index > first and names.has_role(sample.top.cell(first), "time")
    return index if index > first + 1 or starts_with_time else 0


def _way_up(sample: Sample) -> Answers:
    first, body = sample.first, sample.body
    corner, heads, labels = sample.top.cell(first), sample.top.cells[first + 1 :], body.column(first)
    if body.is_ragged and all(len(row.cells) == row.width for row in body.rows):
        return {}  # perhaps baskets of numbers under a title
    if body.holds_flags(first + 1):
        are_numbered = labels[0] in ("0", "1") and all(map(str.isdigit, labels))
        if heads and ((are_numbered and names.key(corner) in ("", "id")) or body.holds_flags(first)):
            return _WIDE
    elif not _is_one_scale(sample):
        return {}
    if len(heads) > 1 and names.has_role(corner, "user", "order"):
        return _WIDE
    return _TRANSPOSED if len(heads) > 1 and names.has_role(corner, "item") else {}


def _is_one_scale(sample: Sample) -> bool:
    """Whether the columns beside the ids hold one kind of number, as those of a long table do not."""
    first, body = sample.first, sample.body
    heads = sample.top.cells[first + 1 :]
    # Two full columns of small numbers may be an item and its rating.
    are_full = all(map(str.isdigit, body.column(first + 1))) and all(body.column(first + 2))
    if len(heads) == 2 and are_full and not names.has_role(sample.top.cell(first), "item"):
        return False
    if sum(map(names.has_role, heads)) > len(sample.top.cells) / 10:
        return False
    return are_distinct(body.column(first)) and (len(heads) >= 8 or body.holds_stars(first + 1))


def with_corner(sample: Sample) -> list[Row]:
    """The rows, with the blank corner cell that R leaves out of a header."""
    top, body = sample.top, sample.body
    if top.cells[0] and {row.width for row in body.rows} == {top.width + 1} and body.width > top.width:
        return [Row(top.line, ["", *top.cells], top.width + 1), *body.rows]
    return sample.rows


def read(reading: Reading) -> Entries:
    """An entry for each cell that holds a rating, a count above 0, or a 1."""
    ids, left_out = _find_ids(reading)
    across = "an item" if reading.shape == "wide" else "a user"
    uses = dict.fromkeys(range(reading.first, len(reading.names)), across)
    grid = Grid.read(reading, ids, uses | dict.fromkeys(left_out + _margins(reading), ""))
    heads = _column_labels(reading, grid)
    _ask_about_text_columns(reading, grid)

    kind, found = _read_values(reading, grid, reading.name(ids))
    if blanks := int(np.isnan(found).sum()):
        reading.note(f"{blanks:,} cells that mean 'none' or 'not rated' count as blank.")
    grid.keep(~np.isnan(found))
    if kind == "rating" and ids is not None:
        grid.labels = _kept_apart(reading, grid.labels)
    entries = grid.entries(reading, heads.blanked(NO_ID).take(grid.places), "nothing rated")
    if kind == "flag":
        reading.summary.like_rule = "A 1 is a like, and a 0 says nothing."
    else:
        entries.numbers[kind] = found[~np.isnan(found)]
    if reading.shape == "transposed":
        entries.columns = {"user": entries.columns["item"], "item": entries.columns["user"]}
        entries.who = "users"
    elif kind != "flag" or names.has_role(reading.name(ids), "user"):
        entries.who = names.who(reading.name(ids))
    return entries


def _find_ids(reading: Reading) -> tuple[int | None, list[int]]:
    """The column that names the lines, and any columns that describe them."""
    first, options = reading.first, reading.options
    kept = next(index for index in range(first, len(reading.names) + 2) if index not in reading.ignored)
    if options.id_column is not None:
        return kept if options.id_column else None, []
    lead = _count_lead(Sample([reading.header, *reading.body.rows])) if reading.header else 0
    if lead and reading.shape == "wide" and not reading.ignored:
        return _best_ids(reading, lead), list(range(first, lead))
    named = names.find("user" if reading.shape == "wide" else "item", reading.names)
    if named is not None and reading.name(first) and not names.has_role(reading.name(first)):
        labels = reading.body.column(named)
        if all(labels) and are_distinct(labels):
            return named, []
    return kept if _starts_with_ids(reading) else None, []


def _best_ids(reading: Reading, lead: int) -> int | None:
    """Of the columns before the items, the one that names the lines best."""
    about = reading.names[:lead]
    found = [names.find("user", about), names.find("order", about)]
    backwards = reversed(range(reading.first, lead))
    found += [index for index in backwards if names.key(about[index]) in names.ROW_NAMES]
    return next((index for index in found if index is not None and reading.sample(index)), None)


def _starts_with_ids(reading: Reading) -> bool:
    corner = reading.name(reading.first)
    if (reading.header and not corner) or any(map(is_word, reading.sample(reading.first))):
        return True
    if reading.body.holds_flags(reading.first):
        return names.has_role(corner, "user", "order")
    if names.has_role(corner) or names.key(corner).endswith("id"):
        return True
    raise ask_about_first_column(reading, "ratings", "the user" if reading.shape == "wide" else "the item")


def _margins(reading: Reading) -> list[int]:
    """The last columns, if they sum up the others. Beside other items, 0s and 1s under "All" are a detergent."""
    margins = []
    for index in range(len(reading.header.cells) - 1 if reading.header else 0, 1, -1):
        if not names.is_margin(reading.names[index]):
            break
        if names.is_total(reading.names[index]) or not reading.body.holds_flags(index):
            margins.append(index)
    return margins


def _column_labels(reading: Reading, grid: Grid) -> Column:
    if reading.header is None:
        reading.note("The columns have no names, so they are numbered from 1.")
        places = np.arange(grid.places.max(initial=0) + 1)
        return Column.counting(len(places)).take(np.maximum(places - grid.places.min(initial=len(places)), 0))
    named = [index for index, name in enumerate(reading.names) if name]
    is_stray = ~np.isin(grid.places, named)
    if is_stray.any():
        index = int(is_stray.argmax())
        raise DataError(
            f"Line {grid.lines[grid.rows[index]]:,} of {reading.file} has {quoted(grid.cells.text(index))} in "
            f"column {grid.places[index] + 1}, which has no name. Name it, or leave it out with ",
            Setting("ignore"),
            ".",
        )
    labels = reading.table.frame.columns if isinstance(reading.table, FrameTable) else reading.names
    return _kept_apart(reading, Column.of(pd.Series(labels)))


def _kept_apart(reading: Reading, labels: Column) -> Column:
    """Two columns called Chris are two people: the second becomes "Chris (2)"."""
    given = labels.texts.take(labels.codes).to_pylist()
    taken, seen = set(given), Counter[str]()
    result = []
    for label in given:
        seen[label] += 1
        while seen[label] > 1 and f"{label} ({seen[label]})" in taken:
            seen[label] += 1
        result.append(f"{label} ({seen[label]})" if label and seen[label] > 1 else label)
    if result == given:
        return labels
    renamed = [name for name in result if name not in taken]
    reading.note(f"Names that repeat are kept apart: {listed(renamed, 5)}.")
    return Column(np.arange(len(result)), pa.array(result))


def _ask_about_text_columns(reading: Reading, grid: Grid) -> None:
    """Titles, countries or years beside the ratings."""
    found = numbers(grid.cells.texts)
    is_odd = np.isinf(found)[grid.cells.codes] & ~grid.cells.among(reading.options.missing or [])
    traits = [index for index, name in enumerate(reading.names) if names.key(name) in names.TRAITS]
    is_odd |= np.isin(grid.places, traits) & (found > 10)[grid.cells.codes]
    columns = np.flatnonzero(np.bincount(grid.places, is_odd) > np.bincount(grid.places) / 2)
    columns = columns[columns < len(reading.names)].tolist()
    if 0 < len(columns) <= 20:
        raise AmbiguousFileError(
            f"{reading.file} has no ratings in {', '.join(map(reading.label, columns))}. Leave that out?",
            "ignore",
            {"Leave it out": {"shape": reading.shape} | reading.ignoring(*columns)},
        )


def _read_values(reading: Reading, grid: Grid, corner: str) -> tuple[str, np.ndarray]:
    """Whether the cells are each a "rating", a "quantity" or a "flag", and their numbers. NaN is no entry."""
    options, cells = reading.options, grid.cells.compact()
    found = values.parse(reading, cells, grid.lines[grid.rows])
    seen = values.tally(found, cells)
    is_number = ~np.isnan(found)[cells.codes]
    n_rows, n_columns = (np.count_nonzero(np.bincount(axis[is_number])) for axis in (grid.rows, grid.places))
    share_filled = seen.sum() / max(n_rows * n_columns, 1)
    # Where no cell is blank, 0 is all that is left to say "not bought". Beside blanks, it is a dislike.
    is_full = share_filled == 1 or set(seen.index) == {1}
    if is_full and set(seen.index) <= {0, 1} and options.values is None and options.missing != []:
        return "flag", np.where(found == 1, 1, np.nan)[cells.codes]
    if values.are_counts(reading, cells, seen, _hint(reading, corner)):
        found = values.with_thousands(reading, cells, found)
        return "quantity", np.where(found == 0, np.nan, found)[cells.codes]
    doubts = values.doubtful_ratings(seen, needs_a_mark=is_full and not options.missing)
    if set(seen.index) == {0, 1} and (seen[0] > seen[1] or share_filled > 0.9) and not options.values:
        doubts = {"0": int(seen[0])}  # this may be one-hot with a few holes
    values.ask_about_missing(reading, doubts)
    return "rating", found[cells.codes]


def _hint(reading: Reading, corner: str) -> str | None:
    """Orders hold quantities, not stars. So does a pivot table with "Sum of ..." in its corner or just above."""
    above = [row.cell(reading.first) for row in reading.table.head(most=30) if row.line < reading.start][-2:]
    if any(re.match("(?i)(Sum|Count) of (?!Rating|Stars|Score)", cell) for cell in above):
        return "count"
    return {"baskets": "count", "customers": "either"}.get(names.who(corner))
