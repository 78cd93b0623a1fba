"""The one miner: a depth-first search over bitsets of transactions.

Transactions are the chosen `rows` of a sparse matrix given as `indptr` and `indices`. Items come ranked by
their minimum count, so the first item of an itemset, its root, sets the threshold of its whole branch. Within
a branch a subset of a frequent itemset is frequent again, which is all that pruning needs.
"""

import numpy as np

from rulerec.core.arrays import Bits, Ints
from rulerec.core.jit import at, inlined, kernel, lowest_bit, popcount

# An itemset this long has more frequent subsets than any budget allows.
_DEEPEST = 34
_FULL, _ENDLESS = -1, -2
# Even the smallest tree has room for so many, which spares most neighborhoods a copy.
LEAST_NODES = 1 << 16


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
def rank(items: Ints, counts: Ints, minimums: Ints, size: int) -> Ints:
    """Three rows (item, count, minimum) of what a frequent itemset can hold, by minimum, then count, then item."""
    lowest = size + 1
    for place in range(len(items)):
        lowest = min(lowest, minimums[place] if counts[place] >= minimums[place] else size + 1)
    usable, n_usable = np.empty(len(items), np.int32), 0
    for place in range(len(items)):
        usable[at(n_usable)] = place
        n_usable += counts[place] >= lowest
    by_count, starts = np.empty(n_usable, np.int32), np.empty(size + 3, np.int32)
    _sort_by(counts, usable, by_count, starts, n_usable)
    _sort_by(minimums, by_count, usable, starts, n_usable)
    ranked = np.empty((3, n_usable), np.int32)
    for slot in range(n_usable):
        place = at(usable[slot])
        ranked[0, slot], ranked[1, slot], ranked[2, slot] = items[place], counts[place], minimums[place]
    return ranked


@inlined
def _sort_by(keys: Ints, places: Ints, ordered: Ints, starts: Ints, n_places: int) -> None:
    """A stable counting sort. Keys too high for `starts` tie."""
    highest = len(starts) - 2
    for key in range(len(starts)):
        starts[key] = 0
    for slot in range(n_places):
        starts[at(min(keys[at(places[slot])], highest) + 1)] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for slot in range(n_places):
        bucket = at(min(keys[at(places[slot])], highest))
        ordered[at(starts[bucket])] = places[slot]
        starts[bucket] += 1


@kernel
def ranks_of(ranked: Ints, n_items: int) -> Ints:
    """The rank of each item of the catalog; `len(ranked)` for one that has none."""
    ranks = np.empty(n_items, np.int32)
    for item in range(n_items):
        ranks[item] = len(ranked)
    for place in range(len(ranked)):
        ranks[at(ranked[place])] = place
    return ranks


@kernel
def pack(indptr: Ints, indices: Ints, rows: Ints, ranks: Ints, n_ranked: int, words: int) -> Bits:
    """For each ranked item, a bit for each transaction that holds it."""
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
    """A prefix tree in three rows (parent, last rank, count), and how much of it is filled: -1 past the budget.

    Dense data is held as bitsets throughout. Sparse data, where those would outgrow the lists of items, is held
    as lists, and gets bitsets over one root's transactions at a time.
    """
    n_ranked, words, entries = len(counts), (len(rows) + 63) >> 6, 0
    for count in counts:
        entries += count
    dense = n_ranked * words <= entries
    bits = pack(indptr, indices, rows[: len(rows) * dense], ranks, n_ranked, words * dense).ravel()
    holders, holder_starts, spans = _holders(indptr, indices, rows[len(rows) * dense :], ranks, counts)
    # Roots go from last to first, and each joins its rows afterwards: a row lists just the later items.
    later = np.empty(len(holders), np.int32)
    met = np.empty((len(holders), 2), np.int32)

    partners = np.empty(n_ranked + 1, np.int32)
    together = np.zeros(n_ranked, np.int32)
    marks = np.zeros(n_ranked // 64 + 1, np.uint64)
    stack = np.empty((3, _DEEPEST), np.int64)
    table = np.empty(0, np.uint64)
    tree: Ints = np.empty((3, max(LEAST_NODES, 2 * n_ranked)), np.int32)
    size = 0
    for root in range(n_ranked - 1, -1, -1):
        need = minimums[root]
        seats = holders[holder_starts[root] : holder_starts[root + 1]]
        if counts[root] >= need:
            k = n_met = 0
            if max_length > 1 and dense:
                k = _partners_in_bits(bits, root, n_ranked, words, need, together, partners)
            elif max_length > 1:
                words = (len(seats) + 63) >> 6
                n_met = _gather(seats, spans, later, met)
                k = _partners_in_lists(met, n_met, need, together, partners, marks)

            levels = min(max_length - 1, k, _DEEPEST)
            if levels > 1:
                if len(table) < levels * (k + 1) * words:
                    table = np.empty(2 * levels * (k + 1) * words, np.uint64)
                if dense:
                    for slot in range(k):
                        _intersect(bits, root * words, partners[at(slot)] * words, table, slot * words, words)
                else:
                    _project(met, n_met, partners, k, together, table, words)

            while True:
                end = _FULL
                if size + 1 + k <= tree.shape[1]:
                    tree[0, size], tree[1, size], tree[2, size] = -1, root, counts[root]
                    for slot in range(k):
                        node, partner = at(size + 1 + slot), partners[at(slot)]
                        tree[0, node], tree[1, node], tree[2, node] = size, partner, together[at(partner)]
                    end = _descend(tree, size + 1, k, table, words, need, levels, stack)
                if end > budget or end == _ENDLESS or (end == _FULL and tree.shape[1] >= budget + n_ranked):
                    return tree, -1
                if end != _FULL:
                    break
                tree = _grown(tree, size, min(8 * tree.shape[1], budget + n_ranked))
            size = end
            for slot in range(k):
                together[at(partners[at(slot)])] = 0
        for seat in seats:
            later[at(spans[at(seat), 1])] = root
            spans[at(seat), 1] += 1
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
    """Each ranked item's transactions, where those lists start, and an empty span for each transaction's items."""
    starts = np.zeros(len(counts) + 1, np.int64)
    for rank in range(len(counts) if len(rows) else 0):
        starts[rank + 1] = starts[rank] + counts[rank]
    holders = np.empty(starts[-1], np.int32)
    ends = starts.copy()
    last_seat = np.full(len(counts), -1, np.int32)
    spans = np.empty((len(rows), 2), np.int32)
    filled = 0
    for seat, row in enumerate(rows):
        spans[seat, 0] = spans[seat, 1] = filled
        for entry in range(indptr[row], indptr[row + 1]):
            rank = ranks[at(indices[at(entry)])]
            if rank < len(counts) and last_seat[at(rank)] != seat:
                last_seat[at(rank)] = seat
                holders[at(ends[at(rank)])] = seat
                ends[at(rank)] += 1
                filled += 1
    return holders, starts, spans


@inlined
def _partners_in_bits(
    bits: Bits, root: int, n_ranked: int, words: int, need: int, together: Ints, partners: Ints
) -> int:
    """List, in order, the later items that occur often enough with the root. `together` gets their counts."""
    if words == 1:
        own = bits[root]
        for rank in range(root + 1, n_ranked):
            together[at(rank)] = popcount(own & bits[at(rank)])
    else:
        for rank in range(root + 1, n_ranked):
            together[at(rank)] = _overlap(bits, root * words, rank * words, words)
    k = 0
    for rank in range(root + 1, n_ranked):
        partners[at(k)] = rank
        k += together[at(rank)] >= need
    return k


@inlined
def _gather(seats: Ints, spans: Ints, later: Ints, met: Ints) -> int:
    """Each later item in the root's transactions, with the place of its transaction among those."""
    n_met = 0
    for place, seat in enumerate(seats):
        for entry in range(spans[at(seat), 0], spans[at(seat), 1]):
            met[at(n_met), 0], met[at(n_met), 1] = later[at(entry)], place
            n_met += 1
    return n_met


@inlined
def _partners_in_lists(met: Ints, n_met: int, need: int, together: Ints, partners: Ints, marks: Bits) -> int:
    """As `_partners_in_bits`. Other counts go back to 0, and a bit in `marks` for each partner sorts them."""
    touched = 0
    for entry in range(n_met):
        rank = met[entry, 0]
        count = together[at(rank)]
        partners[at(touched)], together[at(rank)] = rank, count + 1
        touched += count == 0
    first, last = len(marks), -1
    for slot in range(touched):
        rank = partners[slot]
        if together[at(rank)] >= need:
            marks[at(rank >> 6)] |= at(1) << at(rank & 63)
            first, last = min(first, rank >> 6), max(last, rank >> 6)
        else:
            together[at(rank)] = 0
    k = 0
    for word in range(first, last + 1):
        while marks[word]:
            partners[k] = 64 * word + lowest_bit(marks[word])
            marks[word] &= marks[word] - at(1)
            k += 1
    return k


@inlined
def _project(met: Ints, n_met: int, partners: Ints, k: int, together: Ints, table: Bits, words: int) -> None:
    """Bitsets of the partners over the root's transactions alone, which keeps them short on sparse data."""
    for word in range((k + 1) * words):
        table[word] = 0
    # While the bits are set, `together` holds how far from the spare last bitset each partner's own lies.
    for slot in range(k):
        together[partners[slot]] = k - slot
    for entry in range(n_met):
        rank, place = met[entry, 0], met[entry, 1]
        table[at((k - together[at(rank)]) * words + (place >> 6))] |= at(1) << at(place & 63)
    for slot in range(k):
        together[partners[slot]] = _overlap(table, slot * words, slot * words, words)


@inlined
def _descend(
    tree: Ints,
    first: int,
    k: int,
    table: Bits,
    words: int,
    need: int,
    levels: int,
    stack: Ints,
) -> int:
    """Extend the k sibling nodes from `first` on, whose bitsets open `table`. Returns the tree's new size."""
    parents, lasts, counts = tree[0], tree[1], tree[2]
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
                table[at(below + found)], node = shared, at(end + found)
                parents[node], lasts[node], counts[node] = first + sibling, lasts[at(first + other)], count
                found += count >= need
        else:
            left = here + sibling * words
            for other in range(sibling + 1, k):
                count, node = _overlap(table, left, here + other * words, words), at(end + found)
                parents[node], lasts[node], counts[node] = first + sibling, lasts[at(first + other)], count
                if depth + 2 < levels and count >= need:
                    _intersect(table, left, here + other * words, table, below + found * words, words)
                found += count >= need
        sibling += 1
        if found > 1 and depth + 2 < levels:
            if depth + 3 >= _DEEPEST:
                return _ENDLESS
            stack[0, depth], stack[1, depth], stack[2, depth] = first, k, sibling
            depth, first, k, sibling = depth + 1, end, found, 0
        end += found


@inlined
def _overlap(bits: Bits, left: int, right: int, words: int) -> int:
    count = 0
    for word in range(words):
        count += popcount(bits[at(left + word)] & bits[at(right + word)])
    return count


@inlined
def _intersect(bits: Bits, left: int, right: int, table: Bits, out: int, words: int) -> None:
    for word in range(words):
        table[at(out + word)] = bits[at(left + word)] & bits[at(right + word)]
