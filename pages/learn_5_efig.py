from rulerec.learn.efig import Graphs
from rulerec.learn.examples import GAP_LIKES, GAP_MINIMUMS
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import mining, parts
from rulerec.viz.learn.parts import macros

page = LessonPage(5)
grid, size = page.grid, len(page.grid.users)
minimums = {item: page.counter(f"min_{item}", GAP_MINIMUMS.get(item, 2), size) for item in grid.items}


def set_minimums() -> Graphs:
    rows = []
    for item, minimum in minimums.items():
        counter = macros.counter(item, minimum, page.name(f"min_{item}"), size)
        rows.append(("", [item, len(grid.holders([item])), counter]))
    note = "An itemset needs the lowest minimum among its items."
    page.show(macros.table(["Item", "Count", "Minimum"], rows, tight=True), macros.note(note))
    return Graphs(grid, minimums, ())


def the_fig() -> None:
    graphs = set_minimums()
    page.say(graphs.describe_gap())
    page.draw(mining.itemset_graph(graphs, extended=False))


def add_nodes() -> None:
    graphs = set_minimums()
    page.say(graphs.describe_added())
    page.draw(mining.itemset_graph(graphs, extended=True))


def walk(*, extended: bool) -> None:
    graphs = Graphs(grid, minimums, page.pick_several("The visitor likes", "likes", grid.items, GAP_LIKES))
    move = page.stepper(graphs.moves(extended=extended))
    page.draw(mining.itemset_graph(graphs, extended=extended, move=move))
    page.say(move.sentence)
    page.show(mining.found_rules(move), parts.formulas(move.read.formula if move.read else None))


page.run(the_fig, lambda: walk(extended=False), add_nodes, lambda: walk(extended=True))
