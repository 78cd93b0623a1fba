"""The taste that someone shares with those of their neighbors who like an item."""

from __future__ import annotations

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core import csr
from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.explain.counts import entries_at

_NAMED = 2
_SHARED = 0.5  # at least this share of those neighbors must have a taste that is named


class Fans(NamedTuple):
    """Which of someone's neighbors like each of some items. Each method gives up to two names for each item."""

    profile: Profile
    items: Ints
    neighbors: Ints
    is_fan: Flags  # neighbors × items

    def shared_kinds(self) -> list[list[str]]:
        """Those of the item's own genres or categories that both the person and these fans favor."""
        profile, ratings = self.profile, self.profile.ratings
        favored = ratings.derived.get(_FavoredKinds, lambda: _FavoredKinds(ratings))
        own = favored.of(profile)
        bears_on = entries_at(favored.kinds.table, self.items, own)
        return self._most_telling(favored.by_user, own, favored.usual[own], bears_on, favored.kinds.names)

    def shared_likes(self, helps: Flags) -> list[list[str]]:
        """The person's likes that these fans have too, of those flagged in `helps` (their likes × the items)."""
        ratings, is_helpful = self.profile.ratings, helps.any(axis=1)
        own = self.profile.liked[is_helpful]
        usual = ratings.like_counts[own] / ratings.n_users
        return self._most_telling(ratings.likes, own, usual, helps[is_helpful].T, ratings.labels)

    def _most_telling(
        self, by_user: sparse.csr_array, own: Ints, usual: Floats, bears_on: Flags, names: Objects
    ) -> list[list[str]]:
        """Of the person's `own` columns of `by_user`, those that most set each item's fans apart from everyone."""
        if not bears_on.any():
            return [[] for _ in self.items]
        fans = self.is_fan.T.astype(np.float32)
        shares = (
            fans @ entries_at(by_user, self.neighbors, own) / np.maximum(fans.sum(axis=1, keepdims=True), 1)
        )
        leads = (shares - usual) * (bears_on & (shares >= _SHARED))
        best = np.argsort(-leads, axis=1, kind="stable")[:, :_NAMED]
        is_telling = leads[np.arange(len(best))[:, None], best] > 0
        return [
            list(compress(found, flags))
            for found, flags in zip(names[own[best]].tolist(), is_telling.tolist(), strict=True)
        ]


class _FavoredKinds:
    """Someone favors a genre or category if it has a larger share of their likes than of everyone's."""

    def __init__(self, ratings: Ratings) -> None:
        self.kinds = Tastes.of(ratings).categories
        self._share_of_likes = ratings.like_counts @ self.kinds.table / max(ratings.likes.nnz, 1)
        self.by_user = self._favored(ratings.likes)
        self.usual = np.bincount(self.by_user.indices, minlength=len(self.kinds.names)) / ratings.n_users

    def _favored(self, likes: sparse.csr_array) -> sparse.csr_array:
        counts = (csr.as_flags(likes) @ self.kinds.table).sorted_indices()
        n_likes = np.repeat(np.diff(likes.indptr), np.diff(counts.indptr))
        return csr.keep_entries(counts, counts.data > n_likes * self._share_of_likes[counts.indices])

    def of(self, profile: Profile) -> Ints:
        """The kinds that someone favors."""
        if profile.is_stored and profile.user is not None:
            return csr.row(self.by_user, profile.user)
        liked = profile.liked
        likes = np.ones(len(liked), bool), liked, [0, len(liked)]
        return self._favored(sparse.csr_array(likes, (1, profile.ratings.n_items))).indices
