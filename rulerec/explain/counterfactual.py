"""A small set of likes without which an item leaves the list.

Estimates only choose what to try. Whether the item has left, and whether a like can be spared, is always
settled by running the model.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.jit import top_positive
from rulerec.data.ratings import Profile
from rulerec.explain import wording
from rulerec.explain.why_not import rank_of

DEFAULT_BUDGET = 300  # runs of the model

_RIVALS = 20  # how many items below the list are watched
_NAMED = 5  # likes that a sentence spells out


@dataclass(frozen=True, eq=False, repr=False)
class Counterfactual:
    """An item that is off the list already is "found", with nothing to remove."""

    profile: Profile
    item: int
    n: int
    status: Literal["found", "not_found", "impossible"]
    remove: list[Id]  # likes to take back; with any one of them kept, the item stays
    rank_before: int | None  # None: no score above 0
    rank_after: int | None
    runs: int  # of the model
    proof: str = ""  # why it is impossible

    @property
    def item_id(self) -> Id:
        return self.profile.ratings.item_ids[self.item]

    @property
    def title(self) -> str:
        return self.profile.ratings.titles[self.item]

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

    def __post_init__(self) -> None:
        self._ranks: dict[frozenset[int], int | None] = {}

    def result(self) -> Counterfactual:
        scores = self.scores(self.profile)
        before = rank_of(scores, self.item)
        gone: list[int] | None = []
        status: Literal["found", "not_found", "impossible"] = "found"
        proof = ""
        if not self._is_out(before):
            proof = (self.proof() or "") if len(self.profile.liked) else "you have none"
            try:
                gone = None if proof else self._grow(scores) or self._try_everything()
                if gone:
                    gone = self._prune(gone)
                else:
                    status, proof = "impossible", proof or "every combination was tried"
            except _OutOfRunsError:
                status, gone = "not_found", None
        after = self._ranks[frozenset(gone)] if gone else before
        remove = self.profile.ratings.item_ids[gone or []].tolist()
        return Counterfactual(
            self.profile, self.item, self.n, status, remove, before, after, len(self._ranks), proof
        )

    def _is_out(self, rank: int | None) -> bool:
        return rank is None or rank > self.n

    def _run(self, gone: list[int]) -> tuple[Profile, Floats]:
        if len(self._ranks) >= self.budget:
            raise _OutOfRunsError
        edited = self.profile.without(*self.profile.ratings.item_ids[gone])
        scores = self.scores(edited)
        self._ranks[frozenset(gone)] = rank_of(scores, self.item)
        return edited, scores

    def _works(self, gone: list[int]) -> bool:
        if frozenset(gone) not in self._ranks:
            self._run(gone)
        return self._is_out(self._ranks[frozenset(gone)])

    def _grow(self, scores: Floats) -> list[int] | None:
        """Take back the likes that the estimate asks for, run the model, and estimate again from there."""
        profile, gone = self.profile, list[int]()
        while len(left := np.setdiff1d(self.profile.liked, gone, assume_unique=True)):
            rivals = top_positive(scores, self.n + _RIVALS)
            watched = np.append(self.item, rivals[rivals != self.item])
            # A visitor's like threshold moves with their mean, so their likes may not be those they began with.
            losses = np.zeros((len(left), len(watched)))
            _, here, there = np.intersect1d(left, profile.liked, assume_unique=True, return_indices=True)
            losses[here] = self.leverage(profile, watched)[there]
            gone += left[_plan(scores[watched], losses, self.n, STEP + int(len(gone) * GROW))].tolist()
            profile, scores = self._run(gone)
            if self._works(gone):
                return gone
        return None

    def _try_everything(self) -> list[int] | None:
        """Smallest sets first. It ends within the budget only for someone with few likes."""
        likes = self.profile.liked.tolist()
        sets = (list(gone) for size in range(len(likes)) for gone in combinations(likes, size + 1))
        return next(filter(self._works, sets), None)

    def _prune(self, gone: list[int]) -> list[int]:
        """Give likes back in turn until none can be. Scores are not monotone, so each success reopens the rest."""
        needed = 0
        while needed < len(gone) > 1:
            if self._works(gone[:-1]):
                gone, needed = gone[:-1], 0
            else:
                gone, needed = [gone[-1], *gone[:-1]], needed + 1
        return gone


STEP, GROW, SOFT = 2, 0.5, 3


def _plan(scores: Floats, losses: Floats, n: int, most: int) -> list[int]:
    """Up to `most` rows of `losses` that sink the first item below n of the others, if losses add up."""
    leads = scores[0] - np.append(scores[1:], np.zeros(n + SOFT))  # a missing rival is a score of 0
    closing = losses[:, :1] - np.pad(losses[:, 1:], ((0, 0), (0, n + SOFT)))
    chosen: list[int] = []
    while len(chosen) < min(most, len(losses)):
        after = np.sort(leads - closing, axis=1)
        # The rivals around the cut count too, or a like that lifts just one of them would look best.
        margins = after[:, n - 1] + after[:, max(n - SOFT, 0) : n + SOFT - 1].mean(axis=1)
        margins[chosen] = np.inf
        chosen.append(int(margins.argmin()))
        leads = leads - closing[chosen[-1]]
        if after[chosen[-1], n - 1] < 0:
            break
    return chosen
