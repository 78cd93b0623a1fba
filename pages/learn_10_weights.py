from rulerec.learn.grid import MOST_USERS
from rulerec.learn.lessons.weights import facts, pictures
from rulerec.learn.lessons.weights.facts import Weighing
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("weights")
grid = page.grid
user = grid.users[0]


def pick_likes() -> list[str]:
    label = f"{user}’s likes. Click one to take it out of the table"
    return page.pick_several(label, "likes", facts.likes_of(grid, user), all_at_first=True)


def add_up(measure: facts.Measure) -> None:
    weighing = Weighing(grid, user, pick_likes())
    page.say(weighing.describe(measure))
    page.draw(pictures.likes_kept(weighing))
    page.show(pictures.sums(weighing, measure))


def confidences() -> None:
    add_up("confidence")


def learned_weights() -> None:
    add_up("weight")


def neighborhood() -> None:
    size = page.slider("Neighbors", "neighbors", 4, 1, MOST_USERS - 1, "n_neighbors")
    weighing = Weighing(grid, user, facts.likes_of(grid, user), size)
    page.say(weighing.describe_firing())
    page.draw(pictures.neighbors(weighing))
    page.show(pictures.firing(weighing))


page.run(confidences, learned_weights, neighborhood)
