"""Kernels that read the miner's prefix tree, in which siblings lie side by side, in order, after their parent.

Tables have a row for each place in an itemset and a column for each node or rule, and are padded with -1.
"""

import numpy as np

from rulerec.core.arrays import Flags, Ints
from rulerec.core.jit import at, inlined, kernel


@kernel
def lengths(parents: Ints) -> Ints:
    """The number of items in each itemset."""
    depths = np.ones(len(parents), np.int8)
    for node, parent in enumerate(parents):
        if parent >= 0:
            depths[node] += depths[parent]
    return depths


@kernel
def members(parents: Ints, lasts: Ints, lengths: Ints, table: Ints) -> None:
    """Fill the table with each node's ranks."""
    for place in range(len(table)):
        ranks = table[place]
        for node in range(len(parents)):
            own = lasts[node] if lengths[node] == place + 1 else -1
            ranks[node] = ranks[at(parents[node])] if lengths[node] > place + 1 else own


@kernel
def subsets(parents: Ints, lasts: Ints, lengths: Ints, n_ranked: int, table: Ints) -> None:
    """Fill the table with the node that is left without the item at each place, if that is frequent."""
    singles = np.full(n_ranked, -1, np.int32)
    children = np.zeros((len(parents), 2), np.int32)
    for node in range(len(parents)):
        if parents[node] < 0:
            singles[at(lasts[node])] = node
            continue
        if parents[node] != parents[node - 1]:
            children[at(parents[node]), 0] = node
        children[at(parents[node]), 1] = node + 1
    for place in range(len(table)):
        without, cursor, end = table[place], 0, 0
        for node in range(len(parents)):
            parent, length, found = parents[node], lengths[node], -1
            if length == place + 1:
                found = parent
            elif length == 2 and place == 0:
                found = singles[at(lasts[node])]
            elif length > place + 1 and without[at(parent)] >= 0:
                if parent != parents[node - 1]:
                    cursor, end = children[at(without[at(parent)]), 0], children[at(without[at(parent)]), 1]
                cursor = _gallop(lasts, cursor, end, lasts[node])
                if cursor < end and lasts[at(cursor)] == lasts[node]:
                    found, cursor = cursor, cursor + 1
            without[node] = found


@inlined
def _gallop(lasts: Ints, cursor: int, end: int, rank: int) -> int:
    """The first of these siblings whose rank is not lower. It is mostly the very next one."""
    step = 1
    while step:
        if cursor + step <= end and lasts[at(cursor + step - 1)] < rank:
            cursor, step = cursor + step, 2 * step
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
    """A rule for each item of each itemset that has `shortest` items or more.

    `remainder_counts` are those of the itemsets without their first item. The rules go into `items` (the left side,
    then the right), `numbers` (the counts of both sides and of the left) and `flags` (redundant, needs the EFIG).
    """
    longest = len(members)
    # For each item of an itemset that has supersets: the highest confidence of a rule for it within that itemset.
    slots, n_slots = np.empty(len(counts), np.int32), 0
    for node in range(len(counts)):
        slots[node] = n_slots
        n_slots += 1 if lengths[node] < longest else 0
    best = np.zeros((n_slots, longest), np.float64)
    for length in range(shortest, longest + 1):
        rule = 0
        for node in range(len(counts)):
            if lengths[node] == length:
                for place in range(length):
                    side, row = subsets[place, node], at(rule + place)
                    base = counts[at(side)] if place else remainder_counts[node]
                    general = 0.0
                    for other in range(length - 1):
                        dropped = at(other + (other >= place))
                        items[other, row] = members[dropped, node]
                        smaller = subsets[dropped, node]
                        if smaller >= 0:
                            general = max(general, best[at(slots[at(smaller)]), at(place - (other < place))])
                    for other in range(length - 1, longest - 1):
                        items[at(other), row] = -1
                    items[at(longest - 1), row] = members[place, node]
                    # Equal ratios of whole numbers divide to equal floats, so ties are exact.
                    confidence = counts[node] / base
                    numbers[0, row], numbers[1, row] = counts[node], base
                    flags[0, row], flags[1, row] = general >= confidence, (side < 0) & (length > 1)
                    if length < longest:
                        best[at(slots[node]), place] = max(general, confidence)
            rule += lengths[node] * (lengths[node] >= shortest)
