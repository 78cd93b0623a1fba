"""The "shared" similarity, and its exact search: who likes the most of someone's items, above all the rare ones.

    similarity = shared / (own ** 0.7 × theirs ** 0.3)

Every item has a weight, which is higher the rarer it is. `own` adds up the weights of the items that the person
rated, a dislike at half. `shared` is the part of that which the other user likes, and `theirs` is the weight of
all that the other user likes. Someone who likes nothing beyond the person's own likes has nothing to offer, and
is passed over.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.csr import as_flags, row
from rulerec.core.jit import kernel, lowest_bit, unsigned
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings

Bytes = NDArray[np.uint8]

# A cosine has 0.5. Less favors people with many likes, who can witness more rules.
_THEIR_EXPONENT = 0.3

# An item that one user in this many likes is kept as a bit for every user. The processor adds many bits in
# one step, which then beats visiting the item's fans one by one.
_COMMON = 64

_BLOCK = 4096  # users whose sums stay in the processor's nearest cache
_BINS = 1024  # steps between similarities 0 and 1, by which the search raises its bar


class SharedLikes:
    """An index of who likes what, for the "shared" similarity."""

    def __init__(self, ratings: Ratings) -> None:
        self.matrix: sparse.csr_array = ratings.likes
        fan_counts = np.maximum(ratings.like_counts, 1)
        # Even numbers, so that a half is whole too. Sums are then exact, and equal ones tie.
        self._item_weights = 2 * np.rint(4 * (ratings.n_users / fan_counts) ** 0.25).astype(np.int32)
        self._totals = (self.matrix @ self._item_weights).astype(np.int32)
        self._discounts = np.arange(self._totals.max(initial=0) + 1).clip(1) ** -_THEIR_EXPONENT
        self._rough_discounts = np.ceil(255 * self._discounts[self._totals]).astype(np.uint8)

        self._fans = fans_by_item(ratings)
        common = np.flatnonzero(ratings.like_counts * _COMMON >= ratings.n_users)
        self._bits = _as_bits(self._fans, common)
        self._bit_rows = np.full(ratings.n_items, -1, np.int32)
        self._bit_rows[common] = np.arange(len(common))

    @property
    def nbytes(self) -> int:
        """The memory that the index takes."""
        return self._bits.nbytes + 5 * self._fans.nnz + 5 * len(self._totals) + self._discounts.nbytes

    def items_of(self, profile: Profile) -> Ints:
        """The items of a profile that the similarity looks at."""
        return profile.items

    def nearest(self, profile: Profile, k: int) -> tuple[Ints, Floats]:
        """Up to k other users and their similarities, highest first."""
        weights = self._item_weights[profile.items]
        weights[~profile.is_like] //= 2
        scale = max(int(weights.sum()), 1) ** (_THEIR_EXPONENT - 1)
        users, similarities = _contenders(
            (self._bits, self._bit_rows, self._fans.indptr, self._fans.indices),
            (self._totals, self._discounts, self._rough_discounts),
            profile.items.astype(np.int32, copy=False),
            weights,
            scale,
            -1 if profile.user is None else profile.user,
            max(min(k, len(self._totals)), 1),
        )
        best = top_positive(similarities, k)
        return users[best], similarities[best]


def fans_by_item(ratings: Ratings) -> sparse.csr_array:
    """Items × users, true for each like."""
    return as_flags(ratings.likes).T.tocsr()


def _as_bits(fans: sparse.csr_array, items: Ints) -> Bytes:
    """The items' fans as bits. Eight blocks of users share their bytes, and each block has one bit of them.

    For user i of block b, that is bit b % 8 of [the item's row, b // 8, i].
    """
    n_users = fans.shape[1]
    width = min(_BLOCK, n_users)
    n_groups = n_users // (8 * _BLOCK) + 1
    bits = np.empty((len(items), n_groups * width), np.uint8)
    for place, item in enumerate(items.tolist()):
        blocks, within = np.divmod(row(fans, item), _BLOCK)
        bits[place] = np.bincount(blocks // 8 * width + within, 1 << blocks % 8, n_groups * width)
    return bits.reshape(len(items), n_groups, width)


@kernel
def _contenders(
    by_item: tuple[Bytes, Ints, Ints, Ints],
    by_user: tuple[Ints, Floats, Bytes],
    items: Ints,
    weights: Ints,
    scale: float,
    own_user: int,
    k: int,
) -> tuple[Ints, Floats]:
    """A few more users than k, in order, among whom the k most similar are sure to be; and their similarities.

    bits, bit_rows    the fans of the common items, as `_as_bits` lays them out; and each item's row there, or -1
    fan_starts, fans  the fans of every item, in ascending order
    totals            the weight of each user's likes
    discounts         by a user's total, what their shared weight is multiplied by, beside `scale`, to give the
                      similarity
    rough_discounts   each user's discount in 255ths, rounded up
    items, weights    what the person rated
    """
    bits, bit_rows, fan_starts, fans = by_item
    totals, discounts, rough_discounts = by_user
    found = np.empty(len(totals), np.int32)
    similarities = np.empty(len(totals))
    n_found = 0
    next_fans = np.empty(len(items), np.int64)
    # Bytes that are read from an array stay bytes. Others would be widened by the compiler, which is slower.
    small_weights = np.empty(len(items), np.uint8)
    bit_values = np.empty(8, np.uint8)
    for place in range(len(items)):
        next_fans[place] = fan_starts[items[place]]
        small_weights[place] = weights[place]
    for bit in range(8):
        bit_values[bit] = 1 << bit
    sums = np.empty(_BLOCK, np.int32)
    small_sums = np.empty(_BLOCK, np.uint8)  # of the common items, whose weights are small
    passes = np.zeros(_BLOCK, np.uint8)
    passes_by_eight = passes.view(np.uint64)
    marked = np.empty(_BLOCK, np.int32)
    marked_totals = np.empty(_BLOCK, np.int32)

    # At least k of those found are in bin `bar_bin` or above, so nobody below it can be among the k nearest.
    bins = np.zeros(_BINS + 2, np.int32)
    bar_bin = 0
    n_above = 0  # those found in the bins above it
    bar = 0.0  # a hair below that bin, to keep what ties with its edge

    for block in range((len(totals) + _BLOCK - 1) // _BLOCK):
        start = block * _BLOCK
        size = min(_BLOCK, len(totals) - start)
        block_bit = bit_values[block % 8]

        # 1. Add up the weight that each user of this block shares with the person. Common items are added in
        #    bytes, of which the processor takes the most at once, for as long as no byte can overflow.
        for user in range(size):
            sums[user] = 0
            small_sums[user] = 0
        room = 255
        for place in range(len(items)):
            item = items[place]
            weight = weights[place]
            if bit_rows[item] >= 0:
                if weight > room:
                    for user in range(size):
                        sums[user] += small_sums[user]
                        small_sums[user] = 0
                    room = 255
                room -= weight
                item_bits = bits[bit_rows[item], block // 8]
                small_weight = small_weights[place]
                for user in range(size):
                    small_sums[user] += small_weight * (item_bits[user] & block_bit != 0)
            else:
                entry = next_fans[place]
                end = fan_starts[item + 1]
                while entry < end and fans[unsigned(entry)] < start + size:
                    sums[unsigned(fans[unsigned(entry)] - start)] += weight
                    entry += 1
                next_fans[place] = entry

        # 2. Mark those who may reach the bar, in arithmetic that is quick and errs on the high side.
        rough_bar = np.float32(bar / scale * 255 * (1 - 1e-5))
        block_discounts = rough_discounts[start:]
        for user in range(size):
            rough_sum = np.float32(np.int32(sums[user] + small_sums[user]))
            passes[user] = rough_sum * np.float32(block_discounts[user]) > rough_bar

        # 3. List them, skipping eight unmarked users at a time. Their totals are fetched now, with nothing
        #    waiting for them, so that the slow reads from memory overlap.
        n_marked = 0
        for group in range((size + 7) // 8):
            marks = passes_by_eight[group]
            while marks:
                within = 8 * group + lowest_bit(marks) // 8
                marks &= marks - unsigned(1)
                if within < size:
                    marked[n_marked] = within
                    marked_totals[n_marked] = totals[start + within]
                    n_marked += 1

        # 4. Collect those who do reach the bar and like something more, and raise it while k are above it.
        for place in range(n_marked):
            within = marked[place]
            shared = sums[within] + small_sums[within]
            similarity = shared * discounts[marked_totals[place]] * scale
            if similarity <= bar or shared == marked_totals[place] or start + within == own_user:
                continue
            found[n_found] = start + within
            similarities[n_found] = similarity
            n_found += 1
            user_bin = int(similarity * _BINS)
            bins[user_bin] += 1
            n_above += user_bin > bar_bin
            while n_above >= k:
                bar_bin += 1
                n_above -= bins[bar_bin]
                bar = bar_bin / _BINS - 1e-9

    # 5. Drop those whom the bar has passed since.
    n_kept = 0
    for place in range(n_found):
        found[n_kept] = found[place]
        similarities[n_kept] = similarities[place]
        n_kept += similarities[place] > bar
    return found[:n_kept], similarities[:n_kept]
