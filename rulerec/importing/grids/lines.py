"""What the shapes with many entries to a line share: one column may name the lines, and the others hold items."""

import itertools

import numpy as np

from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID, Column
from rulerec.importing.entries import Entries
from rulerec.importing.files.table import FrameTable
from rulerec.importing.grids.grid import Grid
from rulerec.importing.grids.sample import are_distinct
from rulerec.importing.options import Reading
from rulerec.importing.questions import AmbiguousFileError, Answers, listed


def first_column(body: Body, reading: Reading) -> int:
    """The first column that is not left out."""
    return next(index for index in itertools.count(body.first) if reading.uses.get(index) != "")


def take_given_ids(body: Body, reading: Reading) -> bool:
    """Whether the options say which column names the lines, if any does. If so, it gets its role."""
    first = first_column(body, reading)
    if reading.id_column and reading.column("user") is None:
        reading.uses.setdefault(first, "user")
    return reading.id_column is not None or first in reading.uses or reading.column("user") is not None


def ask_about_first_column(body: Body, reading: Reading) -> AmbiguousFileError:
    """The question whether the first column names the lines."""
    shape, first = {"shape": body.shape}, first_column(body, reading)
    found = f"The first column of {body.file} starts with {listed(body.examples(first)[:3])}."
    answers: Answers = {
        "It names its line": shape | {"id_column": True},
        "It holds data, like the others": shape | {"id_column": False},
        "Something else: leave it out": shape | {"id_column": False} | body.giving(reading, "", first),
    }
    if body.shape != "baskets" and not are_distinct(body.examples(first)):  # a matrix has a line for each id
        answers = dict(reversed(answers.items()))
    return AmbiguousFileError(f"{found} What is it?", "id_column", answers, first)


def line_ids(body: Body, reading: Reading) -> Column:
    """An id for each line."""
    if (ids := reading.column("user")) is not None:
        return body.grid.column(ids).blanked(NO_ID)
    if isinstance(body.table, FrameTable) and body.table.keeps_types:
        return Column.of(body.table.frame.index.to_series()).take(body.grid.lines - 1)
    return Column.counting(len(body.grid.lines))


def as_entries(body: Body, reading: Reading, grid: Grid, use: str, if_none: str) -> Entries:
    """An entry for each cell of the grid. Lines with none are skipped, for the reason `if_none`."""
    users = line_ids(body, reading).take(grid.rows)
    entries = Entries(grid.lines[grid.rows], {"user": users, "item": grid.cells}, who="baskets")
    entries.summary.unit = "entry"
    entries.summary.skip(if_none, grid.lines[np.bincount(grid.rows, minlength=len(grid.lines)) == 0])
    if (ids := reading.column("user")) is not None:
        entries.note(f"Each line is named in {body.label(ids)}.")
    elif not body.table.keeps_types:
        entries.note("The lines have no ids, so they are numbered from 1.")
    words = {"item": use, "user": "ids"}
    columns = range(body.first, len(body.names))
    entries.account_for_columns(
        body, {index: words.get(reading.uses.get(index, "item"), "") for index in columns}
    )
    return entries
