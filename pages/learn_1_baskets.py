from rulerec.learn import baskets
from rulerec.learn.words import number
from rulerec.ui.learn.editor import HOW_TO_EDIT
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import macros

page = LessonPage(1)
grid = page.grid


def ratings() -> None:
    page.draw(parts.matrix(grid, judged=False), macros.note(HOW_TO_EDIT))
    page.say(baskets.describe_table(grid))
    page.show(
        macros.note("The share of cells that are filled is the density."),
        parts.formulas(baskets.density(grid)),
    )


def likes() -> None:
    user = page.pick("Person", "user", grid.users, "User2")
    means = {who: f"mean {number(mean.value)}" for who in grid.users if (mean := baskets.own_mean(grid, who))}
    page.draw(
        parts.matrix(grid, rows={user: "gray"}, remarks=means),
        parts.legend(blue="✓ like", red="✗ dislike", gray_hollow="unknown"),
        macros.note("Change one rating, and watch the others in its row."),
    )
    page.say(baskets.describe_likes(grid, user))
    page.show(parts.formulas(baskets.own_mean(grid, user)))


def into_baskets() -> None:
    user = page.pick("Person", "user", grid.users, "User2")
    page.draw(
        parts.matrix(grid, rows={user: "gray"}, marked=[(user, item) for item in grid.unknown(user)]),
        parts.legend(blue="✓ like: in the basket", red="✗ dislike", orange_dashed="can be recommended"),
    )
    page.say(baskets.describe_basket(grid, user))
    rows = [
        ("gray" if who == user else "", [who, ", ".join(held) or "empty"])
        for who, held in grid.baskets.items()
    ]
    page.show(macros.table(["Person", "Basket"], rows, tight=True, worded=2))


page.run(ratings, likes, into_baskets)
