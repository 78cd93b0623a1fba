"""The exercise: the density of a table, and one person's mean and basket."""

from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import FILMS, Exercise, ask, draw_table
from rulerec.learn.lessons.baskets import facts


def make(rng: Random) -> Exercise | None:
    grid = draw_table(3, rng.sample(FILMS, 6), lambda _: rng.randint(1, 5) if rng.random() < 0.7 else None)
    user = rng.choice(grid.users)
    mean = facts.own_mean(grid, user)
    if mean is None or not 1 <= len(grid.unknown(user)) <= 2 or not facts.dislikes(grid, user):
        return None
    questions = [
        ask("What is the density of the table?", facts.density(grid)),
        ask(f"What is {user}’s mean rating?", mean),
        Question(
            f"Which items are in {user}’s basket?",
            frozenset(grid.baskets[user]),
            f"A rating at or above the mean is a like. {facts.describe_likes(grid, user)}",
            grid.items,
        ),
        Question(
            f"Which items could be recommended to {user}?",
            frozenset(grid.unknown(user)),
            facts.describe_basket(grid, user),
            grid.items,
        ),
    ]
    return Exercise(grid, ["Ratings run from 1 to 5. A dot is unknown."], questions)
