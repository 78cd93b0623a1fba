"""The part of an EFIG that is worth reading first, for one user."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from rulerec.core.arrays import Id, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile
from rulerec.mining.graph import ItemsetGraph
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.scorer import best_rules, roles_of


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Beside the EFIG's own attributes, nodes carry `number` and `held`, and edges `lost` and `on_path`."""

    graph: nx.DiGraph
    target: frozenset[Id] | None  # the chosen rule's whole itemset
    n_frequent: int
    n_added: int

    @classmethod
    def choose(
        cls,
        whole: ItemsetGraph,
        likes: Collection[Id],
        seen: Collection[Id],
        limit: int,
        *,
        rule: tuple[Collection[Id], Id] | None = None,
        around: int | None = None,
        lost_first: bool = False,
    ) -> Excerpt:
        """First the itemset of `rule`, then the supersets of node `around`, then rules that fire, then the rest."""
        target = whole.find([*rule[0], rule[1]]) if rule else None
        first = [node for node in (target, around) if node is not None]
        if around is None and rule and not rule[0]:
            around = target  # the item wins by its base rate, so show the rules that it beat
        if around is not None:
            supersets = whole.supersets(around)
            order = np.lexsort((-whole.counts[supersets], whole.outside(likes, supersets)))
            first += supersets[order][: limit // 4].tolist()
        reads_added = whole.frequent & (whole.subsets[:, 0] >= len(whole.lattice.counts))
        firing, from_added = _firing(whole, likes, seen)
        lost = [firing[from_added], np.flatnonzero(reads_added)] if lost_first else []
        rest = top_positive(np.where(whole.lengths > 1, whole.counts, 0.5), 4 * limit)
        wanted = [
            first[:1],
            *(nodes[: limit // 4] for nodes in lost),
            first,
            firing[:limit],
            rest,
        ]
        nodes = whole.with_subsets(pd.unique(np.concatenate(wanted).astype(np.int64)), limit)
        if limit >= len(whole):
            nodes = np.union1d(nodes, np.arange(len(whole)))

        graph = whole.to_networkx(nodes)
        liked = set(likes)
        for number, (itemset, attributes) in zip(nodes.tolist(), graph.nodes(data=True), strict=True):
            attributes.update(number=number, held=itemset <= liked)
        path = _path(graph, frozenset(rule[0]), rule[1]) if rule and target is not None else []
        for subset, superset, attributes in graph.edges(data=True):
            lost_rule = not graph.nodes[subset]["frequent"] and graph.nodes[superset]["frequent"]
            attributes.update(lost=lost_rule, on_path=subset in path and superset in path)
        n_frequent = len(whole.lattice.counts)
        return cls(graph, path[-1] if path else None, n_frequent, len(whole) - n_frequent)

    def itemset(self, number: int) -> frozenset[Id] | None:
        return next((itemset for itemset, own in self.graph.nodes(data="number") if own == number), None)


def winning_rule(rule_set: RuleSet, max_length: int | None, profile: Profile, item_id: Id) -> list[Id] | None:
    """The left side of the best rule for an item in one rule set, or None if no rule fires."""
    ratings = profile.ratings
    best = best_rules([rule_set], roles_of(profile), max_length)
    for left in best.antecedents[(best.items == ratings.item_index(item_id)) & (best.counts > 0)]:
        return ratings.item_ids[left[left >= 0]].tolist()
    return None


def rules_at(whole: ItemsetGraph, node: int) -> pd.DataFrame:
    """The rules inside a node and those that start from it, most confident first."""
    touches = whole.subsets == node
    touches[node] = whole.subsets[node] >= 0
    nodes = np.flatnonzero(touches.any(axis=1) & whole.frequent)
    rows, places = np.nonzero(touches[nodes])
    nodes = nodes[rows]
    sides = whole.subsets[nodes, places]
    frame = pd.DataFrame(
        {
            "antecedents": whole.lattice.names.frozensets(whole.members[sides]),
            "consequents": whole.lattice.names.frozensets(whole.members[nodes, places][:, None]),
            "count": whole.counts[nodes],
            "antecedent_count": whole.counts[sides],
            "confidence": whole.counts[nodes] / whole.counts[sides],
        }
    )
    return frame.sort_values(["confidence", "count"], ascending=False, ignore_index=True)


def _firing(whole: ItemsetGraph, likes: Collection[Id], seen: Collection[Id]) -> tuple[Ints, np.ndarray]:
    """The itemsets of the rules that fire, each item's best first, and whether each is read off an added node."""
    nodes = np.flatnonzero(whole.frequent & (whole.outside(likes) == 1) & (whole.lengths > 1))
    nodes = nodes[whole.outside(seen, nodes) == 1]
    places = np.argmin(whole.lattice.names.flags(likes, padding=True)[whole.members[nodes]], axis=1)
    sides = whole.subsets[nodes, places]
    counts = whole.counts[nodes]
    order = np.lexsort((whole.lengths[nodes], -counts, -counts / whole.counts[sides]))
    repeated = pd.Index(whole.members[nodes, places][order]).duplicated()
    order = order[np.argsort(repeated, kind="stable")]
    return nodes[order], ~whole.frequent[sides[order]]


def _path(graph: nx.DiGraph, antecedents: frozenset[Id], item: Id) -> list[frozenset[Id]]:
    """The walk's way to a rule: up through frequent nodes, or straight from an added one."""
    path = [antecedents | {item}]
    node: frozenset[Id] | None = antecedents
    while node:
        path.insert(0, node)
        below = [subset for subset in graph.predecessors(node) if graph.nodes[subset]["frequent"]]
        node = below[0] if below and graph.nodes[node]["frequent"] else None
    return path
