"""The floor and the bar to measure against: chance, and a strong black box."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.csr import as_flags, with_values
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.folds import Fold, split_at_random, top_lists
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import counts
from rulerec.explain.terms import Draw, Term, WeightedRule
from rulerec.models import ridge
from rulerec.models.base import Recommender, Traits

PENALTIES = tuple(10.0 * 2**step for step in range(-1, 11))  # 5 to 10,240

_SOURCES = ("likes", "ratings")  # what EASE can learn from
_HIGHEST_MAX_ITEMS = 10_000  # its weights are items × items, and take 400 MB at this size


@dataclass(eq=False)
class Random(Recommender):
    """Every item gets a random score above 0. The same `seed`, of 0 or more, gives a user the same scores.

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

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        return [Draw(float(self._scores(profile)[item]))]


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

    traits = Traits(learns_at_fit=True, repeats=True)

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
            fold = split_at_random(ratings)
            tried = {source: self._validate(fold, source, progress) for source in ([on] if on else _SOURCES)}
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

    def _validate(self, fold: Fold, on: str, progress: Progress) -> tuple[float, float]:
        """The best penalty for learning `on` these entries, and the sum of the users' nDCG under it."""
        items, entries = self._columns(fold.train, on)
        users = fold.users[np.diff(fold.train.matrix.indptr)[fold.users] > 0]
        products, asked = ridge.gram(entries), entries[users].astype(np.float32)
        is_new = ~as_flags(fold.train.matrix[users])[:, items].toarray()

        def quality(penalty: float) -> float:
            lists = top_lists(asked @ ridge.solve(products, penalty) * is_new, items)
            return float(fold.ndcg(users, lists).sum())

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

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        if item not in self._items:
            return []
        held = self._held(profile)
        weights = self._weights[held, np.searchsorted(self._items, item)]
        liked = set(profile.liked.tolist())
        rows: list[Term] = []
        for antecedent, weight in zip(self._items[held].tolist(), weights.tolist(), strict=True):
            if weight:
                pair = counts.pair(self.ratings, antecedent, item)
                rule = WeightedRule(
                    weight,
                    counts=pair.counts,
                    antecedents=pair.antecedents,
                    weight=weight,
                    liked=antecedent in liked,
                )
                rows.append(rule)
        return rows


def choose_penalty(quality: Callable[[float], float], progress: Progress) -> tuple[float, float]:
    """The penalty of the highest quality, and that quality.

    The search starts in the middle, and goes each way until two steps in a row bring no gain.
    """
    middle = len(PENALTIES) // 2
    best = middle
    highest = quality(PENALTIES[middle])
    n_tried = 1
    for step in (1, -1):
        place = middle + step
        while 0 <= place < len(PENALTIES) and abs(place - best) <= 2:
            progress(n_tried, len(PENALTIES))
            found = quality(PENALTIES[place])
            if found > highest:
                best, highest = place, found
            n_tried += 1
            place += step
    return PENALTIES[best], highest


def _check_choices(on: object, penalty: object) -> None:
    """Refuse a bad value of either setting that `fit` can choose."""
    ridge.check_penalty(penalty)
    if on is not None:
        check_choice("on", on, _SOURCES)
