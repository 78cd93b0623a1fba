"""Lesson 7: a split, one person's hits, and the same methods under both protocols."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.csr import row
from rulerec.core.errors import DataError
from rulerec.core.wording import counted, people
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS, ask
from rulerec.evaluation.splits import Fold, Split
from rulerec.learn.grid import Cell, Grid
from rulerec.learn.words import Formula, Over, listed
from rulerec.mining.policies import IMSApriori
from rulerec.models.base import Recommender
from rulerec.models.baselines import UserKNN
from rulerec.models.nrr.rule_models import NRR, GlobalRules
from rulerec.models.registry import METHODS

FOLDS = 4
PROTOCOL_NAMES = {"paper": "Order the hidden items (the paper)", "ranking": "Search all unrated items"}
_USERS_JUDGED = 100
# The quickest first. The last one's title, "The paper’s method (NRR)", would not fit into a sentence.
_COMPARED = {key: METHODS[key].title for key in ("popular", "knn", "global")} | {"nrr": "NRR"}


def methods(*, small: bool) -> dict[str, Recommender]:
    """The paper's methods and popularity, by name. On a lesson's table the neighborhoods shrink to three people."""
    on_a_table = {"knn": UserKNN(3), "global": GlobalRules(min_count=2), "nrr": NRR(n_learn=3, n_predict=3)}
    on_the_movies = {"global": GlobalRules(IMSApriori(0.03, statistic="max"))}
    models = on_a_table if small else on_the_movies
    return {name: models.get(key) or METHODS[key].model() for key, name in _COMPARED.items()}


class Judged(NamedTuple):
    """A list of `places` entries against someone's hidden likes."""

    recommended: list[str]
    hidden_likes: list[str]
    places: int

    @property
    def hits(self) -> list[str]:
        return [item for item in self.recommended if item in self.hidden_likes]

    @property
    def precision(self) -> Formula:
        numbers = Over(len(self.hits), self.places)
        return Formula(
            "precision", (Over("hits", "places on the list"),), (numbers,), len(self.hits) / self.places
        )

    @property
    def recall(self) -> Formula:
        hits, liked = len(self.hits), len(self.hidden_likes)
        return Formula("recall", (Over("hits", "hidden likes"),), (Over(hits, liked),), hits / liked)

    @property
    def f1(self) -> Formula:
        p, r = (f"{len(self.hits)}/{bottom}" for bottom in (self.places, len(self.hidden_likes)))
        numbers = Over(f"2 × {p} × {r}", f"{p} + {r}") if self.hits else "0, since there is no hit"
        value = f1_of(self.precision.value, self.recall.value)
        return Formula("F1", (Over("2 × precision × recall", "precision + recall"),), (numbers,), value)

    def describe(self) -> str:
        hits = f"{counted(len(self.hits), 'hit')}: {listed(self.hits)}" if self.hits else "no hit"
        empty = " An empty place counts as a miss." if len(self.recommended) < self.places else ""
        return f"The list holds {listed(self.recommended)}. That makes {hits}.{empty}"


def _users_to_judge(fold: Fold) -> Ints:
    if not len(fold.users):
        raise DataError("No like is hidden, so nobody can be judged. Shuffle again, or add likes.")
    return fold.users


def f1_of(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


@dataclass(frozen=True)
class Trial:
    """A lesson's table with a quarter of its ratings hidden."""

    grid: Grid
    seed: int

    @cached_property
    def fold(self) -> Fold:
        self.grid.check_filled()
        return Split(self.grid.ratings, folds=FOLDS, seed=self.seed).fold(0)

    @property
    def hidden(self) -> list[Cell]:
        users, items = self.grid.users, self.grid.items
        return [
            (user, items[item]) for place, user in enumerate(users) for item in row(self.fold.test, place)
        ]

    def hidden_likes(self, user: str) -> list[str]:
        return [self.grid.items[item] for item in row(self.fold.liked, self.grid.users.index(user))]

    @property
    def judged_users(self) -> list[str]:
        return [self.grid.users[user] for user in _users_to_judge(self.fold)]

    def describe(self) -> str:
        sentence = (
            f"Hidden: {len(self.hidden)} of {counted(len(self.grid.values), 'rating')}, with "
            f"{counted(self.fold.liked.nnz, 'like')} among them. That leaves "
            f"{people(len(self.fold.users))} with a hidden like to find."
        )
        if self.grid.has_stars:
            sentence += " A like is judged by the mean of the ratings left."
        return sentence

    def judge(self, user: str, n: int) -> Judged:
        model = methods(small=True)[_COMPARED["global"]].fit(self.fold.train)
        return Judged([self.grid.items[item] for item in model.top(user, n)[0]], self.hidden_likes(user), n)


@dataclass(frozen=True, eq=False)
class Contest:
    """Both protocols on up to 100 people. A search of all items lists `n` of them.

    These are the figures of `evaluate`'s first fold. One fit serves both protocols, so a class waits less.
    """

    ratings: Ratings
    n: int
    seed: int

    @cached_property
    def _fold(self) -> Fold:
        return Split(self.ratings, folds=FOLDS, seed=self.seed).fold(0)

    def f1(self, model: Recommender) -> dict[str, float]:
        """By protocol. Kept with the data, so a class computes each figure once."""
        key = "contest", model.settings, model.business_rules, self.n, self.seed
        return self.ratings.derived.get(key, lambda: self._measure(model))

    def _measure(self, model: Recommender) -> dict[str, float]:
        fold = self._fold
        users = np.random.default_rng(self.seed).permutation(_users_to_judge(fold))[:_USERS_JUDGED].tolist()
        fitted = replace(model).fit(fold.train)
        answers = zip(*(ask(fitted, fold, user, list(PROTOCOLS), self.n) for user in users), strict=True)
        results = {}
        for (name, protocol), lists in zip(PROTOCOLS.items(), answers, strict=True):
            measured = protocol.measure(lists, fold.train, self.n)
            results[name] = f1_of(measured["precision"], measured["recall"])
        return results


def describe_protocols(results: Mapping[str, Mapping[str, float]]) -> str:
    """`results` holds each method's F1 by protocol."""

    def scores(protocol: str) -> str:
        names = _COMPARED["popular"], _COMPARED["nrr"], METHODS["random"].title
        popular, nrr, chance = (f"{results[name][protocol]:.2f}" for name in names)
        return f"Most popular scores {popular}, NRR {nrr} and a random order {chance}"

    return f"Among the hidden items alone, {scores('paper')}. Among all unrated items, {scores('ranking')}."
