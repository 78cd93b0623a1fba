from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.grid import MOST_USERS
from rulerec.learn.lessons.weights import facts, pictures
from rulerec.learn.lessons.weights.facts import Weighing
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("weights")
grid = page.grid
user = grid.users[0]
you = [user], "blue", "you"


def add_up(measure: facts.Measure) -> None:
    likes = page.pick_several(
        page.text("likes", user=user), "likes", facts.likes_of(grid, user), all_at_first=True
    )
    weighing = Weighing(grid, user, likes)
    page.say(weighing.describe(measure))
    items = dict.fromkeys(grid.unknown(user), "orange") | dict.fromkeys(likes, "blue")
    page.draw(parts.matrix(grid, you, items=items, focus=True))
    page.show(pictures.sums(weighing, measure))


def confidences() -> None:
    add_up("confidence")


def learned_weights() -> None:
    add_up("weight")


def neighborhood() -> None:
    size = page.slider("Neighbors", "neighbors", 4, 1, MOST_USERS - 1, "n_neighbors")
    weighing = Weighing(grid, user, facts.likes_of(grid, user), size)
    page.say(weighing.describe_firing())
    page.draw(parts.matrix(grid, (weighing.neighbors, "green", "neighbor"), you))
    rows = []
    for rule in weighing.rules:
        tone, mark, from_neighbors = (
            ("green", "✓", decimal(rule.from_neighbors)) if rule.fires else ("", "✗", "–")
        )
        figures = (
            f"{len(rule.witnesses)} {mark}",
            decimal(rule.weight),
            from_neighbors,
            decimal(rule.adds("score")),
        )
        rows.append((tone, [parts.unbroken(str(rule)), *figures]))
    page.show(macros.table(["Rule", "Witnesses", "Weight", "Neighbors’ part", "Adds"], rows, tight=True))


page.run(confidences, learned_weights, neighborhood)
