"""The one test of a rule against chance. It allows for the size of a basket and for one customer's repeated orders.

Large baskets make everything go with everything, so a rule's count is compared with what baskets of the same size
would give. Each basket of its rarer side is then a trial, and the p-value is the tail of that binomial.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property
from scipy import sparse, special

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.data.ratings import Ratings
from rulerec.discover.pairs import FEWEST_TOGETHER, Index
from rulerec.mining.baskets import Baskets, as_transactions
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.rule_counts import AVOID, CHANCE, FEWEST_PEOPLE, LIKELY, SOLID
from rulerec.mining.rule_set import Transactions
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import SIGNIFICANCE, adjusted, count_bounds, n_tests

# A rule that is not solid is likely if it passes alone: with this p-value, and so many times the expected count.
ALONE_P_VALUE = 0.001
CLEAR_EXCESS = 1.3
ALONE_Z = float(-special.ndtri(ALONE_P_VALUE))  # for `Index.search`
# A pair can be said to avoid each other if unrelated items would share so many baskets, and it has under this part.
FEWEST_TO_AVOID = 5
_CLEAR_SHORTFALL = 0.85
_PERIODS = 24  # into which dated data is cut, to see whether two items were on offer at the same time

LARGEST_SEARCHED = 5_000  # items in a basket

# What the test adds to a table of rules.
COLUMNS = ("expected", "excess", "excess_low", "p_value", "p_adjusted", "verdict")

_BY_GRADE = np.array([SOLID, LIKELY, CHANCE, AVOID], object)
_BLOCK_RULES = 100_000
_NEXT_TO_NONE = 1e-9  # in place of an expected count of 0


def binomial_tail(count: ArrayLike, trials: ArrayLike, share: ArrayLike) -> Floats:
    """The chance of `count` hits or more, where each trial is one with this chance. Neither need be whole.

    Examples
    --------
    >>> float(binomial_tail(3, 3, 0.5))
    0.125
    """
    misses = np.maximum(np.subtract(trials, count), 0)
    return np.where(np.greater(count, 0), special.betainc(count, misses + 1, np.minimum(share, 1)), 1.0)


@dataclass(frozen=True, eq=False)
class Results:
    """The test of some rules, with an entry for each in every array."""

    chance: Chance
    left: Ints  # the item on the left of a pair; -1 for any other rule
    right: Ints
    count: Ints
    expected: Floats
    left_count: Ints
    right_count: Ints
    people: Ints  # the different owners of the baskets that hold the rule
    repeats: Floats  # how many of those baskets the owner of a typical one has
    n_tests: Floats  # the rules that it was picked from, as `significance.n_tests` counts them
    # For a longer rule: the least that one item on its left multiplies the confidence by, and the worst p-value
    # of what one adds.
    gain: Floats | float = np.inf
    p_gain: Floats | float = 0.0

    @cached_property
    def trials(self) -> Ints:
        """The baskets of the rarer side."""
        return np.minimum(self.left_count, self.right_count)

    @property
    def excess(self) -> Floats:
        """How many times the expected count each has."""
        return self.count / np.maximum(self.expected, _NEXT_TO_NONE)

    @cached_property
    def excess_low(self) -> Floats:
        """The low end of the excess's 95% interval, with repeated orders counted as in `p_value`."""
        trials = self.trials / self.repeats
        discounted = count_bounds(self.count / self.repeats, trials, trials)[0] * self.repeats
        once_each = count_bounds(self.people, self.trials, self.trials)[0]
        return np.maximum(discounted, once_each) / np.maximum(self.expected, _NEXT_TO_NONE)

    @cached_property
    def p_value(self) -> Floats:
        """The chance of a count this high.

        One customer's orders are not independent, so the count and the trials are divided by `repeats`. Then a
        wholesaler cannot make a rule. Nor can one hide a rule: it also passes if it would with each customer
        counted once.
        """
        share = self.expected / np.maximum(self.trials, 1)
        chance = binomial_tail(self.count / self.repeats, self.trials / self.repeats, share)
        if (self.people < self.count).any():
            chance = np.minimum(chance, binomial_tail(self.people, self.trials, share))
        return np.maximum(chance, self.p_gain)

    @cached_property
    def p_adjusted(self) -> Floats:
        """The p-value, corrected for all the rules that there could be. It is 1 for a handful of people."""
        return np.where(self.people < FEWEST_PEOPLE, 1.0, adjusted(self.p_value, self.n_tests))

    @cached_property
    def p_below(self) -> Floats:
        """For a pair that falls clearly short, the chance of a count this low; 1 for any other rule."""
        chances = np.ones(len(self.count))
        short = np.flatnonzero((self.left >= 0) & (self.count < _CLEAR_SHORTFALL * self.expected))
        if len(short):
            chances[short] = self.chance.lower_tail(
                self.left[short], self.right[short], self.count[short], self.expected[short]
            )
        return chances

    @property
    def p_below_adjusted(self) -> Floats:
        """`p_below`, corrected for all the pairs that could have been found to avoid each other."""
        return adjusted(self.p_below, self.chance.n_common_pairs)

    @cached_property
    def holds(self) -> Flags:
        """Whether each is solid or likely."""
        passes_alone = (self.p_value <= ALONE_P_VALUE) & (self.excess >= CLEAR_EXCESS)
        return (self.p_adjusted <= SIGNIFICANCE) | (passes_alone & (self.people >= FEWEST_PEOPLE))

    @cached_property
    def grade(self) -> Ints:
        """The verdict as a number to sort by: 0 for solid, 1 likely, 2 could be chance, 3 avoid each other."""
        grades = np.where(self.p_adjusted <= SIGNIFICANCE, 0, np.where(self.holds, 1, 2))
        grades[self.p_below_adjusted <= SIGNIFICANCE] = 3
        return grades

    @property
    def verdict(self) -> Objects:
        """Each one's word."""
        return _BY_GRADE[self.grade]

    def columns(self) -> dict[str, np.ndarray]:
        """What a table of these rules shows of their test."""
        return {name: getattr(self, name) for name in COLUMNS}


@dataclass(frozen=True, eq=False)
class Chance:
    """Tests rules among all baskets of some data. Items are positions in its catalog.

    Examples
    --------
    >>> shop = rr.load_sample("shop")
    >>> caviar, blinis = (shop.labels.tolist().index(name) for name in ("Caviar", "Blinis"))
    >>> Chance.of(shop).pairs([caviar], [blinis]).verdict.tolist()
    ['solid']
    """

    source: Transactions
    index: Index
    owners: Ints  # a number for each basket's customer
    times: Floats | None = None  # for each entry of the baskets

    @classmethod
    def of(cls, baskets: Baskets) -> Chance:
        """For a `Ratings`, which keeps it for the next call, or for baskets in any form that `mine` takes."""
        if isinstance(baskets, Ratings):
            return baskets.derived.get("chance", lambda: cls._of_ratings(baskets))
        source = as_transactions(baskets)
        shape = len(source.indptr) - 1, len(source.item_ids)
        by_item = sparse.csr_array((np.ones(len(source.indices), bool), source.indices, source.indptr), shape)
        by_item = by_item.T.tocsr()
        by_item.sum_duplicates()  # an item twice in a basket counts once
        return cls(source, Index.of(by_item.T.tocsr(), by_item, source.all_rows), source.all_rows)

    @classmethod
    def _of_ratings(cls, ratings: Ratings) -> Chance:
        index = Index.of(ratings.likes, ratings.fans, ratings.owners)
        times = ratings.timestamps
        if times is not None and len(times) > ratings.likes.nnz:
            times = times[ratings.is_like]
        return cls(Transactions.of_likes(ratings), index, ratings.owners.astype(np.int32), times)

    @property
    def nbytes(self) -> int:
        """What it holds beside the data."""
        return self.index.bands.counts.nbytes + 16 * len(self.owners) + 8 * _PERIODS * len(self.index.catalog)

    @cached_property
    def n_items(self) -> int:
        """How many items enough baskets hold to be in a solid rule."""
        return int(np.count_nonzero(self.index.counts >= FEWEST_PEOPLE))

    @cached_property
    def has_repeats(self) -> bool:
        """Whether any customer has several baskets."""
        return bool(self.owners.max(initial=-1) + 1 < len(self.owners))

    @cached_property
    def concentration(self) -> Floats:
        """For each item, about the chance that two of its baskets are one customer's: Simpson's index."""
        counts = self.index.counts
        _, _, squares = self.index.count(self.index.catalog[:, None], self.owners)
        return (squares - counts) / np.maximum(counts, 1) ** 2

    def least_z(self, length: int) -> float:
        """How many standard deviations from its expected count a solid rule of so many items must lie."""
        return float(-special.ndtri(SIGNIFICANCE / n_tests(self.n_items, length)))

    def pairs(self, lefts: ArrayLike, rights: ArrayLike, counts: Ints | None = None) -> Results:
        """Test pairs of items. The result is the same in both directions. Known `counts` may spare some work."""
        lefts, rights = np.asarray(lefts, np.int32), np.asarray(rights, np.int32)
        if counts is None or self.has_repeats:
            by_band, people, squares = self.index.count(np.column_stack([lefts, rights]), self.owners)
            counts = by_band.sum(axis=1)
            repeats = np.maximum(squares, 1) / np.maximum(counts, 1)
        else:
            people, repeats = counts, np.ones(len(counts))
        expected = self.index.expected(self.index.bands.counts, -1, lefts, rights)
        sides = self.index.counts[lefts], self.index.counts[rights]
        expected = self._or_by_shares(expected, counts, *sides)
        tests = np.full(len(lefts), n_tests(self.n_items, 2))
        return Results(self, lefts, rights, counts, expected, *sides, people, repeats, tests)

    @cached_property
    def searched(self) -> Index:
        """The baskets in which pairs are looked for. A huge one has too many, though it counts in every test."""
        is_small = self.index.sizes <= LARGEST_SEARCHED
        return self.index if is_small.all() else self.index.within(np.flatnonzero(is_small), 1)

    def search(self, sources: Ints, least_count: int, least_z: float, **options: bool) -> Results:
        """Test the pairs that `Index.search` finds. What only one customer takes together is none of them."""
        lefts, rights, counts = self.searched.search(sources, least_count, least_z, **options)
        tested = self.pairs(lefts, rights, counts if self.searched is self.index else None)
        keep = (tested.people >= FEWEST_TOGETHER) | (tested.count < tested.expected)
        arrays: dict[str, Any] = {
            name: value[keep] for name, value in vars(tested).items() if isinstance(value, np.ndarray)
        }
        return replace(tested, **arrays)

    def rules(self, lefts: Ints, rights: Ints) -> Results:
        """Test rules of any length. `lefts` has a row of items for each, padded with -1.

        A longer rule is also tested within the baskets of each shorter one, and its worst result counts. So an
        item that merely rides along earns nothing (Webb 2007).
        """
        # 1. Count each rule, its two sides, and the same for each rule that has one item less on the left.
        n_left = (lefts >= 0).sum(axis=1)
        whole = np.column_stack([lefts, rights])
        longer, places = np.nonzero((lefts >= 0) & (n_left > 1)[:, None])
        shorter = whole[longer]
        shorter[np.arange(len(longer)), places] = -1
        is_left = np.arange(whole.shape[1]) < lefts.shape[1]
        parts = [whole, np.where(is_left, whole, -1), np.where(is_left, -1, whole)]
        parts += [shorter, np.where(is_left, shorter, -1)]
        itemsets, rows = distinct_rows(np.sort(np.concatenate(parts), axis=1))
        both, left, right, shorter_both, shorter_left = np.split(rows, np.cumsum(list(map(len, parts[:-1]))))
        by_band, people, squares = self.index.count(itemsets, self.owners)
        counts = by_band.sum(axis=1)
        repeats = np.maximum(squares, 1) / np.maximum(counts, 1)
        lengths = range(whole.shape[1] + 1)
        tests = np.array([n_tests(self.n_items, length) for length in lengths])[n_left + 1]
        single_lefts = np.where(n_left == 1, lefts.max(axis=1, initial=-1), -1)

        def test(rules: Ints | slice, among: Ints | int, others: Ints, n_taken: Ints | int) -> Results:
            held = both[rules]
            expected = self.index.expected(by_band, among, left[rules], others, n_taken)
            expected = self._or_by_shares(expected, counts[held], counts[left[rules]], counts[others])
            figures = counts[held], expected, counts[left[rules]], counts[others], people[held], repeats[held]
            return Results(self, single_lefts[rules], rights[rules], *figures, tests[rules])

        # 2. Test each among all baskets, and then within its shorter rules'.
        results = test(slice(None), -1, right, n_left)
        gain, p_gain = np.full(len(whole), np.inf), np.zeros(len(whole))
        confidences = results.count / np.maximum(results.left_count, 1)
        np.minimum.at(
            gain, longer, confidences[longer] * counts[shorter_left] / np.maximum(counts[shorter_both], 1)
        )
        np.maximum.at(p_gain, longer, test(longer, shorter_left, shorter_both, 1).p_value)
        expected = np.where(n_left == 0, results.count, results.expected)  # such a rule is its own base rate
        return replace(results, expected=expected, gain=gain, p_gain=p_gain)

    def _or_by_shares(self, expected: Floats, counts: Ints, lefts: Ints, rights: Ints) -> Floats:
        """A rule that only standing orders hold has no expected count. The one of textbook lift stands in."""
        return np.where((expected == 0) & (counts > 0), lefts / max(len(self.owners), 1) * rights, expected)

    # ---- Pairs that avoid each other

    @cached_property
    def n_common_pairs(self) -> int:
        """How many pairs are of items so common that unrelated ones would share FEWEST_TO_AVOID baskets."""
        counts = np.sort(self.index.counts[self.index.counts > 0])
        least_partner = FEWEST_TO_AVOID * len(self.owners) / counts
        n_partners = len(counts) - np.searchsorted(counts, least_partner) - (counts >= least_partner)
        return max(int(n_partners.sum()) // 2, 1)

    def lower_tail(self, lefts: Ints, rights: Ints, counts: Ints, expected: Floats) -> Floats:
        """The chance that pairs share so few baskets. It is 1 for items that are too rare to tell."""
        left_counts, right_counts = self.index.counts[lefts], self.index.counts[rights]
        trials = np.minimum(left_counts, right_counts)
        # An item that left the shelves before another came is not bought in its place.
        expected = expected * np.minimum(self.lift_from_seasons(lefts, rights), 1)
        # Where a few customers place most orders of an item, their not wanting another is no finding.
        concentration = self.concentration[lefts] + self.concentration[rights]
        # And the larger the share of all baskets that the trials are, the less their outcome can vary.
        spread = np.maximum(1 - trials / len(self.owners), 0.5) + expected * concentration
        chances = binomial_tail(
            (trials - counts) / spread, trials / spread, np.maximum(1 - expected / trials, 0)
        )
        return np.where(left_counts * right_counts >= FEWEST_TO_AVOID * len(self.owners), chances, 1.0)

    def lift_from_seasons(self, lefts: Ints, rights: Ints) -> Floats:
        """The lift that pairs have only from when their items sold: 0 if never at the same time. 1 without dates."""
        return (self._seasons[lefts] * self._seasons[rights]).sum(axis=1)

    @cached_property
    def _seasons(self) -> Floats:
        """Items × periods, scaled so that two rows' dot product is `lift_from_seasons`."""
        n_items = len(self.index.catalog)
        if self.times is None:
            return np.ones((n_items, 1))
        times = np.nan_to_num(self.times, nan=-1e18)
        starts = np.quantile(times[:: len(times) // 100_000 + 1], np.arange(1, _PERIODS) / _PERIODS)
        cells = self.index.lists.basket_items * np.int64(_PERIODS) + np.searchsorted(starts, times)
        counts = np.bincount(cells, minlength=n_items * _PERIODS).reshape(n_items, _PERIODS)
        period_shares = np.maximum(counts.sum(axis=0), 1) / len(times)
        return counts / np.maximum(self.index.counts, 1)[:, None] / np.sqrt(period_shares)


def with_tests(rules: RuleTable, baskets: Baskets) -> RuleTable:
    """The rules with the `COLUMNS` of their test among all the baskets, whose catalog they must share.

    Rules that were counted among people chosen as alike get their verdict among everyone.
    """
    if "verdict" in rules.extras:
        return rules
    chance, items = Chance.of(baskets), np.append(rules.rule_set.items, -1)
    blocks = []
    for start in range(0, max(len(rules), 1), _BLOCK_RULES):
        block = rules.take(slice(start, start + _BLOCK_RULES))
        blocks.append(chance.rules(items[block.antecedents], items[block.consequents]).columns())
    return rules.assign(**{name: np.concatenate([block[name] for block in blocks]) for name in COLUMNS})
