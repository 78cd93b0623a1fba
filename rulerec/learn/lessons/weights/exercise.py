"""The exercise: a score from confidences, and from the weights and witnesses of the rules that fire."""

from random import Random

from rulerec.core.wording import listing
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_films
from rulerec.learn.formulas import Formula, added, decimal
from rulerec.learn.lessons.weights.facts import LEAST_WITNESSES, Weighing

# In the model, witnesses count unequally. One figure for all keeps the sum to what can be done by hand.
_PER_WITNESS = 0.05


def make(rng: Random) -> Exercise | None:
    grid = draw_films(rng, 8, 4)
    user = "User1"
    if len(grid.unknown(user)) != 1 or not all(map(any, grid.rows)):
        return None
    (item,) = grid.unknown(user)
    if any(len(grid.holders([like, item])) < LEAST_WITNESSES for like in grid.baskets[user]):
        return None
    weighing = Weighing(grid, user, grid.baskets[user], n_neighbors=3)
    rules = weighing.rules
    firing = [rule for rule in rules if rule.fires]
    if len(firing) != 2 or min(rule.weight for rule in rules) < 0.03:
        return None

    confidences = Formula(
        "the sum",
        "Σ confidence",
        added(f"{rule.both}/{rule.with_left}" for rule in rules),
        weighing.scores("confidence")[item],
    )
    from_decimals = from_rounded(lambda *terms: sum(terms), *(rule.confidence for rule in rules))
    weights = Formula(
        "the sum",
        "Σ weight",
        added(decimal(rule.weight) for rule in firing),
        sum(rule.weight for rule in firing),
    )
    n_witnesses = [len(rule.witnesses) for rule in firing]
    score = Formula(
        f"score of {item}",
        f"Σ weight + {_PER_WITNESS} × Σ witnesses",
        f"{decimal(weights.value)} + {_PER_WITNESS} × ({added(map(str, n_witnesses))})",
        weights.value + _PER_WITNESS * sum(n_witnesses),
    )
    witnesses = " ".join(f"{rule} is witnessed by {listing(rule.witnesses) or 'nobody'}." for rule in rules)
    questions = [
        ask(f"What do the three confidences for {item} add up to?", confidences, from_decimals),
        Question(
            "Which likes fire their rule?",
            frozenset(rule.left for rule in firing),
            f"A rule needs {LEAST_WITNESSES} witnesses. {witnesses}",
            grid.items,
            side="left",
        ),
        ask("What do the weights of those rules add up to?", weights),
        ask(f"What is the score of {item} for {user}?", score),
    ]
    given = [
        f"Score {item} for {user}, whose neighbors are {listing(weighing.neighbors)}.",
        f"The learned weights are {listing([f'{decimal(rule.weight)} for {rule}' for rule in rules])}.",
        f"In a rule that fires, each witness adds {_PER_WITNESS}.",
    ]
    return Exercise(grid, given, questions)
