"""Who holds which items, counted from the likes without a users × users or an items × items table."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.data.ratings import Ratings
from rulerec.mining.significance import adjusted, n_tests

FEWEST_TOGETHER = 2  # a pair that one person holds is no pattern, and would give that person away
_PAIRS_PER_BLOCK = 2_000_000


@dataclass(frozen=True)
class _Cached:
    """A sparse matrix with the size that the cache asks for."""

    matrix: sparse.csr_array

    @property
    def nbytes(self) -> int:
        return self.matrix.data.nbytes + self.matrix.indices.nbytes


def fans(ratings: Ratings) -> sparse.csr_array:
    """Items × users, with a 1 for each like."""
    return ratings.derived.get("fans by item", lambda: _Cached(ratings.likes.T.tocsr())).matrix


def users_holding(ratings: Ratings, items: Iterable[int], least: int | None = None) -> Ints:
    """The users who like all the items, or at least so many of them."""
    by_item = fans(ratings)
    each = [by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]] for item in set(items)]
    users, n_held = np.unique(np.concatenate(each), return_counts=True)
    return users[n_held >= (least or len(each))]


def blocks_of_items(ratings: Ratings) -> list[Ints]:
    """All items, in blocks whose pairs take little memory."""
    step = max(_PAIRS_PER_BLOCK // ratings.n_items, 1)
    return np.split(np.arange(ratings.n_items), range(step, ratings.n_items, step))


def pairs_above_chance(ratings: Ratings, items: Ints) -> tuple[Ints, Ints, Ints]:
    """Each of the items with each other one that it meets more often than chance: item, other, count.

    The pairs come in the order of `items`.
    """
    together = (fans(ratings)[items] @ ratings.likes).tocoo()
    enough = np.flatnonzero(together.data >= FEWEST_TOGETHER)
    firsts, others, counts = items[together.row[enough]], together.col[enough], together.data[enough]
    totals = ratings.like_counts
    keep = (counts * ratings.n_users > totals[firsts] * totals[others]) & (firsts != others)
    return firsts[keep], others[keep], counts[keep].astype(np.int64)


def adjusted_for_pairs(ratings: Ratings, p_values: Floats) -> Floats:
    """P-values corrected for all the pairs that the items could make, as in `find_rules`."""
    return adjusted(p_values, n_tests(int(np.count_nonzero(ratings.like_counts)), 2))
