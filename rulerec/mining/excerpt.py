"""The parts of an EFIG that are worth reading first: a few nodes to draw for one user, and tables to go beside them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile
from rulerec.mining.graph import ItemsetGraph
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.scorer import BestRules, roles_of

_MOST_ITEMSETS = 1_000_000  # in a larger graph, every click is slow
_ITEMS_IN_A_PART = 64


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A few nodes of an EFIG, each with all that lies under it.

    Beside the EFIG's own attributes, a node has its `number` in the whole graph and whether the user `held` all
    its items. An edge says whether its rule is `lost` by the plain FIG, and whether it is `on_path` to the target.
    """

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
        """First the itemset of `rule`, then the supersets of node `around`, then rules that apply, then the rest."""
        target = whole.find([*rule[0], rule[1]]) if rule else None
        asked = [node for node in (target, around) if node is not None]
        if around is not None:
            asked += _nearest_supersets(whole, around, likes)[:limit].tolist()
        elif target is not None and rule and not rule[0]:
            # The item wins by its base rate, so show some of the rules that it beat.
            asked += _nearest_supersets(whole, target, likes)[: limit // 8].tolist()

        n_lost = limit // 4 if lost_first else 1  # there is always one, as they are the point of an EFIG
        nodes = whole.with_subsets(_by_interest(whole, likes, seen, asked, limit, n_lost), limit)
        graph = _marked_graph(whole, nodes, likes)

        path = _path(graph, frozenset(rule[0]), rule[1]) if rule and target is not None else []
        for subset, superset, edge in graph.edges(data=True):
            edge["on_path"] = subset in path and superset in path
        return cls(graph, path[-1] if path else None, whole.n_frequent, len(whole) - whole.n_frequent)

    def itemset(self, number: int) -> frozenset[Id] | None:
        """The items of a drawn node."""
        return next((itemset for itemset, own in self.graph.nodes(data="number") if own == number), None)


def _nearest_supersets(whole: ItemsetGraph, node: int, likes: Collection[Id]) -> Ints:
    """A node's supersets: first the frequent ones with the fewest items that the user lacks, the most common first."""
    supersets = whole.supersets(node)
    keys = -whole.counts[supersets], whole.outside(likes, supersets), ~whole.frequent[supersets]
    return supersets[np.lexsort(keys)]


def _by_interest(
    whole: ItemsetGraph,
    likes: Collection[Id],
    seen: Collection[Id],
    asked: list[int],
    limit: int,
    n_lost: int,
) -> Ints:
    """Nodes in the order in which they earn a place in the picture."""
    applying, starts_from_added = _applying(whole, likes, seen)
    needs_added_node = whole.frequent & (whole.subsets[:, 0] >= whole.n_frequent)
    lost = np.append(applying[starts_from_added][:n_lost], np.flatnonzero(needs_added_node)[:n_lost])[:n_lost]
    # Single items and added nodes come along under the larger frequent itemsets anyway.
    most_common = top_positive(np.where(whole.frequent & (whole.lengths > 1), whole.counts, 0.5), 4 * limit)
    groups: list[ArrayLike] = [asked, lost, applying[:limit], most_common]
    return pd.unique(np.concatenate(groups).astype(np.int64))


def _marked_graph(whole: ItemsetGraph, nodes: Ints, likes: Collection[Id]) -> nx.DiGraph:
    """These nodes for networkx, with `number` and `held`, and their edges with `lost`."""
    graph, liked = whole.to_networkx(nodes), set(likes)
    for number, (itemset, node) in zip(nodes.tolist(), graph.nodes(data=True), strict=True):
        node.update(number=number, held=itemset <= liked)
    for subset, superset, edge in graph.edges(data=True):
        edge["lost"] = graph.nodes[superset]["frequent"] and not graph.nodes[subset]["frequent"]
    return graph


def _applying(whole: ItemsetGraph, likes: Collection[Id], seen: Collection[Id]) -> tuple[Ints, Flags]:
    """The itemsets of the rules that apply, each item's best first, and whether each is read off an added node."""
    nodes = np.flatnonzero(whole.frequent & (whole.outside(likes) == 1) & (whole.lengths > 1))
    nodes = nodes[whole.outside(seen, nodes) == 1]
    # The one item that the user lacks is the right side.
    places = np.argmin(whole.lattice.names.flags(likes, padding=True)[whole.members[nodes]], axis=1)
    sides = whole.subsets[nodes, places]
    counts = whole.counts[nodes]
    # The best rules first, and then each item's best rule before any item's second best.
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


def winning_rule(rule_set: RuleSet, max_length: int | None, profile: Profile, item_id: Id) -> list[Id] | None:
    """The left side of the best rule for an item in one rule set, or None if no rule applies."""
    ratings = profile.ratings
    item = ratings.item_index(item_id)
    best = BestRules([rule_set], roles_of(profile), max_length)
    best.search(np.array([item]))
    entries = np.flatnonzero((best.items == item) & (best.counts > 0))
    if not len(entries):
        return None
    left = best.antecedents[entries[0]]
    return ratings.item_ids[left[left >= 0]].tolist()


def drawable_part(rule_set: RuleSet, max_length: int | None, keep: Collection[Id]) -> RuleSet:
    """The rule set or, if it has too many itemsets to browse, its part among these items and a sample of others.

    Every item keeps its threshold, so the part's EFIG is a true part of the whole one.
    """
    part, n_others = rule_set, 2 * _ITEMS_IN_A_PART
    while n_others and part.tree(max_length, _MOST_ITEMSETS) is None:
        n_others //= 2
        # Ranks go by threshold, so a sample from all of them has the unlike thresholds that add nodes.
        sample = np.linspace(0, len(rule_set.items) - 1, n_others).astype(np.int64)
        ranks = np.union1d(sample, np.flatnonzero(pd.Index(rule_set.ids).isin(list(keep))))
        part = replace(
            rule_set,
            items=rule_set.items[ranks],
            counts=rule_set.counts[ranks],
            minimums=rule_set.minimums[ranks],
        )
    return part


def rules_at(whole: ItemsetGraph, node: int) -> pd.DataFrame:
    """The rules inside a node and those that start from it, most confident first."""
    # A rule is a node and the place of its right side in it. Mark those whose left side or whole is this node.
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


def added_itemsets(whole: ItemsetGraph) -> pd.DataFrame:
    """The itemsets that the EFIG adds, the most common first, each with its count and its threshold."""
    added, rule_set = whole.lattice.added, whole.lattice.rule_set
    columns = {
        "itemsets": whole.lattice.names.frozensets(added.members),
        "count": added.counts,
        "support": added.counts / rule_set.size,
        "threshold": rule_set.minimums[added.members[:, 0]],
    }
    return pd.DataFrame(columns).sort_values("count", ascending=False, kind="stable", ignore_index=True)
