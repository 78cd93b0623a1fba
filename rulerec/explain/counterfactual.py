"""A small set of likes without which an item leaves the list.

Estimates only choose what to try. Whether the item has left, and whether a like can be spared, is always
settled by running the model.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, cycle
from typing import Literal, NamedTuple

import numpy as np

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile
from rulerec.explain import wording
from rulerec.explain.answer import AboutItem
from rulerec.explain.why_not import rank_of

Status = Literal["found", "not_found", "impossible"]

DEFAULT_BUDGET = 300  # runs of the model

_RIVALS = 20  # how many items below the list are watched
_NEAR = 3  # how many on each side of the cut weigh in a plan
_NAMED = 5  # likes that a sentence spells out


@dataclass(frozen=True, eq=False, repr=False)
class Counterfactual(AboutItem):
    """An item that is off the list already is "found", with nothing to remove."""

    n: int
    status: Status
    remove: list[Id]  # likes to take back; with any one of them kept, the item stays
    rank_before: int | None  # None: no score above 0
    rank_after: int | None
    runs: int  # of the model
    proof: str = ""  # why it is impossible

    @property
    def edited(self) -> Profile:
        """The profile without those likes, ready for `what_if`."""
        return self.profile.without(*self.remove) if self.remove else self.profile

    def __str__(self) -> str:
        top = f"your top {self.n:,}"
        if self.status == "impossible":
            return f"{self.title} stays in {top} whichever likes you take back: {self.proof}."
        if self.status == "not_found":
            return (
                f"No small set of likes that takes {self.title} out of {top} turned up in "
                f"{wording.counted(self.runs, 'run')} of the model. There may still be one."
            )
        if not self.remove:
            return f"{self.title} is not in {top} as it is, so there is nothing to take back."
        labels = [self.profile.ratings.label(item_id) for item_id in self.remove]
        if len(labels) > _NAMED:
            labels = [*labels[: _NAMED - 1], f"{len(labels) - _NAMED + 1:,} other items"]
        fall = (
            f"fall from rank {self.rank_before:,} to {self.rank_after:,}"
            if self.rank_after
            else "get no score"
        )
        keep = " Keep any one of these likes, and it stays." if len(labels) > 1 else ""
        return (
            f"Had you not liked {wording.listing(labels)}, {self.title} would {fall} and leave {top}.{keep}"
        )

    def __repr__(self) -> str:
        return f"<Counterfactual, {self.status}: {self}>"


class _OutOfRunsError(Exception):
    """The budget is spent."""


class _Outcome(NamedTuple):
    rank: int | None
    margin: float  # the item's score as a multiple of the one that would push it off the list


@dataclass(eq=False)
class Search:
    profile: Profile
    item: int
    n: int
    budget: int
    scores: Callable[[Profile], Floats]
    # About how much each of some items (columns) loses without each of a profile's likes (rows).
    leverage: Callable[[Profile, Ints], Floats]
    # Why nothing can work, if the model can prove it.
    proof: Callable[[], str | None]
    progress: Progress

    def __post_init__(self) -> None:
        self._tried: dict[frozenset[int], _Outcome] = {}

    def result(self) -> Counterfactual:
        scores = self.scores(self.profile)
        before = rank_of(scores, self.item)
        status, gone, proof = ("found", [], "") if self._is_out(before) else self._search(scores)
        after = self._outcome(gone).rank if gone else before
        remove = self.profile.ratings.item_ids[gone].tolist()
        runs = len(self._tried)
        return Counterfactual(self.profile, self.item, self.n, status, remove, before, after, runs, proof)

    def _search(self, scores: Floats) -> tuple[Status, list[int], str]:
        likes = len(self.profile.liked)
        if proof := self.proof() if likes else "you have none":
            return "impossible", [], proof
        exhaustive = 2**likes - 1 <= self.budget
        with suppress(_OutOfRunsError):
            if gone := self._grow(scores) or (self._try_everything() if exhaustive else self._climb()):
                return "found", self._prune(gone), ""
            if exhaustive:
                return "impossible", [], "every combination was tried"
        return "not_found", [], ""

    def _is_out(self, rank: int | None) -> bool:
        return rank is None or rank > self.n

    def _run(self, gone: list[int]) -> tuple[Profile, Floats]:
        if len(self._tried) >= self.budget:
            raise _OutOfRunsError
        self.progress(len(self._tried), self.budget)
        edited = self.profile.without(*self.profile.ratings.item_ids[gone])
        scores = self.scores(edited)
        best = top_positive(scores, self.n + 1)
        margin = scores[self.item] / scores[best[-1]] if len(best) > self.n else np.inf
        self._tried[frozenset(gone)] = _Outcome(rank_of(scores, self.item), margin)
        return edited, scores

    def _outcome(self, gone: list[int]) -> _Outcome:
        if frozenset(gone) not in self._tried:
            self._run(gone)
        return self._tried[frozenset(gone)]

    def _works(self, gone: list[int]) -> bool:
        return self._is_out(self._outcome(gone).rank)

    def _grow(self, scores: Floats) -> list[int] | None:
        """Take back the likes that the estimate asks for, run the model, and estimate again from there."""
        profile, gone = self.profile, list[int]()
        while len(left := np.setdiff1d(self.profile.liked, gone, assume_unique=True)):
            rivals = top_positive(scores, self.n + _RIVALS)
            watched = np.append(self.item, rivals[rivals != self.item])
            # A visitor's threshold moves with their mean, so their likes may not be those they began with.
            losses = np.zeros((len(left), len(watched)))
            _, here, there = np.intersect1d(left, profile.liked, assume_unique=True, return_indices=True)
            losses[here] = self.leverage(profile, watched)[there]
            gone += left[_plan(scores[watched], losses, self.n, 2 + len(gone) // 2)].tolist()
            profile, scores = self._run(gone)
            if self._works(gone):
                return gone
        return None

    def _climb(self) -> list[int] | None:
        """From the nearest miss, take back or restore one like at a time, as long as that narrows the margin."""
        gone = sorted(min(self._tried, key=lambda tried: self._tried[tried].margin))
        likes, in_vain = self.profile.liked.tolist(), 0
        for like in cycle(likes):
            if in_vain == len(likes):
                break
            in_vain += 1
            if other := [kept for kept in gone if kept != like] if like in gone else [*gone, like]:
                if self._works(other):
                    return other
                if self._outcome(other).margin < self._outcome(gone).margin:
                    gone, in_vain = other, 0
        return None

    def _try_everything(self) -> list[int] | None:
        likes = self.profile.liked.tolist()
        sets = (list(gone) for size in range(len(likes)) for gone in combinations(likes, size + 1))
        return next(filter(self._works, sets), None)

    def _prune(self, gone: list[int]) -> list[int]:
        """Restore likes in turn until none can be. Scores are not monotone, so a success reopens the rest."""
        needed = 0
        while needed < len(gone) > 1:
            if self._works(gone[:-1]):
                gone, needed = gone[:-1], 0
            else:
                gone, needed = [gone[-1], *gone[:-1]], needed + 1
        return gone


def _plan(scores: Floats, losses: Floats, n: int, most: int) -> list[int]:
    """Up to `most` rows of `losses` that sink the first item below n of the others, if losses add up."""
    n = min(n, len(scores))
    leads = scores[0] - np.append(scores[1:], np.zeros(_NEAR))  # a missing rival is a score of 0
    closing = losses[:, :1] - np.append(losses[:, 1:], np.zeros((len(losses), _NEAR)), axis=1)
    chosen: list[int] = []
    while len(chosen) < min(most, len(losses)):
        after = np.sort(leads - closing, axis=1)
        # The rivals around the cut count too, or a like that lifts just one of them would look best.
        margins = after[:, n - 1] + after[:, max(n - _NEAR, 0) : n + _NEAR - 1].mean(axis=1)
        margins[chosen] = np.inf
        chosen.append(int(margins.argmin()))
        leads = leads - closing[chosen[-1]]
        if after[chosen[-1], n - 1] < 0:
            break
    return chosen
