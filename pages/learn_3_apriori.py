from rulerec.learn.apriori import PSEUDOCODE, AprioriRun
from rulerec.learn.glossary import help_text
from rulerec.learn.rare_items import Thresholds
from rulerec.mining.policies import Apriori
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import mining, parts
from rulerec.viz.learn.parts import macros

page = LessonPage(3)
grid = page.grid


def set_support() -> AprioriRun:
    return AprioriRun(grid, page.share("Minimum support", "support", 30, help_text("minimum_support")))


def frequent() -> None:
    run = set_support()
    page.say(run.describe_items())
    page.draw(parts.matrix(grid))
    page.show(mining.thresholds(Thresholds(grid, Apriori(run.min_support))), parts.formulas(run.minimum))


def step_through() -> None:
    run = set_support()
    move = page.stepper(run.moves)
    page.draw(mining.lattice(run, move), mining.baskets_counted(run, move))
    page.show(macros.code(PSEUDOCODE, move.line))
    page.say(move.sentence)


def work_saved() -> None:
    run = set_support()
    page.say(run.describe_work())
    page.draw(mining.work(run))


page.run(frequent, step_through, work_saved)
