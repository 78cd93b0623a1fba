"""Pairs of items, as the miner counts them, with the test and the interval of each. For lessons 4 and 9."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Ints, Objects
from rulerec.data.ratings import Ratings
from rulerec.learn.formulas import Formula, Over
from rulerec.mining import significance
from rulerec.mining.measures import measures
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori
from rulerec.mining.rules import RuleTable

LEAST_COUNT = 2  # one basket is no pattern
STRONG_LIFT = 1.5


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
    def items(self) -> frozenset[str]:
        return frozenset([self.left, self.right])

    @property
    def counts(self) -> tuple[int, int, int, int]:
        return self.both, self.with_left, self.with_right, self.size

    @property
    def has_lift(self) -> bool:
        """Whether each item is in some basket."""
        return bool(self.with_left and self.with_right)

    @property
    def lift(self) -> float:
        return float(measures([self.both], [self.with_left], [self.with_right], self.size, "lift")["lift"][0])

    @property
    def is_strong(self) -> bool:
        return self.lift >= STRONG_LIFT

    @property
    def p(self) -> float:
        return float(significance.p_values(*self.counts))

    def corrected_p(self, n_pairs: int) -> float:
        """The p-value, if the pair was picked from so many."""
        return float(significance.adjusted(self.p, n_pairs))

    def is_real(self, n_pairs: int) -> bool:
        return self.corrected_p(n_pairs) <= significance.SIGNIFICANCE

    @property
    def lift_bounds(self) -> tuple[float, float]:
        low, high = significance.lift_bounds(*self.counts)
        return float(low), float(high)

    @property
    def expected(self) -> Formula:
        words = Over("baskets with the left × with the right", "all baskets")
        numbers = Over(f"{self.with_left} × {self.with_right}", self.size)
        return Formula("expected count", words, numbers, self.with_left * self.with_right / self.size)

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
class Pairs:
    """The pairs in some baskets. Each stands once, as the rule that starts from its rarer item."""

    likes: sparse.csr_array  # baskets × items
    names: Objects
    least_count: int = LEAST_COUNT  # a pair in fewer baskets is not listed

    @classmethod
    def of(cls, ratings: Ratings, least_count: int = LEAST_COUNT) -> Pairs:
        return cls(ratings.likes, ratings.labels, least_count)

    @property
    def n_items(self) -> int:
        """How many items are in a basket."""
        return len(np.unique(self.likes.indices))

    @property
    def n_possible(self) -> int:
        """How many pairs could have been found."""
        return math.comb(self.n_items, 2)

    def named(self, left: str, right: str) -> Pair:
        """Any two items, even if they never meet."""
        names = self.names.tolist()
        holds = self.likes[:, [names.index(left), names.index(right)]].toarray() > 0
        with_left, with_right = holds.sum(axis=0).tolist()
        return Pair(left, right, int(holds.all(axis=1).sum()), with_left, with_right, len(holds))

    def by_lift(self, n: int | None = None) -> list[Pair]:
        return self._listed(self._rules.best("lift", n))

    def by_lower_bound(self, n: int) -> list[Pair]:
        """Of the pairs that are real after the correction."""
        corrected = significance.adjusted(self._rules.measure("p_value"), self.n_possible)
        return self._listed(self._rules.take(corrected <= significance.SIGNIFICANCE).best("lift_low", n))

    @cached_property
    def _rules(self) -> RuleTable:
        """In the order of the items, which then settles ties."""
        rules = mine(self.likes, Apriori(0), 2, min_count=self.least_count).rule_table
        left, right = _columns(rules)
        is_tied = rules.antecedent_counts == rules.consequent_counts
        from_rarer = np.where(is_tied, left < right, rules.antecedent_counts < rules.consequent_counts)
        order = np.lexsort((np.maximum(left, right), np.minimum(left, right)))
        return rules.take(order[from_rarer[order]])

    def _listed(self, rules: RuleTable) -> list[Pair]:
        lefts, rights = (self.names[columns] for columns in _columns(rules))
        counts = np.column_stack([rules.counts, rules.antecedent_counts, rules.consequent_counts]).tolist()
        return [
            Pair(left, right, both, with_left, with_right, rules.rule_set.size)
            for left, right, (both, with_left, with_right) in zip(lefts, rights, counts, strict=True)
        ]


def _columns(rules: RuleTable) -> tuple[Ints, Ints]:
    """The column of each rule's left item, and of its right one."""
    left, right = rules.rule_set.items[rules.members].reshape(-1, 2).T
    return left, right


def p_text(p: float) -> str:
    return "under 0.0001" if p < 0.0001 else f"{p:.2g}"
