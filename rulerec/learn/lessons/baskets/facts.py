"""From ratings to likes, dislikes and baskets."""

from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, Over, decimal
from rulerec.learn.grid import Grid

text = BY_NAME["baskets"].text


def density(grid: Grid) -> Formula:
    size = f"{len(grid.users)} × {len(grid.items)}"
    words, numbers = Over("ratings", "people × items"), Over(len(grid.values), size)
    return Formula("density", words, numbers, grid.ratings.density)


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
        return text("unrated", user=user)
    mean = own_mean(grid, user)
    key = "likes_by_mean" if mean else "likes_without_mean"
    return text(key, user=user, mean=mean, likes=grid.baskets[user], dislikes=dislikes(grid, user))


def describe_basket(grid: Grid, user: str) -> str:
    unknown = grid.unknown(user)
    return text("basket" if unknown else "all_rated", user=user, likes=grid.baskets[user], unknown=unknown)
