"""The interface of every recommender. A model supplies scores and the rows they are the sum of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import NotFittedError, SettingError
from rulerec.core.jit import top_positive
from rulerec.core.parallel import Progress, run_jobs
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row
from rulerec.explain.explanation import Explanation
from rulerec.neighbors.search import NeighborSearch
from rulerec.neighbors.similarity import SIMILARITIES

# A user's id, or a profile: an edited user or a visitor.
Who: TypeAlias = Id | Profile

_USERS_PER_JOB = 250


@dataclass(eq=False)
class Recommender(ABC):
    """A model's dataclass fields are its settings. Once fitted it does not change, so threads may share it."""

    def fit(self, ratings: Ratings) -> Self:
        if not isinstance(ratings, Ratings):
            raise SettingError(
                "fit takes a Ratings. Build one with rr.Ratings.from_frame or rr.read_ratings."
            )
        self._fit(ratings)
        self._ratings = ratings
        return self

    @property
    def ratings(self) -> Ratings:
        if not hasattr(self, "_ratings"):
            raise NotFittedError(f"This {type(self).__name__} has no data yet. Call .fit(ratings) first.")
        return self._ratings

    def _fit(self, ratings: Ratings) -> None:  # noqa: B027 (lazy models have nothing to do)
        """Whatever cannot wait for the first question."""

    @abstractmethod
    def _scores(self, profile: Profile) -> Floats:
        """A new array with a score for every item. Those of items the profile has seen are ignored."""

    @abstractmethod
    def _rows(self, profile: Profile, item: int) -> list[Row]:
        """The terms that the item's score is the sum of."""

    def _counted(self, profile: Profile, row: Row) -> Ints:
        """The users among whom a row's counts were taken."""
        return np.arange(self.ratings.n_users)

    def profile(self, who: Who) -> Profile:
        if not isinstance(who, Profile):
            return self.ratings.profile_at(self.ratings.user_index(who))
        if who.ratings is not self.ratings:
            raise SettingError("This profile comes from other data. Take it from model.ratings.profile(...).")
        return who

    def scores(self, who: Who) -> Floats:
        """A score for each of `ratings.item_ids`; 0 for an item already rated."""
        profile = self.profile(who)
        scores = self._scores(profile)
        scores[profile.seen] = 0
        return scores

    def top(self, who: Who, n: int = 10) -> tuple[Ints, Floats]:
        """The positions and scores of the list that `recommend` gives."""
        check_count("n", n)
        scores = self.scores(who)
        items = top_positive(scores, n)
        return items, scores[items]

    def recommend(self, who: Who, n: int = 10, *, reasons: bool = False) -> pd.DataFrame:
        """item_id, title, score and rank of up to n items with a score above 0. `reasons` adds a sentence."""
        return self._lists([self.profile(who)], n, reasons).drop(columns="user_id")

    def recommend_all(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        reasons: bool = False,
        n_jobs: int = -1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Every user's list, with user_id. `scheduler` is the address of a Dask cluster to run on."""
        chunks = self.recommend_chunks(
            n, users=users, reasons=reasons, n_jobs=n_jobs, scheduler=scheduler, progress=progress
        )
        return pd.concat(chunks, ignore_index=True)

    def recommend_chunks(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        reasons: bool = False,
        n_jobs: int = -1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[pd.DataFrame]:
        """`recommend_all` a few hundred users at a time, for output that is written as it comes."""
        check_count("n", n)
        ratings = self.ratings
        everyone = range(ratings.n_users) if users is None else [ratings.user_index(user) for user in users]
        starts = range(0, max(len(everyone), 1), _USERS_PER_JOB)
        jobs = [(everyone[start : start + _USERS_PER_JOB], n, reasons) for start in starts]
        return run_jobs(_list_chunk, self, jobs, n_jobs=n_jobs, scheduler=scheduler, progress=progress)

    def explain(self, who: Who, item_id: Id) -> Explanation:
        return self._explain(self.profile(who), self.ratings.item_index(item_id))

    def _explain(self, profile: Profile, item: int) -> Explanation:
        rows = [] if item in profile.seen else self._rows(profile, item)
        rows.sort(key=lambda row: -row.contribution)
        score = float(self.scores(profile)[item])
        return Explanation(profile, item, score, rows, lambda row: self._counted(profile, row))

    def _lists(self, profiles: list[Profile], n: int, reasons: bool) -> pd.DataFrame:
        ratings = self.ratings
        items, scores, sentences = [np.empty(0, np.int32)], [np.empty(0)], []
        for profile in profiles:
            best, best_scores = self.top(profile, n)
            items.append(best)
            scores.append(best_scores)
            if reasons:
                sentences += [self._explain(profile, item).reason for item in best]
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


def _list_chunk(model: Recommender, job: tuple[Iterable[int], int, bool]) -> pd.DataFrame:
    users, n, reasons = job
    return model._lists([model.ratings.profile_at(user) for user in users], n, reasons)


@dataclass(eq=False, kw_only=True)
class NeighborRecommender(Recommender):
    """A model that consults similar users. `min_overlap` applies to the "corated" similarity alone."""

    similarity: str = "pearson"
    min_overlap: int = 3

    def __post_init__(self) -> None:
        check_choice("similarity", self.similarity, SIMILARITIES)
        check_count("min_overlap", self.min_overlap)

    def _fit(self, ratings: Ratings) -> None:
        self._search = NeighborSearch(ratings, self.similarity, self.min_overlap)

    @property
    @abstractmethod
    def neighborhoods(self) -> dict[str, int]:
        """The size of each neighborhood, by its job: "learn" (rules are counted in it) or "predict"."""

    def neighbors(self, who: Who) -> pd.DataFrame:
        """user_id, similarity and overlap of everyone in a neighborhood, most similar first."""
        profile = self.profile(who)
        return self._search.to_frame(profile, max(self.neighborhoods.values()))
