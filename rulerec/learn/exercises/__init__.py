"""Exercises drawn from a seed. Each maker draws a table, and declines one that would teach nothing."""

from functools import lru_cache
from random import Random

from rulerec.core.checks import check_choice, check_count
from rulerec.learn.exercises import finding, judging, recommending
from rulerec.learn.exercises.drawing import Exercise

HIGHEST_SEED = 999_999

_MAKERS = {
    1: finding.on_baskets,
    2: finding.on_measures,
    3: finding.on_apriori,
    4: finding.on_rare_items,
    5: recommending.on_efig,
    6: recommending.on_neighborhoods,
    7: judging.on_trust,
    8: finding.on_faster_miners,
    9: judging.on_chance,
    10: recommending.on_weights,
}


@lru_cache(maxsize=256)
def exercise(lesson: int, seed: int) -> Exercise:
    """The same lesson and seed always give the same exercise."""
    check_choice("lesson", str(lesson), list(map(str, _MAKERS)))
    check_count("seed", seed, 0)
    rng = Random(f"{lesson} {seed}")
    made = None
    while made is None:
        made = _MAKERS[lesson](rng)
    return made
