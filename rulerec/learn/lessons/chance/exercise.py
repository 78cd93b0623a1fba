"""The exercise: a rule's lift, its count by chance among small and big baskets, and its verdict."""

from operator import truediv
from random import Random

from rulerec.discover.chance import ALONE_P_VALUE, CLEAR_EXCESS, binomial_tail
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import FOODS, Exercise, ask
from rulerec.learn.formulas import Formula, Over, added, decimal
from rulerec.learn.lessons.chance.facts import times_chance, tries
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

    p = float(
        f"{binomial_tail(both, tries(counts), expected / tries(counts)):.1g}"
    )  # as the student is told it
    tests = int(n_tests(n_items, 2))
    passes_alone = p <= ALONE_P_VALUE and counts.excess >= CLEAR_EXCESS
    verdict = SOLID if p * tests <= SIGNIFICANCE else LIKELY if passes_alone else CHANCE
    # The wanted verdict is drawn, or most would be the same.
    if not 10**-_P_PLACES <= p <= 0.6 or p == ALONE_P_VALUE or verdict != rng.choice([SOLID, LIKELY, CHANCE]):
        return None

    lift = Formula(
        "lift",
        Over("confidence", "base rate"),
        Over(f"{both}/{counts.left}", f"{counts.right}/{counts.size}"),
        counts.lift,
    )
    terms = added(f"{group.left} × {group.right} ÷ {group.size}" for group in (small, big))
    by_chance = Formula("count by chance", "Σ with the left × with the right ÷ baskets", terms, expected)
    p_shown = f"{p:.{_P_PLACES}f}".rstrip("0")
    worked = (
        f"Corrected p = {p_shown} × {n_items} × {n_items - 1} = {decimal(p * tests, _P_PLACES)}, and a solid rule "
        f"needs {SIGNIFICANCE} or less. A likely one needs p at most {ALONE_P_VALUE}, and {CLEAR_EXCESS} times chance."
    )
    questions = [
        ask("What is the rule’s lift?", lift, from_rounded(truediv, counts.confidence, counts.base_rate)),
        ask("How many baskets would hold both by chance, given their size?", by_chance),
        ask("How many times that is the count?", times_chance(counts)),
        Question("The rule’s verdict is…", verdict, worked, (SOLID, LIKELY, CHANCE)),
    ]
    given = [
        f"A shop sells {n_items} items. Of its {small.size} small baskets, {small.left} hold {left} and "
        f"{small.right} hold {right}. Of its {big.size} big ones, {big.left} hold {left} and {big.right} hold {right}.",
        f"A search of all pairs found {left} ⇒ {right}, in {both} baskets. Its test gives p = {p_shown}.",
    ]
    return Exercise(None, given, questions)
