"""The exercise: the measures of one rule."""

from operator import truediv
from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.lessons.measures.facts import EFFECTS, CountedRule


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.7, 0.6, 0.5, 0.4])
    if grid is None:
        return None
    left, right = rng.sample(grid.items, 2)
    rule = CountedRule(grid, (left,), right)
    both, with_left, with_right, size, *_ = rule.counts
    # With four different counts, a wrong formula gives a wrong answer.
    if not rule.confidence or not rule.lift or len({both, with_left, with_right, size}) < 4 or both < 2:
        return None
    lifts = from_rounded(truediv, rule.confidence.value, rule.base_rate.value)
    questions = [
        ask("What is its support?", rule.support),
        ask("What is its confidence?", rule.confidence),
        ask("What is its lift?", rule.lift, lifts),
        Question(f"Having {left} in the basket makes {right}…", rule.effect, rule.describe_lift(), EFFECTS),
    ]
    return Exercise(grid, [f"The rule is {rule}."], questions)
