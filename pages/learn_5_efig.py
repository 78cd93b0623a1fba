from rulerec.learn.board import parts
from rulerec.learn.formulas import together
from rulerec.learn.lessons.efig import pictures
from rulerec.learn.lessons.efig.facts import Graphs
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("efig")
grid, size = page.grid, len(page.grid.users)
minimums = {item: page.number(f"min_{item}", 2, 1, size) for item in grid.items}


def set_minimums() -> Graphs:
    graphs = Graphs(grid, minimums, [])
    item = page.picked("item", [together(single.itemset) for single in graphs.singles])
    page.show(parts.against_minimums(graphs.singles, size, page.name("item"), item))
    page.slider("Click an item, and set its minimum", f"min_{item}", 2, 1, size)
    return graphs


def the_fig() -> None:
    graphs = set_minimums()
    page.say(graphs.describe_gap())
    page.draw(pictures.itemset_graph(graphs, extended=False))


def add_nodes() -> None:
    graphs = set_minimums()
    page.say(graphs.describe_added())
    page.draw(pictures.itemset_graph(graphs, extended=True))


def walk(*, extended: bool) -> None:
    graphs = Graphs(grid, minimums, page.pick_several("The visitor likes", "likes", grid.items))
    move = page.stepper(graphs.moves(extended=extended))
    page.draw(pictures.itemset_graph(graphs, extended=extended, move=move))
    page.say(move.sentence)
    page.show(pictures.found_rules(move), parts.formulas(move.read.formula if move.read else None))


def walk_the_fig() -> None:
    walk(extended=False)


def walk_the_efig() -> None:
    walk(extended=True)


page.run(the_fig, walk_the_fig, add_nodes, walk_the_efig)
