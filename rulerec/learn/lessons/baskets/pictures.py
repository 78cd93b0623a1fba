"""The table with each person's mean, and the baskets that come of it."""

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.baskets.facts import own_mean


def likes(grid: Grid, user: str) -> str:
    means = {who: f"mean {decimal(mean.value)}" for who in grid.users if (mean := own_mean(grid, who))}
    table = parts.matrix(grid, rows={user: "gray"}, remarks=means)
    return table + parts.legend(blue="✓ like", red="✗ dislike", gray_hollow="unknown")


def unknowns(grid: Grid, user: str) -> str:
    table = parts.matrix(grid, rows={user: "gray"}, marked=[(user, item) for item in grid.unknown(user)])
    return table + parts.legend(
        blue="✓ like: in the basket", red="✗ dislike", orange_dashed="can be recommended"
    )


def baskets(grid: Grid, user: str) -> str:
    rows = [
        ("gray" if who == user else "", [who, ", ".join(held) or "empty"])
        for who, held in grid.baskets.items()
    ]
    return macros.table(["Person", "Basket"], rows, tight=True, worded=2)
