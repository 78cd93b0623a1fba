"""From ratings to likes, dislikes and baskets."""

from rulerec.core.wording import counted, listing
from rulerec.learn.formulas import Formula, Over, decimal
from rulerec.learn.grid import Grid


def density(grid: Grid) -> Formula:
    size = f"{len(grid.users)} × {len(grid.items)}"
    words, numbers = Over("ratings", "people × items"), Over(len(grid.values), size)
    return Formula("density", words, numbers, grid.ratings.density)


def describe_table(grid: Grid) -> str:
    if not grid.values:
        return "The table is empty. Click a cell to give a rating."
    n_unknown = len(grid.users) * len(grid.items) - len(grid.values)
    return f"This table has {counted(len(grid.values), 'rating')} and {counted(n_unknown, 'unknown')}."


def own_mean(grid: Grid, user: str) -> Formula | None:
    """None where the mean decides nothing: on a 0/1 table, and for someone without ratings."""
    profile = grid.ratings.profile(user)
    if not grid.has_stars or not len(profile.values):
        return None
    numbers = Over(" + ".join(map(decimal, profile.values)), len(profile.values))
    mean = float(grid.ratings.means[grid.users.index(user)])
    return Formula("mean", Over("sum of ratings", "number of ratings"), numbers, mean)


def dislikes(grid: Grid, user: str) -> list[str]:
    return [item for item in grid.items if (user, item) in grid.values and item not in grid.baskets[user]]


def describe_likes(grid: Grid, user: str) -> str:
    if len(grid.unknown(user)) == len(grid.items):
        return f"{user} has rated nothing, so there are no likes. Click a cell in that row."
    mean = own_mean(grid, user)
    rule = (
        f"{user}’s mean is {decimal(mean.value)}."
        if mean
        else "This table holds only 0 and 1, so no mean is needed: 1 is a like."
    )
    liked, disliked = (listing(items) or "nothing" for items in (grid.baskets[user], dislikes(grid, user)))
    return f"{rule} {user} likes {liked}, and dislikes {disliked}."


def describe_basket(grid: Grid, user: str) -> str:
    basket = f"{user}’s basket holds {listing(grid.baskets[user]) or 'nothing'}."
    if unknown := grid.unknown(user):
        return f"{basket} What is unknown can be recommended: {listing(unknown)}."
    return f"{basket} {user} has rated everything, so nothing is left to recommend."
