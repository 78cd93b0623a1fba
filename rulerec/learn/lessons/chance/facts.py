"""What the test of a rule says, on a lesson's table and on the supermarket's orders."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rulerec.core.errors import DataError
from rulerec.core.wording import counted
from rulerec.data.ratings import Ratings
from rulerec.discover.chance import binomial_tail
from rulerec.learn.formulas import Formula, Over, decimal, enough_places
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.chance.baskets import LEAST_COUNT, Baskets, TestedRule
from rulerec.mining.measures import MEASURES
from rulerec.mining.rule_counts import FEWEST_PEOPLE, LIKELY, SOLID, VERDICTS, RuleCounts
from rulerec.mining.significance import SIGNIFICANCE

N_RULES = 5  # that a picture shows
N_CHECKED = 10  # of each ranking, on unseen orders
_LEAST_ORDERS = 5  # of a product that is ranked by lift, so that the unseen orders hold some to judge by
N_SWAPPED = 3000  # of the supermarket's orders

p_text = MEASURES["p_value"].text


def baskets_of(grid: Grid) -> Baskets:
    grid.check_filled()
    baskets = Baskets.of(grid.ratings, grid.items)
    if not len(baskets.pairs.count):
        raise DataError(
            f"No two items share {LEAST_COUNT} baskets, so there is no rule to test. Click a few cells."
        )
    return baskets


def as_grid(baskets: Baskets, users: Sequence[str]) -> Grid:
    cells = zip(*baskets.likes.nonzero(), strict=True)
    return Grid.of(users, baskets.names, {(users[row], baskets.names[column]): 1.0 for row, column in cells})


def times_chance(counts: RuleCounts) -> Formula:
    places = enough_places(lambda expected: counts.both / max(expected, 1e-9), counts.expected)
    numbers = Over(f"{counts.both:,}", decimal(counts.expected, places))
    return Formula("times chance", Over("count", "count by chance"), numbers, counts.excess)


def describe_sizes(rule: TestedRule) -> str:
    counts = rule.counts
    return f"{rule} has a lift of {decimal(counts.lift)}. Both are {counts.against_chance()}."


def unrelated_products(orders: Ratings) -> tuple[TestedRule, dict[str, RuleCounts]]:
    """A pair of the supermarket that only big orders bring together, and its counts by size. Kept with the data."""

    def count() -> tuple[TestedRule, dict[str, RuleCounts]]:
        baskets = Baskets.of(orders, orders.labels)
        rule = baskets.rule("Toilet tissue", "Shredded cheese")
        return rule, baskets.by_size(rule)

    return orders.derived.get("unrelated products", count)


def describe_strongest(rules: Sequence[TestedRule], *, is_swapped: bool) -> str:
    if not rules:
        return f"No two items share {LEAST_COUNT} baskets now. Swap again."
    best = f"{rules[0]} has a lift of {decimal(rules[0].counts.lift)}"
    if is_swapped:
        return f"{best}, though the swaps left no item tied to another. It is chance."
    return f"{best}. Is that a pattern, or luck? Swap, and see what luck can do."


def tries(counts: RuleCounts) -> int:
    return min(counts.left, counts.right)


def chances(counts: RuleCounts) -> dict[int, float]:
    """For each number of baskets that the two could share, how often chance gives just that."""
    shared = np.arange(tries(counts) + 1)
    at_least = binomial_tail(shared, tries(counts), counts.expected / tries(counts))
    return dict(enumerate((at_least - np.append(at_least[1:], 0)).tolist()))


def chance_of_a_try(rule: TestedRule) -> Formula:
    expected, n_tries = rule.counts.expected, tries(rule.counts)
    numbers = Over(decimal(expected, enough_places(lambda count: count / n_tries, expected)), n_tries)
    return Formula(
        "chance of a try", Over("count by chance", f"baskets with {rule.left}"), numbers, expected / n_tries
    )


def describe_test(rule: TestedRule) -> str:
    verdict, outcome = ("at most", "passes") if rule.p <= SIGNIFICANCE else ("above", "fails")
    return (
        f"{rule.right} is in {rule.counts.both} of the {rule.counts.left} baskets with {rule.left}. The chance of "
        f"that many or more is {p_text(rule.p)}. "
        f"That is {verdict} {SIGNIFICANCE}, so the rule {outcome} the plain test."
    )


def describe_correction(rule: TestedRule, n_items: int) -> str:
    return (
        f"A solid rule needs {FEWEST_PEOPLE} people or more, and {counted(n_items, 'item')} here "
        f"{'has' if n_items == 1 else 'have'} that many. So p is multiplied by {rule.n_tests}: "
        "by the number of their pairs, and by 2 to leave half of the risk for longer rules."
    )


def false_rules(orders: Ratings) -> dict[str, int]:
    """How many pairs pass each bar, in some orders whose products were swapped. Kept with the data."""

    def count() -> dict[str, int]:
        rows = np.random.default_rng(0).choice(orders.n_users, N_SWAPPED, replace=False)
        pairs = Baskets.of(orders, orders.labels).take(rows).swapped(0).pairs
        passing = {f"p ≤ {SIGNIFICANCE}": pairs.p_value <= SIGNIFICANCE}
        passing |= {verdict: pairs.verdict == verdict for verdict in (LIKELY, SOLID)}
        return {bar: int(passes.sum()) for bar, passes in passing.items()}

    return orders.derived.get("false rules", count)


def describe_false_rules(n_passing: Mapping[str, int]) -> str:
    plain, _, solid = n_passing.values()
    return (
        f"In {N_SWAPPED:,} of the supermarket’s orders, swapped, every rule is chance. Yet {plain:,} pairs pass "
        f"the plain test. With the correction, {solid or 'none'} {'does' if solid < 2 else 'do'}."
    )


def describe_interval(rule: TestedRule) -> str:
    counts = rule.counts
    return (
        f"On {counts.size:,} baskets, {rule} has {decimal(counts.excess)} times the count by chance, and at least "
        f"{decimal(rule.excess_low)}. Its verdict is “{counts.verdict}”. {VERDICTS[counts.verdict]}"
    )


class Check(NamedTuple):
    """A rule where it was found, and on as many baskets that played no part in finding it."""

    found: TestedRule
    unseen: TestedRule

    @property
    def holds(self) -> bool:
        return self.unseen.p <= SIGNIFICANCE


def checks_on_unseen(orders: Ratings, n_orders: int, seed: int) -> dict[str, list[Check]]:
    """The best rules of some random orders under two rankings, by the ranking's name. Kept with the data."""

    def check() -> dict[str, list[Check]]:
        rows = np.random.default_rng(seed).choice(orders.n_users, 2 * n_orders, replace=False)
        seen, unseen = map(Baskets.of(orders, orders.labels).take, np.split(rows, 2))
        rankings = {"By lift": seen.by_lift(N_CHECKED, _LEAST_ORDERS), "By the test": seen.by_test(N_CHECKED)}
        return {
            name: [Check(rule, unseen.rule(rule.left, rule.right)) for rule in rules]
            for name, rules in rankings.items()
        }

    return orders.derived.get(("checks on unseen orders", n_orders, seed), check)


def describe_checks(checks: Mapping[str, Sequence[Check]]) -> str:
    by_lift, by_test = (f"{sum(check.holds for check in some)} of {len(some)}" for some in checks.values())
    return (
        f"Of the rules with the highest lift, {by_lift} pass the plain test on unseen orders. "
        f"Of the best by the test, {by_test} do."
    )
