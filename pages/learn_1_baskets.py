from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.baskets import facts
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("baskets")
grid, text = page.grid, page.text


def ratings() -> None:
    n_unknown = len(grid.users) * len(grid.items) - len(grid.values)
    page.draw(parts.matrix(grid, judged=False))
    page.say(text("table", n_ratings=len(grid.values), n_unknown=n_unknown))
    page.show(parts.formulas(facts.density(grid)))


def likes() -> None:
    user = page.pick("Person", "user", grid.users)
    means = {who: f"mean {decimal(mean.value)}" for who in grid.users if (mean := facts.own_mean(grid, who))}
    page.draw(
        parts.matrix(grid, ([user], "gray", ""), remarks=means),
        parts.legend(blue="✓ like", red="✗ dislike", gray_hollow="unknown"),
    )
    page.say(facts.describe_likes(grid, user))
    page.show(parts.formulas(facts.own_mean(grid, user)))


def into_baskets() -> None:
    user = page.pick("Person", "user", grid.users)
    page.draw(
        parts.matrix(grid, ([user], "gray", ""), marked=[(user, item) for item in grid.unknown(user)]),
        parts.legend(blue="✓ like: in the basket", red="✗ dislike", orange_dashed="can be recommended"),
    )
    page.say(facts.describe_basket(grid, user))
    rows = [
        ("gray" if who == user else "", [who, ", ".join(held) or "empty"])
        for who, held in grid.baskets.items()
    ]
    page.show(macros.table(["Person", "Basket"], rows, tight=True, worded=2))


page.run(ratings, likes, into_baskets)
