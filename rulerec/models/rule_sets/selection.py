"""The rules that are asked for out of a rule set, in their order. Every view and download shows one of these."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_count
from rulerec.data.ratings import Ratings
from rulerec.mining.rules import RuleTable

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The rules that pass a filter, as `Rules.select` gives them. Its length is its number of rows.

    Attributes
    ----------
    passing : RuleTable
        All that pass, including those that are folded under another's row.
    limit : str
        Why more rules may pass than were found, or "" if these are all.
    """

    ratings: Ratings
    key: Hashable  # equal for as long as the rows are, in whatever order
    passing: RuleTable
    under: Ints  # for each passing rule, the position of the one whose row it shares
    rows: Ints  # the positions of the rules that have a row
    limit: str
    by: str | None = None  # None keeps the order of `passing`
    reverse: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Selection: {len(self.passing):,} rules in {len(self):,} rows>"

    @property
    def table(self) -> RuleTable:
        """The rules that have a row, unsorted."""
        return self.passing.take(self.rows)

    def first_rows(self, n: int | None = None) -> Ints:
        """The positions in `passing` of the first `n` rows."""
        if self.by is None:
            return self.rows[:: -1 if self.reverse else 1][:n]
        return self.rows[self.table.ranking(self.by, n, reverse=self.reverse)]

    def first(self, n: int) -> Selection:
        """Only the first `n` rows."""
        check_count("n", n, 0)
        return replace(self, key=(self.key, self.by, self.reverse, n), rows=np.sort(self.first_rows(n)))

    def within(self, **bounds: float) -> Selection:
        """Only the rows inside some bounds, such as `min_lift=2`. Unlike a filter, it unfolds no rule."""
        if not bounds:
            return self
        inside = self.table.assign(row=self.rows).filter(**bounds)  # type: ignore[arg-type]
        return replace(self, key=(self.key, repr(bounds)), rows=inside.extras["row"])

    def folded_under(self, rows: Ints) -> Ints:
        """The positions of the other rules that share these rows."""
        is_asked = np.zeros(len(self.passing), bool)
        is_asked[rows] = True
        return np.flatnonzero(is_asked[self.under] & ~is_asked)

    def to_frame(self, *, folded: bool = False) -> pd.DataFrame:
        """The rows in their order, with a column for the measure that sorts them.

        With `folded`, the rules that are folded under them follow.
        """
        rows = self.first_rows()
        rules = self.passing.take(np.concatenate([rows, self.folded_under(rows)]) if folded else rows)
        frame = rules.to_frame()
        if self.by:
            frame[self.by] = rules.measure(self.by)
        return frame

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from these rows in this order, such as a picture. It is kept with the data."""
        return self.ratings.derived.get((self.key, self.by, self.reverse, key), compute)
