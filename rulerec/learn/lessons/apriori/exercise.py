"""The exercise: a run of Apriori."""

from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.lessons.apriori.facts import AprioriRun, describe, text

_OUTCOMES = {
    "pruned": "pruned without counting",
    "infrequent": "counted, and not frequent",
    "frequent": "frequent",
}


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.75, 0.65, 0.6, 0.25])
    run = AprioriRun(grid, rng.choice([0.3, 0.35, 0.4, 0.45]))
    singles, pairs, triples = map(run.of_level, (1, 2, 3))
    frequent_items = frozenset().union(*run.found(1))
    if not triples or len(frequent_items) == len(singles):
        return None
    triple = triples[0]
    say = text.about(support=run.min_support, triple=triple.itemset, about_pairs=describe(*pairs))
    questions = [
        ask(say("ask_minimum"), run.minimum),
        Question(say("ask_items"), frequent_items, describe(*singles), grid.items),
        Question(say("ask_pairs"), len(run.found(2)), say("key_pairs")),
        Question(say("ask_triple"), _OUTCOMES[triple.outcome], describe(triple), tuple(_OUTCOMES.values())),
    ]
    return Exercise(grid, [say("given")], questions)
