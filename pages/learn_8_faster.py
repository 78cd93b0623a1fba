from rulerec.core.errors import DataError
from rulerec.learn import eclat, fp_growth
from rulerec.learn.glossary import help_text
from rulerec.learn.work import describe_work, work_of_miners
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import miners
from rulerec.viz.learn.parts import macros

page = LessonPage(8)
grid = page.grid


def set_support() -> float:
    return page.share("Minimum support", "support", 30, help_text("minimum_support"))


def build_the_tree() -> None:
    run = fp_growth.FPGrowthRun(grid, set_support())
    move = page.stepper(run.insertions)
    page.draw(miners.growing_tree(run, move), miners.sorted_baskets(run, move))
    page.show(macros.code(fp_growth.BUILDING, move.line))
    page.say(move.sentence)


def mine_the_tree() -> None:
    run = fp_growth.FPGrowthRun(grid, set_support())
    if not run.visits:
        raise DataError("No item is frequent, so there is no tree to mine. Lower the minimum support.")
    number = page.stepper(range(len(run.visits)))
    visit = run.visits[number]
    page.draw(miners.mined_tree(visit), miners.found_so_far(run.found(number + 1)))
    page.show(macros.code(fp_growth.MINING, 2 if visit.above else 1))
    page.say(run.describe_visit(visit))


def intersect() -> None:
    run = eclat.EclatRun(grid, set_support())
    number = page.stepper(range(len(run.intersections) + 1))
    latest = run.intersections[number - 1] if number else None
    page.draw(miners.basket_lists(run, latest), miners.found_so_far(run.found(number)))
    page.show(macros.code(eclat.PSEUDOCODE, 2 if latest else 0))
    page.say(run.describe(latest) if latest else run.describe_items())


def compare_work() -> None:
    work = work_of_miners(grid, set_support())
    page.draw(miners.work(work))
    page.say(describe_work(work))
    page.show(
        macros.note(
            "The steps differ in cost. A processor intersects 64 baskets in one instruction, "
            "which is why rulerec’s own miner is Eclat."
        )
    )


page.run(build_the_tree, mine_the_tree, intersect, compare_work)
