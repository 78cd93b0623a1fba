"""The paper's way to recommend: a depth-first walk over the nodes of the graph that the user holds."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import networkx as nx
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.data.ids import id_text, natural_key

Itemset = frozenset[Id]


class Step(NamedTuple):
    """ "visit" enters a node, "restart" enters an added one, and "read" takes a rule from `node` to `superset`."""

    action: Literal["visit", "restart", "read"]
    node: Itemset
    superset: Itemset | None = None


def walk_steps(
    graph: nx.DiGraph, likes: Collection[Id], *, exclude: Collection[Id] = (), allow_empty: bool = True
) -> Iterator[Step]:
    """The walk, step by step. With `allow_empty`, frequent single items are read off the empty itemset."""
    liked, excluded = set(map(id_text, likes)), set(map(id_text, exclude))
    frequent = dict(graph.nodes(data="frequent"))
    visited: set[Itemset] = set()

    def held(node: Itemset) -> bool:
        return liked.issuperset(map(id_text, node))

    def explore(node: Itemset, supersets: Collection[Itemset]) -> Iterator[Step]:
        visited.add(node)
        for superset in sorted(filter(frequent.get, supersets), key=_itemset_key):
            if not held(superset):
                if (node or allow_empty) and excluded.isdisjoint(map(id_text, superset - node)):
                    yield Step("read", node, superset)
            elif superset not in visited:
                yield Step("visit", superset)
                yield from explore(superset, graph[superset])

    yield from explore(frozenset(), [node for node in graph if len(node) == 1])
    for node in sorted((node for node in graph if not frequent[node] and held(node)), key=_itemset_key):
        yield Step("restart", node)
        yield from explore(node, graph[node])


def walk(
    graph: nx.DiGraph, likes: Collection[Id], *, exclude: Collection[Id] = (), allow_empty: bool = True
) -> pd.DataFrame:
    """Each item that the walk over a FIG or an EFIG finds, with its best rule, most confident first."""
    rules = []
    for _, node, superset in walk_steps(graph, likes, exclude=exclude, allow_empty=allow_empty):
        if superset is not None:
            (item,) = superset - node
            count = graph.nodes[superset]["count"]
            base = graph.nodes[node]["count"] if node else graph.graph["transactions"]
            rules.append((item, node, count, base, count / base))
    best: dict[Id, tuple] = {}
    for rule in sorted(rules, key=lambda rule: (-rule[4], -rule[2], _itemset_key(rule[1]))):
        best.setdefault(rule[0], rule)
    ranked = sorted(best.values(), key=lambda rule: (-rule[4], natural_key(rule[0])))
    return pd.DataFrame(ranked, columns=["item_id", "antecedents", "count", "antecedent_count", "confidence"])


def _itemset_key(itemset: Itemset) -> tuple[int, list]:
    return len(itemset), sorted(map(natural_key, itemset))
