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
    say = facts.text.about(user=user, about_likes=facts.describe_likes(grid, user))
    unknown = frozenset(grid.unknown(user))
    questions = [
        ask(say("ask_density"), facts.density(grid)),
        ask(say("ask_mean"), mean),
        Question(say("ask_basket"), frozenset(grid.baskets[user]), say("key_basket"), grid.items),
        Question(say("ask_unknown"), unknown, facts.describe_basket(grid, user), grid.items),
    ]
    return Exercise(grid, [say("given")], questions)
