"""The one miner: a depth-first search over bitsets of transactions.

Transactions are the chosen `rows` of a sparse matrix given as `indptr` and `indices`. Items come ranked by
their minimum count, so the first item of an itemset, its root, sets the threshold of its whole branch. Within
a branch a subset of a frequent itemset is frequent again, which is all that pruning needs.
"""

import numpy as np

from rulerec.core.arrays import Bits, Ints
from rulerec.core.jit import at, inlined, kernel, popcount

# An itemset this long has more frequent subsets than any budget allows.
_DEEPEST = 34
_FULL, _ENDLESS = -1, -2


@kernel
def tally(indptr: Ints, indices: Ints, rows: Ints, n_items: int) -> tuple[Ints, Ints]:
    """The items that occur, and in how many transactions each does."""
    counts = np.zeros(n_items, np.int32)
    last_row = np.full(n_items, -1, np.int32)
    for row in rows:
        for entry in range(indptr[row], indptr[row + 1]):
            item = at(indices[at(entry)])
            counts[item] += last_row[item] != row  # an item twice in a basket counts once
            last_row[item] = row
    items, found = last_row, 0
    for position in range(n_items):
        count = counts[position]
        items[at(found)], counts[at(found)] = position, count
        found += count > 0
    return items[:found], counts[:found]


@kernel
def pack(indptr: Ints, indices: Ints, rows: Ints, ranks: Ints, n_ranked: int, words: int) -> Bits:
    """For each ranked item, a bit for each transaction that holds it. Other items have the rank `n_ranked`."""
    bits = np.zeros((n_ranked + 1, words), np.uint64)
    for seat, row in enumerate(rows):
        word, bit = at(seat >> 6), at(1) << at(seat & 63)
        for entry in range(indptr[row], indptr[row + 1]):
            bits[at(ranks[at(indices[at(entry)])]), word] |= bit
    return bits[:n_ranked]


@kernel
def count_itemsets(bits: Bits, members: Ints) -> Ints:
    """How many transactions hold each row of ranks. Rows are padded with -1, and none is empty."""
    counts = np.zeros(len(members), np.int32)
    shared = np.empty(bits.shape[1], np.uint64)
    for row in range(len(members)):
        shared[:] = ~at(0)
        for rank in members[row]:
            if rank >= 0:
                for word in range(len(shared)):
                    shared[word] &= bits[rank, word]
        for word in range(len(shared)):
            counts[row] += popcount(shared[word])
    return counts


@kernel
def lengths(parents: Ints) -> Ints:
    """The number of items in each itemset of a prefix tree."""
    depths = np.ones(len(parents), np.int8)
    for node, parent in enumerate(parents):
        if parent >= 0:
            depths[node] += depths[parent]
    return depths


@kernel
def frequent_itemsets(
    indptr: Ints,
    indices: Ints,
    rows: Ints,
    ranks: Ints,
    counts: Ints,
    minimums: Ints,
    max_length: int,
    budget: int,
) -> tuple[Ints, int]:
    """A prefix tree in three rows (parent, last rank, count), and how much of it is filled: -1 past the budget."""
    n_ranked = len(counts)
    one_word = len(rows) <= 64
    few_rows, many_rows = (rows, rows[:0]) if one_word else (rows[:0], rows)
    words_of_items = pack(indptr, indices, few_rows, ranks, n_ranked, 1)
    holders, holder_starts, row_starts = _holders(indptr, indices, many_rows, ranks, counts)
    # Roots go from last to first, and each joins its rows afterwards: a row lists just the later items.
    later = np.empty(len(holders), np.int32)
    row_ends = row_starts.copy()

    partners = np.empty(n_ranked + 1, np.int32)
    together = np.zeros(n_ranked, np.int32)
    stack = np.empty((3, _DEEPEST), np.int64)
    table = np.empty(0, np.uint64)
    tree = np.empty((3, max(1 << 16, 2 * n_ranked)), np.int32)
    size = 0
    for root in range(n_ranked - 1, -1, -1):
        need = minimums[root]
        seats = holders[holder_starts[root] : holder_starts[root + 1]]
        if counts[root] >= need:
            words, k = 1, 0
            if max_length > 1 and one_word:
                for rank in range(root + 1, n_ranked):
                    together[at(rank)] = popcount(words_of_items[root, 0] & words_of_items[at(rank), 0])
                    partners[at(k)] = rank
                    k += together[at(rank)] >= need
            elif max_length > 1:
                words = (len(seats) + 63) >> 6
                k = _count_partners(seats, row_starts, row_ends, later, need, together, partners)
                partners[:k].sort()

            levels = min(max_length - 1, k, _DEEPEST) if max_length > 2 else 0
            if len(table) < (levels + 1) * (k + 1) * words:
                table = np.empty(2 * (levels + 1) * (k + 1) * words, np.uint64)
            if levels > 1 and one_word:
                for slot in range(k):
                    table[slot] = words_of_items[root, 0] & words_of_items[partners[slot], 0]
            elif levels > 1:
                _project(seats, row_starts, row_ends, later, partners[:k], together, table, words)

            while True:
                end = _FULL
                if size + 1 + k <= tree.shape[1]:
                    tree[0, size], tree[1, size], tree[2, size] = -1, root, counts[root]
                    for slot in range(k):
                        node = size + 1 + slot
                        tree[0, node], tree[1, node] = size, partners[slot]
                        tree[2, node] = together[partners[slot]]
                    end = _descend(tree[0], tree[1], tree[2], size + 1, k, table, words, need, levels, stack)
                if end > budget or end == _ENDLESS or (end == _FULL and tree.shape[1] >= budget + n_ranked):
                    return tree, -1
                if end != _FULL:
                    break
                tree = _grown(tree, size, min(8 * tree.shape[1], budget + n_ranked))
            size = end
            for slot in range(k):
                together[partners[slot]] = 0
        for seat in seats:
            later[row_ends[at(seat)]] = root
            row_ends[at(seat)] += 1
    return tree, size


@kernel
def _grown(tree: Ints, size: int, capacity: int) -> Ints:
    larger = np.empty((3, capacity), np.int32)
    for row in range(3):
        for node in range(size):
            larger[row, node] = tree[row, node]
    return larger


@kernel
def _holders(indptr: Ints, indices: Ints, rows: Ints, ranks: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Each ranked item's transactions, where those lists start, and where each transaction's items start."""
    starts = np.zeros(len(counts) + 1, np.int64)
    for rank in range(len(counts) if len(rows) else 0):
        starts[rank + 1] = starts[rank] + counts[rank]
    holders = np.empty(starts[-1], np.int32)
    ends = starts.copy()
    last_seat = np.full(len(counts), -1, np.int32)
    row_starts = np.zeros(len(rows) + 1, np.int64)
    for seat, row in enumerate(rows):
        length = 0
        for entry in range(indptr[row], indptr[row + 1]):
            rank = ranks[at(indices[at(entry)])]
            if rank < len(counts) and last_seat[at(rank)] != seat:
                last_seat[at(rank)] = seat
                holders[at(ends[at(rank)])] = seat
                ends[at(rank)] += 1
                length += 1
        row_starts[seat + 1] = row_starts[seat] + length
    return holders, starts, row_starts


@inlined
def _count_partners(
    seats: Ints, row_starts: Ints, row_ends: Ints, later: Ints, need: int, together: Ints, partners: Ints
) -> int:
    """List the items that occur often enough with the root, and leave only their counts in `together`."""
    touched = 0
    for seat in seats:
        for entry in range(row_starts[at(seat)], row_ends[at(seat)]):
            rank = later[at(entry)]
            partners[at(touched)] = rank
            touched += together[at(rank)] == 0
            together[at(rank)] += 1
    k = 0
    for slot in range(touched):
        rank = partners[slot]
        frequent = together[at(rank)] >= need
        together[at(rank)] *= frequent
        partners[at(k)] = rank
        k += frequent
    return k


@inlined
def _project(
    seats: Ints,
    row_starts: Ints,
    row_ends: Ints,
    later: Ints,
    partners: Ints,
    together: Ints,
    table: Bits,
    words: int,
) -> None:
    """Bitsets of the partners over the root's transactions alone, which keeps them short on sparse data."""
    k = len(partners)
    for word in range((k + 1) * words):
        table[word] = 0
    # While the bits are set, `together` holds how far from the spare last bitset each partner's own lies.
    for slot in range(k):
        together[partners[slot]] = k - slot
    for place, seat in enumerate(seats):
        spare, bit = k * words + (place >> 6), at(1) << at(place & 63)
        for entry in range(row_starts[at(seat)], row_ends[at(seat)]):
            table[at(spare - together[at(later[at(entry)])] * words)] |= bit
    for slot in range(k):
        count = 0
        for word in range(slot * words, (slot + 1) * words):
            count += popcount(table[at(word)])
        together[partners[slot]] = count


@kernel
def _descend(
    parents: Ints,
    lasts: Ints,
    counts: Ints,
    first: int,
    k: int,
    table: Bits,
    words: int,
    need: int,
    levels: int,
    stack: Ints,
) -> int:
    """Extend the k sibling nodes from `first` on, whose bitsets open `table`. Returns the tree's new size."""
    end = first + k
    if levels < 2:
        return end
    stride = (k + 1) * words
    depth, sibling = 0, 0
    while True:
        if sibling >= k - 1:
            if depth == 0:
                return end
            depth -= 1
            first, k, sibling = stack[0, depth], stack[1, depth], stack[2, depth]
            continue
        if end + k - sibling - 1 > len(parents):
            return _FULL
        here, below, found = depth * stride, (depth + 1) * stride, 0
        # Every candidate is written and only a frequent one is kept, as a branch here would mispredict.
        if words == 1:
            own = table[at(here + sibling)]
            for other in range(sibling + 1, k):
                shared = own & table[at(here + other)]
                count = popcount(shared)
                table[at(below + found)] = shared
                lasts[at(end + found)], counts[at(end + found)] = lasts[at(first + other)], count
                found += count >= need
        else:
            for other in range(sibling + 1, k):
                count = _intersect(
                    table, here + sibling * words, here + other * words, below + found * words, words
                )
                lasts[at(end + found)], counts[at(end + found)] = lasts[at(first + other)], count
                found += count >= need
        for node in range(end, end + found):
            parents[at(node)] = first + sibling
        sibling += 1
        if found > 1 and depth + 2 < levels:
            if depth + 3 >= _DEEPEST:
                return _ENDLESS
            stack[0, depth], stack[1, depth], stack[2, depth] = first, k, sibling
            depth, first, k, sibling = depth + 1, end, found, 0
        end += found


@inlined
def _intersect(table: Bits, left: int, right: int, out: int, words: int) -> int:
    count = 0
    for word in range(words):
        shared = table[at(left + word)] & table[at(right + word)]
        table[at(out + word)] = shared
        count += popcount(shared)
    return count
