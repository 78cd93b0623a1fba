"""The account of an import: what became of every row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints

_RUNS_SHOWN = 8


@dataclass(repr=False)
class ImportSummary:
    """`merged`, `dropped` and `skipped` hold line numbers; for a frame, its rows counted from 1.

    `kept`, `merged` and `dropped` count in `unit`: rows, or entries where a line holds several.
    `skipped` lines hold no entry: titles, column names, empty lines and totals.
    """

    kept: int
    merged: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    dropped: dict[str, Ints] = field(default_factory=dict)
    skipped: dict[str, Ints] = field(default_factory=dict)
    unit: str = "row"
    like_rule: str = ""
    notes: list[str] = field(default_factory=list)  # how the file was read, in sentences
    columns: list[str] = field(default_factory=list)  # the names in a long table, to pick others from

    @property
    def total(self) -> int:
        return self.kept + len(self.merged) + sum(len(lines) for lines in self.dropped.values())

    def skip(self, reason: str, lines: Ints) -> None:
        if len(lines):
            self.skipped[reason] = np.sort(np.concatenate([self.skipped.get(reason, lines[:0]), lines]))

    def to_frame(self) -> pd.DataFrame:
        """A row for each outcome: outcome, reason, count, unit, and the first of its lines as text."""
        groups = [("Merged", "the same user and item again; the latest stands", self.merged, self.unit)]
        groups += [("Dropped", reason, lines, self.unit) for reason, lines in self.dropped.items()]
        groups += [("Skipped", reason, lines, "line") for reason, lines in self.skipped.items()]
        rows = [("Kept", "", self.kept, _plural(self.unit, self.kept), "")]
        rows += [
            (outcome, reason, len(lines), _plural(unit, len(lines)), _runs(lines))
            for outcome, reason, lines, unit in groups
            if len(lines)
        ]
        return pd.DataFrame(rows, columns=["outcome", "reason", "count", "unit", "lines"])

    def __repr__(self) -> str:
        text = [*self.notes, self.like_rule]
        for outcome, reason, count, unit, lines in self.to_frame().to_numpy():
            where = f" ({reason}): {'line' if lines.isdigit() else 'lines'} {lines}" if reason else ""
            text.append(f"{outcome} {count:,} {unit}{where}.")
        return "\n".join(filter(None, text))


def _plural(unit: str, count: int) -> str:
    return unit if count == 1 else "entries" if unit == "entry" else unit + "s"


def _runs(lines: Ints) -> str:
    """As in "2, 5–9, 14 and 120 more"."""
    lines = np.sort(lines)
    lines = lines[np.append(True, lines[1:] != lines[:-1])]
    ends = np.append(np.flatnonzero(np.diff(lines) > 1), len(lines) - 1)[:_RUNS_SHOWN]
    starts = np.append(0, ends[:-1] + 1)
    runs = [str(a) if a == b else f"{a}–{b}" for a, b in zip(lines[starts], lines[ends], strict=True)]
    more = len(lines) - 1 - ends[-1]
    return ", ".join(runs) + (f" and {more:,} more" if more else "")
