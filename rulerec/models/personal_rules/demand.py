"""A forecast of how many people will take up each item next, learned from the data's own past.

Its clock counts likes and not days. So it fits items that age in hours as it does those that sell for years, and
neither a holiday nor a stray date can empty the recent past.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import optimize, sparse, special

from rulerec.core.arrays import Floats, Ints
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY
from rulerec.explain import terms
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.rule_weights import relative

_TICKS = 64  # to a period


class ItemStats(NamedTuple):
    """What the score knows of each item, beside the rules that lead to it."""

    size: Floats  # its fans, relative to those of an average like's item
    trend: Floats  # its share of the forecast, over its share of all fans
    forecast: Floats  # as a share of the top item's; 0 if nobody took it in the last period
    rebuy_rate: Floats  # the share of its orders that were not someone's first of it

    @classmethod
    def of(cls, ratings: Ratings, demand: Demand | None) -> ItemStats:
        """Without a `demand`, no item is in or out of fashion."""
        fans = ratings.like_counts
        if demand is None:
            ones = np.ones(len(fans))
            return cls(relative(fans), ones, 0 * ones, ones)
        shares = fans + demand.config.count_prior
        trend = demand.forecast / (shares / shares.sum())
        forecast = np.where(demand.recent > 0, demand.forecast / demand.forecast.max(), 0)
        # A rarely sold item is drawn towards 2 in 10.
        return cls(relative(fans), trend, forecast, (demand.ever - fans + 2) / (demand.ever + 10))

    def take(self, items: Ints) -> ItemStats:
        """Those of some items."""
        return ItemStats._make(column[items] for column in self)


class Trend(NamedTuple):
    """How an item's trend scales the rules that lead to it, and the counts behind that."""

    factor: float
    days: int
    recent_count: int  # orders that held it in the last `days`; in data without orders, its likes
    recent_total: int  # all orders, or likes, of those days
    overall_count: int
    overall_total: int


class Demand:
    """Each item's orders over time or, where the data has no orders, its likes. The data must have dated likes."""

    def __init__(self, ratings: Ratings, config: Config) -> None:
        self.config = config
        self._in_orders = ratings.has_orders
        users, items, times, order_times = _sales(ratings)
        times[~(times < ratings.now)] = -np.inf  # undated and stray ones are the oldest

        # Tick t ends at the moment after which t ticks' worth of sales came. The sales of one moment stay together.
        dated = np.sort(times[np.isfinite(times)])
        shares_later = np.arange(0, 1, config.period / _TICKS)
        self._tick_ends = dated[::-1][(shares_later * len(dated)).astype(np.int64)]
        ticks = np.searchsorted(-self._tick_ends, -times, "left").astype(np.int32)

        def by_tick(which: np.ndarray) -> sparse.csr_array:
            shape = ratings.n_items, len(self._tick_ends) + 1
            return sparse.csr_array((np.ones(which.sum(), np.float32), (items[which], ticks[which])), shape)

        is_first = np.ones(len(items), bool)
        if len(items) > ratings.likes.nnz:
            is_first[:] = False
            is_first[np.unique(users * np.int64(ratings.n_items) + items, return_index=True)[1]] = True
        self._sales = by_tick(np.ones(len(items), bool))
        self._firsts = by_tick(is_first)

        self.days = int(np.ceil((ratings.now - self.start_of(1)) / DAY))
        since = ratings.now - self.days * DAY
        self.recent = np.bincount(items[times >= since], minlength=ratings.n_items)
        self.ever = np.bincount(items, minlength=ratings.n_items)
        self.n_recent = int(np.count_nonzero((order_times >= since) & (order_times < ratings.now)))
        self.n_ever = len(order_times)

    def start_of(self, periods: int) -> float:
        """The moment at which the last so many periods began."""
        return float(self._tick_ends[min(periods * _TICKS, len(self._tick_ends) - 1)])

    def trend(self, item: int, factor: float) -> Trend:
        """An item's counts."""
        return Trend(
            factor, self.days, int(self.recent[item]), self.n_recent, int(self.ever[item]), self.n_ever
        )

    def term(self, item: int, contribution: float) -> terms.Demand:
        """An item's term for being in demand."""
        return terms.Demand(
            contribution,
            days=self.days,
            recent=int(self.recent[item]),
            recent_total=self.n_recent,
            ever=int(self.ever[item]),
            ever_total=self.n_ever,
            in_orders=self._in_orders,
        )

    @cached_property
    def forecast(self) -> Floats:
        """Each item's share of the next period's new likes: a product of powers of its counts."""
        return special.softmax(self._log_counts(0) @ self._powers())

    def _log_counts(self, tick: int) -> Floats:
        """Items × counts as they stood at a tick: sales at each half-life, all sales, and fans."""
        ages = np.arange(self._sales.shape[1])[:, None] - tick
        fading = 0.5 ** (ages.clip(0) / _TICKS / np.array([*self.config.half_lives, np.inf])) * (ages >= 0)
        return np.log(np.hstack([self._sales @ fading, self._firsts @ (ages >= 0)]) + self.config.count_prior)

    def _powers(self) -> Floats:
        """Those under which what came after some earlier moments was most likely."""
        config = self.config
        cuts = []
        for cut in range(config.forecast_cuts):
            tick = _TICKS + cut * _TICKS // 2
            log_counts = self._log_counts(tick)
            is_known = log_counts[:, -1] > np.log(config.count_prior + 0.5)
            came = self._firsts[:, tick - _TICKS : tick].sum(axis=1)[is_known]
            if came.any():
                cuts.append((log_counts[is_known], came / came.sum()))
        start = np.append(np.full(len(config.half_lives), 1 / len(config.half_lives)), [0, 0])

        def loss(powers: Floats) -> tuple[float, Floats]:
            total = config.forecast_pull * ((powers - start) ** 2).sum()
            slopes = 2 * config.forecast_pull * (powers - start)
            for log_counts, came in cuts:
                log_shares = special.log_softmax(log_counts @ powers)
                total -= came @ log_shares / len(cuts)
                slopes += (np.exp(log_shares) - came) @ log_counts / len(cuts)
            return total, slopes

        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x


def demand_of(ratings: Ratings, config: Config) -> Demand | None:
    """The data's demand, or None if it has no dated likes."""
    if ratings.timestamps is None or not (ratings.timestamps[ratings.is_like] < ratings.now).any():
        return None
    return ratings.derived.get((Demand, config), lambda: Demand(ratings, config))


def _sales(ratings: Ratings) -> tuple[Ints, Ints, Floats, Floats]:
    """The user, item and time of each line of an order, each user's oldest first; and the time of each order."""
    if ratings.has_orders:
        orders = ratings.orders
        sizes = np.diff(orders.items.indptr)
        return (
            np.repeat(orders.users, sizes),
            orders.items.indices,
            np.repeat(orders.times, sizes),
            orders.times,
        )
    assert ratings.timestamps is not None
    times = ratings.timestamps[ratings.is_like]
    return ratings.entry_users[ratings.is_like], ratings.likes.indices, times.copy(), times
