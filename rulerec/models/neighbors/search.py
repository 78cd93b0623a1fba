"""Nearest neighbors, found when first asked for and kept with the data."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.models.neighbors.shared_likes import SharedLikes
from rulerec.models.neighbors.similarity import Similarity, count_overlaps

# Searches are rounded up to a multiple of this, so that models and nearby settings share them.
_SEARCH_STEP = 100


class Neighbors(NamedTuple):
    """Users by position, most similar first."""

    users: Ints
    similarities: Floats

    @property
    def nbytes(self) -> int:
        """The memory that they take in a cache."""
        return self.users.nbytes + self.similarities.nbytes


class NeighborSearch:
    """Finds the users most like someone, by one of `SIMILARITIES`."""

    def __init__(self, ratings: Ratings, measure: str = "pearson", min_overlap: int = 3) -> None:
        def build_index() -> Similarity | SharedLikes:
            return SharedLikes(ratings) if measure == "shared" else Similarity(ratings, measure, min_overlap)

        self.ratings = ratings
        self._key = measure, min_overlap if measure == "corated" else 1
        self.similarity = ratings.derived.get(self._key, build_index)

    def nearest(self, who: Profile | int, k: int) -> Neighbors:
        """Up to k other users with a similarity above 0, for a profile or a user's position. Ties go by id."""

        def search(depth: int) -> Neighbors:
            profile = who if isinstance(who, Profile) else self.ratings.profile_at(who)
            return Neighbors(*self.similarity.nearest(profile, depth))

        if isinstance(self.similarity, SharedLikes):
            return search(k)  # which is too quick to be worth the memory of keeping
        depth = -(-k // _SEARCH_STEP) * _SEARCH_STEP
        person = who.key if isinstance(who, Profile) else (who,)
        users, similarities = self.ratings.derived.get((self._key, depth, person), lambda: search(depth))
        return Neighbors(users[:k], similarities[:k])

    def to_frame(self, profile: Profile, k: int) -> pd.DataFrame:
        """user_id, similarity and overlap (the number of items that both rated) of the k nearest."""
        users, similarities = self.nearest(profile, k)
        overlaps = count_overlaps(self.ratings.matrix[users], profile.items)
        columns = {
            "user_id": self.ratings.user_ids[users],
            "similarity": similarities,
            "overlap": overlaps.astype(np.int64),
        }
        return pd.DataFrame(columns).infer_objects()
