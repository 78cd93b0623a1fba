"""The one miner: a depth-first search over bitsets of transactions, as in Eclat.

`counting.py` describes the transactions, the bitsets and the loops without a branch.

Items come ranked by their minimum count, so the first item of an itemset, its root, sets the threshold of its
whole branch. Within a branch a subset of a frequent itemset is frequent again, which is all that pruning needs.
"""

import numpy as np

from rulerec.core.arrays import Bits, Ints
from rulerec.core.jit import inlined, kernel, lowest_bit, popcount, unsigned
from rulerec.mining.counting import enlarged, pack

# An itemset this long has more frequent subsets than any budget allows.
_DEEPEST = 34
# What `_extend` returns in place of a size.
_TREE_FULL = -1
_TOO_DEEP = -2
# Even the smallest tree has room for so many, which spares most neighborhoods a copy.
LEAST_NODES = 1 << 16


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
    """Find the frequent itemsets, one root at a time.

    A root's partners are the later items that make a frequent pair with it. Its branch holds only those.

    Parameters
    ----------
    indptr, indices, rows
        The transactions.
    ranks
        For each item of the catalog, its rank, as `counting.ranks_of` gives it.
    counts, minimums
        For each rank, its count and its minimum count.
    max_length, budget
        The most items in an itemset, and the most itemsets.

    Returns
    -------
    tree
        A column for each itemset, in three rows: its parent, its last rank and its count. See `lattice.py`.
    size
        How many columns are filled, or -1 if there are more itemsets than the budget.
    """
    # 1. Choose the form. Dense data is held as bitsets throughout. Sparse data, where those would outgrow the lists
    #    of items, is held as lists, and gets bitsets over one root's transactions at a time. The other form is empty.
    n_ranked = len(counts)
    words = (len(rows) + 63) >> 6
    n_entries = 0
    for count in counts:
        n_entries += count
    dense = n_ranked * words <= n_entries
    n_packed = len(rows) * dense
    bits = pack(indptr, indices, rows[:n_packed], ranks, n_ranked, words * dense).ravel()
    holders, holder_starts, spans = _holders(indptr, indices, rows[n_packed:], ranks, counts)
    later_items = np.empty(len(holders), np.int32)  # at each transaction's span: its items after the root
    met = np.empty((len(holders), 2), np.int32)  # those of the root's transactions, as `_gather` lists them

    partners = np.empty(n_ranked + 1, np.int32)
    together = np.zeros(n_ranked, np.int32)  # for each rank, its count with the root
    marks = np.zeros(n_ranked // 64 + 1, np.uint64)
    stack = np.empty((3, _DEEPEST), np.int64)
    branch_bits = np.empty(0, np.uint64)  # the bitsets of the branch, as `_extend` lays them out
    tree: Ints = np.empty((3, max(LEAST_NODES, 2 * n_ranked)), np.int32)
    size = 0
    for root in range(n_ranked - 1, -1, -1):
        threshold = minimums[root]
        transactions = holders[holder_starts[root] : holder_starts[root + 1]]
        if counts[root] >= threshold:
            # 2. Find the root's partners.
            n_partners = 0
            n_met = 0
            if max_length > 1 and dense:
                n_partners = _partners_in_bits(bits, root, n_ranked, words, threshold, together, partners)
            elif max_length > 1:
                words = (len(transactions) + 63) >> 6
                n_met = _gather(transactions, spans, later_items, met)
                n_partners = _partners_in_lists(met, n_met, threshold, together, partners, marks)

            # 3. If the pairs may grow, give each a bitset.
            levels = min(max_length - 1, n_partners, _DEEPEST)
            if levels > 1:
                if len(branch_bits) < levels * (n_partners + 1) * words:
                    branch_bits = np.empty(2 * levels * (n_partners + 1) * words, np.uint64)
                if dense:
                    for slot in range(n_partners):
                        partner = partners[unsigned(slot)]
                        _intersect(bits, root * words, partner * words, branch_bits, slot * words, words)
                else:
                    _pack_partners(met, n_met, partners, n_partners, together, branch_bits, words)

            # 4. Write the root, its pairs and what grows from them. If the tree fills up, enlarge it and start over.
            while True:
                end = _TREE_FULL
                if size + 1 + n_partners <= tree.shape[1]:
                    _write_node(tree, size, -1, root, counts[root])
                    for slot in range(n_partners):
                        partner = partners[unsigned(slot)]
                        _write_node(tree, size + 1 + slot, size, partner, together[unsigned(partner)])
                    end = _extend(tree, size + 1, n_partners, branch_bits, words, threshold, levels, stack)
                cannot_grow = tree.shape[1] >= budget + n_ranked
                if end > budget or end == _TOO_DEEP or (end == _TREE_FULL and cannot_grow):
                    return tree, -1
                if end != _TREE_FULL:
                    break
                tree = enlarged(tree, size, min(8 * tree.shape[1], budget + n_ranked))
            size = end
            for slot in range(n_partners):
                together[unsigned(partners[unsigned(slot)])] = 0

        # 5. Roots go from last to first, so this one is a later item for all that remain.
        for transaction in transactions:
            later_items[unsigned(spans[unsigned(transaction), 1])] = root
            spans[unsigned(transaction), 1] += 1
    return tree, size


@inlined
def _write_node(tree: Ints, node: int, parent: int, last: int, count: int) -> None:
    """Fill one column of the tree."""
    tree[0, unsigned(node)] = parent
    tree[1, unsigned(node)] = last
    tree[2, unsigned(node)] = count


@kernel
def _holders(indptr: Ints, indices: Ints, rows: Ints, ranks: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Turn the transactions round, into a list for each rank: Eclat's tid-lists.

    Returns
    -------
    holders, starts
        The transactions that hold rank r are `holders[starts[r] : starts[r + 1]]`.
    spans
        For each transaction, a start and an end in an array as long as `holders`. Each span is empty, with room
        after it for all the transaction's ranked items.
    """
    starts = np.zeros(len(counts) + 1, np.int64)
    for rank in range(len(counts) if len(rows) else 0):
        starts[rank + 1] = starts[rank] + counts[rank]
    holders = np.empty(starts[-1], np.int32)
    ends = starts.copy()
    last_holder = np.full(len(counts), -1, np.int32)  # so that an item twice in a basket is listed once
    spans = np.empty((len(rows), 2), np.int32)
    n_entries = 0
    for transaction, row in enumerate(rows):
        spans[transaction, 0] = n_entries
        spans[transaction, 1] = n_entries
        for entry in range(indptr[row], indptr[row + 1]):
            rank = ranks[unsigned(indices[unsigned(entry)])]
            if rank < len(counts) and last_holder[unsigned(rank)] != transaction:
                last_holder[unsigned(rank)] = transaction
                holders[unsigned(ends[unsigned(rank)])] = transaction
                ends[unsigned(rank)] += 1
                n_entries += 1
    return holders, starts, spans


@inlined
def _partners_in_bits(
    bits: Bits, root: int, n_ranked: int, words: int, threshold: int, together: Ints, partners: Ints
) -> int:
    """Write the root's partners into `partners`, ascending, and their counts into `together`. Returns how many."""
    if words == 1:
        root_bits = bits[root]
        for rank in range(root + 1, n_ranked):
            together[unsigned(rank)] = popcount(root_bits & bits[unsigned(rank)])
    else:
        for rank in range(root + 1, n_ranked):
            together[unsigned(rank)] = _overlap(bits, root * words, rank * words, words)
    n_partners = 0
    for rank in range(root + 1, n_ranked):
        partners[unsigned(n_partners)] = rank
        n_partners += together[unsigned(rank)] >= threshold
    return n_partners


@inlined
def _gather(transactions: Ints, spans: Ints, later_items: Ints, met: Ints) -> int:
    """Give `met` a row for each later item in the root's transactions: its rank, and which of those holds it."""
    n_met = 0
    for place, transaction in enumerate(transactions):
        for entry in range(spans[unsigned(transaction), 0], spans[unsigned(transaction), 1]):
            met[unsigned(n_met), 0] = later_items[unsigned(entry)]
            met[unsigned(n_met), 1] = place
            n_met += 1
    return n_met


@inlined
def _partners_in_lists(
    met: Ints, n_met: int, threshold: int, together: Ints, partners: Ints, marks: Bits
) -> int:
    """As `_partners_in_bits`, from what `_gather` listed. `marks` has a bit for each rank, and is left clear."""
    # 1. Count the ranks, and list each once.
    n_different = 0
    for entry in range(n_met):
        rank = met[entry, 0]
        count = together[unsigned(rank)]
        partners[unsigned(n_different)] = rank
        together[unsigned(rank)] = count + 1
        n_different += count == 0

    # 2. Mark those that reach the threshold, and clear the others' counts.
    first_word = len(marks)
    last_word = -1
    for slot in range(n_different):
        rank = partners[slot]
        if together[unsigned(rank)] >= threshold:
            marks[unsigned(rank >> 6)] |= unsigned(1) << unsigned(rank & 63)
            first_word = min(first_word, rank >> 6)
            last_word = max(last_word, rank >> 6)
        else:
            together[unsigned(rank)] = 0

    # 3. Read the marks from the lowest up, which sorts the partners.
    n_partners = 0
    for word in range(first_word, last_word + 1):
        while marks[word]:
            partners[n_partners] = 64 * word + lowest_bit(marks[word])
            marks[word] &= marks[word] - unsigned(1)
            n_partners += 1
    return n_partners


@inlined
def _pack_partners(
    met: Ints, n_met: int, partners: Ints, n_partners: int, together: Ints, branch_bits: Bits, words: int
) -> None:
    """Bitsets of the partners over the root's transactions alone, which keeps them short on sparse data."""
    for word in range((n_partners + 1) * words):
        branch_bits[word] = 0

    # 1. Borrow `together` to say how far before the spare last bitset each rank's own lies. It is 0 for a rank
    #    that is no partner, whose bits so go to the spare one.
    for slot in range(n_partners):
        together[partners[slot]] = n_partners - slot

    # 2. Set a bit for each entry.
    for entry in range(n_met):
        own_slot = n_partners - together[unsigned(met[entry, 0])]
        place = met[entry, 1]
        branch_bits[unsigned(own_slot * words + (place >> 6))] |= unsigned(1) << unsigned(place & 63)

    # 3. Put the counts back.
    for slot in range(n_partners):
        together[partners[slot]] = _overlap(branch_bits, slot * words, slot * words, words)


@inlined
def _extend(
    tree: Ints,
    first: int,
    n_siblings: int,
    branch_bits: Bits,
    words: int,
    threshold: int,
    levels: int,
    stack: Ints,
) -> int:
    """Grow a root's pairs depth first: a node joined with each later sibling gives its children.

    Parameters
    ----------
    tree, first, n_siblings
        The tree, which ends in the root's `n_siblings` pairs, from node `first` on.
    branch_bits, words
        For each depth, room for a bitset of `words` words for each pair, and a spare. Depth 0 is filled.
    threshold
        The count that makes an itemset frequent.
    levels
        How many levels may lie under the root, the pairs included.
    stack
        Room for `first`, `n_siblings` and `sibling` of each depth above the one in hand.

    Returns
    -------
    The tree's new size, or `_TREE_FULL` or `_TOO_DEEP`.
    """
    parents = tree[0]
    lasts = tree[1]
    counts = tree[2]
    end = first + n_siblings
    if levels < 2:
        return end
    words_per_depth = (n_siblings + 1) * words
    depth = 0
    sibling = 0
    while True:
        # 1. The last sibling has nobody to join, so go back up.
        if sibling >= n_siblings - 1:
            if depth == 0:
                return end
            depth -= 1
            first = stack[0, depth]
            n_siblings = stack[1, depth]
            sibling = stack[2, depth]
            continue
        if end + n_siblings - sibling - 1 > len(parents):
            return _TREE_FULL

        # 2. Join this sibling with each later one, and keep the frequent results as its children.
        here = depth * words_per_depth
        below = here + words_per_depth
        may_grow = depth + 2 < levels
        n_children = 0
        if words == 1:
            own_bits = branch_bits[unsigned(here + sibling)]
            for other in range(sibling + 1, n_siblings):
                shared = own_bits & branch_bits[unsigned(here + other)]
                count = popcount(shared)
                branch_bits[unsigned(below + n_children)] = shared
                child = unsigned(end + n_children)
                last = lasts[unsigned(first + other)]
                parents[child] = first + sibling
                lasts[child] = last
                counts[child] = count
                n_children += count >= threshold
        else:
            own = here + sibling * words
            for other in range(sibling + 1, n_siblings):
                count = _overlap(branch_bits, own, here + other * words, words)
                child = unsigned(end + n_children)
                last = lasts[unsigned(first + other)]
                parents[child] = first + sibling
                lasts[child] = last
                counts[child] = count
                if may_grow and count >= threshold:
                    _intersect(
                        branch_bits, own, here + other * words, branch_bits, below + n_children * words, words
                    )
                n_children += count >= threshold
        sibling += 1

        # 3. Go down, if the children can join each other.
        if n_children > 1 and may_grow:
            if depth + 3 >= _DEEPEST:
                return _TOO_DEEP
            stack[0, depth] = first
            stack[1, depth] = n_siblings
            stack[2, depth] = sibling
            depth += 1
            first = end
            n_siblings = n_children
            sibling = 0
        end += n_children


@inlined
def _overlap(bits: Bits, left: int, right: int, words: int) -> int:
    """How many transactions the bitsets that start at `left` and at `right` share."""
    count = 0
    for word in range(words):
        count += popcount(bits[unsigned(left + word)] & bits[unsigned(right + word)])
    return count


@inlined
def _intersect(bits: Bits, left: int, right: int, result: Bits, start: int, words: int) -> None:
    """Write what the bitsets that start at `left` and at `right` share into `result`, from `start` on."""
    for word in range(words):
        result[unsigned(start + word)] = bits[unsigned(left + word)] & bits[unsigned(right + word)]
