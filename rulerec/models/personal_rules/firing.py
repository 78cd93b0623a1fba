"""Which weighted rules fire for one person: those whose two items enough of their neighbors like."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Flags, Floats, Ints
from rulerec.core.csr import row_entries
from rulerec.core.jit import kernel, popcount, unsigned
from rulerec.data.profile import Profile
from rulerec.models.personal_rules.rule_weights import RuleWeights, strengths_of
from rulerec.models.ridge import Matrix

_WORDS_AT_ONCE = 4  # of 64 neighbors each. `_add_weights` counts this many in one step.


class Fired(NamedTuple):
    """Rules as columns. They come grouped by right side, in the order in which those were asked for."""

    lefts: Ints
    rights: Ints
    places: Ints  # of the left side in the profile's items
    weights: Floats
    contributions: Floats
    counts: Ints  # of everyone, those who like both sides
    neighbor_counts: Ints  # of the neighbors, those who do

    def take(self, which: Ints | Flags) -> Fired:
        """Some of the rules."""
        return Fired._make(column[which] for column in self)


@dataclass(frozen=True, eq=False)
class Firing:
    """One person's ratings, their neighbors' likes, and the weighted rules that both together let fire."""

    rules: RuleWeights
    min_count: int
    profile: Profile
    recency: Floats  # what the age of each of the profile's ratings leaves of it
    strengths: Floats  # how strongly each fires its rules, given that and whether it is a like
    neighbors: Ints
    bits: Bits  # items × words: bit i of an item's row is set if neighbors[i] likes it

    @classmethod
    def of(
        cls, rules: RuleWeights, min_count: int, profile: Profile, recency: Floats, neighbors: Ints
    ) -> Firing:
        """Look up what the neighbors like."""
        likes = profile.ratings.likes
        n_steps = max(-(-len(neighbors) // (64 * _WORDS_AT_ONCE)), 1)
        bits = np.zeros((likes.shape[1], n_steps * _WORDS_AT_ONCE), np.uint64)
        _set_bits(likes.indptr, likes.indices, neighbors, bits)
        strengths = recency * strengths_of(profile.is_like)
        return cls(rules, min_count, profile, recency, strengths, neighbors, bits)

    @property
    def nbytes(self) -> int:
        """The memory that it takes in a cache."""
        return self.bits.nbytes

    def scores(self) -> Floats:
        """For every item, the sum of the rules that fire towards it."""
        weights = self.rules.by_left
        items = self.profile.items.astype(np.int32, copy=False)
        scores = np.zeros(len(self.bits))
        _add_weights(
            weights.indptr,
            weights.indices,
            weights.data,
            self.bits,
            self.min_count,
            items,
            self.strengths,
            scores,
        )
        return scores

    def fired(self, rights: Ints) -> Fired:
        """The rules that fire towards these items."""
        candidates = self.candidates(rights)
        return candidates.take(candidates.neighbor_counts >= self.min_count)

    def candidates(self, rights: Ints) -> Fired:
        """The rules from a rated item to one of these, whether or not enough neighbors let them fire."""
        by_right = self.rules.by_right
        place_of_item = np.full(len(self.bits), -1, np.int32)
        place_of_item[self.profile.items] = np.arange(len(self.profile.items))

        entries, lengths = row_entries(by_right, rights)
        places = place_of_item[by_right.indices[entries]]
        from_rated = np.flatnonzero(places >= 0)
        entries = entries[from_rated]
        places = places[from_rated]
        lefts = by_right.indices[entries]
        rights = np.repeat(rights, lengths)[from_rated]
        weights = by_right.data[entries].astype(np.float64)
        contributions = weights * self.strengths[places]
        counts = self.rules.counts[entries]
        return Fired(lefts, rights, places, weights, contributions, counts, self.count_pairs(lefts, rights))

    def count_fans(self, items: Ints) -> Ints:
        """How many neighbors like each of the items."""
        return self.count_pairs(items, items)

    def count_pairs(self, lefts: Ints, rights: Ints) -> Ints:
        """How many neighbors like both items of each pair."""
        return np.bitwise_count(self._both(lefts, rights)).sum(axis=1, dtype=np.int64)

    def witnesses(self, lefts: Ints, rights: Ints) -> tuple[Ints, Ints]:
        """Each neighbor who likes both items of a pair: the number of the pair, and the user."""
        flags = np.unpackbits(self._both(lefts, rights).view(np.uint8), axis=1, bitorder="little")
        pairs, neighbors = np.nonzero(flags)
        return pairs, self.neighbors[neighbors]

    def _both(self, lefts: Ints, rights: Ints) -> Bits:
        return self.bits.take(lefts, axis=0) & self.bits.take(rights, axis=0)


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
def _add_weights(
    rule_starts: Ints,
    rights: Ints,
    weights: Matrix,
    bits: Bits,
    min_count: int,
    items: Ints,
    strengths: Floats,
    scores: Floats,
) -> None:
    """Add each rule that fires to the score of its right side, in float64, so that a score equals its terms.

    rule_starts       where the rules from each item start in `rights` and `weights`
    bits              for each item, the neighbors who like it
    items, strengths  what the person rated, and how strongly each fires
    """
    n_words = bits.shape[1]
    for place in range(len(items)):
        left = unsigned(items[place])
        strength = strengths[place]
        # The first 256 neighbors, who are all there are by default, stay in the processor's registers.
        first = bits[left, 0]
        second = bits[left, 1]
        third = bits[left, 2]
        fourth = bits[left, 3]
        for rule in range(rule_starts[left], rule_starts[left + unsigned(1)]):
            # 1. Count the neighbors who like both sides.
            right = unsigned(rights[unsigned(rule)])
            count = popcount(first & bits[right, 0]) + popcount(second & bits[right, 1])
            count += popcount(third & bits[right, 2]) + popcount(fourth & bits[right, 3])
            for word in range(_WORDS_AT_ONCE, n_words):
                count += popcount(bits[left, word] & bits[right, word])

            # 2. Add the weight, or 0: a product costs less than a branch that goes either way.
            scores[right] += strength * weights[unsigned(rule)] * (count >= min_count)
