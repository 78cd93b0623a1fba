"""The exercises on judging results: lessons 7 and 9."""

import math
from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises.drawing import FILMS, FOODS, Exercise, ask
from rulerec.learn.pairs import Pair
from rulerec.learn.trust import Judged, f1_of
from rulerec.learn.words import Formula, Over, listed, number
from rulerec.mining.significance import SIGNIFICANCE, adjusted


def on_trust(rng: Random) -> Exercise | None:
    places = rng.randint(3, 5)
    judged = Judged(rng.sample(FILMS, places), sorted(rng.sample(FILMS, rng.randint(2, 5))), places)
    # With different counts and none of them 0, a wrong formula gives a wrong answer.
    if len({0, len(judged.hits), places, len(judged.hidden_likes)}) < 4:
        return None
    others = [film for film in FILMS if film not in judged.hidden_likes]
    disliked = rng.choice(others)
    questions = [
        Question(
            "How many hits are there?",
            len(judged.hits),
            f"A hit is a hidden like on the list. {judged.describe()}",
        ),
        ask("What is the precision?", judged.precision),
        ask("What is the recall?", judged.recall),
        ask("What is F1?", judged.f1, from_rounded(f1_of, judged.precision.value, judged.recall.value)),
    ]
    given = [
        f"A method recommends {listed(judged.recommended)}.",
        f"The hidden ratings show that this person likes {listed(judged.hidden_likes)}, "
        f"and dislikes {disliked}.",
    ]
    return Exercise(None, given, questions)


def on_chance(rng: Random) -> Exercise | None:
    size, n_items = rng.choice([100, 200]), rng.choice([10, 20, 30])
    with_left, with_right = rng.sample([10, 20, 30, 40, 50], 2)
    left, right = rng.sample(FOODS, 2)
    pair = Pair(left, right, rng.randint(2, min(with_left, with_right)), with_left, with_right, size)
    p = float(f"{pair.p:.1g}")  # as the student is told it
    n_pairs = math.comb(n_items, 2)
    corrected = float(adjusted(p, n_pairs))
    if not 0.0001 <= p <= 0.02 or abs(corrected - SIGNIFICANCE) < 0.004:
        return None
    numbers = Over(pair.both, number(pair.expected.value))
    lift = Formula("lift", (Over("count", "expected count"),), (numbers,), pair.lift)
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
            f"{number(p, 4)} × {n_pairs} = {number(p * n_pairs, 4)}, and a real rule needs {SIGNIFICANCE} or less.",
            verdicts,
        ),
    ]
    given = [
        f"A shop sells {n_items} items. Of its {size} baskets, {with_left} hold {pair.left}, "
        f"{with_right} hold {pair.right}, and {pair.both} hold both.",
        f"A search of all pairs found {pair}. Fisher’s test gives it p = {number(p, 4)}.",
    ]
    return Exercise(None, given, questions)
