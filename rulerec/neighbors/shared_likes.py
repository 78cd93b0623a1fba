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
from rulerec.core.jit import kernel, unsigned
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings

# A cosine has 0.5. Less favors people with many likes, who can witness more rules.
_THEIR_EXPONENT = 0.3

# An item that one user in this many likes is kept as a flag for every user. The processor adds many flags in
# one step, which then beats visiting the item's fans one by one.
_COMMON = 32

_BLOCK = 8192  # users whose sums stay in the processor's nearest cache
_BINS = 1024  # steps between similarities 0 and 1, by which the search raises its bar


class SharedLikes:
    """An index of who likes what, for the "shared" similarity."""

    def __init__(self, ratings: Ratings) -> None:
        self.matrix: sparse.csr_array = ratings.likes
        fan_counts = np.maximum(ratings.like_counts, 1)
        # Whole numbers, so that float32 adds them exactly, and equal sums tie.
        self._item_weights = np.rint(4 * (ratings.n_users / fan_counts) ** 0.25)
        totals = self.matrix @ self._item_weights
        self._totals = totals.astype(np.float32)
        self._discounts = np.maximum(totals, 1) ** -_THEIR_EXPONENT
        self._rough_discounts = self._discounts.astype(np.float32)

        fans = fans_by_item(ratings)
        self._fan_starts, self._fans = fans.indptr, fans.indices
        common = np.flatnonzero(ratings.like_counts * _COMMON >= ratings.n_users)
        self._flags = fans[common].toarray().view(np.uint8)
        self._flag_rows = np.full(ratings.n_items, -1, np.int32)
        self._flag_rows[common] = np.arange(len(common))

    @property
    def nbytes(self) -> int:
        """The memory that the index takes."""
        return self._flags.nbytes + self._fans.nbytes + 16 * len(self._totals)

    def items_of(self, profile: Profile) -> Ints:
        """The items of a profile that the similarity looks at."""
        return profile.items

    def nearest(self, profile: Profile, k: int) -> tuple[Ints, Floats]:
        """Up to k other users and their similarities, highest first."""
        weights = self._item_weights[profile.items] * np.where(profile.is_like, 1, 0.5)
        scale = max(weights.sum(), 1) ** (_THEIR_EXPONENT - 1)
        users, shared = _contenders(
            self._flags,
            self._flag_rows,
            self._fan_starts,
            self._fans,
            self._totals,
            self._rough_discounts,
            profile.items.astype(np.int32, copy=False),
            weights.astype(np.float32),
            scale,
            -1 if profile.user is None else profile.user,
            min(k, len(self._totals)),
        )
        similarities = shared * self._discounts[users] * scale
        best = top_positive(similarities, k)
        return users[best], similarities[best]


def fans_by_item(ratings: Ratings) -> sparse.csr_array:
    """Items × users, true for each like."""
    likes = ratings.likes
    flags = sparse.csr_array((np.ones(likes.nnz, bool), likes.indices, likes.indptr), likes.shape)
    return flags.T.tocsr()


@kernel
def _contenders(
    flags: NDArray[np.uint8],
    flag_rows: Ints,
    fan_starts: Ints,
    fans: Ints,
    totals: NDArray[np.float32],
    discounts: NDArray[np.float32],
    items: Ints,
    weights: NDArray[np.float32],
    scale: float,
    own_user: int,
    k: int,
) -> tuple[Ints, NDArray[np.float32]]:
    """A few more users than k, in order, among whom the k most similar are sure to be; and the weight each shares.

    flags       common items × users, 1 for a like
    flag_rows   each item's row in `flags`, or -1
    fan_starts  where each item's fans start in `fans`, in which they ascend
    totals      the weight of each user's likes
    discounts   what each user's shared weight is multiplied by, beside `scale`, to give the similarity
    items       what the person rated, with its `weights`
    """
    n_users = len(totals)
    found = np.empty(n_users, np.int32)
    found_shared = np.empty(n_users, np.float32)
    n_found = 0
    next_fans = np.empty(len(items), np.int64)
    for place in range(len(items)):
        next_fans[place] = fan_starts[items[place]]
    sums = np.empty(_BLOCK, np.float32)
    passes = np.empty(_BLOCK, np.uint8)
    passes_by_eight = passes.view(np.uint64)

    # At least k of those found are in bin `bar_bin` or above, so nobody below it can be among the k nearest.
    bins = np.zeros(_BINS + 2, np.int32)
    bar_bin = 0
    n_above = 0  # those found in the bins above it

    for start in range(0, n_users, _BLOCK):
        size = min(_BLOCK, n_users - start)

        # 1. Add up the weight that each user of this block shares with the person.
        for user in range(size):
            sums[user] = 0
        for place in range(len(items)):
            item = items[place]
            weight = weights[place]
            if flag_rows[item] >= 0:
                likes_item = flags[flag_rows[item], start:]
                for user in range(size):
                    sums[user] += weight * np.float32(likes_item[user])
            else:
                entry = next_fans[place]
                end = fan_starts[item + 1]
                while entry < end and fans[unsigned(entry)] < start + size:
                    sums[unsigned(fans[unsigned(entry)] - start)] += weight
                    entry += 1
                next_fans[place] = entry

        # 2. Mark those who reach the bar and like something more. The bar is lowered by float32's rounding.
        bar = np.float32(bar_bin / _BINS / scale * (1 - 1e-5))
        block_totals = totals[start:]
        block_discounts = discounts[start:]
        for user in range(size):
            passes[user] = (sums[user] * block_discounts[user] > bar) & (sums[user] < block_totals[user])

        # 3. Collect them, skipping eight unmarked users at a time, and raise the bar.
        for group in range((size + 7) // 8):
            if passes_by_eight[group] == 0:
                continue
            for user in range(8 * group, min(8 * group + 8, size)):
                if passes[user] and start + user != own_user:
                    user_bin = int(sums[user] * block_discounts[user] * scale * _BINS)
                    found[n_found] = start + user
                    found_shared[n_found] = sums[user]
                    n_found += user_bin >= bar_bin - 1
                    bins[user_bin] += 1
                    n_above += user_bin > bar_bin
                    while n_above >= k:
                        bar_bin += 1
                        n_above -= bins[bar_bin]
    return found[:n_found], found_shared[:n_found]
