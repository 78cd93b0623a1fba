from rulerec.core.errors import DataError
from rulerec.learn.board import parts
from rulerec.learn.lessons.faster import eclat, facts, fp_growth, pictures
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("faster")
grid = page.grid


def set_support() -> float:
    return page.share("Minimum support", "support", 30, term="minimum_support")


def build_the_tree() -> None:
    run = fp_growth.FPGrowthRun(grid, set_support())
    move = page.stepper(run.insertions)
    page.draw(pictures.growing_tree(run, move), pictures.sorted_baskets(run, move))
    page.code(3 if move.user else 0)
    page.say(move.sentence)


def mine_the_tree() -> None:
    run = fp_growth.FPGrowthRun(grid, set_support())
    if not run.visits:
        raise DataError("No item is frequent, so there is no tree to mine. Lower the minimum support.")
    number = page.stepper(range(len(run.visits)))
    visit = run.visits[number]
    page.draw(pictures.mined_tree(visit), parts.itemsets("Frequent so far", run.found(number + 1)))
    page.code(2 if visit.above else 1)
    page.say(run.describe_visit(visit))


def intersect() -> None:
    run = eclat.EclatRun(grid, set_support())
    number = page.stepper(range(len(run.intersections) + 1))
    latest = run.intersections[number - 1] if number else None
    page.draw(pictures.basket_lists(run, latest), parts.itemsets("Frequent so far", run.found(number)))
    page.code(2 if latest else 0)
    page.say(run.describe(latest) if latest else run.describe_items())


def compare_work() -> None:
    work = facts.work_of_miners(grid, set_support())
    page.draw(pictures.work(work))
    page.say(facts.describe_work(work))


page.run(build_the_tree, mine_the_tree, intersect, compare_work)
