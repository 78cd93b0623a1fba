"""Choosing a setting inside `fit`, on ratings set aside from the training data."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Ints
from rulerec.core.csr import as_flags, keep_entries, row
from rulerec.core.parallel import Progress
from rulerec.data.likes import reaches
from rulerec.data.ratings import Ratings

PENALTIES = tuple(10.0 * 2**step for step in range(-1, 11))  # 5 to 10,240
LIST_LENGTH = 10

_HELD_OUT = 0.2
_MAX_USERS = 3000


@dataclass(frozen=True, eq=False)
class Holdout:
    """Training data, and the likes that were hidden from it."""

    train: Ratings
    hidden: sparse.csr_array  # users × items, judged by the thresholds of `train`
    users: Ints  # those with a hidden like and a rating left

    @classmethod
    def split(cls, ratings: Ratings) -> Holdout:
        """Hide a random fifth of the ratings of up to 3,000 users, the same each time."""
        random = np.random.default_rng(0)
        lengths = np.diff(ratings.matrix.indptr)
        is_asked = np.zeros(ratings.n_users, bool)
        is_asked[random.permutation(np.flatnonzero(lengths > 1))[:_MAX_USERS]] = True
        is_held = np.repeat(is_asked, lengths)
        is_held[is_held] = random.random(is_held.sum()) < _HELD_OUT
        return cls.hiding(ratings, is_held)

    @classmethod
    def hiding(cls, ratings: Ratings, is_held: Flags) -> Holdout:
        """Hide the flagged entries of `ratings.matrix`."""
        train = ratings.subset(~is_held)
        is_like = reaches(ratings.matrix.data, np.repeat(train.thresholds, np.diff(ratings.matrix.indptr)))
        hidden = keep_entries(ratings.matrix, is_held & is_like)
        can_be_judged = (np.diff(hidden.indptr) > 0) & (np.diff(train.matrix.indptr) > 0)
        return cls(train, hidden, np.flatnonzero(can_be_judged))

    @cached_property
    def _seen(self) -> sparse.csr_array:
        """`users` × items, true for what they rated."""
        return as_flags(self.train.matrix[self.users])

    @cached_property
    def _wanted(self) -> sparse.csr_array:
        """`users` × items, true for their hidden likes."""
        return as_flags(self.hidden[self.users])

    def ndcg(self, scores: np.ndarray, items: Ints) -> float:
        """The mean nDCG@10 of the unrated items, given scores as `users` × `items`."""
        unrated_scores = np.where(self._seen[:, items].toarray(), 0, scores)
        return mean_ndcg(unrated_scores, self._wanted[:, items].toarray(), np.diff(self._wanted.indptr))

    def ndcg_of_lists(self, lists: Iterable[Ints]) -> float:
        """The mean nDCG@10, given the top ten of each of `users`."""
        total = 0.0
        for user, listed in zip(self.users.tolist(), lists, strict=True):
            wanted = row(self.hidden, user)
            total += ndcg(hits_among(listed, wanted), len(wanted), LIST_LENGTH)
        return total / max(len(self.users), 1)


def hits_among(listed: Ints, wanted: Ints) -> Flags:
    """Which items of one person's list are wanted. On so few, `np.isin` takes several times as long."""
    return (listed[:, None] == wanted).any(axis=1)


def ndcg(hits: Flags, n_liked: int, n: int) -> float:
    """A list's hits, discounted by rank, over those of the best list of n."""
    return _gains(len(hits))[hits].sum() / _gains(min(n, n_liked)).sum()


def mean_ndcg(scores: np.ndarray, is_wanted: Flags, n_wanted: Ints) -> float:
    """The mean nDCG@10 of many users at once, from two tables of users × items. This overwrites `scores`.

    `n_wanted` counts each user's wanted items, within the table or not; a user with none is left out.
    Only scores above 0 are listed.
    """
    if not scores.size or not n_wanted.any():
        return 0.0
    users = np.arange(len(scores))
    gains = _gains(LIST_LENGTH)
    earned = np.zeros(len(users))
    for gain in gains:
        best = scores.argmax(axis=1)
        earned += gain * (is_wanted[users, best] & (scores[users, best] > 0))
        scores[users, best] = 0
    ideal = np.cumsum(gains)[np.minimum(n_wanted, LIST_LENGTH) - 1]
    return float(np.mean((earned / ideal)[n_wanted > 0]))


@cache
def _gains(n: int) -> np.ndarray:
    """What a hit is worth at each of the first n ranks."""
    return 1 / np.log2(np.arange(n) + 2)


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


def sample_users(users: Ints, most: int | None) -> Ints:
    """Up to so many of the users, or all for None. They are in order, and the same each time."""
    return np.sort(np.random.default_rng(0).permutation(users)[:most])
