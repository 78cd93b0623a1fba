"""The floor and the bar to measure against: chance, and a strong black box."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain import counts
from rulerec.explain.evidence import Row
from rulerec.models import ridge
from rulerec.models.base import Recommender, Traits
from rulerec.models.validation import Holdout, choose_penalty

# Its weights take 400 MB at this size.
_HIGHEST_MAX_ITEMS = 10_000


@dataclass(eq=False)
class Random(Recommender):
    """Every item gets a random score above 0. The same seed gives a user the same scores.

    Parameters
    ----------
    seed : int
        0 or more.
    business_rules : BusinessRules, optional
        Rules added by hand, which act on every list.

    Examples
    --------
    >>> model = rr.Random(seed=1).fit(rr.load_sample("toy"))
    >>> model.recommend("User1").equals(model.recommend("User1"))
    True
    """

    seed: int = 0

    traits = Traits(repeats=True, personal=False)

    def __post_init__(self) -> None:
        check_count("seed", self.seed, 0)

    def _scores(self, profile: Profile) -> Floats:
        stream = 0 if profile.user is None else profile.user + 1
        return 1 - np.random.default_rng([self.seed, stream, 1]).random(self.ratings.n_items)

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        return [Row("chance", float(self._scores(profile)[item]))]


@dataclass(eq=False)
class EASE(Recommender):
    """A ridge regression of each item on all the others (Steck 2019).

    What is left as None is chosen on a validation split inside `fit`, and is then in `penalty_` and `on_`.

    Parameters
    ----------
    penalty : float, optional
        How strongly the weights are held to 0; above 0.
    on : {"likes", "ratings"}, optional
        Whether it learns from the likes, or from who rated what at all.
    max_items : int
        Only this many items, those with the most entries, are scored; 10,000 at most.
    business_rules : BusinessRules, optional
        Rules added by hand, which act on every list.

    Examples
    --------
    >>> rr.EASE(penalty=5, on="likes").fit(rr.load_sample("toy")).penalty_
    5
    """

    penalty: float | None = None
    on: str | None = None
    max_items: int = ridge.MAX_ITEMS

    traits = Traits(weights=True, learns_at_fit=True, repeats=True)

    def __post_init__(self) -> None:
        ridge.check_penalty(self.penalty)
        if self.on is not None:
            check_choice("on", self.on, ("likes", "ratings"))
        check_count("max_items", self.max_items)
        if self.max_items > _HIGHEST_MAX_ITEMS:
            raise SettingError(
                Setting("max_items"), f" may be {_HIGHEST_MAX_ITEMS:,} at most; got {self.max_items:,}."
            )

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        on, penalty = self._given("on"), self._given("penalty")
        sources = [on] if on else ["likes"] if ratings.is_like.all() else ["likes", "ratings"]
        self.on_ = sources[0]
        if penalty is None or len(sources) > 1:
            holdout = Holdout.split(ratings)
            tried = {on: self._validate(holdout, on, progress) for on in sources}
            self.on_ = max(tried, key=lambda on: tried[on][1])
            penalty = tried[self.on_][0]
        self.penalty_ = penalty
        self._items, entries = self._columns(ratings, self.on_)
        self._weights = ridge.solve(ridge.gram(entries), penalty)

    def _columns(self, ratings: Ratings, on: str) -> tuple[Ints, sparse.csr_array]:
        """The items that get weights, and their columns with a 1 for each entry."""
        matrix = ratings.likes if on == "likes" else ratings.matrix
        ones = sparse.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
        items = ridge.most_rated(ones, self.max_items)
        return items, ones[:, items]

    def _validate(self, holdout: Holdout, on: str, progress: Progress) -> tuple[float, float]:
        """The best penalty for learning `on` these entries, and its nDCG."""
        items, entries = self._columns(holdout.train, on)
        products, asked = ridge.gram(entries), entries[holdout.users].astype(np.float32)

        def quality(penalty: float) -> float:
            return holdout.ndcg(asked @ ridge.solve(products, penalty), items)

        penalty = self._given("penalty")
        return choose_penalty(quality, progress) if penalty is None else (penalty, quality(penalty))

    def _held(self, profile: Profile) -> Ints:
        """The rows of the weights that count for this profile."""
        held = profile.liked if self.on_ == "likes" else profile.items
        return np.intersect1d(self._items, held, assume_unique=True, return_indices=True)[1]

    def _scores(self, profile: Profile) -> Floats:
        scores = np.zeros(self.ratings.n_items)
        scores[self._items] = self._weights[self._held(profile)].sum(axis=0, dtype=np.float64)
        return scores

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        if item not in self._items:
            return []
        held = self._held(profile)
        weights = self._weights[held, np.searchsorted(self._items, item)]
        liked = set(profile.liked.tolist())
        rows = []
        for antecedent, weight in zip(self._items[held].tolist(), weights.tolist(), strict=True):
            if weight:
                rule = counts.pair(self.ratings, antecedent, item, weight)
                rows.append(
                    rule._replace(
                        kind="weighted", weight=weight, relation="liked" if antecedent in liked else "rated"
                    )
                )
        return rows
