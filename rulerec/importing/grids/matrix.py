"""A matrix of ratings, counts or flags, with a row for each user or a row for each item."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing import names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID, Column, are_few, is_word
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
from rulerec.importing.grids.sample import Sample, are_distinct
from rulerec.importing.options import Reading
from rulerec.importing.questions import listed, quoted

_TRAITS = "timestamp|age|gender|sex|country|year|price|firstname|lastname|surname"
_MOST_DESCRIBING = 20  # of the first columns


def evident_way_up(sample: Sample) -> str | None:
    """The shape, if names stand over numbers of one kind, and the first columns say whose they are."""
    first, body = sample.first, sample.body
    about = _describing(sample.top.cells, body, first)
    start = max(about, default=first - 1) + 1
    heads, corner = sample.top.cells[start:], sample.top.cell(first)
    known = [name for name in sample.top.cells[first:start] if _is_about_lines(name)]
    is_named = len(known) == start - first or start == first + 1
    if len(heads) < 2 or not is_named or not sample.names_every_column or not body.holds_values(start):
        return None
    users = names.find_owner(sample.top.cells[:start])
    if users is None and names.has_role(corner, "item"):
        way = "transposed"
    elif users is not None or names.key(corner) == "timestamp":
        way = "wide"
    else:  # flags alone, or after the numbers that a program gave the rows
        is_numbered = names.key(corner) in ("", "id") and all(map(str.isdigit, body.column(first)))
        is_numbered = is_numbered and body.top.cell(first) in ("0", "1")
        return "wide" if body.holds_flags(start) and (is_numbered or not about) else None
    if body.holds_flags(start):
        return way

    # A long table has several rows for a user, and usual names over numbers of different kinds.
    is_one_scale = len(heads) >= 8 or body.holds_stars(start)
    has_roles = sum(map(names.has_role, heads)) > len(sample.top.cells) / 10
    are_full = all(map(str.isdigit, body.column(start))) and all(body.column(start + 1))
    may_be_item_and_rating = way == "wide" and len(heads) == 2 and are_full
    come_once = len(set(body.column(users or first))) >= 0.9 * len(body.rows)
    return way if is_one_scale and come_once and not has_roles and not may_be_item_and_rating else None


def is_likely(sample: Sample) -> bool:
    """Whether most columns hold numbers, and more of them than a long table has."""
    columns = range(sample.first + 1, min(sample.width, 50))
    of_numbers = [column for column in columns if sample.body.holds_values(column, column + 1)]
    heads = [sample.top.cell(column) for column in of_numbers]
    n_roles = sum(names.has_role(head, "user", "order", "rating", "count") for head in heads)
    if len(of_numbers) <= max(2, len(columns) / 2) or n_roles > len(columns) / 10:
        return False
    come_once = are_distinct(sample.body.column(sample.first))
    return len(of_numbers) > 3 or (come_once and sample.body.holds_stars(of_numbers[-2]))


def _is_trait(name: str) -> bool:
    return bool(re.fullmatch(_TRAITS, names.key(name)))


def _is_about_lines(name: str) -> bool:
    return names.has_role(name, "user", "order") or names.key(name) in names.ROW_NAMES or _is_trait(name)


def _describing(header: list[str], body: Sample, first: int, blanks: Collection[str] = ()) -> list[int]:
    """The columns that name or describe the lines: those of words, and those whose names say so."""
    found = []
    for index in range(first, min(body.width, first + _MOST_DESCRIBING)):
        cells = [cell for cell in body.column(index) if cell and cell not in blanks]
        n_words = sum(map(is_word, cells))
        has_words = n_words > len(cells) / 2 and not are_few(n_words, len(body.rows))
        if has_words or (index < len(header) and _is_named_so(header[index], body, index, index == first)):
            found.append(index)
    return found


def _is_named_so(name: str, body: Sample, index: int, is_corner: bool) -> bool:
    """A film may be called Age, and a viewer Bill. Their columns hold stars or flags."""
    cells, is_owner = body.column(index), names.has_role(name, "user", "order")
    are_flags = body.holds_flags(index, index + 1)
    if is_corner:
        is_id = names.has_role(name) or names.key(name).endswith("id") or _is_about_lines(name)
        return not name or is_owner or (is_id and not are_flags)
    if is_owner and all(cells) and are_distinct(cells) and not are_flags:
        return True
    are_stars = body.holds_stars(index, index + 1) and not any(map(is_word, cells))
    return bool(name) and _is_about_lines(name) and not are_stars


def with_corner(sample: Sample) -> list[Row]:
    """The rows, with the blank corner cell that R leaves out of a header."""
    top, body = sample.top, sample.body
    if top.cells[0] and {row.width for row in body.rows} == {top.width + 1} and body.width > top.width:
        return [Row(top.line, ["", *top.cells], top.width + 1), *body.rows]
    return sample.rows


def propose(body: Body, reading: Reading) -> None:
    """Settle the column of ids, the columns that hold no ratings, and what the numbers are."""
    reading.uses = dict.fromkeys(_margins(body), "") | reading.uses
    _find_ids(body, reading)
    grid = body.grid.of_items(reading.uses)
    _refuse_unnamed_columns(body, grid)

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
    marks = values.codes_for_missing(seen, needs_a_mark=is_full and not reading.missing)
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


def _find_ids(body: Body, reading: Reading) -> None:
    """Find the column that names the lines. Others that describe them, such as a town, have no use."""
    first = first_column(body, reading)
    about = _describing(body.names if body.header else [], body.top, first, reading.missing or [])
    about = [index for index in about if index not in reading.uses]
    are_all_words = len(about) >= min(body.width - first, _MOST_DESCRIBING)
    about = about[:1] if are_all_words else about  # then they stand for the ratings, and are refused

    if not take_given_ids(body, reading):
        filled = [index for index in about if body.examples(index)]
        labels = list(map(body.name, filled))
        named = names.find_owner(labels) if body.shape == "wide" else names.find("item", labels)
        ids = [] if named is None else [filled[named]]
        ids += [at for at in reversed(filled) if body.header and names.key(body.name(at)) in names.ROW_NAMES]
        ids += [first] if first in filled and not _is_trait(body.name(first)) else []
        if ids:
            reading.uses[ids[0]] = "user"
        elif first not in about and not body.top.holds_flags(first):
            raise ask_about_first_column(body, reading)
    reading.uses = dict.fromkeys(about, "") | reading.uses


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
    given = labels.texts.take(labels.codes).to_pandas()
    count = given.groupby(given).cumcount() + 1
    is_again = (count > 1) & (given != "")
    if not is_again.any():
        return labels
    renamed = given[is_again] + " (" + count[is_again].astype(str) + ")"
    entries.note(f"Names that repeat are kept apart: {listed(renamed, 5)}.")
    return Column.of(given.mask(is_again, renamed))


def _hint(body: Body, reading: Reading) -> str | None:
    """Orders hold quantities, not stars. So does a pivot table with "Sum of ..." in its corner or just above."""
    above = [row.cell(body.first) for row in body.table.head(most=30) if row.line < body.start][-2:]
    if any(re.match("(?i)(Sum|Count) of (?!Rating|Stars|Score)", cell) for cell in above):
        return "count"
    return {"baskets": "count", "customers": "either"}.get(names.who(body.name(reading.column("user"))))
