"""A matrix of ratings, counts or flags, with a row for each user or a row for each item."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing import names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID, Column, is_word
from rulerec.importing.entries import Entries
from rulerec.importing.files.table import FrameTable, Row
from rulerec.importing.grids.grid import Grid
from rulerec.importing.grids.lines import (
    as_entries,
    ask_about_first_column,
    first_column,
    line_ids,
    take_given_ids,
)
from rulerec.importing.grids.sample import Fit, Sample, are_distinct
from rulerec.importing.options import Reading
from rulerec.importing.questions import AmbiguousFileError, Answers, listed, quoted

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


def propose(body: Body, reading: Reading) -> None:
    """Settle the column of ids, the columns that hold no ratings, and what the numbers are."""
    reading.uses = dict.fromkeys(_margins(body), "") | reading.uses
    if not take_given_ids(body, reading):
        reading.uses = _find_ids(body, reading) | reading.uses
    grid = body.grid.of_items(reading.uses)
    _refuse_unnamed_columns(body, grid)
    _ask_about_text_columns(body, reading, grid)

    cells = grid.cells.compact()
    reading.thousands = reading.thousands or values.shown_thousands(body, [cells])
    found = values.parse(body, reading, cells, grid.lines[grid.rows], reading.thousands or ",")
    seen = values.tally(found, cells)
    is_number = np.isfinite(found)[cells.codes]
    n_rows, n_columns = (np.count_nonzero(np.bincount(axis[is_number])) for axis in (grid.rows, grid.places))
    share_filled = seen.sum() / max(n_rows * n_columns, 1)
    # Where no cell is blank, 0 is all that is left to say "not bought". Beside blanks, it is a dislike.
    is_full = share_filled == 1 or set(seen.index) == {1}
    is_one_hot = is_full and set(seen.index) <= {0, 1} and reading.missing != []
    if values.are_counts(body, reading, seen, "count" if is_one_hot else _hint(body, reading), None):
        values.settle_thousands(body, reading, {None: cells})
        reading.values = "counts"
        return
    marks = values.doubtful_ratings(seen, needs_a_mark=is_full and not reading.missing)
    if set(seen.index) == {0, 1} and (seen[0] > seen[1] or share_filled > 0.9) and not reading.values:
        marks = {"0": int(seen[0])}  # this may be one-hot with a few holes
    values.ask_about_missing(body, reading, marks)
    reading.values = "ratings"


def apply(body: Body, reading: Reading) -> Entries:
    """An entry for each cell that holds a rating, a count above 0, or a 1."""
    grid, is_rated = body.grid.of_items(reading.uses), reading.values == "ratings"
    cells, lines = grid.cells.compact(), grid.lines[grid.rows]
    found = values.parse(body, reading, cells, lines, None if is_rated else reading.thousands)[cells.codes]
    is_entry = ~np.isnan(found) & (is_rated | (found != 0))
    grid, found = grid.take(is_entry), found[is_entry]
    entries = as_entries(
        body, reading, grid, "an item" if body.shape == "wide" else "a user", "nothing rated"
    )
    if not is_entry.all():
        entries.note(f"{(~is_entry).sum():,} cells that mean 'none' or 'not rated' count as blank.")
    if is_rated and reading.column("user") is not None:
        entries.columns["user"] = _kept_apart(entries, line_ids(body, reading)).take(grid.rows)
    entries.columns["item"] = _column_ids(body, entries, grid).blanked(NO_ID).take(grid.places)

    is_one_hot = not is_rated and ((found == 1) | np.isinf(found)).all()
    if is_one_hot:
        entries.summary.like_rule = "A 1 is a like, and a 0 says nothing."
    else:
        entries.numbers["rating" if is_rated else "quantity"] = found
    entries.drop({"no number": np.isinf(found)})
    corner = body.name(reading.column("user"))
    if body.shape == "transposed":
        entries.columns = {"user": entries.columns["item"], "item": entries.columns["user"]}
        entries.who = "users"
    elif not is_one_hot or names.has_role(corner, "user"):
        entries.who = names.who(corner)
    return entries


def _find_ids(body: Body, reading: Reading) -> dict[int, str]:
    """The roles of the column that names the lines, and of any columns that describe them."""
    first = first_column(body, reading)
    lead = _count_lead(Sample([body.header, *body.top.rows])) if body.header else 0
    if lead and body.shape == "wide":
        about = body.names[:lead]
        found = [names.find("user", about), names.find("order", about)]
        found += [
            index for index in reversed(range(first, lead)) if names.key(about[index]) in names.ROW_NAMES
        ]
        usable = [index for index in found if index is not None and index not in reading.uses]
        return dict.fromkeys(range(lead), "") | dict.fromkeys(list(filter(body.examples, usable))[:1], "user")
    corner, named = body.name(first), names.find("user" if body.shape == "wide" else "item", body.names)
    if named is not None and corner and not names.has_role(corner):
        labels = body.top.column(named)
        if all(labels) and are_distinct(labels):
            return {named: "user"}
    if (body.header and not corner) or any(map(is_word, body.examples(first))):
        return {first: "user"}
    if body.top.holds_flags(first):
        return {first: "user"} if names.has_role(corner, "user", "order") else {}
    if names.has_role(corner) or names.key(corner).endswith("id"):
        return {first: "user"}
    raise ask_about_first_column(body, reading, "ratings", "the user" if body.shape == "wide" else "the item")


def _margins(body: Body) -> list[int]:
    """The last columns, if they sum up the others. Beside other items, 0s and 1s under "All" are a detergent."""
    margins = []
    for index in range(len(body.header.cells) - 1 if body.header else 0, 1, -1):
        if not names.is_margin(body.names[index]):
            break
        if names.is_total(body.names[index]) or not body.top.holds_flags(index):
            margins.append(index)
    return margins


def _refuse_unnamed_columns(body: Body, grid: Grid) -> None:
    is_stray = ~np.isin(grid.places, [index for index, name in enumerate(body.names) if name])
    if body.header and is_stray.any():
        index = int(is_stray.argmax())
        raise DataError(
            f"Line {grid.lines[grid.rows[index]]:,} of {body.file} has {quoted(grid.cells.text(index))} in "
            f"column {grid.places[index] + 1}, which has no name. Name it, or leave it out with ",
            Setting("ignore"),
            ".",
        )


def _column_ids(body: Body, entries: Entries, grid: Grid) -> Column:
    if body.header is None:
        entries.note("The columns have no names, so they are numbered from 1.")
        places = np.arange(grid.places.max(initial=0) + 1)
        return Column.counting(len(places)).take(np.maximum(places - grid.places.min(initial=len(places)), 0))
    table = body.table
    labels = table.frame.columns if isinstance(table, FrameTable) and table.is_named else body.names
    return _kept_apart(entries, Column.of(pd.Series(labels)))


def _kept_apart(entries: Entries, labels: Column) -> Column:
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
    entries.note(f"Names that repeat are kept apart: {listed(renamed, 5)}.")
    return Column(np.arange(len(result)), pa.array(result))


def _ask_about_text_columns(body: Body, reading: Reading, grid: Grid) -> None:
    """Titles, countries or years beside the ratings."""
    found = grid.cells.numbers()
    is_odd = np.isinf(found)[grid.cells.codes] & ~grid.cells.among(reading.missing or [])
    traits = [index for index, name in enumerate(body.names) if names.key(name) in names.TRAITS]
    is_odd |= np.isin(grid.places, traits) & (found > 10)[grid.cells.codes]
    odd = np.flatnonzero(np.bincount(grid.places, is_odd) > np.bincount(grid.places) / 2)
    columns = [column for column in odd.tolist() if column < len(body.names) and column not in reading.uses]
    if 0 < len(columns) <= 20:
        raise AmbiguousFileError(
            f"{body.file} has no ratings in {', '.join(map(body.label, columns))}. Leave that out?",
            "ignore",
            {"Leave it out": {"shape": body.shape} | body.giving(reading, "", *columns)},
            columns[0],
        )


def _hint(body: Body, reading: Reading) -> str | None:
    """Orders hold quantities, not stars. So does a pivot table with "Sum of ..." in its corner or just above."""
    above = [row.cell(body.first) for row in body.table.head(most=30) if row.line < body.start][-2:]
    if any(re.match("(?i)(Sum|Count) of (?!Rating|Stars|Score)", cell) for cell in above):
        return "count"
    return {"baskets": "count", "customers": "either"}.get(names.who(body.name(reading.column("user"))))
