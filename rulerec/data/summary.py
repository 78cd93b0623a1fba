"""The account of an import: what became of every row."""

from dataclasses import dataclass, field

import numpy as np

from rulerec.core.arrays import Ints


@dataclass
class ImportSummary:
    """`merged` and `dropped` hold line numbers; for a frame, its rows counted from 1."""

    kept: int
    merged: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    dropped: dict[str, Ints] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return self.kept + len(self.merged) + sum(len(lines) for lines in self.dropped.values())
