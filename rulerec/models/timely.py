"""What shops do today, and so what any method has to beat: recent best sellers, and buying again."""

from dataclasses import dataclass

import numpy as np

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.parallel import Progress
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY
from rulerec.explain import counts
from rulerec.explain.terms import Demand, Term
from rulerec.models.base import Recommender, Traits

ENOUGH_PEOPLE = 50  # a trend among fewer is the taste of a handful

_ORDER_FADING = 0.95  # each order counts this much of the next one
_TIE_BREAK = 1e-6  # the most that popularity adds to a score of BuyAgain, as a share of it


@dataclass(eq=False)
class Trending(Recommender):
    """Recent best sellers: an item's score is its number of orders, or of likes, in the last days.

    `days` count back from the end of the data. If fewer than 50 people were active in that time, it is doubled
    until they are; the days in use are `days_`. On data without dates, it counts everything.

    Examples
    --------
    >>> lines = pd.DataFrame({"user_id": range(110), "item_id": ["tea"] * 60 + ["jam"] * 50})
    >>> lines["timestamp"] = pd.to_datetime(["2024-01-01"] * 60 + ["2024-03-01"] * 50)
    >>> model = rr.Trending().fit(rr.Ratings.from_frame(lines))
    >>> model.recommend(model.ratings.profile())["title"].tolist()
    ['jam']
    """

    days: int = 14

    traits = Traits(repeats=True, personal=False)

    def __post_init__(self) -> None:
        check_count("days", self.days)

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        orders = ratings.orders
        self.days_, is_recent = _recent_orders(ratings, self.days)
        self._recent = is_recent @ orders.items
        self._ever = orders.items.sum(axis=0)
        # Shares are of all orders where there are orders, and else of all likes.
        self._in_orders = ratings.has_orders or not ratings.has_users
        self._n_recent = int(is_recent.sum() if self._in_orders else self._recent.sum())
        self._n_ever = int(len(is_recent) if self._in_orders else self._ever.sum())

    def _scores(self, profile: Profile) -> Floats:
        return self._recent.copy()

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        count = int(self._recent[item])
        if not count:
            return []
        if self.days_ is None:
            return [counts.overall(self.ratings, item, float(count))]
        term = Demand(
            float(count),
            days=self.days_,
            recent=count,
            recent_total=self._n_recent,
            ever=int(self._ever[item]),
            ever_total=self._n_ever,
            in_orders=self._in_orders,
        )
        return [term]

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats]:
        return self._scores(profile), self._scores(profile)


def _recent_orders(ratings: Ratings, days: int) -> tuple[int | None, Flags]:
    """The days that take in enough people, or None without dates, and which orders fall in them."""
    orders = ratings.orders
    if ratings.time_span is None:
        return None, np.ones(len(orders.times), bool)
    while True:
        start = ratings.now - days * DAY
        is_recent = (orders.times >= start) & (orders.times < ratings.now)
        if start <= ratings.time_span[0] or len(np.unique(orders.users[is_recent])) >= ENOUGH_PEOPLE:
            return days, is_recent
        days *= 2


@dataclass(eq=False)
class BuyAgain(Recommender):
    """What someone has bought before: an item's score is the share of their orders that held it.

    Each order counts 0.95 of the next one, and of two equal items the more popular comes first. Likes added
    by hand form the newest order. Unlike the other models, it lists repeats by default.

    Examples
    --------
    >>> lines = pd.DataFrame({"user_id": "ann", "order_id": [1, 1, 2], "item_id": ["jam", "tea", "tea"]})
    >>> rr.BuyAgain().fit(rr.Ratings.from_frame(lines)).recommend("ann")["title"].tolist()
    ['tea', 'jam']
    """

    traits = Traits(repeats=True)
    _repeats = True

    def _scores(self, profile: Profile) -> Floats:
        held, n_orders = faded_orders(profile)
        return held / n_orders * (1 + _TIE_BREAK * self.ratings.like_counts / self.ratings.n_users)

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        score = float(self._scores(profile)[item])
        return [counts.repeat(profile, item, score)] if score else []

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        return (profile.liked[:, None] == items) * self._scores(profile)[items]


def faded_orders(profile: Profile) -> tuple[Floats, float]:
    """How many of someone's orders held each item, and how many there are, with later orders counting more."""
    orders = profile.orders
    weights = _ORDER_FADING ** np.arange(orders.shape[0])[::-1]
    held = np.bincount(orders.indices, np.repeat(weights, np.diff(orders.indptr)), orders.shape[1])
    return held.astype(np.float64, copy=False), float(weights.sum()) or 1.0
