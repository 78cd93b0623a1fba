"""A split of the table, one person's hits, and the two experiments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.csr import row
from rulerec.core.errors import DataError
from rulerec.data.folds import Fold
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS, ask
from rulerec.evaluation.splits import Split
from rulerec.learn.attack import Reach
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, Over, rounded, share
from rulerec.learn.grid import Cell, Grid
from rulerec.learn.trust import methods
from rulerec.models.base import Recommender

text = BY_NAME["trust"].text

_FOLDS = 4
_USERS_JUDGED = 100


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
        return share("precision", Over("hits", "places on the list"), len(self.hits), self.places)

    @property
    def recall(self) -> Formula:
        return share("recall", Over("hits", "hidden likes"), len(self.hits), len(self.hidden_likes))

    @property
    def f1(self) -> Formula:
        p, r = (f"{len(self.hits)}/{bottom}" for bottom in (self.places, len(self.hidden_likes)))
        numbers = Over(f"2 × {p} × {r}", f"{p} + {r}") if self.hits else "0, since there is no hit"
        value = f1_of(self.precision.value, self.recall.value)
        return Formula("F1", Over("2 × precision × recall", "precision + recall"), numbers, value)

    def describe(self) -> str:
        say = text.about(recommended=self.recommended, hits=self.hits, n_hits=len(self.hits))
        sentence = say("hits" if self.hits else "no_hit")
        return f"{sentence} {say('empty_place')}" if len(self.recommended) < self.places else sentence


@dataclass(frozen=True)
class SplitTable:
    """A lesson's table with a quarter of its ratings hidden."""

    grid: Grid
    seed: int

    @cached_property
    def fold(self) -> Fold:
        return Split(self.grid.ratings, folds=_FOLDS, seed=self.seed).fold(0)

    @property
    def hidden(self) -> list[Cell]:
        users, items = self.fold.test.tocoo().coords
        return [
            (self.grid.users[user], self.grid.items[item]) for user, item in zip(users, items, strict=True)
        ]

    def hidden_likes(self, user: str) -> list[str]:
        return [self.grid.items[item] for item in row(self.fold.liked, self.grid.users.index(user))]

    def describe(self) -> str:
        say = text.about(n_hidden=len(self.hidden), n_ratings=len(self.grid.values))
        sentence = say("split", n_likes=self.fold.liked.nnz, n_users=len(self.fold.users))
        return f"{sentence} {say('split_stars')}" if self.grid.has_stars else sentence

    def judge(self, user: str, n: int) -> Judged:
        model = methods(small=True)["Global rules"].fit(self.fold.train)
        return Judged([self.grid.items[item] for item in model.top(user, n)[0]], self.hidden_likes(user), n)


def users_to_judge(fold: Fold) -> Ints:
    if not len(fold.users):
        raise DataError(text("nobody_to_judge"))
    return fold.users


def f1_of(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def f1_by_protocol(ratings: Ratings, n: int, seed: int, model: Recommender) -> dict[str, float]:
    """The figures of `evaluate`'s first fold, on up to 100 people. A search of all items lists `n` of them.

    One fit serves both protocols and the result is kept with the data, so that a class waits less.
    """

    def measure() -> dict[str, float]:
        fold = Split(ratings, folds=_FOLDS, seed=seed).fold(0)
        users = np.random.default_rng(seed).permutation(users_to_judge(fold))[:_USERS_JUDGED].tolist()
        fitted = replace(model).fit(fold.train)
        answers = zip(*(ask(fitted, fold, user, list(PROTOCOLS), n) for user in users), strict=True)
        results = {}
        for (name, protocol), lists in zip(PROTOCOLS.items(), answers, strict=True):
            measured = protocol.measure(lists, fold.train, n)
            results[name] = f1_of(measured["precision"], measured["recall"])
        return results

    return ratings.derived.get(("f1 by protocol", model.settings, model.business_rules, n, seed), measure)


def describe_push(reached: Mapping[str, Reach]) -> str:
    """Under which methods the item gains most, in percentage points between the shares as they are shown."""
    gains = {
        name: int(rounded(100 * after, 0) - rounded(100 * before, 0))
        for name, (before, after, _) in reached.items()
    }
    most = max(gains.values())
    if most <= 0:
        return text("no_gain")
    sentence = text("gain", methods=[name for name in gains if gains[name] == most], gain=most)
    resisting = [name for name in gains if gains[name] <= 0]
    return f"{sentence} {text('resisted', methods=resisting)}" if resisting else sentence
