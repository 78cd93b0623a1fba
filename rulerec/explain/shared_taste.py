"""The taste that someone shares with some other people: up to two genres or categories, or else likes."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from rulerec.core import csr
from rulerec.core.arrays import Ints
from rulerec.core.jit import kernel, unsigned
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes


class FavoredKinds:
    """Someone favors a genre or category if it has a larger share of their likes than of everyone's."""

    @classmethod
    def of(cls, ratings: Ratings) -> FavoredKinds:
        """The one that is kept with the data."""
        return ratings.derived.get("favored kinds", lambda: cls(ratings))

    def __init__(self, ratings: Ratings) -> None:
        self._kinds = Tastes.of(ratings).categories
        self._share_of_likes = ratings.like_counts @ self._kinds.table / max(ratings.likes.nnz, 1)
        self._by_user = self._favored(ratings.likes)
        self._overall = np.bincount(self._by_user.indices, minlength=len(self._kinds.names))

    def _favored(self, likes: sparse.csr_array) -> sparse.csr_array:
        counts = (csr.as_flags(likes) @ self._kinds.table).sorted_indices()
        n_likes = np.repeat(np.diff(likes.indptr), np.diff(counts.indptr))
        return csr.keep_entries(counts, counts.data > n_likes * self._share_of_likes[counts.indices])

    def of_person(self, profile: Profile) -> set[int]:
        """The kinds that someone favors."""
        if profile.is_stored and profile.user is not None:
            return set(csr.row(self._by_user, profile.user).tolist())
        liked = profile.liked
        likes = np.ones(len(liked), bool), liked, [0, len(liked)]
        return set(self._favored(sparse.csr_array(likes, (1, profile.ratings.n_items))).indices.tolist())

    def shared(self, own: set[int], people: Ints, item: int) -> list[str]:
        """Those of an item's kinds that are among someone's `own`, and that these people favor too."""
        kinds = own and [kind for kind in csr.row(self._kinds.table, item).tolist() if kind in own]
        if not kinds:
            return []
        return [
            self._kinds.names[kind] for kind in _shared(self._by_user, self._overall, people, np.array(kinds))
        ]


def shared_likes(ratings: Ratings, likes: Ints, people: Ints) -> list[str]:
    """Those of someone's likes that these people have too."""
    return [ratings.labels[like] for like in _shared(ratings.likes, ratings.like_counts, people, likes)]


def _shared(by_user: sparse.csr_array, overall: Ints, people: Ints, columns: Ints) -> list[int]:
    arrays = np.asarray(overall, np.int64), np.asarray(people, np.int32), np.asarray(columns, np.int32)
    return [column for column in _most_telling(by_user.indptr, by_user.indices, *arrays) if column >= 0]


@kernel
def _most_telling(indptr: Ints, indices: Ints, overall: Ints, rows: Ints, columns: Ints) -> tuple[int, int]:
    """Of the columns that at least half of the rows have, the two whose share there is most above that in all rows.

    `overall` has each column's count in all rows. A -1 stands for no such column.
    """
    counts = np.zeros(len(overall), np.int32)
    for row in rows:
        for column in indices[indptr[row] : indptr[row + 1]]:
            counts[unsigned(column)] += 1
    first, second = (0.0, -1), (0.0, -1)
    for column in columns:
        lead = counts[column] / len(rows) - overall[column] / (len(indptr) - 1)
        if 2 * counts[column] >= len(rows) and lead > second[0]:
            second = lead, int(column)
            if lead > first[0]:
                first, second = second, first
    return first[1], second[1]
