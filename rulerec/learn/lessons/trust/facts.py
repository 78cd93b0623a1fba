"""A split of the table, one person's hits, and the two experiments in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Id
from rulerec.core.csr import row
from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing, people
from rulerec.data.folds import Fold
from rulerec.data.ratings import Ratings
from rulerec.learn.attack import Attack, Reach
from rulerec.learn.formulas import Formula, Over, decimal
from rulerec.learn.grid import Cell, Grid
from rulerec.learn.trust import COMPARED, f1_of, first_fold, methods, users_to_judge
from rulerec.models.base import Recommender
from rulerec.models.registry import METHODS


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
        return Formula("precision", Over("hits", "places on the list"), numbers, len(self.hits) / self.places)

    @property
    def recall(self) -> Formula:
        hits, liked = len(self.hits), len(self.hidden_likes)
        return Formula("recall", Over("hits", "hidden likes"), Over(hits, liked), hits / liked)

    @property
    def f1(self) -> Formula:
        p, r = (f"{len(self.hits)}/{bottom}" for bottom in (self.places, len(self.hidden_likes)))
        numbers = Over(f"2 × {p} × {r}", f"{p} + {r}") if self.hits else "0, since there is no hit"
        value = f1_of(self.precision.value, self.recall.value)
        return Formula("F1", Over("2 × precision × recall", "precision + recall"), numbers, value)

    def describe(self) -> str:
        hits = f"{counted(len(self.hits), 'hit')}: {listing(self.hits)}" if self.hits else "no hit"
        empty = " An empty place counts as a miss." if len(self.recommended) < self.places else ""
        return f"The list holds {listing(self.recommended) or 'nothing'}. That makes {hits}.{empty}"


@dataclass(frozen=True)
class SplitTable:
    """A lesson's table with a quarter of its ratings hidden."""

    grid: Grid
    seed: int

    @cached_property
    def fold(self) -> Fold:
        self.grid.check_filled()
        return first_fold(self.grid.ratings, self.seed)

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
        return [self.grid.users[user] for user in users_to_judge(self.fold)]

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
        model = methods(small=True)[COMPARED["global"]].fit(self.fold.train)
        return Judged([self.grid.items[item] for item in model.top(user, n)[0]], self.hidden_likes(user), n)


def describe_protocols(results: Mapping[str, Mapping[str, float]]) -> str:
    """`results` holds each method's F1 by protocol."""

    def scores(protocol: str) -> str:
        names = COMPARED["popular"], COMPARED["nrr"], METHODS["random"].title
        popular, nrr, chance = (decimal(results[name][protocol]) for name in names)
        return f"Most popular scores {popular}, NRR {nrr} and a random order {chance}"

    return f"Among the hidden items alone, {scores('paper')}. Among all unrated items, {scores('ranking')}."


def with_room_to_rise(ratings: Ratings, models: Mapping[str, Recommender], n: int) -> list[Id]:
    """The items of a small table that some method keeps off someone's top `n`, the least listed first."""
    raters = np.bincount(ratings.matrix.indices, minlength=ratings.n_items)
    listed_now = {}
    for item_id in ratings.item_ids[raters < ratings.n_users].tolist():
        untouched = Attack(ratings, item_id, 0, "random", n)
        listed_now[item_id] = np.mean([untouched.reach(model).before for model in models.values()])
    items = sorted((item_id for item_id in listed_now if listed_now[item_id] < 1), key=listed_now.__getitem__)
    if not items:
        raise DataError(
            "Every item is already rated or on every list, so none can be pushed. Empty some cells."
        )
    return items


def describe_push(reached: Mapping[str, Reach]) -> str:
    """Under which methods the item gains most, and under which it fares worst."""
    changes = {name: reach.points for name, reach in reached.items()}
    lowest, highest = min(changes.values()), max(changes.values())
    if highest <= 0:
        return (
            "No method lists the item for more people than before. Add fake profiles, or change the disguise."
        )
    if lowest == highest:
        return f"Every method moves alike: the item gains {counted(highest, 'point')}."
    best = listing([name for name in changes if changes[name] == highest])
    worst = listing([name for name in changes if changes[name] == lowest])
    most = f"The item gains most under {best} ({counted(highest, 'point')})"
    if lowest < 0:
        return f"{most}, and loses {counted(-lowest, 'point')} under {worst}."
    if lowest == 0:
        return f"{most}, and nothing under {worst}."
    return f"{most}, and least under {worst} ({counted(lowest, 'point')})."
