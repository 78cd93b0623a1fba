"""Kernels that read the miner's prefix tree, which `lattice.py` describes.

They lean on the order of its nodes: a node comes after its parent, and siblings lie side by side, by rank.

A table has a row for each place in an itemset and a column for each node or rule, and is padded with -1.
"""

import numpy as np

from rulerec.core.arrays import Flags, Ints
from rulerec.core.jit import inlined, kernel, unsigned


@kernel
def lengths(parents: Ints) -> Ints:
    """The number of items in each itemset: one more than in its parent."""
    n_items = np.ones(len(parents), np.int8)
    for node, parent in enumerate(parents):
        if parent >= 0:
            n_items[node] += n_items[parent]
    return n_items


def n_rules(lengths: Ints, shortest: int = 2) -> int:
    """How many rules itemsets of these lengths hold: one for each item, from `shortest` items on."""
    return int((lengths * (lengths >= shortest)).sum())


@kernel
def members(parents: Ints, lasts: Ints, lengths: Ints, table: Ints) -> None:
    """Fill the table with each node's ranks: those of its parent, then its own last one."""
    for place in range(len(table)):
        ranks = table[place]
        for node in range(len(parents)):
            own = lasts[node] if lengths[node] == place + 1 else -1
            ranks[node] = ranks[unsigned(parents[node])] if lengths[node] > place + 1 else own


@kernel
def subsets(parents: Ints, lasts: Ints, lengths: Ints, n_ranked: int, table: Ints) -> None:
    """Fill `table[place, node]` with the node that is left without the item there, or -1 if that is not frequent."""
    # 1. Index the tree: the node of each single rank, and where each node's children start and end.
    single_nodes = np.full(n_ranked, -1, np.int32)
    children = np.zeros((len(parents), 2), np.int32)
    for node in range(len(parents)):
        if parents[node] < 0:
            single_nodes[unsigned(lasts[node])] = node
            continue
        if parents[node] != parents[node - 1]:
            children[unsigned(parents[node]), 0] = node
        children[unsigned(parents[node]), 1] = node + 1

    # 2. Drop the item at one place from every node, parents before their children.
    for place in range(len(table)):
        without = table[place]
        cursor = 0
        end = 0
        for node in range(len(parents)):
            parent = parents[node]
            length = lengths[node]
            found = -1
            if length == place + 1:  # its last item
                found = parent
            elif length == 2 and place == 0:  # the first item of a pair
                found = single_nodes[unsigned(lasts[node])]
            elif length > place + 1 and without[unsigned(parent)] >= 0:
                # The subset is a child of the parent's subset, and has this node's last rank. Both lists of
                # siblings ascend, so the search goes on from where the previous sibling's ended.
                if parent != parents[node - 1]:
                    cursor = children[unsigned(without[unsigned(parent)]), 0]
                    end = children[unsigned(without[unsigned(parent)]), 1]
                cursor = _skip_lower(lasts, cursor, end, lasts[node])
                if cursor < end and lasts[unsigned(cursor)] == lasts[node]:
                    found = cursor
                    cursor += 1
            without[node] = found


@inlined
def _skip_lower(lasts: Ints, cursor: int, end: int, rank: int) -> int:
    """The first of the siblings from `cursor` to `end` whose rank is not lower than this one.

    It is mostly the very next, so the step starts at 1, doubles while it falls short, and halves when too far.
    """
    step = 1
    while step:
        if cursor + step <= end and lasts[unsigned(cursor + step - 1)] < rank:
            cursor += step
            step *= 2
        else:
            step >>= 1
    return cursor


@kernel
def rules(
    members: Ints,
    subsets: Ints,
    lengths: Ints,
    counts: Ints,
    remainder_counts: Ints,
    shortest: int,
    items: Ints,
    numbers: Ints,
    flags: Flags,
) -> None:
    """Write a rule for each item of each itemset: that item on the right, and the others on the left.

    Parameters
    ----------
    members, subsets
        The tables that the kernels of those names fill.
    lengths, counts
        For each node: its number of items, and the transactions that hold it.
    remainder_counts
        For each node, the count of its itemset without the first item, which may not be a node.
    shortest
        The fewest items that an itemset needs to give rules.
    items
        The result: a table with each rule's left side, and its right side in the last row.
    numbers
        The result: each rule's count of both sides in row 0, and of its left side in row 1.
    flags
        The result: whether each rule is redundant in row 0, and whether it needs the EFIG in row 1.
    """
    longest = len(members)

    # 1. Make room for `best[best_rows[node], place]`: the highest confidence of any rule within that itemset
    #    for its item at that place. Only longer itemsets read it, so the longest need none.
    best_rows = np.empty(len(counts), np.int32)
    n_best_rows = 0
    for node in range(len(counts)):
        best_rows[node] = n_best_rows
        n_best_rows += 1 if lengths[node] < longest else 0
    best = np.zeros((n_best_rows, longest), np.float64)

    # 2. Go through the itemsets by length, so that `best` is known for all subsets. Rules keep the nodes' order.
    for length in range(shortest, longest + 1):
        first_rule = 0
        for node in range(len(counts)):
            if lengths[node] == length:
                for place in range(length):
                    rule = unsigned(first_rule + place)
                    left_node = subsets[place, node]
                    left_count = counts[unsigned(left_node)] if place else remainder_counts[node]

                    # 3. Copy each other item to the left side, and look up the best rule that does without it.
                    best_shorter = 0.0
                    for left_place in range(length - 1):
                        other = unsigned(left_place + (left_place >= place))
                        items[left_place, rule] = members[other, node]
                        subset = subsets[other, node]
                        if subset >= 0:
                            place_there = unsigned(place - (left_place < place))
                            best_there = best[unsigned(best_rows[unsigned(subset)]), place_there]
                            best_shorter = max(best_shorter, best_there)
                    for left_place in range(length - 1, longest - 1):
                        items[unsigned(left_place), rule] = -1
                    items[unsigned(longest - 1), rule] = members[place, node]

                    # 4. Count and flag it. Equal ratios of whole numbers divide to equal floats, so ties are exact.
                    confidence = counts[node] / left_count
                    numbers[0, rule] = counts[node]
                    numbers[1, rule] = left_count
                    flags[0, rule] = best_shorter >= confidence
                    flags[1, rule] = (left_node < 0) & (length > 1)
                    if length < longest:
                        best[unsigned(best_rows[node]), place] = max(best_shorter, confidence)
            first_rule += lengths[node] * (lengths[node] >= shortest)
