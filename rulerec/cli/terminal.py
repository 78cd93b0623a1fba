"""What people see: tables on standard output, and notes and progress on standard error."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from rulerec.cli.flags import READING_FLAGS, as_typed

if TYPE_CHECKING:
    import pandas as pd

    from rulerec.importing.questions import AmbiguousFileError

# Control characters, line separators, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MOST_WRAPPED_ROWS = 200
_WIDEST_UNWRAPPED = 14
_MOST_CHOICES = 20
_LOG_SECONDS = 5


def visible(text: object) -> str:
    """Spells out control characters, with which a title could move the cursor or rewrite the screen."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def note(text: object) -> None:
    """Print a remark to standard error, where it stays out of a pipe."""
    print(*map(visible, str(text).split("\n")), sep="\n", file=sys.stderr)


def question_text(asked: AmbiguousFileError) -> str:
    """The reader's question, the start of the file, and the flags that give each answer."""
    shown = asked.choices[:_MOST_CHOICES]
    typed = [as_typed(choice.options, READING_FLAGS) for choice in shown]
    width = max(map(len, typed))
    preview = asked.preview.iloc[:8, :8].reset_index(drop=asked.preview.index.name is None)
    lines = [asked.question, "", *_plain_lines([preview]), "", "Run it again with one of:"]
    for flags, choice in zip(typed, shown, strict=True):
        outcome = f" → {choice.gives}" if choice.gives else ""
        lines.append(f"  {flags:<{width}}  {visible(choice.label + outcome)}")
    if len(asked.choices) > len(shown):
        lines.append(f"  and {len(asked.choices) - len(shown)} more values of {READING_FLAGS[asked.option]}")
    return "\n".join(lines)


@contextmanager
def progress(label: str, *, beside_output: bool = False) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line every few seconds in a log. Rows on the screen are progress enough."""
    if sys.stderr.isatty():
        columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        quiet = beside_output and sys.stdout.isatty()
        options: dict[str, Any] = {"transient": True, "redirect_stdout": False, "disable": quiet}
        with Progress(*columns, console=Console(stderr=True), **options) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    due = time.monotonic() + _LOG_SECONDS
    last_line = ""

    def log(done: int, total: int) -> None:
        nonlocal due, last_line
        if not total or time.monotonic() < due:
            return
        line = f"{label}: {done / total:.0%}"
        if line != last_line:
            note(line)
            due = time.monotonic() + _LOG_SECONDS
            last_line = line

    yield log


def print_table(frames: Iterable[pd.DataFrame], *, streamed: bool = False) -> None:
    """Print a table wrapped to the terminal. In a pipe, or if it is `streamed` or long, each row is one line."""
    if sys.stdout.isatty() and not streamed:
        frames = list(frames)
        if len(frames) == 1 and 0 < len(frames[0]) <= _MOST_WRAPPED_ROWS:
            console, table = Console(), _wrapped(frames[0])
            narrowest = sum((column.width or _WIDEST_UNWRAPPED) + 2 for column in table.columns) - 2
            if narrowest <= console.width:  # otherwise Rich would cut the digits off
                console.print(table)
                return
    for line in _plain_lines(frames):
        print(line)


def _wrapped(frame: pd.DataFrame) -> Table:
    """A Rich table in which long text wraps, and short columns keep their width."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    columns = _cells(frame)
    for name, cells, right in zip(frame.columns, columns, _is_number(frame), strict=True):
        heading = visible(name)
        width = max(map(cell_len, [*cells, *heading.split()]))
        table.add_column(
            Text(heading),
            justify="right" if right else "left",
            overflow="fold",
            width=width if width <= _WIDEST_UNWRAPPED else None,
        )
    for row in zip(*columns, strict=True):
        table.add_row(*map(Text, row))
    return table


def _plain_lines(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    """The headings, then a line for each row. Columns widen as longer cells come."""
    widths: list[int] = []
    for frame in frames:
        if frame.empty:
            continue
        columns, right = _cells(frame), _is_number(frame)
        names = [visible(name) for name in frame.columns]
        first = not widths
        widths = [
            max(width, *map(cell_len, cells))
            for width, cells in zip(widths or map(cell_len, names), columns, strict=True)
        ]
        if first:
            yield _line(names, widths, right)
        for row in zip(*columns, strict=True):
            yield _line(row, widths, right)


def _line(cells: Sequence[str], widths: list[int], right: list[bool]) -> str:
    """The cells padded to their widths, on the left where `right` says so."""
    padded = []
    for cell, width, is_number in zip(cells, widths, right, strict=True):
        room = " " * (width - cell_len(cell))
        padded.append(room + cell if is_number else cell + room)
    return "  ".join(padded).rstrip()


def _is_number(frame: pd.DataFrame) -> list[bool]:
    """For each column, whether it holds numbers."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    """Each column as text that is safe to print."""

    def texts(column: pd.Series) -> list[str]:
        cells = _decimals(column) if column.dtype.kind == "f" else map(visible, column)
        return ["" if blank else cell for cell, blank in zip(cells, column.isna(), strict=True)]

    return [texts(column) for _, column in frame.items()]


def _decimals(column: pd.Series) -> list[str]:
    """Three decimals, or five if three would show a number as 0. A smaller one, such as a p-value, has an exponent."""
    places = 5 if column.abs().between(0, 0.0005, inclusive="neither").any() else 3
    return [f"{value:.0e}" if 0 < abs(value) < 0.000005 else f"{value:.{places}f}" for value in column]
