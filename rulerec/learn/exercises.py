"""Exercises drawn from a seed, and what each lesson's `exercise.py` draws them with."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from random import Random
from typing import NamedTuple

from rulerec.core.checks import check_count
from rulerec.learn.answers import Question
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula
from rulerec.learn.grid import Grid

HIGHEST_SEED = 999_999
FILMS = ("Alien", "Brave", "Coco", "Dune", "Elf", "Fargo", "Heat", "Jaws")
FOODS = ("Apples", "Bread", "Cheese", "Eggs", "Jam", "Milk", "Rice", "Tea")


class Exercise(NamedTuple):
    grid: Grid | None
    given: list[str]
    questions: list[Question]


@lru_cache(maxsize=256)
def exercise(lesson: str, seed: int) -> Exercise:
    """The same lesson's name and seed always give the same exercise.

    The lesson's `make` draws a table, and returns None for one that would teach nothing.
    """
    check_count("seed", seed, 0)
    rng = Random(f"{BY_NAME[lesson].address} {seed}")
    make = import_module(f"rulerec.learn.lessons.{lesson}.exercise").make
    made = None
    while made is None:
        made = make(rng)
    return made


def draw_table(n_users: int, items: list[str], cell: Callable[[str], float | None]) -> Grid:
    users = [f"User{place}" for place in range(1, n_users + 1)]
    return Grid.of(users, items, {(user, item): cell(item) for user in users for item in items})


def draw_shop(rng: Random, n_users: int, shares: list[float]) -> Grid:
    """Baskets in which each item has about its share. No basket is empty, and every item is in one."""
    share_of = dict(zip(rng.sample(FOODS, len(shares)), shares, strict=True))
    grid = draw_table(n_users, list(share_of), lambda item: 1.0 if rng.random() < share_of[item] else None)
    columns = zip(*grid.rows, strict=True)
    return grid if all(map(any, grid.rows)) and all(map(any, columns)) else draw_shop(rng, n_users, shares)


def draw_films(rng: Random, n_users: int, n_films: int) -> Grid:
    """A table in which people like a little over half of the films."""
    return draw_table(n_users, rng.sample(FILMS, n_films), lambda _: 1.0 if rng.random() < 0.55 else None)


def ask(prompt: str, formula: Formula, also_right: tuple[float, ...] = ()) -> Question:
    return Question(prompt, formula.value, str(formula), also_right=also_right)
