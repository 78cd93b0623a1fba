"""The exercise: a score from confidences, and from the weights and witnesses of the rules that fire."""

from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_films
from rulerec.learn.formulas import Formula, added, decimal
from rulerec.learn.lessons.weights.facts import LEAST_WITNESSES, Weighing, text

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

    fractions = added(rule.fraction for rule in rules)
    confidences = Formula("the sum", "Σ confidence", fractions, weighing.scores("confidence")[item])
    from_decimals = from_rounded(lambda *terms: sum(terms), *(rule.counts.confidence for rule in rules))
    terms = [rule.weight for rule in firing]
    weights = Formula("the sum", "Σ weight", added(map(decimal, terms)), sum(terms))
    n_witnesses = [len(rule.witnesses) for rule in firing]
    score = Formula(
        f"score of {item}",
        f"Σ weight + {_PER_WITNESS} × Σ witnesses",
        f"{decimal(weights.value)} + {_PER_WITNESS} × ({added(map(str, n_witnesses))})",
        weights.value + _PER_WITNESS * sum(n_witnesses),
    )
    say = text.about(user=user, item=item, least=LEAST_WITNESSES, per_witness=_PER_WITNESS)
    worked = say("key_firing", about_rules=" ".join(say("witnesses", rule=rule) for rule in rules))
    firing_likes = frozenset(like for rule in firing for like in rule.left)
    questions = [
        ask(say("ask_confidences"), confidences, from_decimals),
        Question(say("ask_firing"), firing_likes, worked, grid.items, side="left"),
        ask(say("ask_weights"), weights),
        ask(say("ask_score"), score),
    ]
    given = [
        say("given_task", neighbors=weighing.neighbors),
        say("given_weights", weights=[f"{decimal(rule.weight)} for {rule}" for rule in rules]),
        say("given_witnesses"),
    ]
    return Exercise(grid, given, questions)
