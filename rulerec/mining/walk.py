"""The paper's way to recommend: a depth-first walk over the nodes of the graph that the user holds."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import networkx as nx
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.checks import check_ids
from rulerec.core.errors import SettingError
from rulerec.data.ids import id_text, natural_key
from rulerec.mining.trace import Itemset


class Step(NamedTuple):
    """One step: "visit" enters a node, "restart" an added one, and "read" takes the rule from `node` to `superset`."""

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
    """Recommend as the paper does, by walking a graph of itemsets.

    Parameters
    ----------
    graph : networkx.DiGraph
        A FIG or an EFIG.
    likes : collection of ids
        The items that the person likes.
    exclude : collection of ids, optional
        Items not to recommend.
    allow_empty : bool, default True
        Whether a frequent item may be recommended by its base rate, with nothing on the left.

    Returns
    -------
    DataFrame
        Each item that the walk finds, with its best rule: `item_id`, `antecedents`, `count`, `antecedent_count`
        and `confidence`. The most confident comes first.

    Examples
    --------
    >>> graph = rr.mine(3 * [["tea", "jam"]] + [["tea"], ["milk"]], rr.Apriori(0.5)).efig()
    >>> rr.walk(graph, likes=["tea"])[["item_id", "count", "antecedent_count", "confidence"]]
      item_id  count  antecedent_count  confidence
    0     jam      3                 4        0.75
    """
    if not isinstance(graph, nx.DiGraph):
        raise SettingError("Pass a graph of itemsets, such as model.efig(42).")
    check_ids("likes", likes)
    check_ids("exclude", exclude)
    rules = []
    for _, node, superset in walk_steps(graph, likes, exclude=exclude, allow_empty=allow_empty):
        if superset is not None:
            (item,) = superset - node
            count = graph.nodes[superset]["count"]
            left_count = graph.nodes[node]["count"] if node else graph.graph["transactions"]
            rules.append(_Rule(item, node, count, left_count, count / left_count))

    rules.sort(key=lambda rule: (-rule.confidence, -rule.both, _itemset_key(rule.antecedents)))
    best: dict[Id, _Rule] = {}
    for rule in rules:
        best.setdefault(rule.item, rule)
    ranked = sorted(best.values(), key=lambda rule: (-rule.confidence, natural_key(rule.item)))
    return pd.DataFrame(ranked, columns=["item_id", "antecedents", "count", "antecedent_count", "confidence"])


class _Rule(NamedTuple):
    item: Id
    antecedents: Itemset
    both: int
    left: int
    confidence: float


def _itemset_key(itemset: Itemset) -> tuple[int, list]:
    return len(itemset), sorted(map(natural_key, itemset))
