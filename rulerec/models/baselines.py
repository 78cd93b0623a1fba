"""The two methods without rules that the paper's are measured against."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.csr import row_entries
from rulerec.data.profile import Profile
from rulerec.explain.terms import Term, Vote
from rulerec.models.base import Recommender, Traits
from rulerec.models.hooks import ByLikeCount
from rulerec.models.neighbors.neighbor_model import NeighborRecommender


@dataclass(eq=False)
class Popular(ByLikeCount, Recommender):
    """An item's score is its number of likes."""

    traits = Traits(repeats=True, personal=False)

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats]:
        return self._scores(profile), self._scores(profile)


class _Votes(NamedTuple):
    """An entry for each rating of each neighbor."""

    voters: Ints
    similarities: Floats  # of the voters
    entries: Ints  # in `ratings.matrix.data`
    items: Ints
    terms: Floats  # what each adds to its item's score


@dataclass(eq=False)
class UserKNN(NeighborRecommender):
    """The similarity-weighted average of the neighbors' mean-centered ratings, unrated counting as 0.

    On data without ratings, it is the weighted share of the neighbors who like the item.

    The `n_neighbors` most similar users vote. `similarity` and `min_overlap` are as in `NRR`.

    Examples
    --------
    >>> rr.UserKNN(3).fit(rr.load_sample("toy")).recommend("User1", 1)["item_id"].tolist()
    ['Item6']
    """

    n_neighbors: int = 30

    traits = Traits(repeats=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_neighbors", self.n_neighbors)

    @property
    def neighborhoods(self) -> dict[str, int]:
        """The one neighborhood, which predicts."""
        return {"predict": self.n_neighbors}

    def _votes(self, profile: Profile) -> _Votes:
        ratings = self.ratings
        users, similarities = self._neighbors(profile)
        entries, lengths = row_entries(ratings.matrix, users)
        voters = np.repeat(users, lengths)
        weights = np.repeat(similarities, lengths)
        centered = ratings.matrix.data[entries] - (0 if ratings.kind == "likes" else ratings.means[voters])
        terms = weights * centered / (similarities.sum() or 1)
        return _Votes(voters, weights, entries, ratings.matrix.indices[entries], terms)

    def _scores(self, profile: Profile) -> Floats:
        votes = self._votes(profile)
        return np.bincount(votes.items, votes.terms, self.ratings.n_items).astype(np.float64)

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        ratings = self.ratings
        votes = self._votes(profile)
        on_item = np.flatnonzero(votes.items == item)
        liked = ratings.is_like[votes.entries]
        fans = int(liked[on_item].sum())
        people = len(self._neighbors(profile)[0])
        return [
            Vote(
                float(votes.terms[vote]),
                user_id=ratings.user_ids[votes.voters[vote]],
                similarity=float(votes.similarities[vote]),
                rating=float(ratings.matrix.data[votes.entries[vote]]),
                is_like=bool(liked[vote]),
                fans=fans,
                neighbors=people,
            )
            for vote in on_item
        ]

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        users, similarities = self._neighbors(profile)
        votes = self._votes(profile)
        # Neighbors × items, of terms per unit of similarity. A spare last column takes all other items.
        per_similarity = np.zeros((len(users), len(items) + 1))
        rows = pd.Index(users).get_indexer(votes.voters)
        columns = pd.Index(items).get_indexer(votes.items)
        per_similarity[rows, columns] = votes.terms / votes.similarities
        return self._similarity_losses(profile, users, similarities) @ per_similarity[:, :-1]
