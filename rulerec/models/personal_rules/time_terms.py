"""What WeightedNRR reads from times: how recent a rating is, what is in demand, and what gets bought again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY
from rulerec.explain import counts
from rulerec.explain.evidence import Row
from rulerec.models.personal_rules.time_mix import TimeMix

ENOUGH_FOR_A_TREND = 50  # people. A trend among fewer is the taste of a handful.

_RECENT_DAYS = 14  # in a history of under eight weeks, a quarter of it
_TREND_PRIOR = 0.5  # orders added to both sides of a trend's ratio, so that one order makes no trend

_ORDER_DECAY = 0.95  # each order counts this much of the next one
_ORDER_SHARE_EXPONENT = 0.7
_REPEAT_TREND_SHARE = 0.25  # a trend moves habits less than it moves new purchases


def recency_factors(n_later: Ints, exponent: float) -> Floats:
    """What ratings count, given how many of the same person's came later."""
    return (1.0 + n_later) ** -exponent


def history_scale(strengths: Floats | sparse.csr_array) -> Any:
    """Rules add up to more for someone with more ratings. The other terms grow by this, to keep their proportion."""
    return np.sqrt(strengths.sum(axis=-1))


def order_shares(starts: Ints, items: Ints, n_items: int) -> Floats:
    """For each item, the share of one person's orders that held it, with later orders counting more.

    Their orders come oldest first, and order i holds `items[starts[i]:starts[i + 1]]`.
    """
    weights = _ORDER_DECAY ** np.arange(len(starts) - 1)[::-1]
    held = np.bincount(items[starts[0] : starts[-1]], np.repeat(weights, np.diff(starts)), n_items)
    return held / (weights.sum() or 1)


class Sales(NamedTuple):
    """Everyone's orders or, where the data has none, each like as an order of its own."""

    items: sparse.csr_array  # orders × items
    times: Floats
    users: Ints  # ascending. In data with orders, each user's come oldest first.

    @classmethod
    def of(cls, ratings: Ratings) -> Sales:
        """From data with times."""
        if ratings.has_orders:
            return cls(ratings.orders.items, ratings.orders.times, ratings.orders.users)
        assert ratings.timestamps is not None
        likes = ratings.likes
        one_each = np.arange(likes.nnz + 1, dtype=np.int32)
        items = sparse.csr_array((likes.data, likes.indices, one_each), (likes.nnz, ratings.n_items))
        return cls(items, ratings.timestamps[ratings.is_like], ratings.entry_users[ratings.is_like])

    def take(self, orders: Ints) -> Sales:
        """Some of the orders."""
        return Sales(self.items[orders], self.times[orders], self.users[orders])


class Trend(NamedTuple):
    """How an item's recent demand scales the rules that lead to it, and the counts behind that."""

    factor: float
    days: int
    recent_count: int  # orders that held it in the last `days`; in data without orders, its likes
    recent_total: int  # all orders, or likes, of those days
    overall_count: int
    overall_total: int


@dataclass(frozen=True, eq=False)
class Demand:
    """What was ordered lately, beside what was ordered ever. The arrays have an entry for each item."""

    days: int  # what "lately" means
    n_people: int  # who ordered lately
    n_recent: int  # orders
    n_ever: int
    recent: Floats  # orders that held the item
    ever: Floats
    trends: Floats  # the item's share of orders that fade with age, over its share of all
    rebuy_rates: Floats  # the share of the item's orders that were not someone's first of it

    @classmethod
    def of(cls, sales: Sales, ratings: Ratings) -> Demand:
        """As of the end of `ratings`, which these sales make up."""
        assert ratings.time_span is not None
        days = int(np.clip((ratings.now - ratings.time_span[0]) / DAY / 4, 1, _RECENT_DAYS))
        ages = np.nan_to_num((ratings.now - sales.times) / DAY, nan=np.inf)
        ages[ages < 0] = np.inf  # a stray date in the future is as good as none
        is_recent = ages <= days
        ever = sales.items.sum(axis=0)

        faded = 0.5 ** (ages / (days / 2)) @ sales.items
        expected = ever * faded.sum() / max(ever.sum(), 1)
        return cls(
            days=days,
            n_people=len(np.unique(sales.users[is_recent])),
            n_recent=int(is_recent.sum()),
            n_ever=len(ages),
            recent=is_recent @ sales.items,
            ever=ever,
            trends=(faded + _TREND_PRIOR) / (expected + _TREND_PRIOR),
            # A rarely sold item is drawn towards 2 in 10.
            rebuy_rates=(np.maximum(ever - ratings.like_counts, 0) + 2) / (ever + 10),
        )

    def trend(self, mix: TimeMix, item: int) -> Trend:
        """One item's trend."""
        factor = float(self.trends[item] ** mix.trend)
        recent, ever = int(self.recent[item]), int(self.ever[item])
        return Trend(factor, self.days, recent, self.n_recent, ever, self.n_ever)

    def demand_terms(self, mix: TimeMix) -> Floats:
        """Each item's term for being in demand, before the `history_scale`."""
        return mix.demand * self.recent / max(self.recent.max(), 1)

    def repeat_terms(self, mix: TimeMix, shares: Floats, items: Ints) -> Floats:
        """These items' terms for being bought again, given their `order_shares`, before the `history_scale`."""
        by_item = np.sqrt(self.rebuy_rates[items]) * self.trends[items] ** (_REPEAT_TREND_SHARE * mix.trend)
        return mix.repeat * shares**_ORDER_SHARE_EXPONENT * by_item


@dataclass(frozen=True, eq=False)
class TimeTerms:
    """One person's terms that are no rules: a score for each item's demand, and one for buying it again."""

    profile: Profile
    demand: Demand
    for_demand: Floats
    for_repeats: Floats

    @classmethod
    def of(
        cls, profile: Profile, strengths: Floats, demand: Demand, mix: TimeMix, repeats: bool
    ) -> TimeTerms:
        """`strengths` are those with which the person's ratings fire their rules."""
        scale = history_scale(strengths)
        for_repeats = np.zeros(profile.ratings.n_items)
        if repeats and mix.repeat:
            orders, liked = profile.orders, profile.liked
            shares = order_shares(orders.indptr, orders.indices, len(for_repeats))
            for_repeats[liked] = scale * demand.repeat_terms(mix, shares[liked], liked)
        return cls(profile, demand, scale * demand.demand_terms(mix), for_repeats)

    @property
    def nbytes(self) -> int:
        """The memory that they take in a cache."""
        return self.for_demand.nbytes + self.for_repeats.nbytes

    def rows(self, item: int) -> list[Row]:
        """The evidence for an item's terms."""
        rows = []
        if self.for_repeats[item]:
            rows.append(counts.repeat(self.profile, item, float(self.for_repeats[item])))
        if self.for_demand[item]:
            demand = self.demand
            recent = int(demand.recent[item]), demand.n_recent
            ever = int(demand.ever[item]), demand.n_ever
            in_orders = self.profile.ratings.has_orders
            rows.append(counts.trend(float(self.for_demand[item]), demand.days, recent, ever, in_orders))
        return rows
