"""Who holds which items, counted from the likes without a users × users or an items × items table."""

from collections.abc import Iterable

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.core.csr import row
from rulerec.data.ratings import Ratings
from rulerec.discover.companions import companions, single_sides
from rulerec.mining.significance import adjusted, n_tests

FEWEST_TOGETHER = 2  # a pair that one person holds is no pattern, and would give that person away
_PAIRS_PER_BLOCK = 2_000_000
_ITEMS_PER_BLOCK = 4_000


def users_holding(ratings: Ratings, items: Iterable[int], least: int | None = None) -> Ints:
    """The users who like all the items, or at least so many of them."""
    each = [row(ratings.fans, item) for item in set(items)]
    users, n_held = np.unique(np.concatenate(each), return_counts=True)
    return users[n_held >= (least or len(each))]


def blocks_of_items(ratings: Ratings) -> list[Ints]:
    """All items, in blocks whose pairs take little memory."""
    # An item has no more partners than its fans have likes, nor than there are items.
    likes_of_fans = ratings.fans @ np.diff(ratings.likes.indptr).astype(np.int64)
    most_pairs = np.minimum(likes_of_fans, ratings.n_items)
    room = np.maximum(most_pairs, _PAIRS_PER_BLOCK / _ITEMS_PER_BLOCK)
    block_of_item = np.cumsum(room) // _PAIRS_PER_BLOCK
    return np.split(np.arange(ratings.n_items), np.flatnonzero(np.diff(block_of_item)) + 1)


def pairs_above_chance(ratings: Ratings, items: Ints, *, each_once: bool) -> tuple[Ints, Ints, Ints]:
    """Each of the items with each other one that it meets more often than chance: item, other, count.

    With `each_once`, the other is always a later item.
    """
    found = companions(
        ratings.likes, ratings.fans, single_sides(items), FEWEST_TOGETHER, each_pair_once=each_once
    )
    counts = found.counts.astype(np.int64)
    # The search keeps a lift of exactly 1 too.
    is_above = counts * ratings.n_users > found.left_counts * ratings.like_counts[found.rights]
    return found.firsts[is_above], found.rights[is_above], counts[is_above]


def adjusted_for_pairs(ratings: Ratings, p_values: Floats) -> Floats:
    """P-values corrected for all the pairs that the items could make, as in `find_rules`."""
    return adjusted(p_values, n_tests(int(np.count_nonzero(ratings.like_counts)), 2))
