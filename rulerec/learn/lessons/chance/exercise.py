"""The exercise: chance."""

import math
from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import FOODS, Exercise, ask
from rulerec.learn.formulas import Formula, Over, decimal
from rulerec.learn.lessons.chance.pairs import Pair
from rulerec.mining.significance import SIGNIFICANCE, adjusted


def make(rng: Random) -> Exercise | None:
    size, n_items = rng.choice([100, 200]), rng.choice([10, 20, 30])
    with_left, with_right = rng.sample([10, 20, 30, 40, 50], 2)
    left, right = rng.sample(FOODS, 2)
    pair = Pair(left, right, rng.randint(2, min(with_left, with_right)), with_left, with_right, size)
    p = float(f"{pair.p:.1g}")  # as the student is told it
    n_pairs = math.comb(n_items, 2)
    corrected = float(adjusted(p, n_pairs))
    if not 0.0001 <= p <= 0.02 or abs(corrected - SIGNIFICANCE) < 0.004:
        return None
    numbers = Over(pair.both, decimal(pair.expected.value))
    lift = Formula("lift", Over("count", "expected count"), numbers, pair.lift)
    verdicts = ("real", "no more than chance could give")
    questions = [
        ask("How many baskets would hold both by chance, on average?", pair.expected),
        ask("What is the lift?", lift),
        Question(
            "How many pairs could have been found?", n_pairs, f"{n_items} × {n_items - 1} ÷ 2 = {n_pairs}."
        ),
        Question(
            "After the correction, the rule is…",
            verdicts[corrected > SIGNIFICANCE],
            f"{decimal(p, 4)} × {n_pairs} = {decimal(p * n_pairs, 4)}, and a real rule needs {SIGNIFICANCE} or less.",
            verdicts,
        ),
    ]
    given = [
        f"A shop sells {n_items} items. Of its {size} baskets, {with_left} hold {pair.left}, "
        f"{with_right} hold {pair.right}, and {pair.both} hold both.",
        f"A search of all pairs found {pair}. Fisher’s test gives it p = {decimal(p, 4)}.",
    ]
    return Exercise(None, given, questions)
