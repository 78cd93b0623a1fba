from rulerec.core.errors import DataError
from rulerec.learn.board import graphs, parts
from rulerec.learn.board.graphs import Node
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.learn.lessons.faster.eclat import EclatRun
from rulerec.learn.lessons.faster.facts import work_of_miners
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.theme import BLUE, GREEN, ORANGE

page = LessonPage("faster")
grid, text = page.grid, page.text


def set_support() -> float:
    return page.share("Minimum support", "support", 30, term="minimum_support")


def run_fp_growth() -> FPGrowthRun:
    run = FPGrowthRun(grid, set_support())
    if not run.tree:
        raise DataError(text("no_tree"))
    return run


def build_the_tree() -> None:
    run = run_fp_growth()
    move = page.stepper(run.insertions)
    lit = {path: "blue" for path in move.tree if move.path[: len(path)] == path}
    nodes = dict.fromkeys(sorted(run.tree), Node("hollow dashed faint", "", "still to come"))
    nodes |= {
        path: Node(lit.get(path, ""), str(count), f"count {count}") for path, count in move.tree.items()
    }
    page.draw(
        graphs.tree(nodes, lit),
        parts.legend(blue="this basket’s path", gray="earlier baskets", gray_dashed="still to come"),
        parts.baskets("Sorted baskets:", run.paths, [move.user], "blue"),
    )
    page.code(3 if move.user else 0)
    page.say(move.sentence)


def mine_the_tree() -> None:
    run = run_fp_growth()
    number = page.stepper(range(len(run.visits)))
    visit = run.visits[number]
    tones = dict.fromkeys(visit.above, "blue") | dict.fromkeys(visit.nodes, "orange")
    nodes = {}
    for path, count in sorted(visit.tree.items()):
        mark, spoken = (" ★", ", added up") if path in visit.nodes else ("", "")
        nodes[path] = Node(tones.get(path, ""), f"{count}{mark}", f"count {count}{spoken}")
    keys = {"orange": f"★ nodes of {visit.item}"}
    if visit.above:
        keys["blue"] = "paths that make the next tree"
    page.draw(
        macros.title(text("conditional_tree" if visit.given else "whole_tree", given=visit.given)),
        graphs.tree(nodes, tones),
        parts.legend(**keys),
        parts.itemsets("Frequent so far", run.found(number + 1)),
    )
    page.code(2 if visit.above else 1)
    page.say(run.describe_visit(visit))


def intersect() -> None:
    """A row for each list and a column for each basket: first the single items, then one intersection."""
    run = EclatRun(grid, set_support())
    number = page.stepper(range(len(run.intersections) + 1))
    latest = run.intersections[number - 1] if number else None
    rows = []
    for each in latest or run.items:
        tone, mark = ("green", " ✓") if run.is_frequent(each) else ("red", " ✗")
        if latest and each != latest.result:
            tone, mark = "blue", ""
        bits = ["1" if user in each.holders else "·" for user in grid.users]
        rows.append((tone, [together(each.itemset), *bits, f"{len(each.holders)}{mark}"]))
    headings = ["Basket", *range(1, len(grid.users) + 1), "Count"]
    page.draw(macros.table(headings, rows), parts.itemsets("Frequent so far", run.found(number)))
    page.code(2 if latest else 0)
    page.say(run.describe(latest) if latest else run.describe_items())


def compare_work() -> None:
    apriori, fp_growth, eclat = work = work_of_miners(grid, set_support())
    steps = [parts.bar(f"{each.miner}’s {each.step_name}", each.steps, ORANGE) for each in work]
    page.draw(
        parts.chart(text("passes"), [parts.bar(each.miner, each.passes, BLUE) for each in work]),
        parts.chart(text("itemsets"), [parts.bar(each.miner, each.itemsets_counted, GREEN) for each in work]),
        parts.chart(text("steps"), steps),
    )
    page.say(text("work", apriori=apriori, fp_growth=fp_growth, eclat=eclat))


page.run(build_the_tree, mine_the_tree, intersect, compare_work)
