"""The exercise: hits, precision, recall and F1."""

from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import FILMS, Exercise, ask
from rulerec.learn.lessons.trust.facts import Judged, f1_of, text


def make(rng: Random) -> Exercise | None:
    places = rng.randint(3, 5)
    judged = Judged(rng.sample(FILMS, places), sorted(rng.sample(FILMS, rng.randint(2, 5))), places)
    # With different counts and none of them 0, a wrong formula gives a wrong answer.
    if len({0, len(judged.hits), places, len(judged.hidden_likes)}) < 4:
        return None
    others = [film for film in FILMS if film not in judged.hidden_likes]
    say = text.about(judged=judged, disliked=rng.choice(others), about_hits=judged.describe())
    questions = [
        Question(say("ask_hits"), len(judged.hits), say("key_hits")),
        ask(say("ask_precision"), judged.precision),
        ask(say("ask_recall"), judged.recall),
        ask(say("ask_f1"), judged.f1, from_rounded(f1_of, judged.precision.value, judged.recall.value)),
    ]
    return Exercise(None, [say("given_list"), say("given_likes")], questions)
