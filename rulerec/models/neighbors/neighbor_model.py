"""The base of the models that consult similar users."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.csr import row_entries
from rulerec.core.parallel import Progress
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import why_not, wording
from rulerec.explain.counts import are_fans
from rulerec.explain.why_not import Obstacle
from rulerec.models.base import Recommender, Who
from rulerec.models.neighbors.search import NeighborSearch
from rulerec.models.neighbors.similarity import SIMILARITIES


@dataclass(eq=False, kw_only=True)
class NeighborRecommender(Recommender):
    """A model that consults similar users. `min_overlap` applies to the "corated" similarity alone."""

    similarity: str = "pearson"
    min_overlap: int = 3

    def __post_init__(self) -> None:
        check_choice("similarity", self.similarity, SIMILARITIES)
        check_count("min_overlap", self.min_overlap)

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        self._search = NeighborSearch(ratings, self.similarity, self.min_overlap)

    @property
    @abstractmethod
    def neighborhoods(self) -> dict[str, int]:
        """The size of each neighborhood, by its job: "learn" (rules are counted in it) or "predict"."""

    def neighbors(self, who: Who) -> pd.DataFrame:
        """Everyone in someone's neighborhoods, closest first: user_id, similarity and overlap (items both rated)."""
        profile = self.profile(who)
        return self._search.to_frame(profile, max(self.neighborhoods.values()))

    def _neighbors(self, profile: Profile) -> tuple[Ints, Floats]:
        return self._search.nearest(profile, max(self.neighborhoods.values()))

    def _similarity_losses(self, profile: Profile, users: Ints, similarities: Floats) -> Floats:
        """About how much less similar each user (columns) is without each like (rows): a cosine's slope."""
        matrix = self._search.similarity.matrix
        entries, lengths = row_entries(matrix, users)
        columns = np.repeat(np.arange(len(users)), lengths)
        values = matrix.data[entries]
        # The users' ratings of the profile's likes. A spare last row takes all their other ratings.
        row_of_item = np.full(self.ratings.n_items, len(profile.liked))
        row_of_item[profile.liked] = np.arange(len(profile.liked))
        theirs = np.zeros((len(profile.liked) + 1, len(users)))
        theirs[row_of_item[matrix.indices[entries]], columns] = values
        norms = np.sqrt(np.bincount(columns, values**2, len(users)))
        own = profile.values[profile.is_like, None] / (np.linalg.norm(profile.values) or 1)
        # A like adds to the product with those who share it, and to the profile's own length.
        return own * theirs[:-1] / norms - own**2 * similarities / 2

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        users, _ = self._neighbors(profile)
        if not len(users):
            return why_not.no_neighbors(profile, self.similarity)
        if not are_fans(self.ratings, users, item).any():
            words = self.ratings.words
            return why_not.nobody_likes(len(users), f"most {wording.like_you(words)}", words)
        return super()._obstacle(profile, item)
