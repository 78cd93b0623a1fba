"""The candidates of Apriori, and the work that it saves."""

from rulerec.learn.board import parts
from rulerec.learn.board.graphs import Node, by_size
from rulerec.learn.lessons.apriori.facts import AprioriRun, Move
from rulerec.mining.trace import Itemset
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, RED

# By a candidate's state: its look, its badge, and both in words.
_STATES = {
    "open": ("hollow", "?", "candidate"),
    "frequent": ("green", "{} ✓", "count {}, frequent"),
    "infrequent": ("red", "{} ✗", "count {}, not frequent"),
    "pruned": ("hollow dashed struck", "", "pruned"),
}
_WORK = {
    "frequent": ("Counted: frequent", GREEN),
    "infrequent": ("Counted: not frequent", RED),
    "pruned": ("Pruned", GRAY),
    "never met": ("Never looked at", GRAY),
}


def lattice(run: AprioriRun, move: Move) -> str:
    nodes: dict[Itemset, Node] = {}
    edges: dict[tuple[Itemset, Itemset], str] = {}
    for candidate in run.candidates:
        if state := move.states.get(candidate.itemset):
            look, badge, spoken = (text.format(candidate.count) for text in _STATES[state])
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
    rows = [Bar(name, f"{run.work[kind]:,}", run.work[kind], color) for kind, (name, color) in _WORK.items()]
    found = {candidate.itemset: candidate.count or 0 for candidate in run.having("frequent")}
    return parts.bars(rows, run.possible) + parts.itemsets("The frequent itemsets, with their counts", found)


def items(run: AprioriRun) -> str:
    singles = [candidate for candidate in run.candidates if candidate.level == 1]
    return parts.against_minimums(singles, len(run.grid.users))
