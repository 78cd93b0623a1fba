"""Which ratings a model learns from, and which it is judged on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Ints
from rulerec.core.checks import check_choice, check_count, check_share
from rulerec.core.csr import keep_entries, row
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.likes import reaches
from rulerec.data.ratings import Ratings, check_ratings

SPLITS = ("random", "time")
_LATEST_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Fold:
    """Ratings to learn from, and those that were held out."""

    train: Ratings
    test: sparse.csr_array  # the held-out ratings, on the same axes

    @cached_property
    def liked(self) -> sparse.csr_array:
        """The held-out likes, judged by the training threshold. Without one, a user has none."""
        lengths = np.diff(self.test.indptr)
        is_like = reaches(self.test.data, np.repeat(self.train.thresholds, lengths))
        if self.train.fixed_threshold is None:
            is_like &= np.repeat(np.diff(self.train.matrix.indptr) > 0, lengths)
        return keep_entries(self.test, is_like)

    @cached_property
    def users(self) -> Ints:
        """Those with a held-out like: the users on whom a model can be judged."""
        return np.flatnonzero(np.diff(self.liked.indptr))

    def liked_by(self, user: int) -> Ints:
        """One user's held-out likes."""
        return row(self.liked, user)


def seed_of(rng: int | np.random.Generator | None) -> int:
    """A seed as it is, or one drawn from a generator, so that every part of a run sees the same split."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**32))
    check_count("rng", rng, 0)
    return int(rng)


@dataclass(frozen=True, eq=False)
class Split:
    """Keeps a random share `density` of the ratings and deals them into folds.

    "random" holds out each rating in one fold. "time" holds out each user's latest quarter in one fold.
    With one seed, a lower density keeps a part of what a higher one keeps.
    """

    ratings: Ratings
    split: str = "random"
    density: float = 1.0
    folds: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        check_ratings(self.ratings)
        check_choice("split", self.split, SPLITS)
        check_share("density", self.density)
        check_count("folds", self.folds, 2 if self.split == "random" else 1)
        if self.split == "time" and self.ratings.timestamps is None:
            raise DataError(
                "This data has no timestamps, so it cannot be split by time. Set ",
                Setting("split", "random"),
                ".",
            )

    def fold(self, number: int) -> Fold:
        """One of the folds, counted from 0."""
        check_count("fold", number, 0)
        if number >= self.folds:
            raise SettingError(Setting("fold"), f" must be from 0 to {self.folds - 1}; got {number}.")
        kept, fold_of = self._assignment
        held_out = kept & (fold_of == number)
        # A random split has no before and after, so times would tell a model of the future.
        ratings = self.ratings.without_times() if self.split == "random" else self.ratings
        return Fold(ratings.subset(kept & ~held_out), keep_entries(self.ratings.matrix, held_out))

    @cached_property
    def _assignment(self) -> tuple[Flags, Ints]:
        """For each rating: whether it is kept, and the fold that holds it out, or -1."""
        ratings, rng = self.ratings, np.random.default_rng(self.seed)
        places = rng.permutation(ratings.n_ratings)
        kept = places < round(self.density * ratings.n_ratings)
        if self.split == "random":
            return kept, places % self.folds
        users = ratings.entry_users
        groups = rng.permutation(ratings.n_users) % self.folds
        return kept, np.where(self._latest(users, kept), groups[users], -1)

    def _latest(self, users: Ints, kept: Flags) -> Flags:
        """Flags each user's latest quarter. Ratings of one moment stay together, and undated ones stay out."""
        times = self.ratings.timestamps
        assert times is not None
        dated = np.flatnonzero(kept & ~np.isnan(times))
        dated = dated[np.lexsort((times[dated], users[dated]))]
        counts = np.bincount(users[dated], minlength=self.ratings.n_users)
        n_held_out = np.minimum(np.ceil(_LATEST_SHARE * counts).astype(np.int64), counts - 1)
        last_learned = np.cumsum(counts) - 1 - n_held_out  # each user's, as a place in `dated`
        latest = np.zeros(len(times), bool)
        latest[dated] = times[dated] > times[dated[last_learned[users[dated]]]]
        return latest
