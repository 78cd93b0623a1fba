from rulerec.learn.board import parts
from rulerec.learn.board.graphs import Node, by_size
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.learn.lessons.efig.facts import Graphs, WalkMove, read_off
from rulerec.mining.trace import Itemset
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.theme import ORANGE

# The marks are those of the EFIG page.
_WALKED = {"entered": ("blue", "✓"), "rule read": ("orange", "★")}

page = LessonPage("efig")
grid, size = page.grid, len(page.grid.users)
minimums = {item: page.number(f"min_{item}", 2, 1, size) for item in grid.items}


def draw_graph(graphs: Graphs, *, extended: bool, move: WalkMove | None = None) -> None:
    """The FIG or the EFIG. Before any walk, the FIG shows where its gaps are."""
    graph = graphs.efig if extended else graphs.fig
    if extended:
        gap_key, gap_look, gap = "purple_dashed", "purple added", "added by the EFIG"
    else:
        gap_key, gap_look, gap = "red_dashed", "red hollow dashed", "missing from the FIG"
    keys = {"gray": "frequent, with its count"}
    shown = graph if move else graphs.efig
    if shown is graphs.efig:
        keys[gap_key] = gap
    edges = dict.fromkeys(graph.edges, "")
    if move:
        keys |= {tone: f"{mark} {state}" for state, (tone, mark) in _WALKED.items()}
        edges |= {edge: _WALKED[move.states[edge[1]]][0] for edge in move.edges}

    def node(itemset: Itemset, count: int) -> Node:
        look, kind = ("", "frequent") if itemset in graphs.fig else (gap_look, gap)
        state = move.states.get(itemset, "") if move else ""
        tone, mark = _WALKED.get(state, ("", ""))
        current = "current" if move and itemset == move.current else ""
        return Node(f"{look} {tone} {current}", f"{count} {mark}".strip(), f"count {count}, {kind} {state}")

    nodes = {itemset: node(itemset, count) for itemset, count in shown.nodes(data="count")}
    page.draw(by_size(graphs.efig, nodes, edges), parts.legend(**keys))


def set_minimums(*, extended: bool) -> None:
    graphs = Graphs(grid, minimums, [])
    item = page.picked("item", [together(single.itemset) for single in graphs.singles])
    page.show(parts.against_minimums(graphs.singles, size, page.name("item"), item))
    page.slider("Click an item, and set its minimum", f"min_{item}", 2, 1, size)
    page.say(graphs.describe_added() if extended else graphs.describe_gap())
    draw_graph(graphs, extended=extended)


def walk(*, extended: bool) -> None:
    graphs = Graphs(grid, minimums, page.pick_several("The visitor likes", "likes", grid.items))
    move = page.stepper(graphs.moves(extended=extended))
    draw_graph(graphs, extended=extended, move=move)
    page.say(move.sentence)
    if move.found:
        bars = parts.bars([parts.bar(str(rule), rule.counts.confidence, ORANGE) for rule in move.found])
        page.show(
            macros.note(page.text("found")), bars, parts.formulas(read_off(move.read) if move.read else None)
        )


def the_fig() -> None:
    set_minimums(extended=False)


def walk_the_fig() -> None:
    walk(extended=False)


def add_nodes() -> None:
    set_minimums(extended=True)


def walk_the_efig() -> None:
    walk(extended=True)


page.run(the_fig, walk_the_fig, add_nodes, walk_the_efig)
