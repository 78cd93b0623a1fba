"""Lesson 9: shuffles, the test and its correction, unseen baskets, and the sizes of baskets."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Flags, Ints
from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing
from rulerec.data.ratings import Ratings
from rulerec.learn.formulas import Formula, decimal
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.chance.pairs import LEAST_COUNT, STRONG_LIFT, Pair, Pairs, p_text
from rulerec.mining.significance import SIGNIFICANCE, adjusted, p_values

N_SHUFFLES = 200
N_RULES = 5  # that a picture shows
N_CHECKED = 10  # of each ranking, on unseen baskets
N_PRODUCTS = 500  # the most common ones, so that unseen orders hold enough of each to judge by
# The supermarket's orders, by the least number of other products in each group.
ORDER_SIZES = (0, 3, 6, 12, 24)
UNRELATED_PRODUCTS = ("Toilet tissue", "Shredded cheese")


def strongest(grid: Grid) -> list[Pair]:
    """A table's pairs with the highest lift."""
    grid.check_filled()
    pairs = Pairs.of(grid.ratings).by_lift(N_RULES)
    if not pairs:
        raise DataError(
            f"No two items share {LEAST_COUNT} baskets, so there is no rule to test. Click a few cells."
        )
    return pairs


def _shuffled_likes(grid: Grid, random: np.random.Generator) -> Flags:
    """Each item's column in a random order: every item keeps its count, and no item knows of another."""
    return random.permuted(grid.ratings.likes.toarray() > 0, axis=0)


def shuffled(grid: Grid, seed: int) -> Grid:
    grid.check_filled()
    rows, columns = np.nonzero(_shuffled_likes(grid, np.random.default_rng(seed)))
    likes = {(grid.users[row], grid.items[column]): 1.0 for row, column in zip(rows, columns, strict=True)}
    return Grid.of(grid.users, grid.items, likes)


def describe_strongest(pairs: Sequence[Pair], *, is_shuffled: bool) -> str:
    if not pairs or not pairs[0].is_strong:
        advice = " Shuffle again." if is_shuffled else ""
        return f"No rule has a lift of {STRONG_LIFT} or more.{advice}"
    best = f"{pairs[0]} has a lift of {decimal(pairs[0].lift)}"
    if is_shuffled:
        return f"{best}, though the shuffle left no item tied to another. It is chance."
    return f"{best}. Is that a pattern, or luck? Shuffle, and see what luck can do."


def describe_test(pair: Pair) -> str:
    verdict, outcome = ("at most", "passes") if pair.p <= SIGNIFICANCE else ("above", "fails")
    return (
        f"{pair.left} and {pair.right} share {counted(pair.both, 'basket')}. The chance of that many or more is "
        f"{p_text(pair.p)}. That is {verdict} {SIGNIFICANCE}, so the rule {outcome} the test."
    )


def correction(pair: Pair, among: Pairs) -> Formula:
    n_items, n_pairs = among.n_items, among.n_possible
    note = f"For {pair}. {n_items} items make {n_items} × {n_items - 1} ÷ 2 = {n_pairs} pairs."
    numbers = f"{pair.p:.2g} × {n_pairs}"
    return Formula("corrected p", "p × pairs tried, at most 1", numbers, pair.corrected_p(n_pairs), note)


class FalseAlarms(NamedTuple):
    """In how many of the shuffles some pair passes the test."""

    plain: int
    corrected: int

    def describe(self) -> str:
        return (
            f"In a shuffle, every rule is chance. Yet some rule passes the plain test in {self.plain} of "
            f"{N_SHUFFLES} shuffles. With the correction, it happens in {self.corrected or 'none'}."
        )


def false_alarms(grid: Grid) -> FalseAlarms:
    random = np.random.default_rng(0)
    tables = np.array([_shuffled_likes(grid, random) for _ in range(N_SHUFFLES)])
    left, right = np.triu_indices(len(grid.items), 1)
    shared = (tables[:, :, left] & tables[:, :, right]).sum(axis=1)  # shuffles × pairs
    counts = grid.ratings.like_counts
    lowest = p_values(shared, counts[left], counts[right], len(grid.users)).min(axis=1)
    corrected = adjusted(lowest, Pairs.of(grid.ratings).n_possible)
    return FalseAlarms(int(np.sum(lowest <= SIGNIFICANCE)), int(np.sum(corrected <= SIGNIFICANCE)))


def interval_text(pair: Pair) -> str:
    low, high = pair.lift_bounds
    return f"{decimal(low)} to {decimal(high)}"


def describe_interval(pair: Pair, n_pairs: int) -> str:
    """`n_pairs` is how many pairs could have been found."""
    sentence = (
        f"On {pair.size:,} baskets, {pair} has a lift of {decimal(pair.lift)}, "
        f"and an interval of {interval_text(pair)}."
    )
    if pair.is_real(n_pairs):
        return f"{sentence} It is real."
    if pair.lift_bounds[0] > 1:
        return f"{sentence} Yet it is not real: an interval does not allow for the many tries."
    return f"{sentence} That is no sign of a lift above 1."


class Check(NamedTuple):
    """A rule where it was found, and on as many baskets that played no part in finding it."""

    found: Pair
    unseen: Pair

    @property
    def holds(self) -> bool:
        return self.unseen.p <= SIGNIFICANCE


def checks_on_unseen(orders: Ratings, n_orders: int, seed: int) -> dict[str, list[Check]]:
    """The best rules of some random orders under two rankings, by the ranking's name. Kept with the data."""

    def check() -> dict[str, list[Check]]:
        rows = np.random.default_rng(seed).choice(orders.n_users, 2 * n_orders, replace=False)
        common = np.argsort(-orders.like_counts, kind="stable")[:N_PRODUCTS]
        seen, unseen = (
            Pairs(orders.likes[half][:, common], orders.labels[common]) for half in np.split(rows, 2)
        )
        rankings = {
            "Highest lift": seen.by_lift(N_CHECKED),
            "Real, by lower bound": seen.by_lower_bound(N_CHECKED),
        }
        return {
            name: [Check(pair, unseen.named(pair.left, pair.right)) for pair in pairs]
            for name, pairs in rankings.items()
        }

    return orders.derived.get(("checks on unseen orders", n_orders, seed), check)


def describe_checks(checks: Mapping[str, Sequence[Check]]) -> str:
    by_lift, by_bound = (f"{sum(check.holds for check in some)} of {len(some)}" for some in checks.values())
    return (
        f"Of the rules with the highest lift, {by_lift} pass the test again on unseen orders. "
        f"Of the real rules with the highest lower bound, {by_bound} do."
    )


def other_items(ratings: Ratings, left: str, right: str) -> Ints:
    """How many items each basket holds beside the rule's own two, which must not decide its group."""
    names = ratings.labels.tolist()
    own = ratings.likes[:, [names.index(left), names.index(right)]].sum(axis=1)
    return (np.diff(ratings.likes.indptr) - own).astype(int)


def by_basket_size(ratings: Ratings, left: str, right: str, sizes: Sequence[int]) -> dict[str, Pair]:
    """A pair in all baskets, then in the groups of like size that start at `sizes`. Kept with the data."""

    def count() -> dict[str, Pair]:
        others = other_items(ratings, left, right)
        groups = {"All baskets": Pairs.of(ratings).named(left, right)}
        for start, end in pairwise([*sizes, np.inf]):
            rows = np.flatnonzero((others >= start) & (others < end))
            name = f"{start} or more other items" if end == np.inf else f"{start} to {end - 1} other items"
            if len(rows):
                groups[name] = Pairs(ratings.likes[rows], ratings.labels).named(left, right)
        return groups

    return ratings.derived.get(("by basket size", left, right, tuple(sizes)), count)


def small_and_big(ratings: Ratings, left: str, right: str) -> tuple[int, int]:
    """Where the two groups of a small table start: a big basket holds more than the mean."""
    return 0, int(other_items(ratings, left, right).mean()) + 1


def describe_sizes(groups: Mapping[str, Pair]) -> str:
    overall, *parts = groups.values()
    if not overall.has_lift:
        return f"{overall.left} or {overall.right} is in no basket, so the rule has no lift."
    outcome = "passes" if overall.p <= SIGNIFICANCE else "fails"
    sentence = f"{overall} {outcome} the test: p is {p_text(overall.p)}."
    lifts = [part.lift for part in parts if part.has_lift]
    if not lifts:
        return f"{sentence} No group of baskets holds both items."
    # What the two would share if only a basket's size decided whether it holds them.
    by_size = sum(part.expected.value for part in parts)
    return (
        f"{sentence} Among baskets of like size, its lift is {listing(list(map(decimal, lifts)))}. "
        f"Size alone predicts {counted(round(by_size), 'basket')} with both; the count is {overall.both:,}."
    )
