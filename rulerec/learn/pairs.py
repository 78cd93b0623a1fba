"""Lesson 9: every pair of items that shares baskets, with the library's test and interval for each."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Floats, Ints, Objects
from rulerec.data.ratings import Ratings
from rulerec.learn.words import Formula, Over
from rulerec.mining import significance
from rulerec.mining.measures import measures

LEAST_COUNT = 2  # one basket is no pattern


class Pair(NamedTuple):
    """Two items, and the baskets with both, with each, and in all. Its figures hold in both directions."""

    left: str
    right: str
    both: int
    with_left: int
    with_right: int
    size: int

    def __str__(self) -> str:
        return f"{self.left} ⇒ {self.right}"

    @property
    def counts(self) -> tuple[int, int, int, int]:
        return self.both, self.with_left, self.with_right, self.size

    @property
    def lift(self) -> float | None:
        """None if one of the items is in no basket."""
        if not self.with_left or not self.with_right:
            return None
        return float(measures([self.both], [self.with_left], [self.with_right], self.size, "lift")["lift"][0])

    @property
    def p(self) -> float:
        return float(significance.p_values(*self.counts))

    @property
    def lift_bounds(self) -> tuple[float, float]:
        low, high = significance.lift_bounds(*self.counts)
        return float(low), float(high)

    @property
    def expected(self) -> Formula:
        words = Over("baskets with the left × with the right", "all baskets")
        numbers = Over(f"{self.with_left} × {self.with_right}", self.size)
        return Formula("expected count", (words,), (numbers,), self.with_left * self.with_right / self.size)

    @property
    def chances(self) -> dict[int, float]:
        """For each number of baskets that the two could share, how often a shuffle gives just that."""
        fewest = max(self.with_left + self.with_right - self.size, 0)
        shared = np.arange(fewest, min(self.with_left, self.with_right) + 2)
        at_least = significance.p_values(shared, self.with_left, self.with_right, self.size)
        return dict(zip(shared[:-1].tolist(), (-np.diff(at_least)).tolist(), strict=True))

    def times(self, copies: int) -> Pair:
        """The same shares, in so many times the baskets."""
        return Pair(self.left, self.right, *(count * copies for count in self.counts))


@dataclass(frozen=True, eq=False)
class Baskets:
    likes: sparse.csr_array  # baskets × items
    names: Objects

    @classmethod
    def of(cls, ratings: Ratings, rows: Ints | None = None) -> Baskets:
        return cls(ratings.likes if rows is None else ratings.likes[rows], ratings.labels)

    @property
    def size(self) -> int:
        return self.likes.shape[0]

    @cached_property
    def item_counts(self) -> Ints:
        return np.bincount(self.likes.indices, minlength=len(self.names))

    @property
    def n_pairs(self) -> int:
        """How many pairs could have been found: those of all the items that are in a basket."""
        return math.comb(np.count_nonzero(self.item_counts), 2)

    def pair(self, left: str, right: str) -> Pair:
        names = self.names.tolist()
        holds = self.likes[:, [names.index(left), names.index(right)]].toarray() > 0
        with_left, with_right = holds.sum(axis=0).tolist()
        return Pair(left, right, int(holds.all(axis=1).sum()), with_left, with_right, self.size)

    def corrected(self, pair: Pair) -> float:
        return float(significance.adjusted(pair.p, self.n_pairs))

    def by_lift(self, n: int) -> list[Pair]:
        return self._best(measures(*self._counts, "lift")["lift"], n)

    def by_lower_bound(self, n: int) -> list[Pair]:
        """Of the pairs that are real after the correction."""
        is_real = (
            significance.adjusted(significance.p_values(*self._counts), self.n_pairs)
            <= significance.SIGNIFICANCE
        )
        low, _ = significance.lift_bounds(*self._counts)
        return self._best(np.where(is_real, low, 0), n)

    @cached_property
    def _shared(self) -> tuple[Ints, Ints, Ints]:
        """The two items of each pair, the rarer first, and the baskets that they share."""
        shared = sparse.triu(self.likes.T @ self.likes, 1, "csr").sorted_indices().tocoo()
        enough = shared.data >= LEAST_COUNT
        first, second = shared.row[enough], shared.col[enough]
        swap = self.item_counts[second] < self.item_counts[first]
        return np.where(swap, second, first), np.where(swap, first, second), shared.data[enough].astype(int)

    @property
    def _counts(self) -> tuple[Ints, Ints, Ints, int]:
        left, right, both = self._shared
        return both, self.item_counts[left], self.item_counts[right], self.size

    def _best(self, values: Floats, n: int) -> list[Pair]:
        """The pairs with the highest values above 0. Of equal ones, that with more baskets comes first."""
        left, right, both = self._shared
        best = np.lexsort((-both, -values.round(9)))[: min(n, np.count_nonzero(values))]
        counts = self.item_counts.tolist()
        return [
            Pair(self.names[x], self.names[y], shared, counts[x], counts[y], self.size)
            for x, y, shared in zip(left[best], right[best], both[best].tolist(), strict=True)
        ]


def p_text(p: float) -> str:
    return "under 0.0001" if p < 0.0001 else f"{p:.2g}"
