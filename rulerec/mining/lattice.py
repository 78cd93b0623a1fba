"""The frequent itemsets as the miner leaves them, and the tables that follow from that.

The miner gives a prefix tree. Each itemset is a node, which adds one item to the itemset of its parent. Items are
ranks in the rule set, and ascend along a branch. For the ranks a < b < c:

    node       0    1    2    3      4      5
    itemset    {c}  {b}  {a}  {a,b}  {a,c}  {a,b,c}
    parents    -1   -1   -1   2      2      3
    lasts      c    b    a    b      c      c

Spelled out, an itemset is a row of ascending ranks, padded with -1.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Flags, Ints, Objects
from rulerec.mining import derive
from rulerec.mining.names import ItemNames, collector_paused
from rulerec.mining.rule_set import RuleSet


class AddedNodes(NamedTuple):
    """The subsets of frequent itemsets that are not frequent themselves, which the EFIG adds.

    Only the first item of an itemset sets its threshold, so only dropping that one can leave such a subset.
    """

    members: Ints
    counts: Ints
    of_node: Ints  # for each frequent itemset, the added node that is left without its first item, or -1


@dataclass(frozen=True, eq=False)
class Lattice:
    """The prefix tree of a rule set's frequent itemsets. Each array has an entry for each node."""

    rule_set: RuleSet
    parents: Ints  # the node without the last item, or -1 for a single item
    lasts: Ints  # the rank of the last item
    counts: Ints  # the transactions that hold the itemset

    @cached_property
    def names(self) -> ItemNames:
        """The item ids behind the ranks."""
        return ItemNames(self.rule_set.ids)

    @cached_property
    def lengths(self) -> Ints:
        """The number of items in each itemset."""
        return derive.lengths(self.parents)

    @cached_property
    def by_length(self) -> Ints:
        """The nodes, shortest first."""
        return np.argsort(self.lengths, kind="stable")

    @cached_property
    def members(self) -> Ints:
        """A row for each node, with its ranks."""
        table = self._empty_table()
        derive.members(self.parents, self.lasts, self.lengths, table)
        return table.T

    @cached_property
    def subsets(self) -> Ints:
        """For each node and each of its items, the node without that item: -1 if empty or not frequent."""
        table = self._empty_table()
        derive.subsets(self.parents, self.lasts, self.lengths, len(self.rule_set.items), table)
        return table.T

    def _empty_table(self) -> Ints:
        """A row for each place in an itemset. NumPy is several times slower across rows of two or three numbers."""
        return np.empty((self.lengths.max(initial=1), len(self.counts)), np.int32)

    @cached_property
    def added(self) -> AddedNodes:
        """The subsets that are not frequent, counted."""
        lacking = np.flatnonzero((self.subsets[:, 0] < 0) & (self.lengths > 1))
        remainders = np.pad(self.members[lacking, 1:], ((0, 0), (0, 1)), constant_values=-1)
        members, codes = distinct_rows(remainders)
        of_node = np.full(len(self.counts), -1, np.int32)
        of_node[lacking] = codes
        return AddedNodes(members, self.rule_set.count(members), of_node)

    def closed_and_maximal(self) -> tuple[Flags, Flags]:
        """Whether each itemset has no frequent superset with its count, and whether it has none at all.

        The supersets with one more item settle both, as any frequent superset is reached through one of those.
        """
        supersets, places = np.nonzero(self.subsets >= 0)
        subsets = self.subsets[supersets, places]
        closed, maximal = np.ones((2, len(self.counts)), bool)
        maximal[subsets] = False
        closed[subsets[self.counts[subsets] == self.counts[supersets]]] = False
        return closed, maximal

    @collector_paused()
    def frozensets(self, nodes: Ints) -> Objects:
        """The itemsets of some nodes, as frozensets of ids."""
        if len(nodes) < len(self.counts):
            return self.names.frozensets(self.members[nodes])
        # A union with the parent hashes nothing again, and gives long itemsets half the memory.
        itemsets = self.names.singles[self.lasts]
        for length in range(2, self.lengths.max(initial=1) + 1):
            level = np.flatnonzero(self.lengths == length)
            itemsets[level] = itemsets[self.parents[level]] | itemsets[level]
        return itemsets[nodes]


def distinct_rows(members: Ints) -> tuple[Ints, Ints]:
    """Each different row once, and for each row its position among those."""
    # Number the rows by their first column, then by that number and their second column, and so on.
    codes = np.zeros(len(members), np.int64)
    for column in members.T:
        n_values = int(column.max(initial=0)) + 2  # with the padding
        codes = pd.factorize(codes * n_values + column + 1)[0]
    examples = np.empty(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return members[examples], codes
