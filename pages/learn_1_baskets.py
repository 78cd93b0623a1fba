from rulerec.learn.board import parts
from rulerec.learn.lessons.baskets import facts, pictures
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("baskets")
grid = page.grid


def ratings() -> None:
    page.draw(parts.matrix(grid, judged=False))
    page.say(facts.describe_table(grid))
    page.show(parts.formulas(facts.density(grid)))


def likes() -> None:
    user = page.pick("Person", "user", grid.users)
    page.draw(pictures.likes(grid, user))
    page.say(facts.describe_likes(grid, user))
    page.show(parts.formulas(facts.own_mean(grid, user)))


def into_baskets() -> None:
    user = page.pick("Person", "user", grid.users)
    page.draw(pictures.unknowns(grid, user))
    page.say(facts.describe_basket(grid, user))
    page.show(pictures.baskets(grid, user))


page.run(ratings, likes, into_baskets)
