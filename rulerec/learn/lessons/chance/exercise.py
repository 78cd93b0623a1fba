"""The exercise: a rule's lift, its count by chance among small and big baskets, and its verdict."""

from operator import truediv
from random import Random

from rulerec.discover.chance import ALONE_P_VALUE, CLEAR_EXCESS, binomial_tail
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import FOODS, Exercise, ask
from rulerec.learn.formulas import Formula, Rule, added, decimal
from rulerec.learn.lessons.chance.facts import text, times_chance, tries
from rulerec.mining.rule_counts import CHANCE, LIKELY, SOLID, RuleCounts
from rulerec.mining.significance import SIGNIFICANCE, n_tests

_N_SMALL, _N_BIG = 200, 50
_P_PLACES = 5


def make(rng: Random) -> Exercise | None:
    left, right = rng.sample(FOODS, 2)
    n_items = rng.choice([20, 30, 40])
    small = RuleCounts(0, rng.choice([10, 20, 30]), rng.choice([10, 20, 30]), _N_SMALL)
    big = RuleCounts(0, rng.choice([10, 20, 25]), rng.choice([15, 20, 30]), _N_BIG)
    expected = sum(group.left * group.right / group.size for group in (small, big))
    both = rng.randint(int(expected), tries(small) + tries(big))
    counts = RuleCounts(both, small.left + big.left, small.right + big.right, _N_SMALL + _N_BIG, expected)

    exact_p = binomial_tail(both, tries(counts), expected / tries(counts))
    p = float(f"{exact_p:.1g}")  # as the student is told it
    tests = int(n_tests(n_items, 2))
    passes_alone = p <= ALONE_P_VALUE and counts.excess >= CLEAR_EXCESS
    verdict = SOLID if p * tests <= SIGNIFICANCE else LIKELY if passes_alone else CHANCE
    # The wanted verdict is drawn, or most would be the same.
    if not 10**-_P_PLACES <= p <= 0.6 or p == ALONE_P_VALUE or verdict != rng.choice([SOLID, LIKELY, CHANCE]):
        return None

    rule = Rule(frozenset([left]), right, counts)
    terms = added(f"{group.left} × {group.right} ÷ {group.size}" for group in (small, big))
    by_chance = Formula("count by chance", "Σ with the left × with the right ÷ baskets", terms, expected)
    p_shown = f"{p:.{_P_PLACES}f}".rstrip("0")
    corrected = f"{p_shown} × {n_items} × {n_items - 1} = {decimal(p * tests, _P_PLACES)}"
    questions = [
        ask(text("ask_lift"), rule.lift, from_rounded(truediv, counts.confidence, counts.base_rate)),
        ask(text("ask_expected"), by_chance),
        ask(text("ask_excess"), times_chance(counts)),
        Question(
            text("ask_verdict"), verdict, text("key_verdict", corrected=corrected), (SOLID, LIKELY, CHANCE)
        ),
    ]
    shop = text("given_shop", rule=rule, n_items=n_items, small=small, big=big)
    return Exercise(None, [shop, text("given_rule", rule=rule, p=p_shown)], questions)
