"""The exercise: a run of Apriori."""

from random import Random

from rulerec.core.wording import percent
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, draw_shop
from rulerec.learn.formulas import together
from rulerec.learn.lessons.apriori.facts import AprioriRun


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.75, 0.65, 0.6, 0.25])
    if grid is None:
        return None
    run = AprioriRun(grid, rng.choice([0.3, 0.35, 0.4, 0.45]))
    pairs, triples = ([c for c in run.candidates if c.level == level] for level in (2, 3))
    if not triples or not run.having("infrequent", 1):
        return None
    triple, singles = triples[0], [together(c.itemset) for c in run.having("frequent", 1)]
    outcomes = {
        "pruned": "pruned without counting",
        "infrequent": "counted, and not frequent",
        "frequent": "frequent",
    }
    questions = [
        Question("How many baskets does an itemset need?", int(run.minimum.value), str(run.minimum)),
        Question(
            "Which single items are frequent?",
            frozenset(singles),
            " ".join(run.describe_outcome(c) for c in run.candidates if c.level == 1),
            grid.items,
        ),
        Question(
            "How many pairs are frequent?",
            len(run.having("frequent", 2)),
            f"Only frequent items are joined. {' '.join(map(run.describe_outcome, pairs))}",
        ),
        Question(
            f"The candidate {together(triple.itemset)} is…",
            outcomes[triple.outcome],
            run.describe_outcome(triple),
            tuple(outcomes.values()),
        ),
    ]
    return Exercise(grid, [f"Run Apriori with a minimum support of {percent(run.min_support)}."], questions)
