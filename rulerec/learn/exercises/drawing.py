"""What the makers of exercises share: random tables, and questions about formulas."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from rulerec.learn.answers import Question
from rulerec.learn.grid import Grid
from rulerec.learn.words import Formula

FILMS = ("Alien", "Brave", "Coco", "Dune", "Elf", "Fargo", "Heat", "Jaws")
FOODS = ("Apples", "Bread", "Cheese", "Eggs", "Jam", "Milk", "Rice", "Tea")


class Exercise(NamedTuple):
    grid: Grid | None
    given: list[str]
    questions: list[Question]


def draw_table(n_users: int, items: list[str], cell: Callable[[str], float | None]) -> Grid:
    users = [f"User{place}" for place in range(1, n_users + 1)]
    return Grid.of(users, items, {(user, item): cell(item) for user in users for item in items})


def draw_shop(rng: Random, n_users: int, shares: list[float]) -> Grid | None:
    """Baskets in which each item has about its share. None if a basket is empty, or an item is in none."""
    share_of = dict(zip(rng.sample(FOODS, len(shares)), shares, strict=True))
    grid = draw_table(n_users, list(share_of), lambda item: 1.0 if rng.random() < share_of[item] else None)
    columns = zip(*grid.rows, strict=True)
    return grid if all(map(any, grid.rows)) and all(map(any, columns)) else None


def draw_films(rng: Random, n_users: int, n_films: int) -> Grid:
    """A table in which people like a little over half of the films."""
    return draw_table(n_users, rng.sample(FILMS, n_films), lambda _: 1.0 if rng.random() < 0.55 else None)


def ask(prompt: str, formula: Formula, also_right: tuple[float, ...] = ()) -> Question:
    return Question(prompt, formula.value, str(formula), also_right=also_right)
