"""The folds of an evaluation: which ratings each learns from, and which it is judged on."""

from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_choice, check_count, check_share
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.folds import Fold, holding_out, split_latest
from rulerec.data.ratings import Ratings, check_ratings

SPLITS = ("random", "time")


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
        kept, fold_of = self._dealt
        if self.split == "random":
            return holding_out(kept, fold_of == number)
        return split_latest(kept, np.flatnonzero(fold_of == number))

    @cached_property
    def _dealt(self) -> tuple[Ratings, Ints]:
        """The ratings that are kept, and the fold of each of them or, by time, of each user."""
        rng = np.random.default_rng(self.seed)
        # A random split has no before and after, so times would tell a model of the future.
        ratings = self.ratings.without_times() if self.split == "random" else self.ratings
        places = rng.permutation(ratings.n_ratings)
        is_kept = places < round(self.density * ratings.n_ratings)
        order = places[is_kept] if self.split == "random" else rng.permutation(ratings.n_users)
        return ratings if is_kept.all() else ratings.subset(is_kept), order % self.folds
