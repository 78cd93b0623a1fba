"""The lessons' graphs: itemsets by size, and prefix trees. `viz/joins.py` lays out their columns and lines."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.mining.trace import Itemset
from rulerec.viz import joins

_PLAIN_LINE, _LIT_LINE = 1, 3

# The items from a tree's root down to a node, which is how a node is named.
Path: TypeAlias = tuple[str, ...]


class Node(NamedTuple):
    look: str  # classes of board.css
    badge: str
    spoken: str  # both in words, for a screen reader


def by_size(
    itemsets: Collection[Itemset], nodes: Mapping[Itemset, Node], edges: Mapping[tuple[Itemset, Itemset], str]
) -> str:
    """A column for each size. Every one of `itemsets` keeps its place, so nothing jumps as `nodes` grows.

    `edges` gives the tone of each line, or "" for a plain one.
    """
    in_order = sorted(itemsets, key=lambda itemset: (len(itemset), together(itemset)))
    columns = [[_end(itemset, together(itemset)) for itemset in level] for _, level in groupby(in_order, len)]
    return _draw(columns, nodes, edges)


def tree(nodes: Mapping[Path, Node], lit: Mapping[Path, str]) -> str:
    """A prefix tree from left to right, with a row for each leaf. `lit` gives the tone of the line into a node."""
    leaves = sorted(nodes.keys() - {path[:-1] for path in nodes})
    columns = []
    for depth in range(max(map(len, leaves)) + 1):
        paths = [leaf[:depth] if len(leaf) >= depth else None for leaf in leaves]
        # A node stands in the row of its first leaf. Its other rows stay blank.
        first = [path if paths.index(path) == row else None for row, path in enumerate(paths)]
        columns.append([_end(path, path[-1] if path else "") for path in first])
    edges = {(path[:-1], path): lit.get(path, "") for path in nodes}
    return _draw(columns, {(): Node("root", "", "The root, where every path starts"), **nodes}, edges)


def _key(node: Itemset | Path | None) -> str:
    return repr(sorted(node) if isinstance(node, frozenset) else node)


def _end(node: Itemset | Path | None, label: str) -> joins.End:
    return joins.End(_key(node), label, color="", tip="")


def _draw(columns: Sequence[Sequence[joins.End]], nodes: Mapping, edges: Mapping) -> str:
    lit_last = sorted(edges.items(), key=lambda edge: bool(edge[1]))  # so that they lie on top
    lines = [
        joins.Line(_key(start), _key(end), _LIT_LINE if tone else _PLAIN_LINE, tone, tip="")
        for (start, end), tone in lit_last
    ]
    return macros.graph(*joins.lay_out(columns, lines), {_key(key): node for key, node in nodes.items()})
