"""A split of the table, one person's hits, and the two experiments in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from propcache import cached_property

from rulerec.core.csr import row
from rulerec.core.wording import counted, listing, people
from rulerec.data.folds import Fold
from rulerec.learn.attack import Reach
from rulerec.learn.formulas import Formula, Over, decimal, rounded
from rulerec.learn.grid import Cell, Grid
from rulerec.learn.trust import COMPARED, f1_of, first_fold, methods, users_to_judge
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


def describe_push(reached: Mapping[str, Reach]) -> str:
    """Under which methods the item gains most, in percentage points between the shares as they are shown."""
    gains = {
        name: int(rounded(100 * after, 0) - rounded(100 * before, 0))
        for name, (before, after) in reached.items()
    }
    most = max(gains.values())
    if most <= 0:
        return (
            "No method lists the item for more people than before. Add fake profiles, or change the disguise."
        )
    best = [name for name in gains if gains[name] == most]
    resisting = [name for name in gains if gains[name] <= 0]
    sentence = f"The item gains most under {listing(best)}: {counted(most, 'point')}."
    return f"{sentence} It gains nothing under {listing(resisting)}." if resisting else sentence
