"""The two methods without rules that the paper's are measured against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.csr import row_entries
from rulerec.data.ratings import Profile
from rulerec.explain.evidence import Row
from rulerec.models.base import NeighborRecommender, Recommender, Traits


@dataclass(eq=False)
class Popular(Recommender):
    """An item's score is its number of likes."""

    traits = Traits(repeats=True)

    def _scores(self, profile: Profile) -> Floats:
        return self.ratings.like_counts.astype(np.float64)

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        likes, people = int(self.ratings.like_counts[item]), self.ratings.n_users
        score = float(likes)
        row = Row(
            "popular",
            score,
            score,
            count=likes,
            antecedent_count=people,
            consequent_count=likes,
            people=people,
        )
        return [row] if likes else []

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats]:
        return self._scores(profile), self._scores(profile)


@dataclass(eq=False)
class UserKNN(NeighborRecommender):
    """The similarity-weighted average of the neighbors' mean-centered ratings, unrated counting as 0.

    On data without ratings, it is the weighted share of the neighbors who like the item.
    """

    n_neighbors: int = 30

    traits = Traits(repeats=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_neighbors", self.n_neighbors)

    @property
    def neighborhoods(self) -> dict[str, int]:
        return {"predict": self.n_neighbors}

    def _votes(self, profile: Profile) -> tuple[Ints, Floats, Ints, Floats]:
        """For each rating of a neighbor: who gave it, their similarity, its matrix entry, and its term."""
        ratings = self.ratings
        users, similarities = self._search.nearest(profile, self.n_neighbors)
        entries, lengths = row_entries(ratings.matrix, users)
        voters, weights = np.repeat(users, lengths), np.repeat(similarities, lengths)
        centered = ratings.matrix.data[entries] - (0 if ratings.kind == "likes" else ratings.means[voters])
        return voters, weights, entries, weights * centered / (similarities.sum() or 1)

    def _scores(self, profile: Profile) -> Floats:
        _, _, entries, terms = self._votes(profile)
        return np.bincount(self.ratings.matrix.indices[entries], terms, self.ratings.n_items).astype(
            np.float64
        )

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        ratings = self.ratings
        voters, similarities, entries, terms = self._votes(profile)
        on_item = np.flatnonzero(ratings.matrix.indices[entries] == item)
        liked = ratings.is_like[entries]
        people = len(self._search.nearest(profile, self.n_neighbors).users)
        return [
            Row(
                "vote",
                float(terms[vote]),
                user_id=ratings.user_ids[voters[vote]],
                scope="neighbor",
                similarity=float(similarities[vote]),
                count=int(liked[vote]),
                antecedent_count=1,
                consequent_count=int(liked[on_item].sum()),
                people=people,
                weight=float(ratings.matrix.data[entries[vote]]),
            )
            for vote in on_item
        ]

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        users, similarities = self._neighbors(profile)
        voters, weights, entries, terms = self._votes(profile)
        votes = np.zeros((len(users) + 1, len(items) + 1))
        seats = pd.Index(users).get_indexer(voters)
        votes[seats, pd.Index(items).get_indexer(self.ratings.matrix.indices[entries])] = terms / weights
        return self._similarity_losses(profile, users, similarities) @ votes[:-1, :-1]

    def _counted(self, profile: Profile, row: Row) -> Ints:
        return np.array([self.ratings.user_index(row.user_id)])
