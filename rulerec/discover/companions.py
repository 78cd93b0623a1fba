"""For the left side of a rule, the items that come with it more often than chance would have it.

The miner lists every frequent itemset, and at a low threshold there are billions. This search keeps only what is
strong, so it can afford a low threshold.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Ints
from rulerec.core.jit import inlined, kernel, unsigned
from rulerec.core.parallel import in_threads, n_threads
from rulerec.mining.names import ItemNames
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.rules import RuleTable


@dataclass(frozen=True, eq=False)
class Index:
    """A rule set's transactions both ways round: each one's ranks, and each rank's transactions."""

    rule_set: RuleSet
    names: ItemNames
    by_basket: sparse.csr_array
    by_item: sparse.csc_array

    @classmethod
    def of(cls, rule_set: RuleSet) -> Index:
        """Of a rule set over all baskets of its source."""
        indptr, indices, item_ids = rule_set.source
        baskets = sparse.csr_array(
            (np.ones(len(indices), bool), indices, indptr), (rule_set.size, len(item_ids))
        )
        by_item = baskets.tocsc()[:, rule_set.items]
        by_item.sum_duplicates()  # an item twice in a basket counts once
        return cls(rule_set, ItemNames(rule_set.ids), by_item.tocsr(), by_item)

    def companions(self, sides: Ints, least_count: int, least_lift: float, least_z: float) -> RuleTable:
        """The rules from each row of one or two ranks that reach a count, a lift and a z-score.

        From a single item, only the items of a higher rank are tried, so that each pair is found once.
        """
        arrays = self.by_basket.indptr, self.by_basket.indices, self.by_item.indptr, self.by_item.indices
        arrays = tuple(array.astype(np.int32, copy=False) for array in arrays)
        sides = np.ascontiguousarray(sides, np.int32)

        def search(part: Ints) -> Ints:
            return _companions(*arrays, part, int(least_count), float(least_lift), float(least_z))

        work = self.by_basket.nnz
        found = np.concatenate(in_threads(search, np.array_split(sides, n_threads(work)), work))
        first, second, right, both, left = found.T
        antecedents = np.column_stack([first, second])
        return RuleTable(self.rule_set, self.names, antecedents, right, both, left, {})


@kernel
def _companions(
    basket_starts: Ints,
    basket_items: Ints,
    item_starts: Ints,
    item_baskets: Ints,
    sides: Ints,
    least_count: int,
    least_lift: float,
    least_z: float,
) -> Ints:
    """Count what comes with each left side, and keep what stands out.

    Parameters
    ----------
    basket_starts, basket_items
        The ranks in each basket, ascending, as a sparse matrix's `indptr` and `indices`.
    item_starts, item_baskets
        The baskets of each rank, ascending, in the same form.
    sides
        A row of two ranks for each left side. The second is -1 where there is only one.
    least_count, least_lift, least_z
        What a rule must reach. The z-score is its count's distance from the expected one, in standard deviations.

    Returns
    -------
    A row for each rule: the two ranks of its left side, its right side, and the counts of both and of the left.
    """
    size = len(basket_starts) - 1
    n_items = len(item_starts) - 1
    shared_baskets = np.empty(size, np.int32)
    together = np.zeros(n_items, np.int32)  # by rank: how often it comes with the left side in hand
    met = np.empty(n_items + 1, np.int32)  # the ranks whose count is not 0
    found: list[tuple] = [(0, 0, 0, 0, 0)]  # the first row only tells numba the type

    for side in range(len(sides)):
        # 1. Find the baskets that hold the left side.
        first = sides[side, 0]
        second = sides[side, 1]
        baskets = item_baskets[item_starts[first] : item_starts[first + 1]]
        if second >= 0:
            others = item_baskets[item_starts[second] : item_starts[second + 1]]
            baskets = shared_baskets[: _intersect(baskets, others, shared_baskets)]
        left = len(baskets)
        if left < least_count:
            continue

        # 2. Count their items, from the highest rank down to the last one that is tried.
        lowest = first + 1 if second < 0 else 0
        n_met = 0
        for basket in baskets:
            for entry in range(basket_starts[basket + 1] - 1, basket_starts[basket] - 1, -1):
                item = basket_items[unsigned(entry)]
                if item < lowest:
                    break
                met[unsigned(n_met)] = item
                n_met += together[unsigned(item)] == 0
                together[unsigned(item)] += 1

        # 3. Keep those that stand out, and clear the counts for the next side.
        for item in met[:n_met]:
            both = together[item]
            together[item] = 0
            if both < least_count or item in (first, second):
                continue
            right = item_starts[item + 1] - item_starts[item]
            expected = left * right / size
            variance = expected * (1 - left / size) * (1 - right / size)
            if both >= least_lift * expected and (both - expected) ** 2 >= least_z**2 * variance:
                found.append((np.int64(first), np.int64(second), np.int64(item), np.int64(both), left))

    rules = np.empty((len(found) - 1, 5), np.int32)
    for row in range(len(rules)):
        for column in range(5):
            rules[row, column] = found[row + 1][column]
    return rules


@inlined
def _intersect(these: Ints, those: Ints, shared: Ints) -> int:
    """Write what two ascending lists have in common into `shared`, and return how many that is."""
    here = 0
    there = 0
    n_shared = 0
    while here < len(these) and there < len(those):
        this = these[unsigned(here)]
        that = those[unsigned(there)]
        # No branches: which list is ahead cannot be predicted.
        shared[unsigned(n_shared)] = this
        n_shared += this == that
        here += this <= that
        there += that <= this
    return n_shared
