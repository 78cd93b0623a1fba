from rulerec.core.errors import DataError
from rulerec.learn import weights
from rulerec.learn.glossary import help_text
from rulerec.learn.grid import MOST_USERS
from rulerec.learn.weights import Measure, Weighing
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import parts
from rulerec.viz.learn import weights as pictures

page = LessonPage(10)
grid = page.grid
user = grid.users[0]


def add_up(name: str, measure: Measure) -> None:
    grid.check_filled()
    likes = grid.baskets[user]
    if not likes:
        raise DataError(f"{user} likes nothing yet. Click a cell in the first row.")
    kept = page.pick_several(f"{user}’s likes. Click one to take it out of the table", "likes", likes, likes)
    weighing = Weighing(weights.only_likes(grid, user, kept), user)
    weighing.check_has_rules()
    items = dict.fromkeys([*kept, *grid.unknown(user)], "clear") | dict.fromkeys(kept, "blue")
    page.draw(parts.matrix(grid, rows={user: "blue"}, items=items, remarks={user: "you"}, focus=True))
    page.say(weighing.describe(measure))
    page.show(pictures.stacks(weighing, f"The sum of {name}", measure))


def confidences() -> None:
    add_up("confidences", weights.by_confidence)


def learned_weights() -> None:
    add_up("weights", weights.by_weight)


def neighborhood() -> None:
    size = page.slider("Neighbors", "neighbors", 4, 1, MOST_USERS - 1, help=help_text("n_neighbors"))
    weighing = Weighing(grid, user, size)
    weighing.check_has_rules()
    rows = dict.fromkeys(weighing.neighbors, "green") | {user: "blue"}
    remarks = dict.fromkeys(weighing.neighbors, "neighbor") | {user: "you"}
    page.draw(parts.matrix(grid, rows=rows, remarks=remarks))
    page.say(weighing.describe_firing())
    note = "Someone who likes nothing new to you is never a neighbor. A tie goes to the higher row."
    page.show(pictures.firing(weighing), parts.macros.note(note))


page.run(confidences, learned_weights, neighborhood)
