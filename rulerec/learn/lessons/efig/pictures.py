"""The FIG and the EFIG, and the walk over them."""

from collections.abc import Sequence

import networkx as nx

from rulerec.learn.board import parts
from rulerec.learn.board.graphs import Node, by_size
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.efig.facts import Graphs, WalkMove
from rulerec.mining.trace import Itemset
from rulerec.mining.walk import Step
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import ORANGE

# The marks are those of the EFIG page.
_WALKED = {"entered": ("blue", "✓"), "rule read": ("orange", "★")}


def itemset_graph(graphs: Graphs, *, extended: bool, move: WalkMove | None = None) -> str:
    """The FIG or the EFIG. Before any walk, the FIG shows where its gaps are."""
    graph = graphs.efig if extended else graphs.fig
    walked, lit_edges = _walked(graph, move.steps if move else [])
    if extended:
        gap_key, gap_look, gap = "purple_dashed", "purple added", "added by the EFIG"
    else:
        gap_key, gap_look, gap = "red_dashed", "red hollow dashed", "missing from the FIG"

    def node(itemset: Itemset, count: int) -> Node:
        look, kind = ("", "frequent") if itemset in graphs.fig else (gap_look, gap)
        state = walked.get(itemset, "")
        tone, mark = _WALKED.get(state, ("", ""))
        current = "current" if move and itemset == move.current else ""
        return Node(f"{look} {tone} {current}", f"{count} {mark}".strip(), f"count {count}, {kind} {state}")

    shown = graph if move else graphs.efig
    nodes = {itemset: node(itemset, count) for itemset, count in shown.nodes(data="count")}
    keys = {"gray": "frequent, with its count"}
    if shown is graphs.efig:
        keys[gap_key] = gap
    if move:
        keys |= {tone: f"{mark} {state}" for state, (tone, mark) in _WALKED.items()}
    return by_size(graphs.efig, nodes, dict.fromkeys(graph.edges, "") | lit_edges) + parts.legend(**keys)


def _walked(
    graph: nx.DiGraph, steps: Sequence[Step]
) -> tuple[dict[Itemset, str], dict[tuple[Itemset, Itemset], str]]:
    """What the steps did at each node, as a key of _WALKED, and the tone of each edge that they took."""
    states, tones = {}, {}
    entered: list[Itemset] = []
    for step in steps:
        if step.superset is not None:
            states[step.superset] = "rule read"
            tones[step.node, step.superset] = "orange"
            continue
        states[step.node] = "entered"
        parent = next((node for node in reversed(entered) if graph.has_edge(node, step.node)), None)
        if parent and step.action == "visit":
            tones[parent, step.node] = "blue"
        entered.append(step.node)
    return states, tones


def found_rules(move: WalkMove) -> str:
    rows = [Bar(str(rule), decimal(rule.confidence), rule.confidence, ORANGE) for rule in move.found]
    return macros.note("The best rule for each item, by confidence") + parts.bars(rows) if rows else ""
