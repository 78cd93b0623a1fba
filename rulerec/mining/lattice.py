"""Look-ups in the kernel's prefix tree. An itemset is a node, or a row of ascending ranks padded with -1."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Flags, Id, Ints, Objects
from rulerec.data.ids import id_text
from rulerec.mining import derive
from rulerec.mining.rule_set import RuleSet


@contextmanager
def _uncollected() -> Iterator[None]:
    """Frozensets of ids form no cycles, yet the collector's walks over them take as long as making them."""
    if pausing := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if pausing:
            gc.enable()


@dataclass(frozen=True, eq=False)
class Lattice:
    rule_set: RuleSet
    parents: Ints
    lasts: Ints
    counts: Ints

    @cached_property
    def ids(self) -> Objects:
        """The item id of each rank."""
        return self.rule_set.source.item_ids[self.rule_set.items]

    @cached_property
    def lengths(self) -> Ints:
        return derive.lengths(self.parents)

    @cached_property
    def by_length(self) -> Ints:
        return np.argsort(self.lengths, kind="stable")

    @cached_property
    def members(self) -> Ints:
        table = self._table()
        derive.members(self.parents, self.lasts, self.lengths, table)
        return table.T

    @cached_property
    def subsets(self) -> Ints:
        """For each node and each of its items, the node without that item: -1 if empty or not frequent."""
        table = self._table()
        derive.subsets(self.parents, self.lasts, self.lengths, len(self.ids), table)
        return table.T

    def _table(self) -> Ints:
        """Stored place by place: numpy is several times slower across a row of two or three numbers."""
        return np.empty((self.lengths.max(initial=1), len(self.counts)), np.int32)

    @cached_property
    def added(self) -> tuple[Ints, Ints, Ints]:
        """The subsets that are not frequent: members, counts, and which of them each node's first item leaves."""
        lacking = np.flatnonzero((self.subsets[:, 0] < 0) & (self.lengths > 1))
        remainders = np.pad(self.members[lacking, 1:], ((0, 0), (0, 1)), constant_values=-1)
        members, codes = distinct_rows(remainders)
        which = np.full(len(self.counts), -1, np.int32)
        which[lacking] = codes
        return members, self.rule_set.count(members), which

    def closed_and_maximal(self) -> tuple[Flags, Flags]:
        """One-larger supersets settle both: any frequent superset is reached through one that is frequent."""
        supersets, places = np.nonzero(self.subsets >= 0)
        subsets = self.subsets[supersets, places]
        closed, maximal = np.ones((2, len(self.counts)), bool)
        maximal[subsets] = False
        closed[subsets[self.counts[subsets] == self.counts[supersets]]] = False
        return closed, maximal

    def flags(self, item_ids: Iterable[Id], padding: bool = False) -> Flags:
        """Whether each rank is one of the items. Index it with members; their -1 reads `padding`."""
        texts = {id_text(item) for item in item_ids}
        return np.array([*(id_text(item) in texts for item in self.ids), padding])

    @cached_property
    def singles(self) -> Objects:
        """Each rank as a frozenset of its id."""
        return np.fromiter(map(frozenset, zip(self.ids)), object, len(self.ids))

    @_uncollected()
    def frozensets(self, nodes: Ints) -> Objects:
        if len(nodes) < len(self.counts):
            return self.to_frozensets(self.members[nodes])
        # A union with the parent hashes nothing again, and gives long itemsets half the memory.
        itemsets = self.singles[self.lasts]
        for length in range(2, self.lengths.max(initial=1) + 1):
            level = np.flatnonzero(self.lengths == length)
            itemsets[level] = itemsets[self.parents[level]] | itemsets[level]
        return itemsets[nodes]

    @_uncollected()
    def to_frozensets(self, members: Ints) -> Objects:
        itemsets = np.full(len(members), frozenset(), object)
        lengths = np.count_nonzero(members >= 0, axis=1)
        for length in range(1, members.shape[1] + 1):
            rows = np.flatnonzero(lengths == length)
            columns = [self.ids[members[rows, place]].tolist() for place in range(length)]
            itemsets[rows] = np.fromiter(map(frozenset, zip(*columns, strict=True)), object, len(rows))
        return itemsets


def distinct_rows(members: Ints) -> tuple[Ints, Ints]:
    """Each row once, and which of those each row is."""
    codes = np.zeros(len(members), np.int64)
    for column in members.T:
        codes = pd.factorize(codes * (int(column.max(initial=0)) + 2) + column + 1)[0]
    examples = np.empty(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return members[examples], codes
