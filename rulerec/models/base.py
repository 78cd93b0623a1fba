"""The interface of every recommender. A model supplies scores and the rows they are the sum of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.csr import row_entries
from rulerec.core.errors import NotFittedError, SettingError
from rulerec.core.parallel import Progress, as_progress, run_jobs
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain import why_not
from rulerec.explain.changes import Change, Side
from rulerec.explain.counterfactual import DEFAULT_BUDGET, Counterfactual, Search
from rulerec.explain.evidence import Row
from rulerec.explain.explanation import Explanation
from rulerec.explain.why_not import MissingLike, Obstacle, WhyNot
from rulerec.models.business import BusinessRules
from rulerec.models.settings import Settings
from rulerec.models.steering import Reach, Steering
from rulerec.neighbors.search import NeighborSearch
from rulerec.neighbors.similarity import SIMILARITIES

# A user's id, or a profile: an edited user or a visitor.
Who: TypeAlias = Id | Profile

_USERS_PER_JOB = 250
_USERS_PER_STEP = 25  # of a progress bar that someone is watching


class Traits(NamedTuple):
    """What a class of model declares about itself. `models.capabilities` answers from it."""

    weights: bool = False  # its terms count by learned weights
    learns_at_fit: bool = False  # `fit` takes long enough to report progress
    repeats: bool = False  # it gives meaningful scores to items that someone already has
    personal: bool = True  # its lists depend on what someone likes


@dataclass(eq=False)
class Recommender(ABC):
    """A model's dataclass fields are its settings. Once fitted it never changes, so threads may share it."""

    # A field, so that `dataclasses.replace` keeps it. It is no part of `settings`.
    business_rules: BusinessRules = field(default=BusinessRules(), kw_only=True, repr=False)

    traits: ClassVar[Traits] = Traits()
    _repeats = False  # whether lists may hold what someone already has

    @property
    def settings(self) -> Settings:
        """The class and its fields as one immutable, hashable value: the key for whatever is cached."""
        return Settings.of(self)

    @property
    def chosen(self) -> dict[str, Any]:
        """What `fit` chose by itself, in values that JSON can hold. `fit(ratings, chosen=...)` takes it back.

        By default, these are the settings left as None whose name with an underscore is now an attribute.
        """
        left_open = [name for name, value in self.settings.values if value is None]
        return {name: getattr(self, f"{name}_") for name in left_open if hasattr(self, f"{name}_")}

    def _given(self, name: str) -> Any:
        """Inside `_fit`: a setting's value, or else what `fit` was told is chosen for it, or else None."""
        value = getattr(self, name, None)
        return self._known_choices.get(name) if value is None else value

    def fit(
        self, ratings: Ratings, *, progress: Progress | None = None, chosen: Mapping[str, Any] | None = None
    ) -> Self:
        """Only the models that learn weights take long enough to report `progress`."""
        check_ratings(ratings)
        steering = Steering.bind(self.business_rules, ratings)
        self._known_choices = dict(chosen or {})
        self._fit(ratings, as_progress(progress))
        self._ratings, self._steering = ratings, steering
        return self

    def with_rules(self, rules: BusinessRules | None) -> Self:
        """A copy that follows these business rules in place of its own, and shares all that was learned."""
        model = copy(self)
        rules = rules if isinstance(rules, BusinessRules) else BusinessRules(rules or ())
        object.__setattr__(model, "business_rules", rules)
        if hasattr(self, "_ratings"):
            model._steering = Steering.bind(model.business_rules, self.ratings)
        return model

    def with_repeats(self, repeats: bool | None = True) -> Self:
        """A copy whose lists may (or may not) hold what someone already likes. None changes nothing."""
        if repeats is None or repeats == self._repeats:
            return self
        model = copy(self)
        model._repeats = bool(repeats)
        return model

    def _excluded(self, profile: Profile) -> Ints:
        """The items that are never listed for this profile. A repeat must be something that they like."""
        if self._repeats and self.traits.repeats:
            return np.setdiff1d(profile.seen, profile.liked, assume_unique=True)
        return profile.seen

    @property
    def ratings(self) -> Ratings:
        if not hasattr(self, "_ratings"):
            raise NotFittedError(f"This {type(self).__name__} has no data yet. Call .fit(ratings) first.")
        return self._ratings

    def _fit(self, ratings: Ratings, progress: Progress) -> None:  # noqa: B027 (lazy models have nothing to do)
        """Whatever cannot wait for the first question."""

    @abstractmethod
    def _scores(self, profile: Profile) -> Floats:
        """A new array with a score for every item. Those of `_excluded` items are ignored."""

    @abstractmethod
    def _rows(self, profile: Profile, item: int) -> list[Row]:
        """The terms that the item's score is the sum of."""

    def _counted(self, profile: Profile, row: Row) -> Ints:
        """The users among whom a row's counts were taken."""
        return np.arange(self.ratings.n_users)

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        """Why the model gives an unrated item a score of 0 or less; `why_not` sees to every other case.

        Override it to name the cause in the model's own terms, with the builders in `explain.why_not` or an
        `Obstacle(cause, sentence, numbers)`. The default reads the item's rows, and is true of any model.
        """
        terms = [row.contribution for row in self._rows(profile, item)]
        return why_not.from_terms(terms, int(self.ratings.like_counts[item]))

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """Likes the profile lacks whose rules would score the item higher, the most helpful first."""
        return []

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """About how much each of the items (columns) loses without each of `profile.liked` (rows).

        It only steers the search for a counterfactual, so it should be quick, and may be rough. The default
        credits the uplift of the first item, the one in question, and takes its rivals to stand still.
        """
        losses = np.zeros((self.ratings.n_items, len(items)))
        for row in self._rows(profile, items[0]):
            for left in map(self.ratings.item_index, row.antecedents):
                losses[left, 0] += (row.contribution - row.base) / len(row.antecedents)
        return losses[profile.liked]

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats] | None:
        """The least and the most each item can score, whichever likes are taken back, if that is known."""
        return None

    def _neighbors(self, profile: Profile) -> tuple[Ints, Floats]:
        """Everyone in a neighborhood of the profile, and their similarities."""
        return np.empty(0, np.int32), np.empty(0)

    def profile(self, who: Who) -> Profile:
        if not isinstance(who, Profile):
            return self.ratings.profile_at(self.ratings.user_index(who))
        if who.ratings is not self.ratings:
            raise SettingError("This profile comes from other data. Take it from model.ratings.profile(...).")
        return who

    def scores(self, who: Who) -> Floats:
        """A score for each of `ratings.item_ids`; 0 for an item already rated."""
        profile = self.profile(who)
        scores = self._unsteered(profile)
        return self._steering.apply(profile, scores)

    def _unsteered(self, profile: Profile) -> Floats:
        scores = self._scores(profile)
        scores[self._excluded(profile)] = 0
        return scores

    def top(self, who: Who, n: int = 10) -> tuple[Ints, Floats]:
        """The positions and scores of the list that `recommend` gives."""
        check_count("n", n)
        scores = self.scores(who)
        items = top_positive(scores, n)
        return items, scores[items]

    def recommend(
        self, who: Who, n: int = 10, *, reasons: bool = False, repeats: bool | None = None
    ) -> pd.DataFrame:
        """item_id, title, score and rank of up to n items with a score above 0. `reasons` adds a sentence."""
        return self.with_repeats(repeats)._lists([self.profile(who)], n, reasons).drop(columns="user_id")

    def recommend_all(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        reasons: bool = False,
        repeats: bool | None = None,
        n_jobs: int = -1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Every user's list, with user_id. `scheduler` is the address of a Dask cluster to run on."""
        chunks = self.recommend_chunks(
            n,
            users=users,
            reasons=reasons,
            repeats=repeats,
            n_jobs=n_jobs,
            scheduler=scheduler,
            progress=progress,
        )
        return pd.concat(chunks, ignore_index=True)

    def recommend_chunks(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        reasons: bool = False,
        repeats: bool | None = None,
        n_jobs: int = -1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[pd.DataFrame]:
        """`recommend_all` a few hundred users at a time, for output that is written as it comes."""
        check_count("n", n)
        if users is not None and (isinstance(users, str) or not isinstance(users, Iterable)):
            raise SettingError(f"users must be a list of ids, such as [{users!r}], or None for everyone.")
        ratings = self.ratings
        everyone = range(ratings.n_users) if users is None else [ratings.user_index(user) for user in users]
        starts = range(0, max(len(everyone), 1), _USERS_PER_JOB)
        jobs = [(everyone[start : start + _USERS_PER_JOB], n, reasons) for start in starts]
        return run_jobs(
            _list_chunk,
            self.with_repeats(repeats),
            jobs,
            n_jobs=n_jobs,
            scheduler=scheduler,
            progress=progress,
        )

    def explain(self, who: Who, item_id: Id) -> Explanation:
        profile, item = self.profile(who), self.ratings.item_index(item_id)
        return self._explain(profile, item, self.scores(profile)[item])

    def _explain(self, profile: Profile, item: int, score: float) -> Explanation:
        rows = sorted(self._evidence(profile, item), key=lambda row: -row.contribution)
        return Explanation(profile, item, float(score), rows, lambda row: self._counted(profile, row))

    def _evidence(self, profile: Profile, item: int) -> list[Row]:
        if item in self._excluded(profile):
            return []
        return self._rows(profile, item) + self._business_rows(profile, item)

    def _business_rows(self, profile: Profile, item: int) -> list[Row]:
        return self._steering.rows(profile, self._unsteered(profile), item) if self.business_rules else []

    def why_not(self, who: Who, item_id: Id, n: int = 10) -> WhyNot:
        """What keeps an item out of the top n: `.cause`, its `.numbers`, and both in words as `str()`."""
        check_count("n", n)
        profile, item = self.profile(who), self.ratings.item_index(item_id)
        if item in self._excluded(profile):
            obstacle = why_not.seen(profile, item)
        elif blocks := self._steering.blocking(profile, item):
            obstacle = why_not.blocked([rule.name for rule in blocks], float(self._unsteered(profile)[item]))
        else:
            obstacle = why_not.ranked(self.scores(profile), item, n) or self._obstacle(profile, item)
        cause, reason, numbers = obstacle
        missing = self._missing_likes(profile, item) if cause in ("outranked", "missing_likes") else []
        if cause == "outranked":
            by_hand = self._business_rows(profile, item)
            reason += why_not.further(profile, [row.name for row in by_hand if row.contribution < 0], missing)
        return WhyNot(profile, item, cause, reason, dict(numbers), missing)

    def what_if(self, profile: Who, n: int = 10, *, before: Who | None = None) -> Change:
        """The list, neighbors and rules of an edited profile, beside its stored user's (or `before`'s)."""
        check_count("n", n)
        after = self.profile(profile)
        original = self.ratings.profile(after.user_id) if before is None else self.profile(before)
        return Change(self._side(original), self._side(after), n)

    def counterfactual(
        self,
        who: Who,
        item_id: Id,
        n: int = 10,
        *,
        budget: int = DEFAULT_BUDGET,
        progress: Progress | None = None,
    ) -> Counterfactual:
        """Likes without which the item leaves the top n, none spare. `budget` counts runs of the model."""
        check_count("n", n)
        check_count("budget", budget)
        profile, item = self.profile(who), self.ratings.item_index(item_id)

        def leverage(edited: Profile, items: Ints) -> Floats:
            losses = self._leverage(edited, items)
            for row in self._business_rows(edited, item):
                for needed in row.antecedents:
                    losses[edited.liked == self.ratings.item_index(needed), 0] += row.contribution
            return losses

        def proof() -> str | None:
            return self._steering.why_it_stays(profile, item, n, self._score_range(profile))

        return Search(profile, item, n, budget, self.scores, leverage, proof, as_progress(progress)).result()

    def preview_rules(self, who: Who, n: int = 10) -> Change:
        """Someone's list without the business rules, and with them."""
        check_count("n", n)
        profile = self.profile(who)
        return Change(self.with_rules(None)._side(profile), self._side(profile), n)

    def _side(self, profile: Profile) -> Side:
        rows, neighbors = partial(self._evidence, profile), partial(self._neighbors, profile)
        return Side(profile, self.scores(profile), rows, neighbors)

    def rule_reach(self, n: int = 10, *, n_jobs: int = -1, progress: Progress | None = None) -> Reach:
        """How many users' top n each business rule changes on its own, and how many all change together."""
        check_count("n", n)
        everyone = range(self.ratings.n_users)
        jobs = [(everyone[start : start + _USERS_PER_STEP], n) for start in everyone[::_USERS_PER_STEP]]
        counts = np.sum(list(run_jobs(_reach_chunk, self, jobs, n_jobs=n_jobs, progress=progress)), axis=0)
        return Reach.counted(self.business_rules, counts, len(everyone))

    def _lists(self, profiles: list[Profile], n: int, reasons: bool) -> pd.DataFrame:
        ratings = self.ratings
        items: list[Ints] = [np.empty(0, np.int32)]
        scores, sentences = [np.empty(0)], []
        for profile in profiles:
            best, best_scores = self.top(profile, n)
            items.append(best)
            scores.append(best_scores)
            if reasons:
                sentences += [
                    self._explain(profile, *pair).reason for pair in zip(best, best_scores, strict=True)
                ]
        listed = np.concatenate(items)
        users = np.repeat([profile.user or 0 for profile in profiles], [len(best) for best in items[1:]])
        columns = {
            "user_id": ratings.user_column[users.astype(np.int32)],
            "item_id": ratings.item_column[listed],
            "title": ratings.items["title"].array[listed],
            "score": np.concatenate(scores),
            "rank": np.concatenate([np.arange(1, len(best) + 1) for best in items]),
        }
        return pd.DataFrame({**columns, "reason": pd.array(sentences, dtype="str")} if reasons else columns)


def check_ratings(ratings: object) -> None:
    if not isinstance(ratings, Ratings):
        raise SettingError(
            f"Pass a Ratings; got {type(ratings).__name__}. "
            "Build one with rr.Ratings.from_frame or rr.read_ratings, or take model.ratings."
        )


def _list_chunk(model: Recommender, job: tuple[Iterable[int], int, bool]) -> pd.DataFrame:
    users, n, reasons = job
    return model._lists([model.ratings.profile_at(user) for user in users], n, reasons)


def _reach_chunk(model: Recommender, job: tuple[Iterable[int], int]) -> Ints:
    users, n = job
    profiles = map(model.ratings.profile_at, users)
    return np.sum(
        [model._steering.reach(profile, model._unsteered(profile), n) for profile in profiles], axis=0
    )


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
        """user_id, similarity and overlap of everyone in a neighborhood, most similar first."""
        profile = self.profile(who)
        return self._search.to_frame(profile, max(self.neighborhoods.values()))

    def _neighbors(self, profile: Profile) -> tuple[Ints, Floats]:
        return self._search.nearest(profile, max(self.neighborhoods.values()))

    def _similarity_losses(self, profile: Profile, users: Ints, similarities: Floats) -> Floats:
        """About how much less similar each user (columns) is without each like (rows): a cosine's slope."""
        matrix = self._search.similarity.matrix
        entries, lengths = row_entries(matrix, users)
        seats, values = np.repeat(np.arange(len(users)), lengths), matrix.data[entries]
        places = np.full(self.ratings.n_items, len(profile.liked))
        places[profile.liked] = np.arange(len(profile.liked))
        shared = np.zeros((len(profile.liked) + 1, len(users)))
        shared[places[matrix.indices[entries]], seats] = values
        norms = np.sqrt(np.bincount(seats, values**2, len(users)))
        own = profile.values[profile.is_like, None] / (np.linalg.norm(profile.values) or 1)
        return own * shared[:-1] / norms - own**2 * similarities / 2

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        users, _ = self._neighbors(profile)
        if not len(users):
            return why_not.no_neighbors()
        if not self.ratings.likes[users][:, [item]].nnz:
            return why_not.nobody_likes(len(users), "most like you")
        return super()._obstacle(profile, item)
