from rulerec.learn.board import parts
from rulerec.learn.lessons.apriori import pictures
from rulerec.learn.lessons.apriori.facts import AprioriRun
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("apriori")
grid = page.grid


def set_support() -> AprioriRun:
    return AprioriRun(grid, page.share("Minimum support", "support", 30, term="minimum_support"))


def frequent() -> None:
    run = set_support()
    page.say(run.describe_items())
    page.draw(parts.matrix(grid))
    page.show(pictures.items(run), parts.formulas(run.minimum))


def step_through() -> None:
    run = set_support()
    move = page.stepper(run.moves)
    page.draw(pictures.lattice(run, move), pictures.baskets_counted(run, move))
    page.code(move.line)
    page.say(move.sentence)


def work_saved() -> None:
    run = set_support()
    page.say(run.describe_work())
    page.draw(pictures.work(run))


page.run(frequent, step_through, work_saved)
