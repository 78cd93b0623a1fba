"""Nearest neighbors, found when first asked for and kept with the data."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile, Ratings
from rulerec.neighbors.similarity import Similarity

# Searches are rounded up to a multiple of this, so that models and nearby settings share them.
_SEARCH_STEP = 100


class Neighbors(NamedTuple):
    """Most similar first."""

    users: Ints
    similarities: Floats

    @property
    def nbytes(self) -> int:
        return self.users.nbytes + self.similarities.nbytes


class NeighborSearch:
    def __init__(self, ratings: Ratings, measure: str = "pearson", min_overlap: int = 3) -> None:
        self.ratings = ratings
        self._key = measure, min_overlap if measure == "corated" else 1
        self.similarity = ratings.derived.get(self._key, lambda: Similarity(ratings, *self._key))

    def nearest(self, who: Profile | int, k: int) -> Neighbors:
        """Up to k other users with a similarity above 0, for a profile or a user's position. Ties go by id."""
        depth = -(-k // _SEARCH_STEP) * _SEARCH_STEP
        key = who.key if isinstance(who, Profile) else (who,)
        users, similarities = self.ratings.derived.get(
            (self._key, depth, key), lambda: self._search(who, depth)
        )
        return Neighbors(users[:k], similarities[:k])

    def to_frame(self, profile: Profile, k: int) -> pd.DataFrame:
        users, similarities = self.nearest(profile, k)
        columns = {
            "user_id": self.ratings.user_ids[users],
            "similarity": similarities,
            "overlap": self.similarity.overlaps(profile, users).astype(np.int64),
        }
        return pd.DataFrame(columns).infer_objects()

    def _search(self, who: Profile | int, k: int) -> Neighbors:
        similarities = self.similarity.to_everyone(
            who if isinstance(who, Profile) else self.ratings.profile_at(who)
        )
        users = top_positive(similarities, k)
        return Neighbors(users, similarities[users])
