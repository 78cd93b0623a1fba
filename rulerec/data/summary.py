"""The account of an import: what became of every row."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.messages import Message

_RUNS_SHOWN = 8


@dataclass(repr=False)
class ImportSummary:
    """What became of every line, column, sheet and file. Print it, or call `to_frame`.

    Attributes
    ----------
    kept : int
        The number of ratings or likes.
    merged : numpy.ndarray
        The lines that a later one of the same user and item stands for. A frame's rows count from 1.
    dropped : dict
        For each reason, the lines of data that could not be used.
    skipped : dict
        For each reason, the lines that hold no entry: titles, column names, empty lines and totals.
    unit : str
        What `kept`, `merged` and `dropped` count: "row", or "entry" where a line holds several.
    like_rule : str
        What counts as a like, in a sentence.
    notes : list of str
        How the file was read, in sentences.
    columns : list of str
        The column names of a long table.
    uses : list of tuple
        Each column's name, and what it was used for, or "" if it was not.
    not_products : list of str
        Titles such as "POSTAGE", which the option `products_only` leaves out.
    paths : tuple of pathlib.Path
        The files on disk that were read.

    Examples
    --------
    >>> frame = pd.DataFrame({"user_id": ["ann", "ann", None], "item_id": ["tea", "tea", "jam"]})
    >>> summary = rr.Ratings.from_frame(frame).summary
    >>> summary.kept, summary.merged.tolist(), summary.dropped["no user"].tolist()
    (1, [1], [3])
    """

    kept: int
    merged: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    dropped: dict[str, Ints] = field(default_factory=dict)
    skipped: dict[str, Ints] = field(default_factory=dict)
    unit: str = "row"
    like_rule: str = ""
    notes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    uses: list[tuple[str, str]] = field(default_factory=list)
    not_products: list[str] = field(default_factory=list)
    paths: tuple[Path, ...] = ()

    @property
    def total(self) -> int:
        """Kept, merged and dropped together."""
        return self.kept + len(self.merged) + sum(len(lines) for lines in self.dropped.values())

    def skip(self, reason: str, lines: Ints) -> None:
        """Record lines that hold no entry."""
        if len(lines):
            self.skipped[reason] = np.sort(np.concatenate([self.skipped.get(reason, lines[:0]), lines]))

    def to_frame(self) -> pd.DataFrame:
        """A row for each outcome: outcome, reason, count, unit, and the first of its lines as text."""
        groups = [("Merged", "the same user and item again", self.merged, self.unit)]
        groups += [("Dropped", reason, lines, self.unit) for reason, lines in self.dropped.items()]
        groups += [("Skipped", reason, lines, "line") for reason, lines in self.skipped.items()]
        rows = [("Kept", "", self.kept, _plural(self.unit, self.kept), "")]
        rows += [
            (outcome, reason, len(lines), _plural(unit, len(lines)), _runs(lines))
            for outcome, reason, lines, unit in groups
            if len(lines)
        ]
        return pd.DataFrame(rows, columns=["outcome", "reason", "count", "unit", "lines"])

    @property
    def message(self) -> Message:
        """The whole account in words, a sentence to a line."""
        sentences = [*self.notes, self.like_rule]
        for outcome, reason, count, unit, lines in self.to_frame().to_numpy():
            where = f" ({reason}): {'line' if lines.isdigit() else 'lines'} {lines}" if reason else ""
            sentences.append(f"{outcome} {count:,} {unit}{where}.")
        parts: list[str] = []
        for sentence in filter(None, sentences):
            parts += ["\n", sentence]  # not str.join, which would forget the settings that a note names
        return Message(*parts[1:])

    def __repr__(self) -> str:
        return str(self.message)


def _plural(unit: str, count: int) -> str:
    if count == 1:
        return unit
    return "entries" if unit == "entry" else f"{unit}s"


def _runs(lines: Ints) -> str:
    """As in "2, 5–9, 14 and 120 more"."""
    lines = np.sort(lines)
    lines = lines[np.append(True, lines[1:] != lines[:-1])]
    ends = np.append(np.flatnonzero(np.diff(lines) > 1), len(lines) - 1)[:_RUNS_SHOWN]
    starts = np.append(0, ends[:-1] + 1)
    runs = [str(a) if a == b else f"{a}–{b}" for a, b in zip(lines[starts], lines[ends], strict=True)]
    more = len(lines) - 1 - ends[-1]
    return ", ".join(runs) + (f" and {more:,} more" if more else "")
