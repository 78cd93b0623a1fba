"""The one scorer: each item's best rule in each rule set, found without listing the itemsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Floats, Ints
from rulerec.core.jit import TIE_SCALE, at, inlined, kernel, lowest_bit, popcount, top_positive
from rulerec.data.ratings import Profile
from rulerec.mining.rule_set import RuleSet

CANDIDATE, LIKED, EXCLUDED = 0, 1, 2

# A search is given up after this many steps, which take a few seconds. A step compares one word of a bitset.
_MOST_STEPS = 12_000_000_000
_STEPS_PER_RULE = 50
_LONGEST_ANTECEDENT = 24
# The likes that one pass of vector instructions sifts.
_LANES = 32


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


def roles_of(profile: Profile) -> Ints:
    roles = np.full(profile.ratings.n_items, CANDIDATE, np.int8)
    roles[profile.seen] = EXCLUDED
    roles[profile.liked] = LIKED
    return roles


def best_rules(rule_sets: Sequence[RuleSet], roles: Ints, max_length: int | None) -> BestRules:
    """`roles` says of each item whether the target likes it, may be recommended it, or neither.

    The best rule has the highest confidence, then the higher count, the shorter left side, the lower ids.
    """
    return _Joined.of(rule_sets).search(roles, max_length)


def leading_scores(
    rule_sets: Sequence[RuleSet], weights: Floats, roles: Ints, max_length: int | None, n: int
) -> Floats:
    """Each candidate's sum of weight × best confidence, left at 0 where it cannot be among the n highest.

    No confidence is above 1, so a score is at most the weight of the sets that hold the item.
    """
    joined = _Joined.of(rule_sets)
    entry_weights = np.repeat(weights, np.diff(joined.starts))
    ceilings = np.bincount(joined.items, entry_weights, len(roles)) * (roles == CANDIDATE)
    scores, others = np.zeros(len(roles)), np.where(roles == LIKED, roles, np.int8(EXCLUDED))

    def score(candidates: Ints) -> None:
        narrowed = others.copy()
        narrowed[candidates] = CANDIDATE
        best = joined.search(narrowed, max_length)
        fired = np.flatnonzero(best.counts > 0)
        terms = entry_weights[fired] * (best.counts[fired] / best.antecedent_counts[fired])
        scores[:] += np.bincount(best.items[fired], terms, len(roles))
        ceilings[candidates] = 0

    favorites = top_positive(ceilings, 2 * n)
    score(favorites)
    to_beat = np.sort(scores[favorites])[-n] if len(favorites) >= n else 0.0
    if len(rivals := np.flatnonzero(ceilings > max(to_beat - 2 / TIE_SCALE, 0))):
        score(rivals)
    return scores


class _Joined(NamedTuple):
    """Rule sets end to end, for one call of the kernel."""

    rule_sets: Sequence[RuleSet]
    starts: Ints
    sizes: Ints
    items: Ints
    minimums: Ints
    bits: Bits

    @classmethod
    def of(cls, rule_sets: Sequence[RuleSet]) -> "_Joined":
        bits = [rule_set.bits for rule_set in rule_sets]
        return cls(
            rule_sets,
            np.cumsum([0, *(len(rule_set.items) for rule_set in rule_sets)]),
            np.array([max(rule_set.size, 1) for rule_set in rule_sets]),
            np.concatenate([rule_set.items for rule_set in rule_sets]),
            np.concatenate([rule_set.minimums for rule_set in rule_sets]),
            np.concatenate(bits) if len(bits) > 1 else bits[0],
        )

    def search(self, roles: Ints, max_length: int | None) -> BestRules:
        rule_sets, starts, sizes, items, minimums, bits = self
        longest = min(int(np.sum(roles == LIKED)), (max_length or len(roles)) - 1, _LONGEST_ANTECEDENT)
        best = BestRules(
            starts,
            items,
            np.zeros(len(items), np.int32),
            np.repeat(sizes.astype(np.int32), np.diff(starts)),
            np.full((len(items), longest), -1, np.int32),
        )
        pools = longest + 1, np.diff(starts).max() + _LANES
        scratch = (
            np.zeros(pools, np.int32),
            np.zeros(pools, np.uint64),
            np.full((longest + 1, bits.shape[1]), ~at(0)),
            np.full((longest + 1, longest), -1, np.int32),
            np.empty((3, longest + 1), np.int64),
        )
        if (given_up_at := _search(*best, minimums, bits, roles, *scratch)) >= 0:
            raise rule_sets[given_up_at].too_many("too many itemsets to search", max_length)
        return best


@kernel
def _search(
    starts: Ints,
    items: Ints,
    counts: Ints,
    bases: Ints,
    antecedents: Ints,
    minimums: Ints,
    bits: Bits,
    roles: Ints,
    pools: Ints,
    pooled: Bits,
    holders: Bits,
    sides: Ints,
    stack: Ints,
) -> int:
    """For each candidate, grow left sides depth first from the likes that are still frequent with it.

    A like is joined only by those of a higher minimum count, so the first fixes the threshold of its branch.
    Row d of `sides` is the left side of d likes, and of `holders` its people; it was picked from row d of
    `pools`, whose first words lie side by side in `pooled`. `misses` counts a rule's counterexamples.
    Returns the rule set at which the search was given up, or -1.
    """
    words, longest, steps = bits.shape[1], antecedents.shape[1], 0
    for rule_set in range(len(starts) - 1):
        n_liked = lowest = 0
        for entry in range(starts[rule_set + 1] - 1, starts[rule_set] - 1, -1):
            pools[0, at(n_liked)], pooled[0, at(n_liked)] = entry, bits[at(entry), 0]
            n_liked += roles[at(items[at(entry)])] == LIKED
        if n_liked:
            lowest = minimums[pools[0, n_liked - 1]]

        for position in range(starts[rule_set], starts[rule_set + 1]):
            entry = at(position)
            if roles[at(items[entry])] != CANDIDATE:
                continue
            minimum, count = minimums[entry], _overlap(holders, at(0), bits, entry, entry)
            best, best_base, certain = count * (count >= minimum), bases[entry], 0
            depth, slot, n_pool, need, misses, side_misses = 0, n_liked + 1, 0, min(minimum, lowest), 1, -1
            while True:
                if depth < longest and misses:  # a left side without counterexamples gains nothing by growing
                    here, least = at(depth), max(need, certain)
                    bar = best * (depth > 0 and depth + 1 == longest)
                    kept = _sift(pools, pooled, holders, bits, entry, here, slot - 1, least, bar, best_base)
                    steps += slot * words + kept * (_STEPS_PER_RULE + words)
                    if steps > _MOST_STEPS or (kept and depth + 1 == _LONGEST_ANTECEDENT):
                        return rule_set
                    if kept:
                        if depth:
                            _insert_sorted(sides, depth - 1, items[at(pools[here, at(slot - 1)])])
                        stack[0, here], stack[1, here], stack[2, here] = slot, n_pool, side_misses
                        depth, slot, n_pool, side_misses = depth + 1, 0, kept, misses if depth else -1
                while slot == n_pool and depth > 1:
                    depth -= 1
                    slot, n_pool, side_misses = stack[0, at(depth)], stack[1, at(depth)], stack[2, at(depth)]
                if slot >= n_pool:
                    break

                here, like = at(depth), at(pools[at(depth), at(slot)])
                slot += 1
                count, base = _join(holders, here, bits, like, entry)
                if depth == 1:
                    need = min(minimum, minimums[like])
                misses = base - count
                # A certain rule yields to none with fewer people, and a like must remove a counterexample.
                if count < max(need, certain) or misses == side_misses:
                    misses = 0
                    continue
                lead = count * best_base - best * base
                if (lead > 0) | ((lead == 0) & (count >= best)):
                    _insert_sorted(sides, depth - 1, items[like])
                    if (lead > 0) | (count > best) or _comes_first(sides, depth, antecedents, entry):
                        best, best_base, certain = count, base, count * (misses == 0)
                        for place in range(longest):
                            antecedents[entry, place] = sides[here, place]
            counts[entry], bases[entry] = best, best_base
    return -1


@inlined
def _overlap(holders: Bits, depth: int, bits: Bits, like: int, entry: int) -> int:
    count = 0
    for word in range(bits.shape[1]):
        count += popcount(holders[depth, word] & bits[like, word] & bits[entry, word])
    return count


@inlined
def _join(holders: Bits, depth: int, bits: Bits, like: int, entry: int) -> tuple[int, int]:
    """Fill this row of `holders` from the one above. Returns how many of them like the entry, and of how many."""
    if bits.shape[1] == 1:
        shared = holders[depth, 0] = holders[depth - at(1), 0] & bits[like, 0]
        return popcount(shared & bits[entry, 0]), popcount(shared)
    count = base = 0
    for word in range(bits.shape[1]):
        shared = holders[depth, word] = holders[depth - at(1), word] & bits[like, word]
        count, base = count + popcount(shared & bits[entry, word]), base + popcount(shared)
    return count, base


@inlined
def _sift(
    pools: Ints,
    pooled: Bits,
    holders: Bits,
    bits: Bits,
    entry: int,
    depth: int,
    n_pool: int,
    need: int,
    bar: int,
    bar_base: int,
) -> int:
    """Fill the next pool with those of this one's first `n_pool` that keep the count at `need` or more.

    With bitsets of one word, likes that leave the confidence under `bar / bar_base` are dropped here too.
    """
    kept, below = 0, depth + at(1)
    side = holders[depth, 0]
    fans = side & bits[entry, 0]
    for block in range(0, n_pool, 64):
        passed, width = at(0), min(n_pool - block, 64)
        if bits.shape[1] == 1:
            # Whole passes and factors of 7 bits let the compiler use vector instructions throughout.
            for lane in range((width + _LANES - 1) & -_LANES):
                like = pooled[depth, at(block + lane)]
                count, base = popcount(like & fans), popcount(like & side)
                passed |= at((count >= need) & (count * (bar_base & 127) >= (bar & 127) * base)) << at(lane)
            passed &= ~at(0) >> at(64 - width)
        else:
            for lane in range(width):
                count = _overlap(holders, depth, bits, at(pools[depth, at(block + lane)]), entry)
                passed |= at(count >= need) << at(lane)
        while passed:
            slot = at(block + lowest_bit(passed))
            passed &= passed - at(1)
            pools[below, at(kept)], pooled[below, at(kept)] = pools[depth, slot], pooled[depth, slot]
            kept += 1
    return kept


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
