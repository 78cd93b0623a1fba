"""The exercise: hits, precision, recall and F1."""

from random import Random

from rulerec.core.wording import listing
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import FILMS, Exercise, ask
from rulerec.learn.lessons.trust.facts import Judged
from rulerec.learn.trust import f1_of


def make(rng: Random) -> Exercise | None:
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
        f"A method recommends {listing(judged.recommended)}.",
        f"The hidden ratings show that this person likes {listing(judged.hidden_likes)}, "
        f"and dislikes {disliked}.",
    ]
    return Exercise(None, given, questions)
