"""The scorer's kernel: for each candidate, a depth-first search for its best rule that fires.

A left side grows by one of the target's likes at a time. The pool of a left side holds the likes that could join
it and leave the rule frequent. A counterexample is a person who likes the left side and not the candidate.
"""

from rulerec.core.arrays import Bits, Ints
from rulerec.core.jit import inlined, kernel, lowest_bit, popcount, unsigned

# What an item is to the target.
CANDIDATE, LIKED, EXCLUDED = 0, 1, 2

LONGEST_ANTECEDENT = 24
LANES = 32  # the likes that one pass of vector instructions tests

# A search is given up after this many steps, which take a few seconds. A step compares one word of a bitset.
_MOST_STEPS = 12_000_000_000
_STEPS_PER_RULE = 50


@kernel
def search_rules(
    starts: Ints,
    items: Ints,
    counts: Ints,
    antecedent_counts: Ints,
    antecedents: Ints,
    minimums: Ints,
    bits: Bits,
    roles: Ints,
    pools: Ints,
    pool_bits: Bits,
    holders: Bits,
    sides: Ints,
    stack: Ints,
) -> int:
    """Find the best rule of each entry whose item is a candidate.

    Parameters
    ----------
    starts
        Where each rule set's entries begin. Within a set they are ordered by minimum count.
    items, minimums, bits
        For each entry: its item, its minimum count, and the bitset of the people who like it.
    counts, antecedent_counts, antecedents
        The result, for each entry: its best rule's counts and left side. They come in as 0, the size of the rule
        set and -1, which is the rule with nothing on the left.
    roles
        For each item of the catalog: CANDIDATE, LIKED or EXCLUDED.
    pools, pool_bits
        Working memory. Row d has the entries from which the d-th like of the left side is picked, and the first
        word of each one's bitset. Row 0 has all the likes.
    holders, sides
        Working memory. Row d has the bitset of the people who like the first d likes, and those items, ascending.
    stack
        Working memory. Column d has `slot`, `n_pool` and `parent_misses` of depth d, while the search is deeper.

    Returns
    -------
    The rule set at which the search was given up, or -1.
    """
    words = bits.shape[1]
    longest = antecedents.shape[1]
    steps = 0
    for rule_set in range(len(starts) - 1):
        # 1. List the likes, highest minimum first. A like is joined only by those before it, so the first like of
        #    a left side has its lowest minimum, and fixes the threshold of its whole branch.
        n_liked = 0
        for entry in range(starts[rule_set + 1] - 1, starts[rule_set] - 1, -1):
            pools[0, unsigned(n_liked)] = entry
            pool_bits[0, unsigned(n_liked)] = bits[unsigned(entry), 0]
            n_liked += roles[unsigned(items[unsigned(entry)])] == LIKED
        lowest_minimum = 0
        if n_liked:
            lowest_minimum = minimums[pools[0, n_liked - 1]]

        for position in range(starts[rule_set], starts[rule_set + 1]):
            entry = unsigned(position)
            if roles[unsigned(items[entry])] != CANDIDATE:
                continue

            # 2. Start from the rule with nothing on the left, which counts if the candidate is frequent.
            minimum = minimums[entry]
            count = _overlap(holders, unsigned(0), bits, entry, entry)
            best_count = count * (count >= minimum)
            best_left_count = antecedent_counts[entry]
            certain_count = 0  # the best rule's count, once that rule has no counterexample
            threshold = min(minimum, lowest_minimum)
            depth = 0  # the number of likes on the left
            slot = n_liked + 1  # one past the like in hand, in its pool
            n_pool = 0
            # The counterexamples of the rule in hand. At 0 it is not grown, as it can gain nothing.
            misses = 1
            # Those of the rule without its last like, or -1 if that has nothing on the left.
            parent_misses = -1

            while True:
                # 3. Go down: find the pool of the left side in hand.
                if depth < longest and misses:
                    here = unsigned(depth)
                    least = max(threshold, certain_count)
                    # A last like cannot be built on, so it is of use only if it reaches the best confidence.
                    to_reach = best_count * (depth > 0 and depth + 1 == longest)
                    n_kept = _narrow_pool(
                        pools,
                        pool_bits,
                        holders,
                        bits,
                        entry,
                        here,
                        slot - 1,
                        least,
                        to_reach,
                        best_left_count,
                    )
                    steps += slot * words + n_kept * (_STEPS_PER_RULE + words)
                    if steps > _MOST_STEPS or (n_kept and depth + 1 == LONGEST_ANTECEDENT):
                        return rule_set
                    if n_kept:
                        if depth:
                            _insert_sorted(sides, depth - 1, items[unsigned(pools[here, unsigned(slot - 1)])])
                        stack[0, here] = slot
                        stack[1, here] = n_pool
                        stack[2, here] = parent_misses
                        parent_misses = misses if depth else -1
                        depth += 1
                        slot = 0
                        n_pool = n_kept

                # 4. Go back up from each pool that is used up.
                while slot == n_pool and depth > 1:
                    depth -= 1
                    slot = stack[0, unsigned(depth)]
                    n_pool = stack[1, unsigned(depth)]
                    parent_misses = stack[2, unsigned(depth)]
                if slot >= n_pool:
                    break

                # 5. Put the pool's next like on the left, and count the rule.
                here = unsigned(depth)
                like = unsigned(pools[here, unsigned(slot)])
                slot += 1
                count, left_count = _add_like(holders, here, bits, like, entry)
                if depth == 1:
                    threshold = min(minimum, minimums[like])
                misses = left_count - count

                # 6. Drop it, with all that would grow from it, if it is not frequent; if the best rule is certain
                #    and has more people, as counts only fall; or if its last like removed no counterexample.
                if count < max(threshold, certain_count) or misses == parent_misses:
                    misses = 0
                    continue

                # 7. Keep it if it beats the best: by confidence, then count, then a shorter or earlier left side.
                lead = count * best_left_count - best_count * left_count
                if (lead > 0) | ((lead == 0) & (count >= best_count)):
                    _insert_sorted(sides, depth - 1, items[like])
                    if (lead > 0) | (count > best_count) or _comes_first(sides, depth, antecedents, entry):
                        best_count = count
                        best_left_count = left_count
                        certain_count = count * (misses == 0)
                        for place in range(longest):
                            antecedents[entry, place] = sides[here, place]
            counts[entry] = best_count
            antecedent_counts[entry] = best_left_count
    return -1


@inlined
def _overlap(holders: Bits, depth: int, bits: Bits, like: int, entry: int) -> int:
    """How many of the people in this row of `holders` like both of these entries."""
    count = 0
    for word in range(bits.shape[1]):
        count += popcount(holders[depth, word] & bits[like, word] & bits[entry, word])
    return count


@inlined
def _add_like(holders: Bits, depth: int, bits: Bits, like: int, entry: int) -> tuple[int, int]:
    """Fill this row of `holders` from the one above. Returns how many of them like the entry, and of how many."""
    above = depth - unsigned(1)
    if bits.shape[1] == 1:
        shared = holders[above, 0] & bits[like, 0]
        holders[depth, 0] = shared
        return popcount(shared & bits[entry, 0]), popcount(shared)
    count = 0
    left_count = 0
    for word in range(bits.shape[1]):
        shared = holders[above, word] & bits[like, word]
        holders[depth, word] = shared
        count += popcount(shared & bits[entry, word])
        left_count += popcount(shared)
    return count, left_count


@inlined
def _narrow_pool(
    pools: Ints,
    pool_bits: Bits,
    holders: Bits,
    bits: Bits,
    entry: int,
    depth: int,
    n_pool: int,
    least_count: int,
    best_count: int,
    best_left_count: int,
) -> int:
    """Fill the next pool with those of this one's first `n_pool` likes that keep the count at `least_count`.

    With bitsets of one word, likes that leave the confidence under `best_count / best_left_count` are dropped too.
    Returns the size of the new pool.
    """
    n_kept = 0
    below = depth + unsigned(1)
    with_left = holders[depth, 0]
    with_both = with_left & bits[entry, 0]
    for block in range(0, n_pool, 64):
        # 1. Test up to 64 likes, and set a bit of `passed` for each that passes.
        passed = unsigned(0)
        width = min(n_pool - block, 64)
        if bits.shape[1] == 1:
            # The compiler uses vector instructions throughout if the lanes are all filled and it knows that the
            # factors are small. They are 64 at most, so `& 127` changes nothing.
            for lane in range((width + LANES - 1) & -LANES):
                like = pool_bits[depth, unsigned(block + lane)]
                count = popcount(like & with_both)
                left_count = popcount(like & with_left)
                is_confident = count * (best_left_count & 127) >= (best_count & 127) * left_count
                passed |= unsigned((count >= least_count) & is_confident) << unsigned(lane)
            passed &= ~unsigned(0) >> unsigned(64 - width)  # forget the lanes past the pool's end
        else:
            for lane in range(width):
                count = _overlap(holders, depth, bits, unsigned(pools[depth, unsigned(block + lane)]), entry)
                passed |= unsigned(count >= least_count) << unsigned(lane)

        # 2. Copy those to the next pool.
        while passed:
            slot = unsigned(block + lowest_bit(passed))
            passed &= passed - unsigned(1)
            pools[below, unsigned(n_kept)] = pools[depth, slot]
            pool_bits[below, unsigned(n_kept)] = pool_bits[depth, slot]
            n_kept += 1
    return n_kept


@inlined
def _insert_sorted(sides: Ints, depth: int, item: int) -> None:
    """Make the next row of `sides` this row with the item in its place."""
    for place in range(depth):
        other = sides[unsigned(depth), place]
        sides[unsigned(depth + 1), place] = min(item, other)
        item = max(item, other)  # the larger of the two moves on
    sides[unsigned(depth + 1), unsigned(depth)] = item


@inlined
def _comes_first(sides: Ints, length: int, antecedents: Ints, entry: int) -> bool:
    """Whether the left side in hand is shorter than the entry's best, or as long with lower ids."""
    if antecedents[unsigned(entry), unsigned(length - 1)] < 0:
        return False
    if length < antecedents.shape[1] and antecedents[unsigned(entry), unsigned(length)] >= 0:
        return True
    for place in range(length):
        if sides[unsigned(length), place] != antecedents[unsigned(entry), place]:
            return sides[unsigned(length), place] < antecedents[unsigned(entry), place]
    return False
