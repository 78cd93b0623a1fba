"""Rules that count by a learned weight in place of their confidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_count
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row
from rulerec.mining.rules import measures
from rulerec.models import ridge
from rulerec.models.base import NeighborRecommender, Who
from rulerec.models.validation import Holdout, choose_penalty

SAMPLE_PENALTIES = {"movies": 320.0, "shop": 160.0, "toy": 5.0}

_DISLIKE = 0.6
_SHARE = 0.15


@dataclass(eq=False)
class WeightedNRR(NeighborRecommender):
    """A score is the sum of the learned weights of the rules "x => y", plus the neighbors' share.

    With `penalty=None`, `fit` chooses the penalty on a validation split. The one in use is `penalty_`.
    """

    penalty: float | None = None
    n_neighbors: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        ridge.check_penalty(self.penalty)
        check_count("n_neighbors", self.n_neighbors)

    @property
    def neighborhoods(self) -> dict[str, int]:
        return {"predict": self.n_neighbors}

    def _fit(self, ratings: Ratings) -> None:
        super()._fit(ratings)
        self.penalty_ = _validate(ratings) if self.penalty is None else float(self.penalty)
        self._items = ridge.most_rated(ratings.matrix)
        self._places = np.full(ratings.n_items, -1)
        self._places[self._items] = np.arange(len(self._items))
        self._weights = ridge.solve(ridge.gram(_strengths(ratings)[:, self._items]), self.penalty_)
        self._raters = {"liked": ratings.likes.tocsc(), "rated": ratings.matrix.tocsc()}
        self._raters["rated"].data[:] = 1

    def _left(self, profile: Profile) -> tuple[Ints, Floats]:
        known = self._places[profile.items] >= 0
        return profile.items[known], np.where(profile.is_like[known], 1, _DISLIKE)

    def _shares(self, profile: Profile) -> Floats:
        users, similarities = self._search.nearest(profile, self.n_neighbors)
        votes = similarities**2
        return _SHARE * (votes / (votes.sum() or 1)) @ self.ratings.likes[users]

    def _scores(self, profile: Profile) -> Floats:
        left, strengths = self._left(profile)
        scores = self._shares(profile)
        scores[self._items] += strengths @ self._weights[self._places[left]]
        return scores

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        ratings, rows = self.ratings, []
        likers = self._raters["liked"][:, [item]].toarray().ravel()
        if share := float(self._shares(profile)[item]):
            users = self._search.nearest(profile, self.n_neighbors).users
            liking, people = int(likers[users].sum()), len(users)
            counts = {"count": liking, "antecedent_count": people, "consequent_count": liking}
            rows.append(Row("popular", share, share, profile.user_id, "own", people=people, **counts))
        if self._places[item] < 0:
            return rows
        left, strengths = self._left(profile)
        weights = strengths * self._weights[self._places[left], self._places[item]]
        for relation, chosen in (("liked", strengths == 1), ("rated", strengths < 1)):
            held = self._raters[relation][:, left[chosen]]
            for other, weight, both, holding in zip(
                left[chosen], weights[chosen].tolist(), likers @ held, np.diff(held.indptr), strict=True
            ):
                if weight:
                    rows.append(
                        Row(
                            "weighted",
                            weight,
                            antecedents=frozenset([ratings.item_ids[other]]),
                            relation=relation,
                            count=int(both),
                            antecedent_count=int(holding),
                            consequent_count=int(ratings.like_counts[item]),
                            people=ratings.n_users,
                            weight=weight,
                        )
                    )
        return rows

    def _counted(self, profile: Profile, row: Row) -> Ints:
        if row.scope == "own":
            return self._search.nearest(profile, self.n_neighbors).users
        return super()._counted(profile, row)

    def rules(self, who: Who, n: int = 100) -> pd.DataFrame:
        """Every rule behind the user's top n recommendations, largest contribution first."""
        profile, ratings = self.profile(who), self.ratings
        found = [
            (item, row)
            for item in self.top(profile, n)[0]
            for row in self._rows(profile, item)
            if row.kind == "weighted"
        ]
        terms = pd.DataFrame([row for _, row in found], columns=Row._fields)
        counts = terms[["count", "antecedent_count", "consequent_count"]]
        frame = pd.DataFrame(
            {
                "antecedents": terms["antecedents"],
                "consequents": [frozenset([ratings.item_ids[item]]) for item, _ in found],
                **measures(*counts.to_numpy().T, ratings.n_users),
                **counts,
                **terms[["relation", "weight", "contribution"]],
            }
        )
        return frame.sort_values("contribution", ascending=False, ignore_index=True)


def _strengths(ratings: Ratings) -> sparse.csr_array:
    matrix = ratings.matrix
    return sparse.csr_array(
        (np.where(ratings.is_like, 1, _DISLIKE), matrix.indices, matrix.indptr), matrix.shape
    )


def _validate(ratings: Ratings) -> float:
    holdout = Holdout.split(ratings)
    items = ridge.most_rated(holdout.train.matrix)
    strengths = _strengths(holdout.train)[:, items]
    products, asked = ridge.gram(strengths), strengths[holdout.users].astype(np.float32)
    return choose_penalty(lambda penalty: holdout.ndcg(asked @ ridge.solve(products, penalty), items))[0]
