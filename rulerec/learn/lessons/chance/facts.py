"""What the test of a rule says, on a lesson's table and on the supermarket's orders."""

from collections.abc import Sequence

import numpy as np

from rulerec.core.errors import DataError
from rulerec.data.ratings import Ratings
from rulerec.discover.chance import ALONE_P_VALUE, CLEAR_EXCESS, binomial_tail
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, Over, decimal, enough_places, together
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.chance.baskets import LEAST_COUNT, Baskets, TestedRule
from rulerec.mining.rule_counts import FEWEST_PEOPLE, LIKELY, SOLID, RuleCounts
from rulerec.mining.significance import SIGNIFICANCE

text = BY_NAME["chance"].text.about(
    significance=SIGNIFICANCE, alone=ALONE_P_VALUE, excess=CLEAR_EXCESS, fewest=FEWEST_PEOPLE
)

N_CHECKED = 10  # of each ranking, on unseen orders
_LEAST_ORDERS = 5  # of a product that is ranked by lift, so that the unseen orders hold some to judge by
N_SWAPPED = 3000  # of the supermarket's orders

# A rule where it was found, and on as many baskets that played no part in finding it.
Check = tuple[TestedRule, TestedRule]


def baskets_of(grid: Grid) -> Baskets:
    baskets = Baskets.of(grid.ratings)
    if not len(baskets.pairs.count):
        raise DataError(text("no_pairs", least=LEAST_COUNT))
    return baskets


def as_grid(baskets: Baskets, users: Sequence[str]) -> Grid:
    cells = zip(*baskets.likes.nonzero(), strict=True)
    return Grid.of(users, baskets.names, {(users[row], baskets.names[column]): 1.0 for row, column in cells})


def times_chance(counts: RuleCounts) -> Formula:
    places = enough_places(lambda expected: counts.both / max(expected, 1e-9), counts.expected)
    numbers = Over(f"{counts.both:,}", decimal(counts.expected, places))
    return Formula("times chance", Over("count", "count by chance"), numbers, counts.excess)


def unrelated_products(orders: Ratings) -> tuple[TestedRule, dict[str, RuleCounts]]:
    """A pair of the supermarket that only big orders bring together, and its counts by size. Kept with the data."""

    def count() -> tuple[TestedRule, dict[str, RuleCounts]]:
        baskets = Baskets.of(orders)
        rule = baskets.rule("Toilet tissue", "Shredded cheese")
        return rule, baskets.by_size(rule)

    return orders.derived.get("unrelated products", count)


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
    words = Over("count by chance", f"baskets with {together(rule.left)}")
    return Formula("chance of a try", words, numbers, expected / n_tries)


def false_rules(orders: Ratings) -> dict[str, int]:
    """How many pairs pass each bar, in some orders whose products were swapped. Kept with the data."""

    def count() -> dict[str, int]:
        rows = np.random.default_rng(0).choice(orders.n_users, N_SWAPPED, replace=False)
        pairs = Baskets.of(orders).take(rows).swapped(0).pairs
        passing = {f"p ≤ {SIGNIFICANCE}": pairs.p_value <= SIGNIFICANCE}
        passing |= {verdict: pairs.verdict == verdict for verdict in (LIKELY, SOLID)}
        return {bar: int(passes.sum()) for bar, passes in passing.items()}

    return orders.derived.get("false rules", count)


def checks_on_unseen(orders: Ratings, n_orders: int, seed: int) -> dict[str, list[Check]]:
    """The best rules of some random orders under two rankings, by the ranking's name. Kept with the data."""

    def check() -> dict[str, list[Check]]:
        rows = np.random.default_rng(seed).choice(orders.n_users, 2 * n_orders, replace=False)
        seen, unseen = map(Baskets.of(orders).take, np.split(rows, 2))
        rankings = {"By lift": seen.by_lift(N_CHECKED, _LEAST_ORDERS), "By the test": seen.by_test(N_CHECKED)}
        return {
            name: [(rule, unseen.rule(*rule.items)) for rule in rules] for name, rules in rankings.items()
        }

    return orders.derived.get(("checks on unseen orders", n_orders, seed), check)
