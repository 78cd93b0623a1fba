"""What people see: tables on standard output, and notes and progress on standard error."""

from __future__ import annotations

import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from rulerec.cli.options import READING_FLAGS

if TYPE_CHECKING:
    import pandas as pd

    from rulerec.data.readers.questions import AmbiguousFileError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_ARGUMENT = re.compile(r"""(?<![\w'"“/.-])([a-z_]+)(?:=|( option)\b|(?![\w'"”/-]|\.\w))""")
_MOST_WRAPPED_ROWS = 200
_WIDEST_UNWRAPPED = 14
_MOST_CHOICES = 20
_LOG_SECONDS = 5


def visible(text: object) -> str:
    """Spells out control characters, with which a title could move the cursor or rewrite the screen."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object) -> None:
    print(visible(text))


def note(text: object) -> None:
    print(*map(visible, str(text).split("\n")), sep="\n", file=sys.stderr)


def with_flags(message: str, flags: Mapping[str, str]) -> str:
    """A library message, with each argument that it names written as a flag."""

    def rewrite(found: re.Match[str]) -> str:
        name, is_set = found[1], found[0].endswith("=")
        starts_a_check = found.start() == 0 and message.startswith(f"{name} must ")
        if name not in flags or not ("_" in name or is_set or found[2] or starts_a_check):
            return found[0]
        return flags[name] + (" " if is_set else found[2] or "")

    return _ARGUMENT.sub(rewrite, message)


def question_text(asked: AmbiguousFileError) -> str:
    answers = [(_as_flags(choice.options), choice.label) for choice in asked.choices[:_MOST_CHOICES]]
    preview = asked.preview.iloc[:8, :8].reset_index(drop=asked.preview.index.name is None)
    width = max(len(flags) for flags, _ in answers)
    lines = [
        asked.question,
        "",
        *_plain_lines([preview]),
        "",
        "Run it again with one of:",
    ]
    lines += [f"  {flags:<{width}}  {visible(label)}" for flags, label in answers]
    if len(asked.choices) > len(answers):
        lines.append(
            f"  and {len(asked.choices) - len(answers)} more values of {READING_FLAGS[asked.option]}"
        )
    return "\n".join(lines)


def _as_flags(options: Mapping[str, Any]) -> str:
    words = []
    for name, value in options.items():
        flag = READING_FLAGS[name]
        if value is True:
            words.append(flag)
        elif value is False or (name == "missing" and not value):
            words.append("--month-first" if name == "day_first" else f"--no-{flag[2:]}")
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flag, str(each)]
    return shlex.join(words)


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

    def log(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            note(f"{label}: {done / total:.0%}")

    yield log


def print_table(frames: Iterable[pd.DataFrame], *, whole: bool = True) -> None:
    """Wrapped to the terminal. In a pipe or a long listing each row is one line, printed as it comes."""
    if whole and sys.stdout.isatty():
        frames = list(frames)
        if len(frames) == 1 and 0 < len(frames[0]) <= _MOST_WRAPPED_ROWS:
            console, table = Console(), _wrapped(frames[0])
            # Rich would cut the digits off a table that is too wide.
            if sum((column.width or _WIDEST_UNWRAPPED) + 2 for column in table.columns) - 2 <= console.width:
                console.print(table)
                return
    for line in _plain_lines(frames):
        print(line)


def _wrapped(frame: pd.DataFrame) -> Table:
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
    padded = []
    for cell, width, is_number in zip(cells, widths, right, strict=True):
        room = " " * (width - cell_len(cell))
        padded.append(room + cell if is_number else cell + room)
    return "  ".join(padded).rstrip()


def _is_number(frame: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    def texts(column: pd.Series) -> list[str]:
        show = "{:.3f}".format if column.dtype.kind == "f" else visible
        return ["" if blank else show(value) for value, blank in zip(column, column.isna(), strict=True)]

    return [texts(column) for _, column in frame.items()]
