"""A basket on each line: ragged or padded, perhaps after an id."""

import itertools
import re
import string
from collections import Counter

import numpy as np

from rulerec.importing import limits, names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import Column, is_numeral, is_word, nearly_all, number
from rulerec.importing.entries import BRACKETS, Entries, list_mark, split_lists
from rulerec.importing.grids.grid import Grid
from rulerec.importing.grids.lines import as_entries, ask_about_first_column, first_column, take_given_ids
from rulerec.importing.grids.sample import Sample, are_distinct, numbered
from rulerec.importing.options import Reading
from rulerec.importing.questions import AmbiguousFileError, quoted

# R and pandas can pad short baskets with a word.
_PADS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "NULL", "null", "-", "?")


def are_evident(sample: Sample) -> bool:
    """Whether the lines differ in length, and any place can hold any item. A table's columns each have their own."""
    first = sample.first
    if sample.is_numbers_under_names:
        return False
    if has_slots(sample):
        return True
    if sample.n_roles > 1:  # "order,items", and lines that run on
        return sample.body.is_ragged and len(sample.top.cells) == first + 2
    if sample.holds_values(first + 1):  # as in FIMI files, and unlike in rows of ratings that are cut short
        lengths = Counter(len(row.cells) for row in sample.rows)
        are_varied = (
            len(lengths) > 2 and max(lengths.values()) <= len(sample.rows) / 2
        ) or sample.width > first + 4
        are_ids = all(map(str.isdigit, Sample(sample.rows[len(sample.rows) // 2 :]).filled()))
        return sample.is_ragged and are_varied and are_ids and sample.share_repeating(first + 1) <= 0.25
    return sample.is_ragged and _are_mixed(sample)


def are_likely(sample: Sample) -> bool:
    """Whether no table has this outline, or the words change places from line to line."""
    if sample.width == sample.first + 1 or (sample.is_ragged and not sample.has_table_header):
        return True
    return sample.width > sample.first + 2 and _are_mixed(sample) and sample.share_repeating() < 0.5


def _are_mixed(sample: Sample) -> bool:
    """Whether a word stands in more than one column."""
    placed = {(cell.strip("[]{}"), place) for row in sample.rows for place, cell in enumerate(row.cells)}
    return not are_distinct([cell for cell, _ in placed if is_word(cell)])


def has_slots(sample: Sample) -> bool:
    """Whether the header ends in "Item 1, Item 2, …", over names of items, or those and then flags."""
    slots = numbered(sample.top.cells)
    if not slots or sample.body.holds_values(slots[-1], slots[-1] + 1) or sample.body.holds_values(slots[0]):
        return False
    in_slots = Sample([row._replace(cells=[row.cell(index) for index in slots]) for row in sample.body.rows])
    return sample.body.holds_flags(slots[-1] + 1, len(sample.top.cells)) and in_slots.share_repeating() < 0.5


def ask_about_title(name: str, sample: Sample) -> None:
    """A title is followed by an empty line, or is words above numbers. So can a rare basket be."""
    rows = sample.rows
    breaks = [index for index in range(1, len(rows)) if rows[index].line > rows[index - 1].line + 1]
    words = [index + 1 for index, row in enumerate(rows) if not all(map(is_numeral, filter(None, row.cells)))]
    blanks = [row.width - len(row.cells) for row in rows]  # at the end, as a spreadsheet pads a title
    if max(blanks[1:], default=0) < min(blanks[0], 2):
        end = 1
    elif 0 < len(breaks) <= 2:
        end = breaks[0]
    else:
        end = words[-1] if words and not sample.header else 0
    if 0 < end <= min(10, len(rows) / 2) and not Sample(rows[:end]).filled() & Sample(rows[end:]).filled():
        line = rows[end].line
        raise AmbiguousFileError(
            f"{name} starts with {quoted(' '.join(rows[0].cells).strip())}, unlike the lines below. "
            "Is that a title or a basket?",
            "skip_lines",
            {f"A title: start at line {line}": {"skip_lines": line - 1}, "A basket": {"skip_lines": 0}},
        )


def has_header(sample: Sample) -> bool | None:
    """Whether the first row names the columns. None if that cannot be told."""
    top, body = sample.top, sample.body
    if sample.header is not None or not body.rows:
        return bool(sample.header)
    items = body.filled(sample.first + 1)
    slots = numbered(top.cells)
    if len(slots) < 2 or (len(slots) < len(top.cells) - sample.first - 1 and not has_slots(sample)):
        if any(cell in items for cell in top.cells):
            return False
        corner = top.cell(sample.first)
        spans_all = len(body.rows) >= 20 and len(top.cells) >= body.width and len(items) < len(body.rows)
        return names.has_role(corner) or names.key(corner) == "id" or (None if spans_all else False)
    stem = top.cells[slots[0]].rstrip(string.digits)
    if sum(item.rstrip(string.digits) == stem for item in items) <= len(items) / 2:
        return True
    # The items are numbered too. Only a padded table would have a header like this.
    return None if {row.width for row in sample.rows} == {len(top.cells)} else False


def propose(body: Body, reading: Reading) -> None:
    """Settle the column of ids, the padding, and whether a cell lists several items."""
    _find_ids(body, reading)
    grid = body.grid.of_items(reading.uses)
    # Padding fills a row to the end, as no item does.
    last = grid.cells.take(grid.places == grid.places.max(initial=0))
    pads = [word for word in _PADS if last.among([word]).sum() > max(1, len(grid.lines) / 3)]
    values.ask_about_missing(body, reading, grid.cells.occurrences(pads))
    if reading.split is None and len(grid.rows) and np.diff(grid.rows).all():  # no line has a second cell
        reading.split = list_mark(body, grid.cells.compact(), int(grid.places[0]))


def apply(body: Body, reading: Reading) -> Entries:
    """An entry for each item listed."""
    grid = body.grid.of_items(reading.uses)
    grid = grid._replace(cells=_bare_items(grid))
    grid = grid.take(~grid.cells.among(["", *(reading.missing or [])]))
    limits.BASKET_ITEMS.check(np.bincount(grid.rows, minlength=1).max(), f"A line of {body.file}")

    entries = as_entries(body, reading, grid, "items", "no items")
    name = body.name(reading.column("user"))
    entries.who = "customers" if names.has_role(name, "user") else "baskets"
    if len(entries.columns["user"].texts) < len(grid.lines) and not names.has_role(name, "order"):
        entries.columns["order"] = Column.counting(len(grid.lines)).take(grid.rows)  # an id has several lines
        entries.who = "customers"
    split_lists(body, reading, entries)
    return entries


def _bare_items(grid: Grid) -> Column:
    """Without the brackets of ['tea', 'jam'], and without the count in Orange's rice=2."""
    cells = grid.cells.compact()
    firsts = np.diff(grid.rows, prepend=-1) > 0
    lasts = np.roll(firsts, -1)
    if not firsts.all() and cells.matches(r"^[\[{]")[firsts].all() and cells.matches(r"[\]}]$")[lasts].all():
        cells = cells.replaced(BRACKETS)
    bare = cells.replaced(" ?=[0-9.]+$")
    counted = bare.take(cells.matches("=[0-9.]+$")).distinct()
    return bare if cells.among(counted).any() else cells  # with no bare "class", class=2 is an attribute


def _find_ids(body: Body, reading: Reading) -> None:
    """Find the column that names the lines, and the columns that hold neither ids nor items."""
    first, slots = first_column(body, reading), numbered(body.names)
    others = [index for index in range(first + 1, len(body.names)) if slots and index not in slots]
    named = [index for index in others if names.has_role(body.name(index), "user", "order")]
    found = dict.fromkeys(others, "")
    if take_given_ids(body, reading):
        pass
    elif named and not names.has_role(body.name(first), "user"):
        found |= {first: "", named[0]: "user"}
    elif _is_size(body, first) and len(body.top.rows) >= 5:
        reading.note(f"The numbers in {body.label(first)} are the sizes of the baskets.")
        found[first] = ""
    elif (is_id := first == body.first and _holds_ids(body, slots)) is None:
        raise ask_about_first_column(body, reading)
    elif is_id:
        found[first] = "user"
    reading.uses = found | reading.uses


def _is_size(body: Body, index: int) -> bool:
    sizes = [sum(map(bool, row.cells[index + 1 :])) for row in body.top.rows]
    return len(set(sizes)) < len(sizes) and nearly_all(
        np.equal(sizes, list(map(number, body.top.column(index))))
    )


def _holds_ids(body: Body, slots: list[int]) -> bool | None:
    first = body.first
    labels, items = body.examples(first), body.top.filled(first + 1)
    if not items or first in slots:
        return False
    if body.header and len(body.header.cells) > first + 1:
        corner = body.name(first)
        is_named = names.has_role(corner, "user", "order") or names.key(corner) in ("", "id")
        return True if is_named and not _is_size(body, first) else None
    if len(labels) > 2 and all(re.fullmatch("[0-9]{1,15}", label) for label in labels):
        if sum(map(is_numeral, items)) < len(items) / 2:  # numbers before words
            return are_distinct(labels) or None
        return None if all(int(a) < int(b) for a, b in itertools.pairwise(labels)) else False
    return None if _may_be_names(labels) and items.keys().isdisjoint(labels) else False


def _may_be_names(labels: list[str]) -> bool:
    are_codes = len(labels) > 1 and all(re.search("[0-9]", label) for label in labels)
    return are_codes or len(set(labels)) >= (3 if len(labels) >= 30 else 5)
