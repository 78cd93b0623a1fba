"""Rules as columns of arrays, so that a million can be filtered before any becomes a Python object."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_choice
from rulerec.mining import derive
from rulerec.mining.lattice import Lattice, distinct_rows
from rulerec.mining.policies import as_float, count_of

MEASURES = ("confidence", "support", "lift", "leverage", "conviction")

_BLOCK_RULES = 1 << 15
_SAMPLE_STEP = 16


# From the counts of both sides, the left side, the right side and all transactions. The names are mlxtend's.
_FORMULAS: dict[str, Callable[[Floats, Floats, Floats, int], Floats]] = {
    "antecedent support": lambda both, left, right, size: left / size,
    "consequent support": lambda both, left, right, size: right / size,
    "support": lambda both, left, right, size: both / size,
    "confidence": lambda both, left, right, size: both / left,
    "lift": lambda both, left, right, size: both * size / (left * right),
    "leverage": lambda both, left, right, size: (both * size - left * right) / size**2,
    "conviction": lambda both, left, right, size: np.where(
        both == left, np.inf, (size - right) * left / (size * (left - both))
    ),
}


def measures(
    counts: Ints, antecedent_counts: Ints, consequent_counts: Ints, size: int, *names: str
) -> dict[str, Floats]:
    """The named measures, or all of them."""
    both, left, right = (np.asarray(c, np.float64) for c in (counts, antecedent_counts, consequent_counts))
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: _FORMULAS[name](both, left, right, size) for name in names or _FORMULAS}


@dataclass(frozen=True, eq=False)
class RuleTable:
    """Items are ranks of the lattice. A rule is redundant if one with part of its left side is as confident."""

    lattice: Lattice
    antecedents: Ints
    consequents: Ints
    counts: Ints
    antecedent_counts: Ints
    redundant: Flags
    needs_efig: Flags  # its left side is not frequent, so the plain FIG has no node to read it from

    @classmethod
    def derive(cls, lattice: Lattice, include_empty: bool = False) -> RuleTable:
        members, subsets, lengths = lattice.members.T, lattice.subsets.T, lattice.lengths
        _, added_counts, added = lattice.added
        remainder_counts = np.append(lattice.counts, np.int32(lattice.rule_set.size))[subsets[0]]
        remainder_counts[added >= 0] = added_counts[added[added >= 0]]
        shortest = 1 if include_empty else 2
        n_rules = int((lengths * (lengths >= shortest)).sum())
        items, numbers = np.empty((len(members), n_rules), np.int32), np.empty((2, n_rules), np.int32)
        flags = np.empty((2, n_rules), bool)
        derive.rules(
            members, subsets, lengths, lattice.counts, remainder_counts, shortest, items, numbers, flags
        )
        return cls(lattice, items[:-1].T, items[-1], *numbers, *flags)

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Ints | Flags) -> RuleTable:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return RuleTable(self.lattice, *(column.T.take(rows, -1).T for column in self._columns))

    @property
    def _columns(self) -> list[np.ndarray]:
        return [getattr(self, column.name) for column in fields(self)[1:]]

    def _passing(self, test: Callable[[RuleTable], ArrayLike]) -> Flags:
        """The test of every rule, in blocks whose numbers stay in the processor's cache."""
        passed = np.empty(len(self), bool)
        for start in range(0, len(self), _BLOCK_RULES):
            block = slice(start, start + _BLOCK_RULES)
            passed[block] = test(RuleTable(self.lattice, *(column[block] for column in self._columns)))
        return passed

    @property
    def lengths(self) -> Ints:
        return (self.antecedents >= 0).sum(axis=1, dtype=np.int8) + 1

    def measures(self, *names: str) -> dict[str, Floats]:
        rule_set = self.lattice.rule_set
        return measures(
            self.counts, self.antecedent_counts, rule_set.counts.take(self.consequents), rule_set.size, *names
        )

    def fires(self, likes: Collection[Id], seen: Collection[Id]) -> Flags:
        """Whether someone likes the whole left side and has not met the right."""
        liked, unseen = self.lattice.flags(likes, padding=True), ~self.lattice.flags(seen)
        return self._passing(
            lambda rules: liked.take(rules.antecedents.T).all(axis=0) & unseen.take(rules.consequents)
        )

    def filter(
        self,
        *,
        left: Collection[Id] = (),
        right: Collection[Id] = (),
        lengths: Collection[int] = (),
        min_confidence: float = 0.0,
        min_support: float = 0.0,
        min_lift: float = 0.0,
        redundant: bool = True,
    ) -> RuleTable:
        """The rules that pass every test. `left` and `right` ask for any of their items on that side."""
        keep = np.ones(len(self), bool) if redundant else ~self.redundant
        if left:
            on_left = self.lattice.flags(left)
            keep &= self._passing(lambda rules: on_left.take(rules.antecedents.T).any(axis=0))
        if right:
            on_right = self.lattice.flags(right)
            keep &= self._passing(lambda rules: on_right.take(rules.consequents))
        if lengths:
            keep &= np.isin(self.lengths, list(lengths), kind="sort")
        if min_confidence:
            keep &= self._passing(
                lambda rules: rules.counts / rules.antecedent_counts >= as_float(min_confidence)
            )
        if min_support:
            keep &= self.counts >= count_of(min_support, self.lattice.rule_set.size)
        if min_lift:
            keep &= self._passing(lambda rules: rules.measures("lift")["lift"] >= as_float(min_lift))
        return self if keep.all() else self.take(keep)

    def best(self, by: str = "confidence", n: int | None = None) -> RuleTable:
        """The n best by a measure, best first. Ties go to the higher count, then the shorter rule."""
        check_choice("by", by, MEASURES)
        rules = self
        if n and len(self) > 4 * _SAMPLE_STEP * n:
            # The n-th best of a sample is a bar that the n best of all must reach.
            sample = self.take(np.arange(0, len(self), _SAMPLE_STEP)).best(by, n)
            bar, bar_count = sample.measures(by)[by][-1], sample.counts[-1]

            def reaches(block: RuleTable) -> Flags:
                values = block.measures(by)[by]
                return (values > bar) | ((values == bar) & (block.counts >= bar_count))

            rules = self.take(self._passing(reaches))
        return rules.take(np.lexsort((rules.lengths, -rules.counts, -rules.measures(by)[by]))[:n])

    def elsewhere(self, other: Lattice) -> pd.DataFrame:
        """The same rules counted in other transactions of the same catalog, and whether they are rules there."""
        own, there = self.lattice.rule_set, other.rule_set
        whole = np.column_stack([self.antecedents, self.consequents])
        counts, antecedent_counts = own.count(whole, there.rows), own.count(self.antecedents, there.rows)
        # An item without a rank there is too rare for any frequent itemset, whatever its minimum.
        never = there.size + 1
        minimums = np.append(np.append(there.minimums, never)[there.ranks()[own.items]], never)
        with np.errstate(invalid="ignore"):
            confidence = counts / antecedent_counts
        return pd.DataFrame(
            {
                "count": counts,
                "antecedent_count": antecedent_counts,
                "confidence": confidence,
                "is_rule": counts >= minimums[whole].min(axis=1, initial=never),
            }
        )

    def to_frame(self) -> pd.DataFrame:
        sides, which = distinct_rows(self.antecedents)  # many rules share one frozenset
        return pd.DataFrame(
            {
                "antecedents": self.lattice.to_frozensets(sides)[which],
                "consequents": self.lattice.singles[self.consequents],
                **self.measures(),
                "count": self.counts.astype(np.int64),
                "antecedent_count": self.antecedent_counts.astype(np.int64),
                "consequent_count": self.lattice.rule_set.counts[self.consequents].astype(np.int64),
                "redundant": self.redundant,
            },
            copy=False,
        )
