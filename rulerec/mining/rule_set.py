"""A rule set in compact form: its items' thresholds and bitsets, from which any itemset can be counted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Bits, Ints, Objects
from rulerec.core.errors import BudgetError
from rulerec.core.messages import Message, Setting
from rulerec.data.ratings import Ratings
from rulerec.mining import counting, derive, kernel
from rulerec.mining.policies import Apriori, ItemCounts, Policy

_BLOCK_ROWS = 8192


class Transactions(NamedTuple):
    """Baskets as the index arrays of a sparse matrix, whose columns are `item_ids`."""

    indptr: Ints
    indices: Ints
    item_ids: Objects

    @classmethod
    def of_likes(cls, ratings: Ratings) -> Transactions:
        """Each user's likes as a basket."""
        return cls(ratings.likes.indptr, ratings.likes.indices, ratings.item_ids)

    @property
    def all_rows(self) -> Ints:
        """The position of every basket."""
        return np.arange(len(self.indptr) - 1, dtype=np.int32)

    def item_counts(self, rows: Ints | None = None) -> tuple[Ints, Ints]:
        """The items that occur in some baskets, by default in all, and how many of those hold each."""
        rows = self.all_rows if rows is None else rows
        return counting.count_items(self.indptr, self.indices, rows, len(self.item_ids))


@dataclass(eq=False)
class RuleSet:
    """The items that a frequent itemset can hold, in the order of their minimum counts.

    An item's place in that order is its rank, and the arrays of itemsets and rules hold ranks.
    """

    source: Transactions
    rows: Ints  # which baskets of the source are the transactions
    policy: Policy
    items: Ints  # for each rank, the item's position in the catalog
    counts: Ints  # for each rank, how many transactions hold it
    minimums: Ints  # for each rank, the count that its itemsets must reach
    words: int  # the length of a bitset, in words of 64 transactions

    @classmethod
    def learn(
        cls,
        source: Transactions,
        rows: Ints,
        policy: Policy,
        max_length: int | None,
        min_count: int = 1,
        room_for: int = 0,
    ) -> RuleSet:
        """Count and rank the items of some baskets.

        `room_for` widens the bitsets to that many transactions, so that sets of several sizes are scored together.
        """
        items, counts, minimums = thresholds(source, rows, policy, max_length, min_count)
        ranked = counting.rank_items(items, counts, minimums, len(rows))
        words = _words_for(max(room_for, len(rows)))
        return cls(source, rows, policy, ranked[0], ranked[1], ranked[2], words)

    @classmethod
    def of_items(cls, source: Transactions, items: Ints, counts: Ints, rows: Ints | None = None) -> RuleSet:
        """These items in this order, with no threshold. `counts` are those in `rows`, by default all baskets."""
        rows = source.all_rows if rows is None else rows
        items, counts = items.astype(np.int32), counts.astype(np.int32)
        return cls(source, rows, Apriori(0), items, counts, np.ones_like(items), _words_for(len(rows)))

    def recounted(self, rows: Ints | None = None) -> RuleSet:
        """The same ranks over other baskets of the source, by default all of them."""
        items, counts = self.source.item_counts(rows)
        catalog_counts = np.zeros(len(self.source.item_ids), np.int32)
        catalog_counts[items] = counts
        return RuleSet.of_items(self.source, self.items, catalog_counts[self.items], rows)

    @property
    def size(self) -> int:
        """The number of transactions."""
        return len(self.rows)

    @property
    def ids(self) -> Objects:
        """The item id of each rank."""
        return self.source.item_ids[self.items]

    @property
    def nbytes(self) -> int:
        """What it holds once its bitsets are built."""
        return len(self.items) * (12 + 8 * self.words) + self.rows.nbytes

    @cached_property
    def bits(self) -> Bits:
        """For each rank, a bit for each transaction that holds it."""
        indptr, indices, _ = self.source
        return counting.pack(indptr, indices, self.rows, self.ranks(), len(self.items), self.words)

    def ranks(self) -> Ints:
        """The rank of each item of the catalog; `len(self.items)` for one that has none."""
        return counting.ranks_of(self.items, len(self.source.item_ids))

    def count(self, members: Ints) -> Ints:
        """How many transactions hold each row of ranks. A -1 anywhere in a row stands for no item."""
        indptr, indices, _ = self.source
        members = np.ascontiguousarray(members, np.int32)
        counts = np.zeros(len(members), np.int32)
        if not len(members):
            return counts
        ranks = self.ranks()
        # In blocks of transactions, as the bitsets of many rare items would not fit in memory.
        for start in range(0, self.size, _BLOCK_ROWS):
            block = self.rows[start : start + _BLOCK_ROWS]
            bits = counting.pack(indptr, indices, block, ranks, len(self.items), _words_for(len(block)))
            counts += counting.count_itemsets(bits, members)
        return counts

    def tree(self, max_length: int | None, budget: int) -> Ints | None:
        """The frequent itemsets as the kernel's prefix tree, or None if they exceed the budget."""
        indptr, indices, _ = self.source
        longest = min(max_length or len(self.items), len(self.items))
        tree, size = kernel.frequent_itemsets(
            indptr, indices, self.rows, self.ranks(), self.counts, self.minimums, int(longest), int(budget)
        )
        return tree[:, :size] if size >= 0 else None

    def n_rules(self, max_length: int | None, budget: int) -> int | None:
        """How many rules the frequent itemsets hold, or None if the itemsets exceed the budget."""
        tree = self.tree(max_length, budget)
        return None if tree is None else derive.n_rules(derive.lengths(tree[0]))

    def too_many(self, what: str, max_length: int | None) -> BudgetError:
        """The error for settings that yield `what`, with the settings that would yield less."""
        if max_length is None:
            shorten = Message("Set ", Setting("max_length"), " (3 is usual)")
        else:
            shorten = Message("Lower ", Setting("max_length"), f" from {max_length}")
        return BudgetError(f"These settings yield {what}. ", shorten, ", or ", self.policy.fewer, ".")


def _words_for(n_transactions: int) -> int:
    """The words that a bitset of so many transactions takes."""
    return max((n_transactions + 63) // 64, 1)


def thresholds(
    source: Transactions, rows: Ints, policy: Policy, max_length: int | None, min_count: int = 1
) -> tuple[Ints, Ints, Ints]:
    """Every item that occurs in the rows, with its count and its minimum count."""
    items, counts = source.item_counts(rows)
    if not len(items):
        return items, counts, counts
    count_rules = partial(_count_rules, source, rows, items, counts, max_length, min_count)
    minimums = policy._minimum_counts(ItemCounts(len(rows), items, counts, source.item_ids, count_rules))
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
    """The number of rules at one threshold for all items, or any number above `stop_above` if it is higher."""
    minimums = np.full(len(items), max(threshold, min_count), np.int32)
    ranked = counting.rank_items(items, counts, minimums, len(rows))
    uniform = RuleSet(source, rows, Apriori(0), ranked[0], ranked[1], ranked[2], words=1)
    n_rules = uniform.n_rules(max_length, budget=stop_above + len(uniform.items))
    return stop_above + 1 if n_rules is None else n_rules
