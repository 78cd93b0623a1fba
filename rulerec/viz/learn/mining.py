"""The pictures of lessons 2 to 5: rules, the lattice, thresholds and the walk."""

from collections.abc import Sequence

import networkx as nx

from rulerec.core.wording import percent
from rulerec.learn.apriori import AprioriRun, Move
from rulerec.learn.efig import Graphs, WalkMove
from rulerec.learn.measures import CountedRule
from rulerec.learn.pairs import STRONG_LIFT
from rulerec.learn.rare_items import Thresholds
from rulerec.learn.words import number, together
from rulerec.mining.trace import Itemset
from rulerec.mining.walk import Step
from rulerec.viz.learn import parts
from rulerec.viz.learn.graphs import Node, by_size
from rulerec.viz.learn.parts import Bar, macros

# By a candidate's state: its look, its badge, and both in words.
_FATES = {
    "open": ("hollow", "?", "candidate"),
    "frequent": ("green", "{} ✓", "count {}, frequent"),
    "infrequent": ("red", "{} ✗", "count {}, not frequent"),
    "pruned": ("hollow dashed struck", "", "pruned"),
}
# The marks are those of the EFIG page.
_WALKED = {"entered": ("blue", "✓"), "rule read": ("orange", "★")}
STRONG = f"A strong pair has a lift of {STRONG_LIFT} or more."
_FOUND_SHOWN = 24
_WORK = {
    "frequent": ("Counted: frequent", "green"),
    "infrequent": ("Counted: not frequent", "red"),
    "pruned": ("Pruned", "gray"),
    "never met": ("Never looked at", "gray"),
}


def counted_rows(rule: CountedRule, misses: Sequence[str] = (), miss: str = "") -> str:
    """The table, with the baskets that hold both sides lit, and those in `misses` lit apart."""
    rows = dict.fromkeys(misses, "gray") | dict.fromkeys(rule.with_both, "green")
    remarks = {user: "both sides" if tone == "green" else miss for user, tone in rows.items()}
    items = dict.fromkeys(rule.left, "blue") | {rule.right: "orange"}
    return parts.matrix(rule.grid, rows=rows, items=items, remarks=remarks, focus=True)


def against_base_rate(rule: CountedRule) -> str:
    shares = [("Base rate", "gray", rule.base_rate), ("Confidence", "green", rule.confidence)]
    return parts.bars([Bar(name, [(tone, f.value)], percent(f.value)) for name, tone, f in shares if f])


def suspects(rules: Sequence[CountedRule], picked: CountedRule | None, choice: str) -> str:
    """Rules by confidence. Only the picked one shows its base rate."""
    rows = [
        Bar(
            str(rule),
            [("green", confidence.value)],
            percent(confidence.value),
            rule.base_rate.value if rule == picked else None,
            ["set", choice, str(rule)],
            rule == picked,
        )
        for rule in rules
        if (confidence := rule.confidence)
    ]
    note = "Bars show confidence." + (" The tick is the picked rule’s base rate." if picked else "")
    return parts.bars(rows) + macros.note(note)


def lattice(run: AprioriRun, move: Move) -> str:
    nodes: dict[Itemset, Node] = {}
    edges: dict[tuple[Itemset, Itemset], str] = {}
    for candidate in run.candidates:
        if state := move.states.get(candidate.itemset):
            look, badge, spoken = (text.format(candidate.count) for text in _FATES[state])
            nodes[candidate.itemset] = Node(
                look + " current" * (candidate.itemset == move.current), badge, spoken
            )
            edges |= {(parent, candidate.itemset): "" for parent in candidate.parents}
    if move.current:
        tone = "red" if move.states[move.current] == "pruned" else "orange"
        edges |= {(cause, move.current): tone for cause in move.causes if cause in nodes}
    picture = by_size([candidate.itemset for candidate in run.candidates], nodes, edges)
    return picture + parts.legend(
        gray_hollow="? candidate", green="✓ frequent", red="✗ not frequent", gray_dashed="pruned"
    )


def baskets_counted(run: AprioriRun, move: Move) -> str:
    """The baskets, lit where they hold the candidate that is being counted."""
    is_counted = move.current is not None and move.states[move.current] in ("frequent", "infrequent")
    holders = run.grid.holders(move.current) if move.current and is_counted else []
    return parts.baskets("Baskets:", run.grid.baskets, holders, "green")


def work(run: AprioriRun) -> str:
    rows = [
        Bar(name, [(tone, run.work[fate])], f"{run.work[fate]:,}") for fate, (name, tone) in _WORK.items()
    ]
    found = [(f"{together(c.itemset)} ({c.count})", "green") for c in run.having("frequent")]
    label = "The frequent itemsets, with their counts"
    if len(found) > _FOUND_SHOWN:
        label += f": the first {_FOUND_SHOWN}"
    return parts.bars(rows, run.possible) + macros.tags(label, found[:_FOUND_SHOWN])


def thresholds(way: Thresholds, choice: str = "", picked: str = "") -> str:
    """Each item's count as a bar, and its minimum as a tick. With a `choice`, a click picks the item."""
    rows = [
        Bar(
            item,
            [("blue" if count >= minimum else "gray", count)],
            f"{count}, needs {minimum}",
            minimum,
            ["set", choice, item] if choice else (),
            item == picked,
        )
        for item, count, minimum in way.bars.values()
    ]
    return parts.bars(rows, len(way.grid.users))


def kept_pairs(way: Thresholds, label: str) -> str:
    tags = [
        (f"{together(pair.items)} (strong)", "green") if pair.is_strong else (together(pair.items), "plain")
        for pair in way.kept
    ]
    return macros.tags(label, tags)


def side_by_side(ways: Sequence[Thresholds]) -> str:
    columns = [
        [macros.title(f"{way.name}: {way.tally}"), thresholds(way), kept_pairs(way, "")] for way in ways
    ]
    return macros.across(columns) + macros.note(STRONG)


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
    rows = [Bar(str(rule), [("orange", rule.confidence)], number(rule.confidence)) for rule in move.found]
    return macros.note("The best rule for each item, by confidence") + parts.bars(rows) if rows else ""
