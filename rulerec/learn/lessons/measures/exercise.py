"""The exercise: the measures of one rule."""

from operator import truediv
from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.lessons.measures.facts import EFFECTS, describe_lift, effect, text


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.7, 0.6, 0.5, 0.4])
    left, right = rng.sample(grid.items, 2)
    rule = grid.rule([left], right)
    both, with_left, with_right, size, *_ = rule.counts
    # With four different counts, a wrong formula gives a wrong answer.
    if len({both, with_left, with_right, size}) < 4 or both < 2:
        return None
    lifts = from_rounded(truediv, rule.confidence.value, rule.base_rate.value)
    questions = [
        ask(text("ask_support"), rule.support),
        ask(text("ask_confidence"), rule.confidence),
        ask(text("ask_lift"), rule.lift, lifts),
        Question(text("ask_effect", rule=rule), effect(rule), describe_lift(rule), EFFECTS),
    ]
    return Exercise(grid, [text("given", rule=rule)], questions)
