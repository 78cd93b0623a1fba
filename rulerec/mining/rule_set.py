"""A rule set in compact form: its items' thresholds and bitsets, from which any itemset can be counted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Ints, Objects
from rulerec.core.errors import BudgetError
from rulerec.core.messages import Message, Setting
from rulerec.mining import derive, kernel
from rulerec.mining.policies import Apriori, Policy, Tally, minimum_counts

_BLOCK_ROWS = 8192


class Transactions(NamedTuple):
    """Baskets as the index arrays of a sparse matrix, whose columns are `item_ids`."""

    indptr: Ints
    indices: Ints
    item_ids: Objects


@dataclass(eq=False)
class RuleSet:
    """The items that a frequent itemset can hold, ranked by minimum count. `rows` are the transactions."""

    source: Transactions
    rows: Ints
    policy: Policy
    items: Ints
    counts: Ints
    minimums: Ints
    words: int
    _bits: Bits | None = None

    @classmethod
    def learn(
        cls,
        source: Transactions,
        rows: Ints,
        policy: Policy,
        max_length: int | None,
        min_count: int = 1,
        seats: int = 0,
    ) -> RuleSet:
        """`seats` widens the bitsets to that many rows, so that sets of several sizes are scored together."""
        items, counts, minimums = thresholds(source, rows, policy, max_length, min_count)
        words = max(-(-max(seats, len(rows)) // 64), 1)
        return cls._ranked(source, rows, policy, items, counts, minimums, words)

    @classmethod
    def _ranked(
        cls,
        source: Transactions,
        rows: Ints,
        policy: Policy,
        items: Ints,
        counts: Ints,
        minimums: Ints,
        words: int,
    ) -> RuleSet:
        ranked = kernel.rank(items, counts, minimums, len(rows))
        return cls(source, rows, policy, ranked[0], ranked[1], ranked[2], words)

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        return len(self.items) * (12 + 8 * self.words) + self.rows.nbytes

    @property
    def bits(self) -> Bits:
        if self._bits is None:
            indptr, indices, _ = self.source
            self._bits = kernel.pack(indptr, indices, self.rows, self.ranks(), len(self.items), self.words)
        return self._bits

    def ranks(self) -> Ints:
        """The rank of each item of the catalog; `len(self.items)` for one that has none."""
        return kernel.ranks_of(self.items, len(self.source.item_ids))

    def count(self, members: Ints, rows: Ints | None = None) -> Ints:
        """How many of these transactions, or of other `rows`, hold each row of ranks (padded with -1)."""
        indptr, indices, _ = self.source
        rows, members = self.rows if rows is None else rows, np.ascontiguousarray(members)
        counts, ranks = np.zeros(len(members), np.int32), self.ranks()
        # In blocks of transactions, as the bitsets of many rare items would not fit in memory.
        for start in range(0, len(rows) if len(members) else 0, _BLOCK_ROWS):
            block = rows[start : start + _BLOCK_ROWS]
            bits = kernel.pack(indptr, indices, block, ranks, len(self.items), -(-len(block) // 64))
            counts += kernel.count_itemsets(bits, members)
        return counts

    def tree(self, max_length: int | None, budget: int) -> Ints | None:
        """The frequent itemsets as the kernel's prefix tree, or None if they exceed the budget."""
        indptr, indices, _ = self.source
        longest = min(max_length or len(self.items), len(self.items))
        tree, size = kernel.frequent_itemsets(
            indptr, indices, self.rows, self.ranks(), self.counts, self.minimums, int(longest), int(budget)
        )
        return tree[:, :size] if size >= 0 else None

    def too_many(self, what: str, max_length: int | None) -> BudgetError:
        if max_length is None:
            shorten = Message("Set ", Setting("max_length"), " (3 is usual)")
        else:
            shorten = Message("Lower ", Setting("max_length"), f" from {max_length}")
        return BudgetError(f"These settings yield {what}. ", shorten, ", or ", self.policy.fewer, ".")


def thresholds(
    source: Transactions, rows: Ints, policy: Policy, max_length: int | None, min_count: int = 1
) -> tuple[Ints, Ints, Ints]:
    """Every item that occurs in the rows, with its count and its minimum count."""
    items, counts = kernel.tally(source.indptr, source.indices, rows, len(source.item_ids))
    if not len(items):
        return items, counts, counts
    count_rules = partial(_count_rules, source, rows, items, counts, max_length, min_count)
    minimums = minimum_counts(policy, Tally(len(rows), items, counts, source.item_ids, count_rules))
    return items, counts, np.maximum(minimums, min_count, dtype=np.int32)


def _count_rules(
    source: Transactions,
    rows: Ints,
    items: Ints,
    counts: Ints,
    max_length: int | None,
    min_count: int,
    threshold: int,
    stop_above: int,
) -> int:
    minimums = np.full(len(items), max(threshold, min_count), np.int32)
    uniform = RuleSet._ranked(source, rows, Apriori(0), items, counts, minimums, 1)
    tree = uniform.tree(max_length, stop_above + len(uniform.items))
    if tree is None:
        return stop_above + 1
    lengths = derive.lengths(tree[0])
    return int(lengths[lengths > 1].sum())
