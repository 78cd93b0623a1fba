"""Baskets whose pairs are put to the product's own test, that of `discover/chance.py`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Ints
from rulerec.data.ratings import Ratings
from rulerec.discover.chance import Chance, Results
from rulerec.learn.formulas import Rule
from rulerec.mining.rule_counts import RuleCounts
from rulerec.mining.significance import SIGNIFICANCE

LEAST_COUNT = 2  # one basket is no pattern
_SWAPS_PER_BASKET = 5


@dataclass(frozen=True)
class TestedRule(Rule):
    """Two items and the outcome of their test, which is the same in both directions."""

    p: float
    p_adjusted: float
    n_tests: int
    excess_low: float

    @property
    def passes(self) -> bool:
        """Whether it passes the plain test, without the correction."""
        return self.p <= SIGNIFICANCE


@dataclass(frozen=True, eq=False)
class Baskets:
    likes: sparse.csr_array  # baskets × items
    names: list[str]
    chance: Chance

    @classmethod
    def of(cls, ratings: Ratings) -> Baskets:
        return cls(ratings.likes, ratings.labels.tolist(), Chance.of(ratings))

    def _with(self, likes: sparse.csr_array, owners: Ints) -> Baskets:
        return Baskets(likes, self.names, replace(Chance.of(likes), owners=owners))

    def take(self, rows: Ints) -> Baskets:
        """Some of the baskets, each with its customer."""
        _, owners = np.unique(self.chance.owners[rows], return_inverse=True)
        return self._with(self.likes[rows], owners.astype(np.int32))

    def copied(self, copies: int) -> Baskets:
        """As if so many times the people had filled their baskets in the same ways."""
        likes = sparse.csr_array(sparse.vstack([self.likes] * copies))
        return self._with(likes, np.arange(likes.shape[0], dtype=np.int32))

    def swapped(self, seed: int) -> Baskets:
        """With items traded between baskets at random: the curveball algorithm of Strona et al. (2014).

        Every basket keeps its size and every item its count, and nothing goes with anything.
        """
        rng, starts = Random(seed), self.likes.indptr
        held = [set(self.likes.indices[start:end].tolist()) for start, end in pairwise(starts)]
        for _ in range(_SWAPS_PER_BASKET * len(held)):
            one, other = rng.sample(range(len(held)), 2)
            shared, traded = held[one] & held[other], sorted(held[one] ^ held[other])
            rng.shuffle(traded)
            n_own = len(held[one]) - len(shared)
            held[one], held[other] = shared.union(traded[:n_own]), shared.union(traded[n_own:])
        items = np.array([item for basket in held for item in sorted(basket)], np.int32)
        return self._with(
            sparse.csr_array((self.likes.data, items, starts), self.likes.shape), self.chance.owners
        )

    @cached_property
    def pairs(self) -> Results:
        """The test of each pair that enough baskets share. It stands once, with the rarer item on the left."""
        likes = self.likes.astype(np.int32)
        shared = sparse.triu(likes.T @ likes, 1).tocsr()
        shared.sort_indices()
        first, second = (shared >= LEAST_COUNT).nonzero()
        counts = self.chance.index.counts
        in_order = counts[first] <= counts[second]
        return self.chance.pairs(np.where(in_order, first, second), np.where(in_order, second, first))

    def by_lift(self, n: int, least_baskets: int = 0) -> list[TestedRule]:
        """Pairs with an item in fewer than `least_baskets` come last."""
        pairs, counts = self.pairs, self.chance.index.counts
        lifts = (
            (counts[pairs.left] >= least_baskets) * pairs.count / (counts[pairs.left] * counts[pairs.right])
        )
        return self._rules(pairs, np.lexsort((-pairs.count, -lifts))[:n])

    def by_test(self, n: int) -> list[TestedRule]:
        """As the product ranks rules: by their verdict, and then by the low end of their interval."""
        return self._rules(self.pairs, np.lexsort((-self.pairs.excess_low, self.pairs.grade))[:n])

    def rule(self, left: str, right: str) -> TestedRule:
        """Of any two items, even if they never meet."""
        return self._rules(self.chance.pairs([self.names.index(left)], [self.names.index(right)]), [0])[0]

    def _rules(self, results: Results, rows: ArrayLike) -> list[TestedRule]:
        item_counts, verdicts = self.chance.index.counts, results.verdict
        rules = []
        for row in np.asarray(rows):
            left, right = results.left[row], results.right[row]
            counts = RuleCounts(
                both=int(results.count[row]),
                left=int(item_counts[left]),
                right=int(item_counts[right]),
                size=self.likes.shape[0],
                expected=float(results.expected[row]),
                verdict=str(verdicts[row]),
            )
            rule = TestedRule(
                frozenset([self.names[left]]),
                self.names[right],
                counts,
                p=float(results.p_value[row]),
                p_adjusted=float(results.p_adjusted[row]),
                n_tests=int(results.n_tests[row]),
                excess_low=float(results.excess_low[row]),
            )
            rules.append(rule)
        return rules

    def by_size(self, rule: TestedRule) -> dict[str, RuleCounts]:
        """The rule in each of the test's groups of baskets of like size, by the sizes in it."""
        index, items = self.chance.index, list(map(self.names.index, rule.items))
        holds = self.likes[:, items].toarray() > 0
        groups = {}
        for band in range(len(index.bands.n_baskets)):
            rows = np.flatnonzero(index.bands.of_basket == band)
            part = index.within(rows, 0)
            (expected,) = part.expected(part.bands.counts, np.array([-1]), *np.array(items)[:, None]).tolist()
            least, most = index.sizes[rows].min(), index.sizes[rows].max()
            with_left, with_right = holds[rows].sum(axis=0).tolist()
            counts = RuleCounts(
                int(holds[rows].all(axis=1).sum()), with_left, with_right, len(rows), expected
            )
            groups[f"{least}" if least == most else f"{least} to {most}"] = counts
        return groups
