"""The Extended Frequent Itemset Graph (EFIG) as arrays. Its frequent nodes alone are the FIG."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.mining.lattice import Lattice

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False)
class ItemsetGraph:
    """Nodes are numbered: the frequent itemsets as in the lattice, then the added ones."""

    lattice: Lattice
    members: Ints  # for each node, a row of its ranks, padded with -1
    counts: Ints  # for each node, the transactions that hold it
    subsets: Ints  # for each node and each of its items, the node without that item, or -1

    @classmethod
    def derive(cls, lattice: Lattice) -> ItemsetGraph:
        """The lattice's tables, with rows for the added nodes."""
        added = lattice.added
        # Stacked as transposes, the tables stay stored place by place.
        members = np.hstack([lattice.members.T, added.members.T.copy()]).T
        subsets = np.hstack([lattice.subsets.T, np.full_like(added.members, -1).T.copy()]).T

        # Link each frequent node to the added node that is left without its first item.
        above = np.flatnonzero(added.of_node >= 0)
        subsets[above, 0] = len(lattice.counts) + added.of_node[above]
        # Link the added nodes downwards. Under {a,b,c}, the added {b,c} without b is {a,c} without a.
        for place in range(subsets.shape[1] - 1):
            beside = lattice.subsets[above, place + 1]
            subsets[subsets[above, 0], place] = np.where(beside >= 0, subsets[beside, 0], -1)
        return cls(lattice, members, np.concatenate([lattice.counts, added.counts]), subsets)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def n_frequent(self) -> int:
        """How many nodes are frequent. They come first."""
        return len(self.lattice.counts)

    @cached_property
    def frequent(self) -> Flags:
        """Whether each node is frequent, and not added."""
        return np.repeat([True, False], [self.n_frequent, len(self) - self.n_frequent])

    @cached_property
    def lengths(self) -> Ints:
        """The number of items in each node."""
        return (self.members >= 0).sum(axis=1, dtype=np.int8)

    def outside(self, item_ids: Collection[Id], nodes: Ints | slice = slice(None)) -> Ints:
        """How many of each node's items are not among these. A user holds the nodes where their likes give 0."""
        is_other = (~self.lattice.names.flags(item_ids, padding=True)).astype(np.int8)
        return reduce(np.add, (is_other[ranks[nodes]] for ranks in self.members.T))

    def find(self, item_ids: Collection[Id]) -> int | None:
        """The node of exactly these items, if there is one."""
        ranks = np.flatnonzero(self.lattice.names.flags(item_ids)).tolist()
        if len(ranks) != len(item_ids) or len(ranks) > self.members.shape[1]:
            return None
        same = [column == rank for column, rank in zip_longest(self.members.T, ranks, fillvalue=-1)]
        nodes = np.flatnonzero(np.logical_and.reduce(same))
        return int(nodes[0]) if len(nodes) else None

    def supersets(self, node: int) -> Ints:
        """The nodes that have one more item than this one."""
        return np.flatnonzero((self.subsets == node).any(axis=1))

    def with_subsets(self, candidates: Ints, limit: int) -> Ints:
        """The first candidates, each with all that lies under it, for as long as they fit the limit."""
        chosen: dict[int, None] = {}
        for candidate in candidates[: 4 * limit].tolist():
            family: dict[int, None] = {}
            pending = [candidate]
            while pending:
                node = pending.pop()
                if node >= 0 and node not in chosen and node not in family:
                    family[node] = None
                    pending.extend(self.subsets[node].tolist())
            if not chosen or len(chosen) + len(family) <= limit:
                chosen |= family
        return np.array(list(chosen), np.int64)

    def to_networkx(self, nodes: Ints) -> nx.DiGraph:
        """Nodes carry count, support, threshold, frequent and level; edges carry the item they add."""
        import networkx as nx  # noqa: PLC0415 (a tenth of a command's start, and few commands need it)

        rule_set = self.lattice.rule_set
        members = self.members[nodes]
        itemsets = self.lattice.names.frozensets(members)
        graph = nx.DiGraph(transactions=rule_set.size)
        columns = self.counts[nodes].tolist(), rule_set.minimums[members[:, 0]].tolist()
        for itemset, count, threshold in zip(itemsets, *columns, strict=True):
            graph.add_node(
                itemset,
                count=count,
                support=count / rule_set.size,
                threshold=threshold,
                frequent=count >= threshold,
                level=len(itemset),
            )

        # For each drawn node and each of its items: which of the drawn nodes is left without that item.
        below = pd.Index(nodes).get_indexer(self.subsets[nodes].ravel()).reshape(members.shape)
        rows, places = np.nonzero(below >= 0)
        added_items = self.lattice.names.ids[members[rows, places]]
        edges = zip(itemsets[below[rows, places]], itemsets[rows], added_items, strict=True)
        graph.add_edges_from((subset, superset, {"item": item}) for subset, superset, item in edges)
        return graph
