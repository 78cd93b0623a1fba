"""The one scorer: each item's best rule in each rule set, found without listing the itemsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Floats, Ints
from rulerec.core.jit import at, inlined, kernel, popcount
from rulerec.mining.rule_set import RuleSet

CANDIDATE, LIKED, EXCLUDED = 0, 1, 2

# A search is given up after this many candidate rules, which take a few seconds.
_MOST_STEPS = 1_500_000_000
_LONGEST_ANTECEDENT = 24


class BestRules(NamedTuple):
    """An entry for each item of each rule set, set after set. Where no rule fires, `counts` is 0."""

    starts: Ints  # where each set's entries begin
    items: Ints
    counts: Ints
    antecedent_counts: Ints
    antecedents: Ints  # a row of ascending items, padded with -1

    @property
    def confidences(self) -> Floats:
        return self.counts / self.antecedent_counts

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


def best_rules(rule_sets: Sequence[RuleSet], roles: Ints, max_length: int | None) -> BestRules:
    """`roles` says of each item whether the target likes it, may be recommended it, or neither.

    The best rule has the highest confidence, then the higher count, the shorter left side, the lower ids.
    """
    starts = np.cumsum([0, *(len(rule_set.items) for rule_set in rule_sets)])
    items = np.concatenate([rule_set.items for rule_set in rule_sets])
    longest = min(np.count_nonzero(roles == LIKED), (max_length or len(roles)) - 1, _LONGEST_ANTECEDENT)
    counts, antecedent_counts, antecedents, given_up_at = _search(
        starts,
        np.array([rule_set.size for rule_set in rule_sets]),
        items,
        np.concatenate([rule_set.minimums for rule_set in rule_sets]),
        np.concatenate([rule_set.bits for rule_set in rule_sets]),
        roles,
        int(longest),
    )
    if given_up_at >= 0:
        raise rule_sets[given_up_at].too_many("too many itemsets to search", max_length)
    return BestRules(starts, items, counts, antecedent_counts, antecedents)


@kernel
def _search(
    starts: Ints, sizes: Ints, items: Ints, minimums: Ints, bits: Bits, roles: Ints, longest: int
) -> tuple[Ints, Ints, Ints, int]:
    """Grow left sides from the target's likes, each with the candidates that are still frequent with it.

    Likes join in the order of their minimum counts, so the first fixes every candidate's threshold, and a
    candidate that falls short is out for the whole branch.
    """
    words = bits.shape[1]
    counts = np.zeros(len(items), np.int32)
    bases = np.ones(len(items), np.int32)
    antecedents = np.full((len(items), longest), -1, np.int32)

    widest = 1
    for rule_set in range(len(sizes)):
        widest = max(widest, starts[rule_set + 1] - starts[rule_set] + 1)
    liked = np.empty(widest, np.int32)
    live = np.empty((longest + 1, widest), np.int32)
    joint = np.empty(widest, np.int32)
    holders = np.full((longest + 1, words), ~at(0), np.uint64)
    sides = np.full((longest + 1, longest), -1, np.int32)
    stack = np.empty((4, longest + 1), np.int64)
    steps = 0

    for rule_set in range(len(sizes)):
        n_liked = n_live = 0
        for entry in range(starts[rule_set], starts[rule_set + 1]):
            role = roles[at(items[at(entry)])]
            liked[at(n_liked)] = live[0, at(n_live)] = entry
            n_liked += role == LIKED
            n_live += role == CANDIDATE
            count = _overlap(holders, 0, bits, entry, words)
            counts[at(entry)] = count * ((role == CANDIDATE) & (count >= minimums[at(entry)]))
            bases[at(entry)] = max(sizes[rule_set], 1)

        depth, like, side_count, floor, first_minimum = 0, 0, -1, 1, 0
        while longest > 0:
            if like == n_liked:
                if depth == 0:
                    break
                depth -= 1
                like, n_live = stack[0, depth], stack[1, depth]
                side_count, floor = stack[2, depth], stack[3, depth]
                continue
            joining = liked[at(like)]
            like += 1
            base = _overlap(holders, depth, bits, joining, words)
            # A like that leaves the same people gives the same rules, only longer.
            if base < floor or base == side_count:
                continue
            if depth == 0:
                first_minimum = minimums[at(joining)]
            for word in range(words):
                holders[at(depth + 1), word] = holders[at(depth), word] & bits[at(joining), word]

            kept = 0
            for slot in range(n_live):
                entry = live[at(depth), slot]
                count = _overlap(holders, depth + 1, bits, entry, words)
                live[at(depth + 1), at(kept)], joint[at(kept)] = entry, count
                kept += count >= min(first_minimum, minimums[at(entry)])
            steps += n_live * (1 + words // 16)
            if steps > _MOST_STEPS or (kept > 0 and depth + 1 == _LONGEST_ANTECEDENT):
                return counts, bases, antecedents, rule_set
            if kept == 0:
                continue

            _insert_sorted(sides, depth, items[at(joining)])
            open_still = 0
            for slot in range(kept):
                entry, count = live[at(depth + 1), slot], joint[slot]
                best, best_base = counts[at(entry)], bases[at(entry)]
                lead = np.int64(count) * best_base - np.int64(best) * base
                if (lead > 0) | ((lead == 0) & (count >= best)) and (
                    (lead > 0) | (count > best) or _comes_first(sides, depth + 1, antecedents, entry)
                ):
                    counts[at(entry)], bases[at(entry)] = count, base
                    for place in range(longest):
                        antecedents[at(entry), place] = sides[at(depth + 1), place]
                # Nothing longer beats a certain rule that has more people behind it.
                live[at(depth + 1), at(open_still)] = entry
                open_still += (best != best_base) | (count >= best)
            if depth + 1 < longest and open_still > 0:
                stack[0, depth], stack[1, depth] = like, n_live
                stack[2, depth], stack[3, depth] = side_count, floor
                depth, n_live, side_count = depth + 1, open_still, base
                floor = min(first_minimum, minimums[at(live[at(depth), 0])])
    return counts, bases, antecedents, -1


@inlined
def _overlap(holders: Bits, depth: int, bits: Bits, entry: int, words: int) -> int:
    if words == 1:
        return popcount(holders[at(depth), 0] & bits[at(entry), 0])
    count = 0
    for word in range(words):
        count += popcount(holders[at(depth), word] & bits[at(entry), word])
    return count


@inlined
def _insert_sorted(sides: Ints, depth: int, item: int) -> None:
    """Make the next row of `sides` this row with the item in its place."""
    for place in range(depth):
        other = sides[at(depth), place]
        sides[at(depth + 1), place], item = min(item, other), max(item, other)
    sides[at(depth + 1), at(depth)] = item


@inlined
def _comes_first(sides: Ints, length: int, antecedents: Ints, entry: int) -> bool:
    """Whether the left side in hand is shorter than the entry's, or as long with lower ids."""
    if antecedents[at(entry), at(length - 1)] < 0:
        return False
    if length < antecedents.shape[1] and antecedents[at(entry), at(length)] >= 0:
        return True
    for place in range(length):
        if sides[at(length), place] != antecedents[at(entry), place]:
            return sides[at(length), place] < antecedents[at(entry), place]
    return False
