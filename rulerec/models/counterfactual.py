"""A small set of likes without which an item leaves the list.

Estimates only choose what to try. Whether the item has left, and whether a like can be spared, is always
settled by running the model. One like is always kept: without any, there is no taste left to explain.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, cycle
from math import inf
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.parallel import Progress
from rulerec.core.ranking import TIE_SCALE, top_positive
from rulerec.core.wording import counted, percent
from rulerec.data.profile import Profile
from rulerec.explain import wording
from rulerec.explain.answer import AboutItem, item_columns
from rulerec.explain.why_not import rank_of
from rulerec.models.listing import Listing

Status = Literal["found", "not_found", "impossible"]

DEFAULT_BUDGET = 300  # runs of the model

_RIVALS = 20  # how many items below the list are watched
_NEAR = 3  # how many on each side of the cut weigh in a plan
_NAMED = 5  # likes that a sentence spells out
_TRIED_ALONE = 8  # likes that are taken back one at a time, where no set was found


class _Outcome(NamedTuple):
    """Where one run of the model leaves the item."""

    rank: int | None
    score: float
    margin: float  # the item's score as a multiple of the one that would push it off the list


@dataclass(frozen=True, eq=False, repr=False)
class Counterfactual(AboutItem):
    """What it would take for an item to leave someone's top n. `model.counterfactual` gives one.

    Attributes
    ----------
    status : {"found", "not_found", "impossible"}
        An item that is off the list already is "found", with nothing to remove.
    remove : list of id
        Likes to take back. With any one of them kept, the item stays.
    rank_before, rank_after : int or None
        None is no score above 0.
    score_before : float
        The item's score with all likes.
    runs : int
        How often the search ran the model.
    proof : str
        Why it is impossible.
    lowering : DataFrame
        Where no set was found, the likes that lower the item most.
    """

    n: int
    status: Status
    remove: list[Id]
    rank_before: int | None
    rank_after: int | None
    score_before: float
    runs: int = 0
    proof: str = ""
    is_fallback: bool = False  # whether popular items stand in for a personal list
    alone: Sequence[tuple[int, _Outcome]] = ()  # likes, and the outcome without just that one

    @property
    def edited(self) -> Profile:
        """The profile without those likes, ready for `what_if`."""
        return self.profile.without(*self.remove) if self.remove else self.profile

    @property
    def lowering(self) -> pd.DataFrame:
        """item_id and title of the likes that lower it most, and rank_after and score_after without each alone."""
        ratings = self.profile.ratings
        likes = np.array([like for like, _ in self.alone], np.int32)
        columns = {
            **item_columns(ratings, likes),
            "rank_after": pd.array([outcome.rank for _, outcome in self.alone], dtype="Int64"),
            "score_after": np.array([outcome.score for _, outcome in self.alone]),
        }
        return pd.DataFrame(columns)

    def __str__(self) -> str:
        likes, top = self.profile.ratings.words.likes, f"your top {self.n:,}"
        if self.status == "found":
            return self._found(top)
        if self.is_fallback:
            return f"{self.label} is in {top} for being common, and none of your {likes} put it there."
        if len(self.profile.liked) < 2:
            return f"{self.label} stays in {top}: {self.proof}."
        if self.status == "impossible":
            opening = (
                f"{self.label} stays in {top} whichever {likes} you take back, short of all: {self.proof}."
            )
        else:
            opening = (
                f"No small set of {likes} that takes {self.label} out of {top} turned up in "
                f"{counted(self.runs, 'run')} of the model. There may still be one."
            )
        return f"{opening} {self._nearest_miss()}" if self.alone else opening

    def _found(self, top: str) -> str:
        ratings = self.profile.ratings
        if not self.remove:
            return f"{self.label} is not in {top} as it is, so there is nothing to take back."
        if self.remove == [self.item_id]:
            return f"{self.label} is a repeat. Take it back, and it is not offered again."
        without = wording.titles(ratings, map(ratings.item_index, self.remove), _NAMED)
        had = f"Had you not {ratings.words.liked} {without}" if ratings.has_users else f"Without {without}"
        fall = (
            f"fall from rank {self.rank_before:,} to {self.rank_after:,}"
            if self.rank_after
            else "get no score"
        )
        keep = " Keep any one of these, and it stays." if len(self.remove) > 1 else ""
        return f"{had}, {self.label} would {fall} and leave {top}.{keep}"

    def _nearest_miss(self) -> str:
        like, outcome = self.alone[0]
        opening = f"Taking back {wording.titles(self.profile.ratings, [like])} lowers it most"
        if outcome.rank != self.rank_before:
            return f"{opening}: from rank {self.rank_before:,} to {outcome.rank or 'none'}."
        return f"{opening}: its score falls by {percent(1 - outcome.score / self.score_before)}."

    def __repr__(self) -> str:
        return f"<Counterfactual, {self.status}: {self}>"


class _OutOfRunsError(Exception):
    """The budget is spent."""


class Search:
    """The search for some likes without which an item leaves a listing's top n, in `budget` runs of its model.

    A list of likes called `removed` holds the positions of those taken back.
    """

    def __init__(self, listing: Listing, item: int, n: int, budget: int, progress: Progress) -> None:
        self.listing, self.item, self.n, self.budget, self.progress = listing, item, n, budget, progress
        self.profile = listing.profile
        # An edit that leaves the model with nothing has not removed an item that the fallback would then show.
        self._model = listing.model._but(_falls_back=True)
        self._likes: list[int] = self.profile.liked.tolist()
        self._tried: dict[frozenset[int], _Outcome] = {}

    def result(self) -> Counterfactual:
        """Run the search."""
        start = self._judge(self.listing.scores)
        is_fallback = self.listing.is_fallback and not self.listing.business_rows(self.item)
        answer = Counterfactual(
            self.profile, self.item, self.n, "found", [], start.rank, start.rank, start.score
        )
        if self._is_out(start):
            return answer
        status, removed, proof = self._search()
        answer = replace(answer, status=status, runs=len(self._tried), proof=proof, is_fallback=is_fallback)
        if not removed:
            return replace(answer, alone=self._lowering(start))
        item_ids = self.profile.ratings.item_ids[removed].tolist()
        return replace(answer, remove=item_ids, rank_after=self._outcome(removed).rank)

    def _search(self) -> tuple[Status, list[int], str]:
        if proof := self._proof():
            return "impossible", [], proof
        exhaustive = 2 ** len(self._likes) - 2 <= self.budget
        with suppress(_OutOfRunsError):
            removed = self._grow() or (self._try_everything() if exhaustive else self._climb())
            if removed:
                return "found", self._prune(removed), ""
            if exhaustive:
                return "impossible", [], "every combination was tried"
        return "not_found", [], ""

    def _proof(self) -> str | None:
        """Why nothing can work, if that is known without a run."""
        listing, words = self.listing, self.profile.ratings.words
        if not self._likes:
            return f"you have no {words.likes} to take back"
        if len(self._likes) == 1:
            return f"you have just one {words.like}, and without it there would be nothing to go on"
        bounds = None if listing.is_fallback else self._model._score_range(self.profile)
        return listing.steering.why_it_stays(self.profile, listing.excluded, self.item, self.n, bounds)

    def _losses(self, edited: Listing, items: Ints) -> Floats:
        """About how much the item and its rivals (columns) lose without each like (rows)."""
        liked = edited.profile.liked
        losses = self._model._leverage(edited.profile, items)
        for row in edited.business_rows(self.item):
            needed = [self._model.ratings.item_index(item_id) for item_id in row.antecedents]
            losses[np.isin(liked, needed), 0] += row.contribution
        # A repeat that is taken back is not offered again.
        losses[liked == self.item, 0] = self.listing.scores[self.item]
        return losses

    def _judge(self, scores: Floats) -> _Outcome:
        best = top_positive(scores, self.n + 1)
        margin = scores[self.item] / scores[best[-1]] if len(best) > self.n else inf
        return _Outcome(rank_of(scores, self.item), float(scores[self.item]), margin)

    def _is_out(self, outcome: _Outcome) -> bool:
        return outcome.rank is None or outcome.rank > self.n

    def _without(self, removed: list[int]) -> Listing:
        return Listing.of(self._model, self.profile.without(*self.profile.ratings.item_ids[removed]))

    def _run(self, removed: list[int]) -> Listing:
        if len(self._tried) >= self.budget:
            raise _OutOfRunsError
        self.progress(len(self._tried), self.budget)
        edited = self._without(removed)
        self._tried[frozenset(removed)] = self._judge(edited.scores)
        return edited

    def _outcome(self, removed: list[int]) -> _Outcome:
        if frozenset(removed) not in self._tried:
            self._run(removed)
        return self._tried[frozenset(removed)]

    def _works(self, removed: list[int]) -> bool:
        return self._is_out(self._outcome(removed))

    def _grow(self) -> list[int] | None:
        """Take back the likes that the estimate asks for, run the model, and estimate again from there."""
        edited = self.listing
        removed: list[int] = []
        while len(removed) < len(self._likes) - 1:
            left = np.setdiff1d(self.profile.liked, removed, assume_unique=True)
            rivals = top_positive(edited.scores, self.n + _RIVALS)
            watched = np.append(self.item, rivals[rivals != self.item])
            # A visitor's threshold moves with their mean, so their likes may not be those they began with.
            losses = np.zeros((len(left), len(watched)))
            _, here, there = np.intersect1d(
                left, edited.profile.liked, assume_unique=True, return_indices=True
            )
            losses[here] = self._losses(edited, watched)[there]
            most = min(2 + len(removed) // 2, len(left) - 1)
            removed += left[_plan(edited.scores[watched], losses, self.n, most)].tolist()
            edited = self._run(removed)
            if self._works(removed):
                return removed
        return None

    def _climb(self) -> list[int] | None:
        """From the nearest miss, take back or restore one like at a time, as long as that narrows the margin."""
        if len(self._likes) > self.budget // 2:
            return None  # among so many, one like hardly counts, and the budget would go on the first round
        removed = sorted(min(self._tried, key=lambda tried: self._tried[tried].margin))
        in_vain = 0
        for like in cycle(self._likes):
            if in_vain == len(self._likes):
                break
            in_vain += 1
            other = [each for each in removed if each != like] if like in removed else [*removed, like]
            if not 0 < len(other) < len(self._likes):
                continue
            if self._works(other):
                return other
            if self._outcome(other).margin < self._outcome(removed).margin:
                removed = other
                in_vain = 0
        return None

    def _try_everything(self) -> list[int] | None:
        """The first set that works, from the smallest up."""
        sets = (
            list(removed)
            for size in range(1, len(self._likes))
            for removed in combinations(self._likes, size)
        )
        return next(filter(self._works, sets), None)

    def _prune(self, removed: list[int]) -> list[int]:
        """Restore likes in turn until none can be. Scores are not monotone, so a success reopens the rest."""
        needed = 0
        while len(removed) > 1 and needed < len(removed):
            if self._works(removed[:-1]):
                removed = removed[:-1]
                needed = 0
            else:
                removed = [removed[-1], *removed[:-1]]
                needed += 1
        return removed

    def _lowering(self, start: _Outcome) -> list[tuple[int, _Outcome]]:
        """The likes without each of which alone the item stands lowest. The most promising few are run for it."""
        if len(self._likes) < 2:
            return []
        outcomes = {min(removed): outcome for removed, outcome in self._tried.items() if len(removed) == 1}
        estimates = self._losses(self.listing, np.array([self.item]))[:, 0]
        for like in self.profile.liked[top_positive(estimates, _TRIED_ALONE)].tolist():
            if like not in outcomes:
                outcomes[like] = self._judge(self._without([like]).scores)

        def standing(outcome: _Outcome) -> tuple[float, int]:
            return -(outcome.rank or inf), round(outcome.score * TIE_SCALE)

        lower = [(like, outcome) for like, outcome in outcomes.items() if standing(outcome) < standing(start)]
        return sorted(lower, key=lambda pair: standing(pair[1]))[:_NAMED]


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
