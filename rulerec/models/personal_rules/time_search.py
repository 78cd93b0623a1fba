"""Chooses WeightedNRR's penalty and time mix, by predicting the latest part of the training data from the rest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.csr import as_flags, with_values
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY
from rulerec.explain.counts import count_later
from rulerec.models.personal_rules.rule_weights import SEARCH_ITEMS, Regression, best_penalty, strengths_of
from rulerec.models.personal_rules.time_mix import TimeMix
from rulerec.models.personal_rules.time_terms import (
    ENOUGH_FOR_A_TREND,
    Demand,
    Sales,
    history_scale,
    order_shares,
    recency_factors,
)
from rulerec.models.ridge import Matrix, multiply
from rulerec.models.validation import Holdout, choose_penalty, mean_ndcg, sample_users

# The values that are tried, for lists of new items and then for lists with repeats.
_VALUES = {
    "trend": (0.0, 0.25, 0.5, 0.75, 1.0),
    "recency": (0.0, 0.25, 0.5, 0.75),
    "sequence": (0.0, 1.0),
    "demand": (0.0, 0.005, 0.015, 0.05, 0.15, 0.5),
}
_REPEAT_VALUES = (0.0, 0.12, 0.25, 0.5, 1.0, 2.0)

# Where the search starts. One hidden period is a noisy judge, so it moves a value only for a clear gain.
_START_FOR_LAST_DAYS = TimeMix(trend=0.25)
_START_FOR_LATEST_RATINGS = TimeMix(recency=0.5, sequence=1.0)
_START_FOR_REPEAT = 0.5
_CLEAR_GAIN = 1.01

_HIDDEN_DAYS = 30  # in a history of under four months, a quarter of it
_HIDDEN_SHARE = 0.2  # of each user's ratings, where users do not come back
_RETURNING_RATERS = 0.25  # the share of users who must come back in those days, in data with ratings
_ENOUGH_PEOPLE = 50  # to judge a mix by
_MOST_USERS = 2000

_RARE_REPEATS = 0.02  # of all purchases
_ENOUGH_PURCHASES = 1000  # to tell that they are rare


def choose(
    ratings: Ratings, penalty: float | None, min_count: int, progress: Progress
) -> tuple[float, TimeMix]:
    """The penalty, unless it is given, and the mix. The data must have times."""
    sales = Sales.of(ratings)
    repeat = _START_FOR_REPEAT if ratings.has_repeats else 0.0
    trial = _last_days(ratings, sales, min_count)
    start = _START_FOR_LAST_DAYS if trial else _START_FOR_LATEST_RATINGS
    trial = trial or _latest_ratings(ratings, min_count)
    if trial is None:
        return penalty or best_penalty(ratings, min_count, progress), TimeMix(repeat=repeat)

    mix = replace(start, repeat=repeat)
    names = list(_VALUES)
    if min(trial.demand.n_people, Demand.of(sales, ratings).n_people) < ENOUGH_FOR_A_TREND:
        mix = replace(mix, trend=0.0)
        names = ["recency", "sequence"]

    # Each setting in turn, twice over, since more recency or trend goes with a higher penalty.
    for _ in range(2):
        chosen = penalty or trial.best_penalty(mix, progress)
        for name in names:
            progress(0, 1)
            mix = _improved(mix, name, _VALUES[name], partial(trial.quality, chosen))
    if repeat and trial.has_repeats:
        mixes = [mix, *(replace(mix, repeat=value) for value in _REPEAT_VALUES)]
        mix = max(mixes, key=partial(trial.quality_with_repeats, chosen))
    return chosen, mix


def repeats_are_rare(ratings: Ratings) -> bool:
    """Whether many dated orders show that hardly anything is bought twice."""
    if ratings.kind != "likes" or not ratings.has_orders or ratings.time_span is None:
        return False
    n_purchases = ratings.orders.items.nnz
    return n_purchases >= _ENOUGH_PURCHASES and n_purchases - ratings.n_ratings < _RARE_REPEATS * n_purchases


def _improved(
    mix: TimeMix, name: str, values: tuple[float, ...], quality: Callable[[TimeMix], float]
) -> TimeMix:
    """The mix with the nearest of a setting's values that no other clearly beats."""
    qualities = {value: quality(replace(mix, **{name: value})) for value in values}
    good = [value for value in values if qualities[value] * _CLEAR_GAIN >= max(qualities.values())]
    nearest = min(good, key=lambda value: abs(value - getattr(mix, name)))
    return replace(mix, **{name: nearest})


def _last_days(ratings: Ratings, sales: Sales, min_count: int) -> _Trial | None:
    """Hide the last days, if enough users came back in them."""
    assert ratings.time_span is not None
    cut = ratings.now - min(_HIDDEN_DAYS * DAY, (ratings.now - ratings.time_span[0]) / 4)
    earlier = sales.take(np.flatnonzero(sales.times < cut))
    later = sales.take(np.flatnonzero(sales.times >= cut))
    returning = np.intersect1d(earlier.users, later.users)
    # Most people rate in one sitting. The few who come back later do not stand for them.
    least_share = 0 if ratings.kind == "likes" else _RETURNING_RATERS
    if len(returning) < max(_ENOUGH_PEOPLE, least_share * ratings.n_users):
        return None
    lines = later.items.tocoo()
    hidden = sparse.csr_array((lines.data, (later.users[lines.row], lines.col)), ratings.matrix.shape)
    return _Trial.of(Holdout(_as_of(ratings, cut), hidden, returning), earlier, min_count)


def _as_of(ratings: Ratings, moment: float) -> Ratings:
    """The entries from before a moment, each at its latest time by then. It is quicker than `Ratings.before`."""
    times = ratings.rows.times
    assert times is not None
    rows = np.flatnonzero((times < moment) & (ratings.entry_of_row >= 0))
    latest = np.full(ratings.n_ratings, -np.inf)
    np.maximum.at(latest, ratings.entry_of_row[rows], times[rows])
    return replace(ratings, kept_rows=None, timestamps=latest).subset(np.isfinite(latest))


def _latest_ratings(ratings: Ratings, min_count: int) -> _Trial | None:
    """Hide the latest ratings of some users, if enough have ratings from more than one moment."""
    assert ratings.timestamps is not None
    starts = ratings.matrix.indptr
    is_hidden = np.zeros(ratings.n_ratings, bool)
    for user in sample_users(np.flatnonzero(np.diff(starts) > 1), 2 * _MOST_USERS).tolist():
        own = slice(starts[user], starts[user + 1])
        later = count_later(ratings.timestamps[own])
        # Ratings of one moment stay together, and the earliest always stay.
        is_hidden[own] = (later < _HIDDEN_SHARE * len(later)) & (later < later.max())
    holdout = Holdout.hiding(replace(ratings, kept_rows=None), is_hidden)
    if len(holdout.users) < _ENOUGH_PEOPLE or holdout.train.time_span is None:
        return None
    return _Trial.of(holdout, Sales.of(holdout.train), min_count)


class _Trial:
    """A quick stand-in for the model, in which every rule fires and only the items most in demand take part.

    Its tables are some users × those items.
    """

    def __init__(self, holdout: Holdout, sales: Sales, demand: Demand, regression: Regression) -> None:
        train = holdout.train
        self.demand = demand
        self._sales = sales
        self._regression = regression
        self._items = regression.head
        self._users = sample_users(holdout.users, _MOST_USERS)

        # Each user's ratings: how strongly they fire, and how many came later.
        assert train.timestamps is not None
        entry_numbers = with_values(train.matrix, np.arange(train.n_ratings))
        self._rated = entry_numbers[self._users]
        self._strengths = strengths_of(train.is_like[self._rated.data])
        times = np.split(train.timestamps[self._rated.data], self._rated.indptr[1:-1])
        self._n_later = np.concatenate([count_later(own) for own in times])

        hidden = as_flags(holdout.hidden[self._users])
        seen = as_flags(self._rated)
        self._is_new = ~seen[:, self._items].toarray()
        self._is_wanted = hidden[:, self._items].toarray()
        self._n_wanted = np.diff(hidden.indptr)
        self._n_wanted_new = self._n_wanted - (hidden * seen).sum(axis=1)

        # The search asks for the same parts many times.
        self.quality = cache(self._quality)
        self._weights = cache(regression.head_weights)
        self._inputs = cache(self._inputs_at)
        self._rule_scores = cache(self._rule_scores_at)
        self._order_shares = cache(self._find_order_shares)

    @classmethod
    def of(cls, holdout: Holdout, sales: Sales, min_count: int) -> _Trial:
        """`sales` are those of the training part."""
        demand = Demand.of(sales, holdout.train)
        has_trends = demand.n_people >= ENOUGH_FOR_A_TREND
        in_demand = demand.ever * (1 + demand.trends) if has_trends else demand.ever
        return cls(holdout, sales, demand, Regression(holdout.train, min_count, SEARCH_ITEMS, in_demand))

    @property
    def has_repeats(self) -> bool:
        """Whether enough people's hidden purchases hold a repeat to judge by."""
        return int(np.count_nonzero(self._n_wanted > self._n_wanted_new)) >= _ENOUGH_PEOPLE

    def best_penalty(self, mix: TimeMix, progress: Progress) -> float:
        """The penalty that goes best with a mix."""
        return choose_penalty(lambda penalty: self.quality(penalty, mix), progress)[0]

    def _quality(self, penalty: float, mix: TimeMix) -> float:
        """The nDCG@10 of lists of new items."""
        scores = self._scores(penalty, mix)
        scores *= self._is_new
        return mean_ndcg(scores, self._is_wanted, self._n_wanted_new)

    def quality_with_repeats(self, penalty: float, mix: TimeMix) -> float:
        """The nDCG@10 of lists that may hold repeats."""
        scales = self._inputs(mix.recency)[1]
        scores = self._scores(penalty, mix)
        users, places, shares = self._order_shares()
        scores[users, places] += scales[users] * self.demand.repeat_terms(mix, shares, self._items[places])
        return mean_ndcg(scores, self._is_wanted, self._n_wanted)

    def _scores(self, penalty: float, mix: TimeMix) -> Matrix:
        trend_factors = self.demand.trends[self._items] ** mix.trend
        scores = self._rule_scores(penalty, mix.sequence, mix.recency) * trend_factors.astype(np.float32)
        if mix.demand:
            demand_terms = self.demand.demand_terms(mix)[self._items].astype(np.float32)
            scores += np.outer(self._inputs(mix.recency)[1], demand_terms)
        return scores

    def _rule_scores_at(self, penalty: float, sequence: float, recency: float) -> Matrix:
        return multiply(self._inputs(recency)[0], self._weights(penalty, sequence))

    def _inputs_at(self, recency: float) -> tuple[Matrix, Matrix]:
        """How strongly each rating fires, and each user's `history_scale`."""
        values = (self._strengths * recency_factors(self._n_later, recency)).astype(np.float32)
        strengths = with_values(self._rated, values)
        return strengths[:, self._items].toarray(), history_scale(strengths)

    def _find_order_shares(self) -> tuple[Ints, Ints, Floats]:
        """The cells of the table that a user has ordered, and the share of their orders that held the item."""
        orders = self._sales.items
        firsts = np.searchsorted(self._sales.users, self._users)
        ends = np.searchsorted(self._sales.users, self._users, "right")
        shares = np.array(
            [
                order_shares(orders.indptr[first : end + 1], orders.indices, orders.shape[1])[self._items]
                for first, end in zip(firsts, ends, strict=True)
            ]
        )
        users, places = np.nonzero(shares)
        return users, places, shares[users, places]
