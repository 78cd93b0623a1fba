"""Train and test: one fold, the three ways to make one, and the one measure of a list.

Models use these to choose their settings inside `fit`, and `evaluate` and `backtest` use them to judge models.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.core.csr import keep_entries, row
from rulerec.data.ids import positions_of
from rulerec.data.likes import reaches
from rulerec.data.matrix import tally
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY

LIST_LENGTH = 10

_LATEST_SHARE = 0.25
_VALIDATION_SHARE = 0.2
_MOST_VALIDATED = 3000  # users


@dataclass(frozen=True, eq=False)
class Fold:
    """Ratings to learn from, and those that were held out. Postage and fees are on no list, so `test` lacks them.

    Users and items are positions in `train`. After a cut by date, `test` has further columns for the items that
    only came later, and further rows for those who had returned all that they bought. No model knows either.
    """

    train: Ratings
    test: sparse.csr_array
    spend: sparse.csr_array | None = None  # on the axes of `test`: the money spent after a cut, less returns

    @cached_property
    def liked(self) -> sparse.csr_array:
        """The held-out likes, judged by the training threshold. Without one, a user has none."""
        train = self.train
        fixed = train.fixed_threshold
        thresholds = np.full(self.test.shape[0], np.nan if fixed is None else fixed)
        has_ratings = np.flatnonzero(np.diff(train.matrix.indptr))
        thresholds[has_ratings] = train.thresholds[has_ratings]
        is_like = reaches(self.test.data, np.repeat(thresholds, np.diff(self.test.indptr)))
        return keep_entries(self.test, is_like)

    @cached_property
    def users(self) -> Ints:
        """Those with a held-out like: the users on whom a model can be judged."""
        return np.flatnonzero(np.diff(self.liked.indptr))

    @cached_property
    def without_repeats(self) -> Fold:
        """The same fold, where only what is new to a user counts."""
        n_items = self.test.shape[1]
        is_repeat = np.isin(
            _cells(self.test, n_items), _cells(self.train.matrix, n_items), assume_unique=True
        )
        return replace(self, test=keep_entries(self.test, ~is_repeat))

    def liked_by(self, user: int) -> Ints:
        """One user's held-out likes."""
        return row(self.liked, user)

    def n_liked(self, users: Ints) -> Ints:
        """How many held-out likes each of the users has."""
        return np.diff(self.liked.indptr)[users]

    def hits(self, users: Ints, lists: Ints) -> Flags:
        """Which places of the users' lists hold a held-out like. `lists` is as `padded` gives it."""
        n_items = self.test.shape[1]
        cells = users.astype(np.int64)[:, None] * n_items + lists
        return np.isin(cells, _cells(self.liked, n_items)) & (lists >= 0)

    def ndcg(self, users: Ints, lists: Ints) -> Floats:
        """The nDCG of each user's list."""
        return ndcg(self.hits(users, lists), self.n_liked(users))


def ndcg(hits: Flags, n_liked: Ints) -> Floats:
    """For each row of users × ranks: its hits, discounted by rank, over those of the best possible list."""
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    best = np.cumsum(gains)[np.clip(n_liked, 1, len(gains)) - 1]
    return hits @ gains / best


def padded(lists: Sequence[Ints], n: int = LIST_LENGTH) -> Ints:
    """Lists of up to n items as one table, with a row for each and -1 in the empty places."""
    table = np.full((len(lists), n), -1, np.int64)
    for places, items in zip(table, lists, strict=True):
        places[: len(items)] = items
    return table


def top_lists(scores: np.ndarray, items: Ints, n: int = LIST_LENGTH) -> Ints:
    """The padded lists that a table of users × `items` gives. Only scores above 0 count. This overwrites `scores`."""
    users = np.arange(len(scores))
    table = np.full((len(users), n), -1, np.int64)
    for rank in range(min(n, len(items))):
        best = scores.argmax(axis=1)
        table[:, rank] = np.where(scores[users, best] > 0, items[best], -1)
        scores[users, best] = 0
    return table


def sample_users(users: Ints, most: int | None) -> Ints:
    """Up to so many of the users, or all for None. They are in order, and the same each time."""
    return np.sort(np.random.default_rng(0).permutation(users)[:most])


# ---- The three splitters


def split_at_random(ratings: Ratings) -> Fold:
    """Hold out a random fifth of the ratings of up to 3,000 users, the same each time."""
    random = np.random.default_rng(0)
    lengths = np.diff(ratings.matrix.indptr)
    is_asked = np.zeros(ratings.n_users, bool)
    is_asked[random.permutation(np.flatnonzero(lengths > 1))[:_MOST_VALIDATED]] = True
    is_held = np.repeat(is_asked, lengths)
    is_held[is_held] = random.random(is_held.sum()) < _VALIDATION_SHARE
    return holding_out(ratings, is_held)


def split_latest(ratings: Ratings, users: Ints) -> Fold:
    """Hold out the latest quarter of these users' ratings. Those of one moment stay together, and undated ones stay."""
    times = ratings.timestamps
    assert times is not None
    owners = ratings.entry_users
    dated = np.flatnonzero(np.isin(owners, users) & ~np.isnan(times))
    dated = dated[np.lexsort((times[dated], owners[dated]))]
    counts = np.bincount(owners[dated], minlength=ratings.n_users)
    n_held_out = np.minimum(np.ceil(_LATEST_SHARE * counts).astype(np.int64), counts - 1)
    last_learned = np.cumsum(counts) - 1 - n_held_out  # each user's, as a place in `dated`
    is_held = np.zeros(ratings.n_ratings, bool)
    is_held[dated] = times[dated] > times[dated[last_learned[owners[dated]]]]
    return holding_out(ratings, is_held)


def split_at_date(ratings: Ratings, at: float, days: float) -> Fold:
    """Learn from the rows before a moment, and hold out what the users of those rows did in the next days."""
    train, rows = ratings.before(at), ratings.rows
    earlier_users = rows.users.ids[rows.during(end=at).users.used]
    later = rows.during(at, at + days * DAY)
    users = later.users.on(_followed_by(train.user_ids, earlier_users))
    items = later.items.on(_followed_by(train.item_ids, rows.items.ids))
    is_fee = later.items.on(ratings.item_ids[ratings.fees]).codes >= 0
    later = replace(later, users=users, items=items, catalog=None).take((users.codes >= 0) & ~is_fee)
    test = tally(later, ratings.min_quantity).matrix
    if later.spend is None:
        return Fold(train, test)
    return Fold(
        train, test, sparse.csr_array((later.spend, (later.users.codes, later.items.codes)), test.shape)
    )


def holding_out(ratings: Ratings, is_held: Flags) -> Fold:
    """The fold that holds out the flagged entries of `ratings.matrix`."""
    is_fee = ratings.fees[ratings.matrix.indices]
    return Fold(ratings.subset(~is_held), keep_entries(ratings.matrix, is_held & ~is_fee))


def _followed_by(ids: Objects, others: Objects) -> Objects:
    """The ids, and then those of the others that they lack."""
    return np.concatenate([ids, others[positions_of(others, ids) < 0]])


def _cells(matrix: sparse.csr_array, n_items: int) -> Ints:
    """The user and the item of each entry as one number."""
    users = np.repeat(np.arange(matrix.shape[0], dtype=np.int64), np.diff(matrix.indptr))
    return users * n_items + matrix.indices
