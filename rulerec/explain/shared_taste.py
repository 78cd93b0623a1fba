"""The taste that someone shares with some other people: up to two genres or categories, or else likes."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from rulerec.core import csr
from rulerec.core.arrays import Ints
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.explain.counts import are_in_row

_NAMED = 2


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
        self._by_kind = self._by_user.T.tocsr()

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
        kinds = [kind for kind in csr.row(self._kinds.table, item).tolist() if kind in own]
        return [self._kinds.names[kind] for kind in _most_telling(self._by_kind, kinds, people)]


def shared_likes(ratings: Ratings, likes: list[int], people: Ints) -> list[str]:
    """Those of someone's likes that these people have too."""
    return [ratings.labels[like] for like in _most_telling(ratings.fans, likes, people)]


def _most_telling(holders: sparse.csr_array, tastes: list[int], people: Ints) -> list[int]:
    """Of the tastes that half of the people have, those that most set them apart. `holders` is tastes × users."""
    leads = {}
    for taste in tastes:
        share = np.count_nonzero(are_in_row(holders, taste, people)) / len(people)
        usual = len(csr.row(holders, taste)) / holders.shape[1]
        if share >= 0.5 and share > usual:
            leads[taste] = share - usual
    return sorted(leads, key=leads.__getitem__, reverse=True)[:_NAMED]
