"""The data cut at a moment: what a model may learn from, and what people went on to do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import as_flags, keep_entries, row
from rulerec.core.errors import DataError
from rulerec.core.messages import Message, Setting
from rulerec.data.ids import positions_of
from rulerec.data.likes import reaches
from rulerec.data.matrix import tally
from rulerec.data.ratings import Ratings
from rulerec.data.rows import Rows
from rulerec.data.times import DAY, are_dates
from rulerec.models.validation import hits_among, ndcg

_N_DATES = 3


def obstacle(ratings: Ratings, days: int = 30) -> Message | None:
    """Why this data cannot be backtested on so many days, if it cannot."""
    reason = without_history(ratings)
    if reason:
        return reason
    first, last = first_and_last_day(ratings)
    if last + 1 - first < 2 * days:
        return Message(
            f"The history is too short for a backtest: it covers {last + 1 - first:,} of the {2 * days} days "
            f"that it takes to learn from {days} and judge on {days}. Lower ",
            Setting("days"),
            ", or evaluate on a random split.",
        )
    return None


def usual_dates(ratings: Ratings, days: int = 30) -> list[float]:
    """Up to three midnights, latest first: 1, 3 and 5 times `days` before the end of the data."""
    reason = obstacle(ratings, days)
    if reason:
        raise DataError(reason)
    _, last = first_and_last_day(ratings)
    return dates_back_from(ratings, float((last + 1 - days) * DAY), days)


def dates_back_from(ratings: Ratings, at: float, days: int) -> list[float]:
    """`at` and up to two earlier moments, twice `days` apart, that have `days` of history before them."""
    first, _ = first_and_last_day(ratings)
    earlier = [at - 2 * step * days * DAY for step in range(1, _N_DATES)]
    return [at, *(moment for moment in earlier if moment >= (first + days) * DAY)]


def without_history(ratings: Ratings) -> Message | None:
    """Why this data cannot be backtested on any days, if it cannot."""
    if ratings.time_span is None:
        return Message(
            "This data has no dates, so it cannot be backtested, only evaluated on a random split."
        )
    if not are_dates(*ratings.time_span):
        return Message(
            "The times of this data are not seconds since 1970, so it has no dates to backtest on. "
            "Convert them to dates, or evaluate it on a random split."
        )
    if not ratings.has_users:
        return Message(
            "This data has baskets but no customers, so a backtest cannot follow anyone from one day to the "
            "next. It can only be evaluated on a random split."
        )
    return None


def first_and_last_day(ratings: Ratings) -> tuple[int, int]:
    """The days on which dated data starts and ends, counted from 1970. Stray later dates do not count."""
    assert ratings.time_span is not None
    return int(ratings.time_span[0] // DAY), int((ratings.now - 1) // DAY)


class Outcomes(NamedTuple):
    """How one model's lists fared, with a value for each user judged."""

    hit: Floats  # 1 if they liked something on their list
    ndcg: Floats
    served: Floats  # 1 if they had a list
    revenue: Floats | None  # their net spend on listed items


@dataclass(frozen=True, eq=False)
class Cut:
    """Users and items are positions on the axes of `ratings.rows`, which hold those of both sides of the cut."""

    ratings: Ratings
    at: float
    days: int

    def __post_init__(self) -> None:
        reason = without_history(self.ratings)
        if reason:
            raise DataError(reason)

    @cached_property
    def train(self) -> Ratings:
        """All that a model may see."""
        return self.ratings.before(self.at)

    @cached_property
    def in_train(self) -> Ints:
        """Each user's position in `train`, or -1."""
        return positions_of(self._later.users.ids, self.train.user_ids)

    def users(self, repeats: bool) -> Ints:
        """Those who can be judged: they have rows before the cut, and a like after it."""
        return np.flatnonzero(self._has_earlier_rows & (np.diff(self._wanted(repeats).indptr) > 0))

    def outcomes(self, users: Ints, lists: list[Ints], repeats: bool, n: int) -> Outcomes:
        """Judge the users' lists, whose items are positions in `train`."""
        wanted = self._wanted(repeats)
        lists = [self._train_items[items] for items in lists]
        gains = []
        for user, items in zip(users, lists, strict=True):
            liked = row(wanted, user)
            gains.append(ndcg(hits_among(items, liked), len(liked), n))
        lengths = np.array([len(items) for items in lists])
        revenue = None
        if self._spend is not None:
            indptr = np.append(0, np.cumsum(lengths))
            shape = len(users), wanted.shape[1]
            listed = sparse.csr_array((np.ones(indptr[-1]), np.concatenate(lists), indptr), shape)
            revenue = (listed * self._spend[users]).sum(axis=1)
        return Outcomes(np.sign(gains), np.array(gains), np.sign(lengths), revenue)

    @cached_property
    def _has_earlier_rows(self) -> Flags:
        return self.ratings.rows.during(end=self.at).users.used

    @cached_property
    def _later(self) -> Rows:
        """The users' rows of the days that are judged."""
        rows = self.ratings.rows.during(self.at, self.at + self.days * DAY)
        return rows.take(rows.users.codes >= 0)

    @cached_property
    def _train_items(self) -> Ints:
        """The position here of each item of `train`."""
        return positions_of(self.train.item_ids, self._later.items.ids)

    def _wanted(self, repeats: bool) -> sparse.csr_array:
        return self._likes if repeats else self._new_likes

    @cached_property
    def _likes(self) -> sparse.csr_array:
        """The likes of those days. A rating is judged by the threshold that its user had before them."""
        later = tally(self._later, self.ratings.min_quantity).matrix
        if "rating" not in self._later.numbers:
            return later
        thresholds = np.append(self.train.thresholds, np.nan)[self.in_train]
        return keep_entries(later, reaches(later.data, np.repeat(thresholds, np.diff(later.indptr))))

    @cached_property
    def _new_likes(self) -> sparse.csr_array:
        """True for those of the likes that their user had not rated or bought before."""
        likes, train = self._likes, self.train
        train_users = positions_of(train.user_ids, self._later.users.ids)
        entries = train_users[train.entry_users], self._train_items[train.matrix.indices]
        earlier = sparse.csr_array((np.ones(train.n_ratings, bool), entries), likes.shape)
        return as_flags(likes) > earlier

    @cached_property
    def _spend(self) -> sparse.csr_array | None:
        """Users × items: the money spent in those days, less returns."""
        rows = self._later
        if rows.spend is None:
            return None
        return sparse.csr_array((rows.spend, (rows.users.codes, rows.items.codes)), self._likes.shape)
