"""Which rules fire for one person: those whose two items enough of their neighbors like."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Floats, Ints
from rulerec.core.jit import kernel, popcount, unsigned
from rulerec.data.profile import Profile
from rulerec.models.personal_rules.rule_weights import RuleWeights
from rulerec.models.ridge import Matrix

_WORDS_AT_ONCE = 4  # of 64 neighbors each. `_add_rules` counts this many in one step.


class Firing(NamedTuple):
    """One person's ratings, and their neighbors' likes."""

    profile: Profile
    neighbors: Ints
    min_count: int
    bits: Bits  # items × words: bit i of an item's row is set if neighbors[i] likes it

    @classmethod
    def of(cls, profile: Profile, neighbors: Ints, min_count: int) -> Firing:
        """Look up what the neighbors like."""
        likes = profile.ratings.likes
        n_steps = max(-(-len(neighbors) // (64 * _WORDS_AT_ONCE)), 1)
        bits = np.zeros((likes.shape[1], n_steps * _WORDS_AT_ONCE), np.uint64)
        _set_bits(likes.indptr, likes.indices, neighbors, bits)
        return cls(profile, neighbors, min_count, bits)

    def add_up(self, rules: RuleWeights, per_weight: Floats, per_neighbor: Floats) -> Floats:
        """Two sums for every item, over the rules that fire towards it: of their weights, and of their neighbors.

        Each rated item has a factor for either.
        """
        by_left = rules.by_left
        items = self.profile.items.astype(np.int32, copy=False)
        sums = np.zeros((len(self.bits), 2))
        matrix = by_left.indptr, by_left.indices, by_left.data
        _add_rules(matrix, self.bits, self.min_count, items, per_weight, per_neighbor, sums)
        return sums.T

    def rules_towards(self, rules: RuleWeights, rights: Ints, least: int) -> tuple[Ints, Ints, Ints, Ints]:
        """The rules from a rated item to one of `rights` that at least so many neighbors bear out.

        For each: its entry in `rules.by_right`, the places of its sides in the profile and in `rights`, and the
        neighbors who like both.
        """
        places = np.full(len(self.bits), -1, np.int32)
        places[self.profile.items] = np.arange(len(self.profile.items))
        by_right = rules.by_right
        rights = rights.astype(np.int32, copy=False)
        found = np.empty((4, (by_right.indptr[rights + 1] - by_right.indptr[rights]).sum()), np.int64)
        n_found = _find_rules(by_right.indptr, by_right.indices, self.bits, least, places, rights, found)
        return tuple(found[:, :n_found])

    def count_fans(self, items: Ints) -> Ints:
        """How many neighbors like each of the items."""
        return np.bitwise_count(self.bits[items]).sum(axis=1, dtype=np.int64)

    def witnesses(self, lefts: Ints, rights: Ints) -> tuple[Ints, Ints]:
        """Each neighbor who likes both items of a pair: the number of the pair, and the user."""
        both = self.bits[lefts] & self.bits[rights]
        pairs, neighbors = np.nonzero(np.unpackbits(both.view(np.uint8), axis=1, bitorder="little"))
        return pairs, self.neighbors[neighbors]


@kernel
def _set_bits(like_starts: Ints, likes: Ints, neighbors: Ints, bits: Bits) -> None:
    """Set each neighbor's bit in the rows of the items that they like."""
    # 1. Each neighbor's first like, in a loop of its own, so that the slow reads of their rows overlap.
    for place, neighbor in enumerate(neighbors):
        if like_starts[neighbor] < like_starts[neighbor + 1]:
            bits[likes[like_starts[neighbor]], place // 64] |= unsigned(1) << unsigned(place % 64)

    # 2. Their other likes.
    for place, neighbor in enumerate(neighbors):
        word = unsigned(place // 64)
        bit = unsigned(1) << unsigned(place % 64)
        for entry in range(like_starts[neighbor] + 1, like_starts[neighbor + 1]):
            bits[unsigned(likes[unsigned(entry)]), word] |= bit


@kernel
def _add_rules(
    by_left: tuple[Ints, Ints, Matrix],
    bits: Bits,
    min_count: int,
    items: Ints,
    per_weight: Floats,
    per_neighbor: Floats,
    sums: Floats,
) -> None:
    """Add each rule that fires to the sums of its right side, in float64, so that a score equals its terms."""
    rule_starts, rights, weights = by_left
    n_words = bits.shape[1]
    for place in range(len(items)):
        left = unsigned(items[place])
        for_weight, for_neighbor = per_weight[place], per_neighbor[place]
        # The first 256 neighbors, who are all there are by default, stay in the processor's registers.
        first, second, third, fourth = bits[left, 0], bits[left, 1], bits[left, 2], bits[left, 3]
        for rule in range(rule_starts[left], rule_starts[left + unsigned(1)]):
            # 1. Count the neighbors who like both sides.
            right = unsigned(rights[unsigned(rule)])
            count = popcount(first & bits[right, 0]) + popcount(second & bits[right, 1])
            count += popcount(third & bits[right, 2]) + popcount(fourth & bits[right, 3])
            for word in range(_WORDS_AT_ONCE, n_words):
                count += popcount(bits[left, word] & bits[right, word])

            # 2. Add the rule, or 0: a product costs less than a branch that goes either way.
            fires = count >= min_count
            sums[right, 0] += for_weight * weights[unsigned(rule)] * fires
            sums[right, 1] += for_neighbor * (count * fires)


@kernel
def _find_rules(
    rule_starts: Ints, lefts: Ints, bits: Bits, least: int, places: Ints, rights: Ints, found: Ints
) -> int:
    """Fill the columns of `found` as `Firing.rules_towards` gives them, and count them."""
    n_found = 0
    for column, right in enumerate(rights):
        for rule in range(rule_starts[right], rule_starts[right + 1]):
            left = unsigned(lefts[unsigned(rule)])
            if places[left] < 0:
                continue
            count = 0
            for word in range(bits.shape[1]):
                count += popcount(bits[left, word] & bits[right, word])
            found[0, n_found] = rule
            found[1, n_found] = places[left]
            found[2, n_found] = column
            found[3, n_found] = count
            n_found += count >= least
    return n_found
