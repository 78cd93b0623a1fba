"""For the left side of a rule, the items that come with it more often than chance would have it.

The miner lists every frequent itemset, and at a low threshold there are billions. This search keeps only what is
strong, so it can afford a low threshold.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Ints
from rulerec.core.jit import inlined, kernel, unsigned
from rulerec.core.parallel import in_threads, n_threads
from rulerec.mining.counting import enlarged
from rulerec.mining.names import ItemNames
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.rules import RuleTable


class Found(NamedTuple):
    """Rules, as the search leaves them."""

    firsts: Ints  # the first item of the left side
    seconds: Ints  # its second item, or -1
    rights: Ints
    counts: Ints  # of both sides
    left_counts: Ints


def companions(
    by_basket: sparse.csr_array,
    by_item: sparse.csr_array,
    sides: Ints,
    least_count: int,
    *,
    least_lift: float = 1,
    least_z: float = 0,
    each_pair_once: bool = True,
) -> Found:
    """The rules from each row of `sides` that reach a count, a lift and a z-score, in the order of the sides.

    The matrices are baskets × items and items × baskets, with sorted rows. A side is two items, or one and -1.
    With `each_pair_once`, a single item is tried only with the items after it.
    """
    given = by_basket.indptr, by_basket.indices, by_item.indptr, by_item.indices, sides
    # Always the same types, so that the kernel is compiled once.
    basket_starts, basket_items, item_starts, item_baskets, sides = (
        np.ascontiguousarray(array, np.int32) for array in given
    )
    limits = int(least_count), float(least_lift), float(least_z)
    found = _companions(
        basket_starts, basket_items, item_starts, item_baskets, sides, *limits, each_pair_once
    )
    return Found(*found)


def single_sides(items: Ints) -> Ints:
    """Each item as a left side of its own."""
    return np.column_stack([items, np.full(len(items), -1)])


@dataclass(frozen=True, eq=False)
class Index:
    """A rule set's transactions both ways round: each one's ranks, and each rank's transactions."""

    rule_set: RuleSet
    names: ItemNames
    by_basket: sparse.csr_array
    by_item: sparse.csr_array

    @classmethod
    def of(cls, rule_set: RuleSet) -> Index:
        """Of a rule set over all baskets of its source."""
        indptr, indices, item_ids = rule_set.source
        shape = rule_set.size, len(item_ids)
        baskets = sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape)
        by_item = baskets.T.tocsr()[rule_set.items]
        by_item.sum_duplicates()  # an item twice in a basket counts once
        return cls(rule_set, ItemNames(rule_set.ids), by_item.T.tocsr(), by_item)

    def rules(self, sides: Ints, least_count: int, least_lift: float, least_z: float) -> RuleTable:
        """What `companions` finds from these rows of ranks, as a table. Each pair comes once."""

        def search(part: Ints) -> Found:
            return companions(
                self.by_basket, self.by_item, part, least_count, least_lift=least_lift, least_z=least_z
            )

        work = self.by_basket.nnz
        parts = in_threads(search, np.array_split(sides, n_threads(work)), work)
        found = Found(*np.concatenate(parts, axis=1))
        antecedents = np.column_stack([found.firsts, found.seconds])
        return RuleTable(
            self.rule_set, self.names, antecedents, found.rights, found.counts, found.left_counts, {}
        )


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
    each_pair_once: bool,
) -> Ints:
    """Count what comes with each left side, and keep what stands out.

    Parameters
    ----------
    basket_starts, basket_items
        The items in each basket, ascending, as a sparse matrix's `indptr` and `indices`.
    item_starts, item_baskets
        The baskets of each item, ascending, in the same form.
    sides
        A row of two items for each left side. The second is -1 where there is only one.
    least_count, least_lift, least_z
        What a rule must reach. The z-score is its count's distance from the expected one, in standard deviations.
    each_pair_once
        Whether a single item is tried only with the items after it.

    Returns
    -------
    A column for each rule, with a row for each field of `Found`.
    """
    size = len(basket_starts) - 1
    n_items = len(item_starts) - 1
    shared_baskets = np.empty(size, np.int32)
    together = np.zeros(n_items, np.int32)  # by item: how often it comes with the left side in hand
    met = np.empty(n_items + 1, np.int32)  # the items whose count is not 0
    found: Ints = np.empty((5, n_items), np.int32)
    n_found = 0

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

        # 2. Count their items, from the last one down to the first that is tried.
        lowest = first + 1 if each_pair_once and second < 0 else 0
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
        if n_found + n_met > found.shape[1]:
            found = enlarged(found, n_found, 4 * found.shape[1])
        for item in met[:n_met]:
            both = together[item]
            together[item] = 0
            if both < least_count or item in (first, second):
                continue
            right = item_starts[item + 1] - item_starts[item]
            expected = left * right / size
            variance = expected * (1 - left / size) * (1 - right / size)
            if both >= least_lift * expected and (both - expected) ** 2 >= least_z**2 * variance:
                found[0, n_found] = first
                found[1, n_found] = second
                found[2, n_found] = item
                found[3, n_found] = both
                found[4, n_found] = left
                n_found += 1
    return found[:, :n_found]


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
