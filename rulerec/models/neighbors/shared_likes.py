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

from rulerec.core.arrays import Bits, Floats, Ints
from rulerec.core.csr import as_flags, row
from rulerec.core.jit import inlined, kernel, lowest_bit, unsigned
from rulerec.core.ranking import TIE_SCALE
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings

Bytes = NDArray[np.uint8]

# A cosine has 0.5. Less favors people with many likes, who can witness more rules.
_THEIR_EXPONENT = 0.3

# An item that one user in this many likes is kept as a bit for every user. The processor adds many bits in
# one step, which then beats visiting the item's fans one by one.
_COMMON = 64

_ROWS = 8  # of a block of users, one for each bit of a byte
# Read from an array, these stay bytes. The compiler would widen the result of a shift, which is slower.
_BIT_VALUES = 1 << np.arange(_ROWS, dtype=np.uint8)
_WIDTH_STEP = 128  # users that the processor takes in one turn of a loop
_WIDEST = 2048  # the sums of a block of this width stay in the processor's nearest cache
_CACHE_LINE = 64  # bytes
_BINS = 1024  # steps between similarities 0 and 1, by which the search raises its bar


class SharedLikes:
    """An index of who likes what, for the "shared" similarity.

    It holds the users in the order of their `theirs`, and a user's place in that order is their rank. The
    search takes them in blocks of eight rows. Those of one row need about the same `shared` to be a neighbor,
    so one comparison of whole numbers rules out nearly all of them.
    """

    def __init__(self, ratings: Ratings) -> None:
        self.matrix: sparse.csr_array = ratings.likes
        fan_counts = np.maximum(ratings.like_counts, 1)
        # Even numbers, so that a half is whole too. Sums are then exact, and equal ones tie.
        self._item_weights = 2 * np.rint(4 * (ratings.n_users / fan_counts) ** 0.25).astype(np.int32)
        totals = self.matrix @ self._item_weights
        highest = int(totals.max(initial=0))
        self._users = np.argsort(totals, kind="stable").astype(np.int32)  # by rank
        self._ranks = np.argsort(self._users).astype(np.int32)  # by user
        self._totals = totals[self._users].astype(_type_for(highest))
        self._discounts = np.arange(highest + 1).clip(1) ** -_THEIR_EXPONENT

        self._fans = as_flags(self.matrix)[self._users].T.tocsr()  # items × ranks
        common = np.flatnonzero(ratings.like_counts * _COMMON >= ratings.n_users)
        self._bits = _as_bits(self._fans, common)
        self._bit_places = np.full(ratings.n_items, -1, np.int32)
        self._bit_places[common] = np.arange(len(common))

    @property
    def nbytes(self) -> int:
        """The memory that the index takes."""
        return self._bits.nbytes + 5 * self._fans.nnz + 12 * len(self._totals) + self._discounts.nbytes

    def nearest(self, profile: Profile, k: int) -> tuple[Ints, Floats]:
        """Up to k other users and their similarities, highest first."""
        weights = self._item_weights[profile.items]
        weights[~profile.is_like] //= 2
        own = max(int(weights.sum()), 1)
        ranks, similarities = _contenders(
            (self._bits, self._bit_places, self._fans.indptr, self._fans.indices),
            self._totals,
            self._discounts,
            profile.items.astype(np.int32, copy=False),
            weights.astype(_type_for(own)),
            own,
            own ** (_THEIR_EXPONENT - 1),
            -1 if profile.user is None else int(self._ranks[profile.user]),
            max(min(k, len(self._totals)), 1),
        )
        users = self._users.take(ranks)
        best = np.lexsort((users, np.rint(similarities * -TIE_SCALE)))[:k]  # ties go by id
        return users[best], similarities[best]


def _type_for(highest: int) -> type:
    """A type for sums up to this. The processor takes twice as many short ones in a step."""
    return np.uint16 if highest < 2**16 else np.uint32


def _as_bits(fans: sparse.csr_array, items: Ints) -> Bytes:
    """The items' fans, as items × blocks × columns. The bits of a byte are the rows of the block.

    One more item at the end has no fans.
    """
    n_users = fans.shape[1]
    # Up to eight blocks before they get wider, since the search raises its bar only between blocks.
    width = min((n_users // (8 * _ROWS * _WIDTH_STEP) + 1) * _WIDTH_STEP, _WIDEST)
    n_blocks = -(-n_users // (_ROWS * width))
    bits = np.zeros((len(items) + 1, n_blocks, width), np.uint8)
    for place, item in enumerate(items.tolist()):
        is_fan = np.zeros((n_blocks, _ROWS, width), np.uint8)
        is_fan.put(row(fans, item), 1)
        for bit in range(_ROWS):
            bits[place] |= is_fan[:, bit] << bit
    return bits


@kernel
def _contenders(
    by_item: tuple[Bytes, Ints, Ints, Ints],
    totals: Ints,
    discounts: Floats,
    items: Ints,
    weights: Ints,
    own: int,
    scale: float,
    own_rank: int,
    k: int,
) -> tuple[Ints, Floats]:
    """The ranks of a few more users than k, among whom the k most similar are sure to be; and their similarities.

    bits, bit_places     the fans of the common items, as `_as_bits` lays them out; and each item's place there, or -1
    fan_starts, fans     the ranks of every item's fans, in ascending order
    totals               the weight of each user's likes, by rank
    discounts            by a total, what a shared weight is multiplied by, beside `scale`, to give the similarity
    items, weights, own  what the person rated, and the sum of those weights
    """
    bits, bit_places, fan_starts, fans = by_item
    width = bits.shape[2]
    block_size = _ROWS * width

    # The common items as places in `bits`, filled up with the item that has no fans. The others as runs of `fans`.
    common = np.empty(len(items) + 4, np.int64)
    common_weights = np.empty(len(items) + 4, weights.dtype)
    next_fans = np.empty(len(items), np.int64)
    fan_ends = np.empty(len(items), np.int64)
    rare_weights = np.empty(len(items), weights.dtype)
    n_common = 0
    n_rare = 0
    for place in range(len(items)):
        item = items[place]
        if bit_places[item] >= 0:
            common[n_common] = bit_places[item]
            common_weights[n_common] = weights[place]
            n_common += 1
        else:
            next_fans[n_rare] = fan_starts[item]
            fan_ends[n_rare] = fan_starts[item + 1]
            rare_weights[n_rare] = weights[place]
            n_rare += 1
    while n_common % 4 or not n_common:
        common[n_common] = len(bits) - 1
        common_weights[n_common] = 0
        n_common += 1

    # The sums start at a line of the processor's cache, so that no step has to touch two lines.
    room = np.empty(block_size + _CACHE_LINE, weights.dtype)
    offset = -np.int64(room.ctypes.data) % _CACHE_LINE // room.itemsize
    sums = room[offset : offset + block_size]
    limits = np.empty(_ROWS, weights.dtype)
    marks = np.empty(width, np.uint8)
    mark_words = marks.view(np.uint64)
    marked_words = np.empty(len(mark_words) + 1, np.int32)
    marked = np.empty(block_size, np.int32)
    found = np.empty(len(totals) + 1, np.int32)
    similarities = np.empty(len(totals) + 1)
    n_found = 0

    # At least k of those found are in bin `bar_bin` or above, so nobody below it can be among the k nearest.
    bins = np.zeros(_BINS + 2, np.int32)
    bar_bin = 0
    n_above = 0  # those found in the bins above it
    bar = 0.0  # a hair below that bin, to keep what ties with its edge

    for block in range(bits.shape[1]):
        start = block * block_size

        # 1. Add up the weight that each user of this block shares with the person.
        _sum_common(bits, block, common[:n_common], common_weights, sums)
        _add_rare(fans, next_fans[:n_rare], fan_ends, rare_weights, start, sums)

        # 2. List those who would pass the bar if they were the first of their row, who needs the least.
        for bit in range(len(limits)):
            first = min(start + bit * width, len(totals) - 1)
            limits[bit] = min(bar / scale / discounts[totals[first]], own)
        _mark_above(sums, limits, marks)
        n_marked = _list_marked(mark_words, marked_words, marked)

        # 3. Keep those who do pass it and like something more. Counting by 0 or 1 costs less than a branch.
        for within in marked[:n_marked]:
            rank = start + within
            shared = sums[unsigned(within)]
            total = totals[unsigned(rank)]
            similarity = shared * discounts[total] * scale
            is_kept = (similarity > bar) & (shared != total) & (rank != own_rank)
            found[unsigned(n_found)] = rank
            similarities[unsigned(n_found)] = similarity
            n_found += is_kept
            user_bin = int(similarity * _BINS)
            bins[unsigned(user_bin)] += is_kept
            n_above += is_kept & (user_bin > bar_bin)

        # 4. Raise the bar while k are above it.
        while n_above >= k:
            bar_bin += 1
            n_above -= bins[bar_bin]
            bar = bar_bin / _BINS - 1e-9

    # 5. Drop those whom the bar has passed since.
    n_kept = 0
    for place in range(n_found):
        found[unsigned(n_kept)] = found[place]
        similarities[unsigned(n_kept)] = similarities[place]
        n_kept += similarities[place] > bar
    return found[:n_kept], similarities[:n_kept]


@inlined
def _sum_common(bits: Bytes, block: int, places: Ints, weights: Ints, sums: Ints) -> None:
    """Set a block's sums to the weights of the items at these places in `bits`, whose number divides by four.

    Writing the sums takes longer than adding to them, so each pass adds four items.
    """
    width = bits.shape[2]
    for group in range(0, len(places), 4):
        first, first_weight = bits[places[group], block], weights[group]
        second, second_weight = bits[places[group + 1], block], weights[group + 1]
        third, third_weight = bits[places[group + 2], block], weights[group + 2]
        fourth, fourth_weight = bits[places[group + 3], block], weights[group + 3]
        for bit in range(len(sums) // width):
            row_sums = sums[bit * width :]
            mask = _BIT_VALUES[bit]
            for column in range(width):
                total = row_sums[column] if group else 0
                total += first_weight * (first[column] & mask != 0)
                total += second_weight * (second[column] & mask != 0)
                total += third_weight * (third[column] & mask != 0)
                total += fourth_weight * (fourth[column] & mask != 0)
                row_sums[column] = total


@inlined
def _add_rare(fans: Ints, next_fans: Ints, fan_ends: Ints, weights: Ints, start: int, sums: Ints) -> None:
    """Add each item's weight for its fans in the block that begins at rank `start`, and move `next_fans` past them."""
    end = start + len(sums)
    for place in range(len(next_fans)):
        entry = next_fans[place]
        last = fan_ends[place]
        weight = weights[place]
        # Four at a time spare three of the checks.
        while entry + 3 < last and fans[unsigned(entry + 3)] < end:
            for step in range(4):
                sums[unsigned(fans[unsigned(entry + step)] - start)] += weight
            entry += 4
        while entry < last and fans[unsigned(entry)] < end:
            sums[unsigned(fans[unsigned(entry)] - start)] += weight
            entry += 1
        next_fans[place] = entry


@inlined
def _mark_above(sums: Ints, limits: Ints, marks: Bytes) -> None:
    """Set a bit of `marks` for each sum above the limit of its row, laid out as in `_as_bits`."""
    width = len(marks)
    for bit in range(len(limits)):
        row_sums = sums[bit * width :]
        limit = limits[bit]
        mask = _BIT_VALUES[bit]
        for column in range(width):
            before = marks[column] if bit else 0
            marks[column] = before | mask * (row_sums[column] > limit)


@inlined
def _list_marked(mark_words: Bits, marked_words: Ints, marked: Ints) -> int:
    """Fill `marked` with the marked places of a block, and count them. `marked_words` is room to work in."""
    width = 8 * len(mark_words)
    n_words = 0
    for word in range(len(mark_words)):
        marked_words[unsigned(n_words)] = word
        n_words += mark_words[word] != 0
    n_marked = 0
    for word in marked_words[:n_words]:
        left = mark_words[unsigned(word)]
        while left:
            byte, bit = divmod(lowest_bit(left), 8)
            left &= left - unsigned(1)
            marked[unsigned(n_marked)] = bit * width + 8 * word + byte
            n_marked += 1
    return n_marked
