"""Counts what shares a basket, and what baskets of the same size would give. All such counting is done here.

The miner lists every frequent itemset, and at a low threshold there are billions. The search here keeps only the
pairs that stand out, so it can afford a low threshold.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import row
from rulerec.core.jit import inlined, kernel, unsigned
from rulerec.data.ratings import Ratings
from rulerec.discover.bands import Bands, size_bands
from rulerec.mining.counting import enlarged

FEWEST_TOGETHER = 2  # a pair that one person holds is no pattern, and would give that person away
_PAIRS_PER_BLOCK = 2_000_000
_LEAST_ROOM = 0.05  # keeps the correction finite where two items are all that a band holds


class Lists(NamedTuple):
    """Baskets both ways round, as the `indptr` and `indices` of sparse matrices with ascending rows."""

    basket_starts: Ints
    basket_items: Ints
    item_starts: Ints
    item_baskets: Ints


@dataclass(frozen=True, eq=False)
class Index:
    """Baskets in their bands, laid out for counting."""

    lists: Lists
    bands: Bands
    catalog: Ints  # each item's position in the data. They ascend

    @classmethod
    def of(cls, by_basket: sparse.csr_array, by_item: sparse.csr_array, owners: Ints) -> Index:
        """From baskets × items, items × baskets, and a number for each basket's customer."""
        arrays = by_basket.indptr, by_basket.indices, by_item.indptr, by_item.indices
        catalog = np.arange(by_item.shape[0], dtype=np.int32)
        return cls(Lists(*map(_int32, arrays)), size_bands(by_basket, owners), catalog)

    @cached_property
    def sizes(self) -> Ints:
        """The number of items in each basket."""
        return np.diff(self.lists.basket_starts).astype(np.int64)

    @cached_property
    def counts(self) -> Ints:
        """The number of baskets with each item."""
        return np.diff(self.lists.item_starts).astype(np.int64)

    def n_held(self, flags: Flags) -> Ints:
        """For each basket, how many of the flagged items it holds."""
        return np.diff(np.append(0, np.cumsum(flags[self.lists.basket_items]))[self.lists.basket_starts])

    def baskets_of(self, place: int) -> Ints:
        """The baskets that hold the item at this place of `catalog`."""
        return self.lists.item_baskets[slice(*self.lists.item_starts[place : place + 2])]

    def within(self, baskets: Ints, least_count: int, among: Flags | None = None) -> Index:
        """Some of the baskets, in the bands that they had, with the items that so many of them hold.

        `among` flags the items that may stay, by default all.
        """
        of_basket, n_bands = self.bands.of_basket[baskets], len(self.bands.n_baskets)
        among = np.ones(len(self.catalog), bool) if among is None else among
        lists, counts, kept = _select(self.lists, _int32(baskets), of_basket, among, n_bands, least_count)
        n_baskets = _int32(np.bincount(of_basket, minlength=n_bands))
        bands = self.bands._replace(of_basket=of_basket, n_baskets=n_baskets, counts=counts)
        return Index(lists, bands, self.catalog[kept])

    def blocks(self, below: bool = False) -> list[Ints]:
        """All items, in one block or more whose pairs take little memory. `below` is that of `search`."""
        # An item has no more partners than its baskets have entries, nor than there are items.
        entries = np.bincount(self.lists.basket_items, np.repeat(self.sizes, self.sizes), len(self.catalog))
        n_partners = np.minimum(entries, len(self.catalog))
        block_of_item = np.cumsum(np.where(below, len(self.catalog), n_partners)) // _PAIRS_PER_BLOCK
        return np.split(self.catalog, np.flatnonzero(np.diff(block_of_item)) + 1)

    def search(
        self, sources: Ints, least_count: int, least_z: float, *, once: bool = False, below: bool = False
    ) -> tuple[Ints, Ints, Ints]:
        """The pairs that share more baskets than expected, and `least_count` or more: source, other item, count.

        The count must lie `least_z` standard deviations from the expected one. That loses no pair whose p-value
        is as low as the normal distribution's at `least_z` (Zubkov and Serov 2013).
        With `once`, a source is tried only with the items after it. With `below`, the search is for items that
        come with it less often, though unrelated items would share `least_count` baskets with it.
        """
        places = np.searchsorted(self.catalog, sources)
        places = places[places < np.searchsorted(self.catalog, sources, side="right")]
        found = _search(self.lists, self.bands, _int32(places), int(least_count), float(least_z), once, below)
        return self.catalog[found[0]], self.catalog[found[1]], found[2]

    def count(self, itemsets: Ints, owners: Ints) -> tuple[Ints, Ints, Floats]:
        """Count each row of items, in which a -1 is no item.

        Returns the baskets that hold it, by band; their different owners; and the sum over those owners of the
        square of their number of such baskets.
        """
        # The rarest item of a row goes last, and rows that start alike follow each other.
        members = np.take_along_axis(
            itemsets, np.argsort(np.where(itemsets < 0, -np.inf, -self.counts[itemsets]), axis=1), axis=1
        )
        order = np.lexsort(members.T[::-1])
        return _count(self.lists, self.bands, owners, _int32(members), order)

    def expected(
        self, by_band: Ints, among: Ints | int, lefts: Ints, rights: Ints, n_left: Ints | int = 1
    ) -> Floats:
        """How many baskets would hold both sides by chance.

        `among`, `lefts` and `rights` are rows of `by_band`: the counts of the baskets in question, and of those
        of them with each side. An `among` of -1 stands for all baskets. The left side has `n_left` items.
        """
        rows = np.empty((4, len(rights)), np.int32)
        rows[0], rows[1], rows[2], rows[3] = among, lefts, rights, n_left
        return _expected_of_rows(by_band, rows, self.bands)


def users_holding(ratings: Ratings, items: Iterable[int], least: int | None = None) -> Ints:
    """The users who like all the items, or at least so many of them."""
    each = [row(ratings.fans, item) for item in set(items)]
    users, n_held = np.unique(np.concatenate(each), return_counts=True)
    return users[n_held >= (least or len(each))]


def _int32(array: Ints) -> Ints:
    """Always the same type, so that each kernel is compiled once."""
    return np.ascontiguousarray(array, np.int32)


@inlined
def _expected(n_baskets: Ints, lefts: Ints, rights: Ints, n_left: int, bands: Bands) -> float:
    """The expected count, from the number of baskets in each band and of those with each side."""
    total = 0.0
    for band in range(len(n_baskets)):
        left, right, size = lefts[band], rights[band], n_baskets[band]
        if left == 0 or right == 0 or bands.room[band] == 0:
            continue
        left_share, right_share = left / size, right / size
        left_variance, right_variance = left_share * (1 - left_share), right_share * (1 - right_share)
        room = max(bands.room[band] - left_variance - right_variance, _LEAST_ROOM)
        crowding = n_left * bands.rigidity[band] * left_variance * right_variance / room
        expected = size * (left_share * right_share - crowding)
        total += min(max(expected, left + right - size, 0), left, right)
    return total


@kernel
def _expected_of_rows(by_band: Ints, rows: Ints, bands: Bands) -> Floats:
    """`_expected` for each column of `rows`, as `Index.expected` lays them out."""
    expected = np.empty(rows.shape[1])
    for rule in range(len(expected)):
        among = by_band[rows[0, rule]] if rows[0, rule] >= 0 else bands.n_baskets
        lefts, rights = by_band[rows[1, rule]], by_band[rows[2, rule]]
        expected[rule] = _expected(among, lefts, rights, rows[3, rule], bands)
    return expected


@inlined
def _deviance(count: int, expected: float, trials: int) -> float:
    """The square of a binomial count's distance from the expected one, in standard deviations."""
    hits = count * math.log(count / expected) if count else 0.0
    misses = (trials - count) * math.log((trials - count) / (trials - expected)) if count < trials else 0.0
    return 2 * (hits + misses)


@kernel
def _search(
    lists: Lists, bands: Bands, sources: Ints, least_count: int, least_z: float, once: bool, below: bool
) -> Ints:
    """`Index.search`. Returns a column for each pair: the source, the other item and their count."""
    basket_starts, basket_items, item_starts, item_baskets = lists
    n_items = len(item_starts) - 1
    together = np.zeros(n_items, np.int32)  # by item: how often it comes with the source in hand
    met = np.empty(n_items + 1, np.int32)  # the items whose count is not 0
    found: Ints = np.empty((3, n_items), np.int32)
    n_found = 0

    for source in sources:
        baskets = item_baskets[item_starts[source] : item_starts[source + 1]]
        if len(baskets) < least_count:
            continue

        # 1. Count the items of its baskets, from the last one down to the first that is tried.
        lowest = source + 1 if once else 0
        n_met = 0
        for basket in baskets:
            for entry in range(basket_starts[basket + 1] - 1, basket_starts[basket] - 1, -1):
                item = basket_items[unsigned(entry)]
                if item < lowest:
                    break
                met[unsigned(n_met)] = item
                n_met += together[unsigned(item)] == 0
                together[unsigned(item)] += 1
        if below:  # an item that it never met counts most of all
            n_met = n_items - lowest
            for place in range(n_met):
                met[place] = lowest + place

        # 2. Keep those that stand out, and clear the counts for the next source.
        if n_found + n_met > found.shape[1]:
            found = enlarged(found, n_found, 4 * found.shape[1])
        for item in met[:n_met]:
            count = together[item]
            together[item] = 0
            n_holders = item_starts[item + 1] - item_starts[item]
            if_unrelated = len(baskets) * n_holders / len(bands.of_basket)
            if item == source or (if_unrelated if below else count) < least_count:
                continue
            expected = _expected(bands.n_baskets, bands.counts[source], bands.counts[item], 1, bands)
            is_on_its_side = count < expected if below else count > expected
            if is_on_its_side and _deviance(count, expected, min(len(baskets), n_holders)) >= least_z**2:
                found[0, n_found] = source
                found[1, n_found] = item
                found[2, n_found] = count
                n_found += 1
    return found[:, :n_found]


@kernel
def _select(
    lists: Lists, baskets: Ints, band_of_basket: Ints, among: Flags, n_bands: int, least_count: int
) -> tuple[Lists, Ints, Ints]:
    """`Index.within`. Returns the lists, the counts by band, and the items that are kept."""
    basket_starts, basket_items, _, _ = lists
    # 1. Count the items.
    n_items = len(among)
    counts = np.zeros(n_items, np.int32)
    for basket in baskets:
        for entry in range(basket_starts[basket], basket_starts[basket + 1]):
            counts[unsigned(basket_items[unsigned(entry)])] += 1

    # 2. Number those that are kept, and make room for their baskets.
    kept = np.empty(n_items, np.int32)
    numbers = np.empty(n_items, np.int32)
    item_starts = np.zeros(n_items + 1, np.int32)
    n_kept = 0
    for item in range(n_items):
        numbers[item] = -1
        if counts[item] >= least_count and among[item]:
            kept[n_kept] = item
            numbers[item] = n_kept
            item_starts[n_kept + 1] = item_starts[n_kept] + counts[item]
            n_kept += 1

    # 3. Copy their entries, both ways round.
    starts = np.zeros(len(baskets) + 1, np.int32)
    items = np.empty(item_starts[n_kept], np.int32)
    holders = np.empty(item_starts[n_kept], np.int32)
    by_band = np.zeros((n_kept, n_bands), np.int32)
    n_filled = np.zeros(n_kept, np.int32)
    n_entries = 0
    for place in range(len(baskets)):
        for entry in range(basket_starts[baskets[place]], basket_starts[baskets[place] + 1]):
            number = numbers[unsigned(basket_items[unsigned(entry)])]
            if number >= 0:
                items[n_entries] = number
                n_entries += 1
                holders[item_starts[number] + n_filled[number]] = place
                n_filled[number] += 1
                by_band[number, band_of_basket[place]] += 1
        starts[place + 1] = n_entries
    return Lists(starts, items, item_starts[: n_kept + 1], holders), by_band, kept[:n_kept]


@kernel
def _count(lists: Lists, bands: Bands, owners: Ints, members: Ints, order: Ints) -> tuple[Ints, Ints, Floats]:
    """`Index.count`, for rows that are padded in front and end with their rarest item, taken in this order."""
    _, _, item_starts, item_baskets = lists
    by_band = np.zeros((len(members), len(bands.n_baskets)), np.int32)
    people = np.zeros(len(members), np.int32)
    squares = np.zeros(len(members))
    last = members.shape[1] - 1
    # For each place but the last, the baskets of the item that is there now are stamped with it, counted from 1.
    stamped = np.zeros(last, np.int32)
    stamps = np.zeros((last, len(owners)), np.int32)
    shared = np.empty(len(owners) + 1, np.int32)
    n_owned = np.zeros(len(owners), np.int32)

    for itemset in order:
        # 1. Start from the baskets of the rarest item, and keep those with each other item's stamp.
        rarest = members[itemset, last]
        if rarest < 0:
            continue
        baskets = item_baskets[item_starts[rarest] : item_starts[rarest + 1]]
        for place in range(last):
            item = members[itemset, place]
            if item < 0:
                continue
            if stamped[place] != item + 1:
                stamped[place] = item + 1
                for entry in range(item_starts[item], item_starts[item + 1]):
                    stamps[place, unsigned(item_baskets[unsigned(entry)])] = item + 1
            n_shared = 0
            for basket in baskets:
                shared[unsigned(n_shared)] = basket
                n_shared += stamps[place, unsigned(basket)] == item + 1
            baskets = shared[:n_shared]

        # 2. Count them by band and by owner.
        for basket in baskets:
            by_band[itemset, unsigned(bands.of_basket[unsigned(basket)])] += 1
            owner = unsigned(owners[unsigned(basket)])
            people[itemset] += n_owned[owner] == 0
            squares[itemset] += 2 * n_owned[owner] + 1  # what the square grows by
            n_owned[owner] += 1
        for basket in baskets:
            n_owned[unsigned(owners[unsigned(basket)])] = 0
    return by_band, people, squares
