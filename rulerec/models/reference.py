"""The floor and the bar to measure against: chance, and a strong black box."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.csr import with_values
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import counts
from rulerec.explain.evidence import Row
from rulerec.models import ridge
from rulerec.models.base import Recommender, Traits
from rulerec.models.validation import Holdout, choose_penalty

_SOURCES = ("likes", "ratings")  # what EASE can learn from
_HIGHEST_MAX_ITEMS = 10_000  # its weights are items × items, and take 400 MB at this size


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
    max_items: int = 4000

    traits = Traits(weights=True, learns_at_fit=True, repeats=True)

    def __post_init__(self) -> None:
        _check_choices(self.on, self.penalty)
        check_count("max_items", self.max_items)
        if self.max_items > _HIGHEST_MAX_ITEMS:
            raise SettingError(
                Setting("max_items"), f" may be {_HIGHEST_MAX_ITEMS:,} at most; got {self.max_items:,}."
            )

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        on, penalty = self._given("on"), self._given("penalty")
        _check_choices(on, penalty)
        if on is None and ratings.is_like.all():
            on = "likes"
        if on is None or penalty is None:
            holdout = Holdout.split(ratings)
            tried = {
                source: self._validate(holdout, source, progress) for source in ([on] if on else _SOURCES)
            }
            on = max(tried, key=lambda source: tried[source][1])
            penalty = tried[on][0]
        items, entries = self._columns(ratings, on)
        self._weights = ridge.solve(ridge.gram(entries), penalty)
        self._items = items
        self.on_ = on
        self.penalty_ = penalty

    def _columns(self, ratings: Ratings, on: str) -> tuple[Ints, sparse.csr_array]:
        """The items with the most entries, in ascending order, and their columns with a 1 for each entry."""
        matrix = ratings.likes if on == "likes" else ratings.matrix
        n_entries = np.bincount(matrix.indices, minlength=ratings.n_items)
        items = np.sort(top_positive(n_entries.astype(np.float64), self.max_items))
        return items, with_values(matrix, np.ones(matrix.nnz))[:, items]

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
                relation: Literal["liked", "rated"] = "liked" if antecedent in liked else "rated"
                rows.append(rule._replace(kind="weighted", weight=weight, relation=relation))
        return rows


def _check_choices(on: object, penalty: object) -> None:
    """Refuse a bad value of either setting that `fit` can choose."""
    ridge.check_penalty(penalty)
    if on is not None:
        check_choice("on", on, _SOURCES)
