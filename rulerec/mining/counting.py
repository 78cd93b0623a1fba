"""Kernels that prepare transactions for the miner and the scorer: count the items, rank them, and pack their bitsets.

Transactions are the chosen `rows` of a sparse matrix given as `indptr` and `indices`. A bitset has a bit for each
transaction, in words of 64, so counting an itemset is an AND and a popcount.

Many loops write each candidate and then add a comparison to a counter, as in `n_found += count > 0`. That keeps or
overwrites the candidate without a branch, which the processor would mispredict half of the time.
"""

import numpy as np

from rulerec.core.arrays import Bits, Ints
from rulerec.core.jit import inlined, kernel, popcount, unsigned


@kernel
def count_items(indptr: Ints, indices: Ints, rows: Ints, n_items: int) -> tuple[Ints, Ints]:
    """The items that occur, and in how many transactions each does."""
    # 1. Count every item of the catalog. An item twice in a basket counts once.
    counts = np.zeros(n_items, np.int32)
    last_row = np.full(n_items, -1, np.int32)
    for row in rows:
        for entry in range(indptr[row], indptr[row + 1]):
            item = unsigned(indices[unsigned(entry)])
            counts[item] += last_row[item] != row
            last_row[item] = row

    # 2. Move those that occur to the front.
    items = last_row  # its memory is free again
    n_found = 0
    for position in range(n_items):
        count = counts[position]
        items[unsigned(n_found)] = position
        counts[unsigned(n_found)] = count
        n_found += count > 0
    return items[:n_found], counts[:n_found]


@kernel
def rank_items(items: Ints, counts: Ints, minimums: Ints, size: int) -> Ints:
    """Order the items that a frequent itemset can hold: by minimum count, then count, then item.

    `items` are those that occur in `size` transactions, ascending. The result has a column for each rank, in three
    rows: the item, its count and its minimum.
    """
    # 1. An item is usable if it reaches the lowest threshold of any frequent item, which it could then join.
    lowest = size + 1
    for place in range(len(items)):
        lowest = min(lowest, minimums[place] if counts[place] >= minimums[place] else size + 1)
    usable = np.empty(len(items), np.int32)
    n_usable = 0
    for place in range(len(items)):
        usable[unsigned(n_usable)] = place
        n_usable += counts[place] >= lowest

    # 2. Sort by count and then by minimum. The sort is stable, so the last key matters most.
    by_count = np.empty(n_usable, np.int32)
    starts = np.empty(size + 3, np.int32)
    _sort_by(counts, usable, by_count, starts, n_usable)
    _sort_by(minimums, by_count, usable, starts, n_usable)

    # 3. Copy them out in that order.
    ranked = np.empty((3, n_usable), np.int32)
    for slot in range(n_usable):
        place = unsigned(usable[slot])
        ranked[0, slot] = items[place]
        ranked[1, slot] = counts[place]
        ranked[2, slot] = minimums[place]
    return ranked


@inlined
def _sort_by(keys: Ints, places: Ints, ordered: Ints, starts: Ints, n_places: int) -> None:
    """A stable counting sort of `places` by their `keys`, into `ordered`.

    `starts` is room for where each key's run begins. Keys too high for it tie.
    """
    highest = len(starts) - 2
    for key in range(len(starts)):
        starts[key] = 0
    for slot in range(n_places):
        starts[unsigned(min(keys[unsigned(places[slot])], highest) + 1)] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for slot in range(n_places):
        bucket = unsigned(min(keys[unsigned(places[slot])], highest))
        ordered[unsigned(starts[bucket])] = places[slot]
        starts[bucket] += 1


@kernel
def ranks_of(ranked: Ints, n_items: int) -> Ints:
    """The rank of each item of the catalog; `len(ranked)` for one that has none."""
    ranks = np.empty(n_items, np.int32)
    for item in range(n_items):
        ranks[item] = len(ranked)
    for place in range(len(ranked)):
        ranks[unsigned(ranked[place])] = place
    return ranks


@kernel
def pack(indptr: Ints, indices: Ints, rows: Ints, ranks: Ints, n_ranked: int, words: int) -> Bits:
    """For each ranked item, a bit for each transaction that holds it."""
    bits = np.zeros((n_ranked + 1, words), np.uint64)  # a spare last row takes the items without a rank
    for transaction, row in enumerate(rows):
        word = unsigned(transaction >> 6)
        bit = unsigned(1) << unsigned(transaction & 63)
        for entry in range(indptr[row], indptr[row + 1]):
            item = unsigned(indices[unsigned(entry)])
            bits[unsigned(ranks[item]), word] |= bit
    return bits[:n_ranked]


@kernel
def count_itemsets(bits: Bits, members: Ints) -> Ints:
    """How many transactions hold each row of ranks. Rows are padded with -1, and none is empty."""
    counts = np.zeros(len(members), np.int32)
    shared = np.empty(bits.shape[1], np.uint64)
    for row in range(len(members)):
        shared[:] = ~unsigned(0)
        for rank in members[row]:
            if rank >= 0:
                for word in range(len(shared)):
                    shared[word] &= bits[rank, word]
        for word in range(len(shared)):
            counts[row] += popcount(shared[word])
    return counts


@kernel
def enlarged(table: Ints, size: int, capacity: int) -> Ints:
    """A copy of a table's first `size` columns, with room for `capacity`. A search grows its results this way."""
    larger = np.empty((len(table), capacity), np.int32)
    for row in range(len(table)):
        for column in range(size):
            larger[row, column] = table[row, column]
    return larger
