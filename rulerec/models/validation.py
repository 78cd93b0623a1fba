"""Choosing a setting inside `fit`, on ratings set aside from the training data."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import keep_entries, row
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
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
    def split(cls, ratings: Ratings, seed: int = 0) -> Holdout:
        """Hides a fifth of the ratings of up to 3,000 users."""
        random = np.random.default_rng(seed)
        lengths = np.diff(ratings.matrix.indptr)
        asked = np.zeros(ratings.n_users, bool)
        asked[random.permutation(np.flatnonzero(lengths > 1))[:_MAX_USERS]] = True
        held = np.repeat(asked, lengths)
        held[held] = random.random(held.sum()) < _HELD_OUT
        train = ratings.subset(~held)
        liked = reaches(ratings.matrix.data, np.repeat(train.thresholds, lengths))
        hidden = keep_entries(ratings.matrix, held & liked)
        return cls(train, hidden, np.flatnonzero(np.diff(hidden.indptr) * np.diff(train.matrix.indptr) > 0))

    def ndcg(self, scores: Iterable[Floats], items: Ints | None = None) -> float:
        """Mean nDCG@10, given a row of scores for each of `users`: for all items, or for `items` alone."""
        items = np.arange(self.train.n_items) if items is None else items
        seen, lists = self.train.matrix[self.users][:, items], []
        for place, user_scores in enumerate(scores):
            unseen = np.array(user_scores, np.float64)
            unseen[row(seen, place)] = 0
            lists.append(items[top_positive(unseen, LIST_LENGTH)])
        return self.ndcg_of_lists(lists)

    def ndcg_of_lists(self, lists: Iterable[Ints]) -> float:
        """The same, given each user's top ten."""
        total = 0.0
        for user, listed in zip(self.users.tolist(), lists, strict=True):
            wanted = row(self.hidden, user)
            total += ndcg((listed[:, None] == wanted).any(axis=1), len(wanted), LIST_LENGTH)
        return total / max(len(self.users), 1)


def ndcg(hits: Flags, n_liked: int, n: int) -> float:
    """A list's hits, discounted by rank, over those of the best list of n."""
    ideal = np.arange(min(n, n_liked))
    return (1 / np.log2(np.flatnonzero(hits) + 2)).sum() / (1 / np.log2(ideal + 2)).sum()


def choose_penalty(quality: Callable[[float], float], progress: Progress) -> tuple[float, float]:
    """The penalty of the highest quality, and that quality.

    The search starts in the middle, and goes each way until two steps in a row bring no gain.
    """
    best = middle = len(PENALTIES) // 2
    highest = quality(PENALTIES[middle])
    tried = count(1)
    for step in (1, -1):
        place = middle + step
        while 0 <= place < len(PENALTIES) and abs(place - best) <= 2:
            progress(next(tried), len(PENALTIES))
            if (found := quality(PENALTIES[place])) > highest:
                best, highest = place, found
            place += step
    return PENALTIES[best], highest
