"""The score of Personal rules, whole. Lists, explanations and validation all take it from here.

    score(y) = factor(y) × Σ f[x] × (weight[x, y] + neighbors × support[x, y])  +  demand(y)  +  repeat(y)

The sum runs over the rules "x ⇒ y" that fire: the person rated x, and `min_count` of their neighbors like both.

    f[x]           1 for a like and less for a dislike, × (1 + the person's later ratings) ** -recency
    weight[x, y]   learned from everyone, in `rule_weights`
    support[x, y]  the neighbors who like both, damped for popular items, on the scale of this person's weights
    factor(y)      y's trend ** trend, and × familiar if the person has y
    demand(y)      demand × √Σf × y's forecast
    repeat(y)      repeat × √Σf × a product of powers of the person's habit and of y, in lists with repeats

Every term is a product of powers of the numbers in a `Mix`, which is what lets `learning` fit them all at once.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Floats, Ints
from rulerec.data.profile import Profile
from rulerec.data.times import DAY
from rulerec.explain.counts import count_later
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.demand import ItemStats
from rulerec.models.personal_rules.firing import Firing
from rulerec.models.personal_rules.rule_weights import RuleWeights
from rulerec.models.timely import faded_orders


@dataclass(frozen=True)
class Mix:
    """The numbers that are learned for each data set. The defaults hold where there is too little to learn from."""

    # Those of a `TimeMix`
    recency: float = 0.0
    sequence: float = 0.0
    trend: float = 0.0
    demand: float = 0.0
    repeat: float = 0.0

    neighbors: float = 0.4  # how much the neighbors' support counts, where the weights count 1
    familiar: float = 1.0  # multiplies the rules towards an item that the person has

    # The powers in a repeat's term
    by_count: float = 0.0
    by_share: float = 0.7
    by_days: float = 0.0
    by_rebuying: float = 0.5
    by_trend: float = 0.25
    by_size: float = 0.0

    @property
    def uses_demand(self) -> bool:
        """Whether any term asks how items sell over time."""
        return bool(self.trend or self.demand or self.repeat)


class Sums(NamedTuple):
    """The rules that fire for one person, added up."""

    recency: Floats  # for each rated item, what its age leaves of it
    strengths: Floats  # for each rated item, f
    per_neighbor: Floats  # for each rated item, f × one neighbor's support, before the right side's damping
    weights: Floats  # for every item, Σ f × weight
    support: Floats  # for every item, Σ f × support

    @classmethod
    def of(cls, firing: Firing, rules: RuleWeights, recency_power: float, config: Config) -> Sums:
        """`recency_power` is the `recency` of a mix."""
        profile = firing.profile
        recency = np.ones(len(profile.items))
        if recency_power and profile.times is not None:
            recency = (1.0 + count_later(profile.times)) ** -recency_power
        strengths = recency * np.where(profile.is_like, 1.0, config.dislike_strength)
        per_neighbor = strengths * rules.damping[profile.items]
        weights, support = firing.add_up(rules, strengths, per_neighbor)
        support = support * rules.damping

        # Counts of neighbors have no scale of their own. Giving them that of the weights, over the items that
        # are new to the person, lets `neighbors` mean the same for any data, history and neighborhood.
        support_length = _length(support, profile.items)
        scale = _length(np.maximum(weights, 0), profile.items) / support_length if support_length else 0.0
        return cls(recency, strengths, scale * per_neighbor, weights, scale * support)


def _length(scores: Floats, without: Ints) -> float:
    others = scores.copy()
    others[without] = 0
    return float(others.dot(others)) ** 0.5


class Habits(NamedTuple):
    """How someone has ordered the items that they like."""

    items: Ints
    orders: Floats  # their orders that held it, the older ones faded
    share: Floats  # those over all their orders
    days: Floats  # since they last took it

    @classmethod
    def of(cls, profile: Profile) -> Habits:
        """Without times, everything was taken just now."""
        counts, n_orders = faded_orders(profile)
        liked = profile.liked
        days = np.zeros(len(liked))
        if profile.times is not None and profile.ratings.time_span is not None:
            times = np.nan_to_num(profile.times[profile.is_like], nan=profile.ratings.time_span[0])
            days = np.maximum(profile.ratings.now - times, 0) / DAY
        counts = np.maximum(counts[liked], 1e-9)  # thousands of orders fade to 0, which has no negative power
        return cls(liked, counts, counts / n_orders, days)


class Terms(NamedTuple):
    """The four parts of each item's score."""

    weights: Floats
    neighbors: Floats
    demand: Floats
    repeats: Floats

    def total(self) -> Floats:
        """The scores."""
        return self.weights + self.neighbors + self.demand + self.repeats


@dataclass(frozen=True, eq=False)
class Formula:
    """A mix, applied to some items: all of them when serving, and many people's candidates when learning."""

    mix: Mix
    items: ItemStats

    @cached_property
    def factors(self) -> Floats:
        """What the rules towards each item are multiplied by, for someone to whom it is new."""
        return self.items.trend**self.mix.trend

    def factors_given(self, habits: Habits | None) -> Floats:
        """The same for someone with these habits. Rules lead too strongly to the items they were learned from."""
        if habits is None:
            return self.factors
        factors = self.factors.copy()
        factors[habits.items] *= self.mix.familiar
        return factors

    def rule_terms(self, factors: Floats, weights: Floats, support: Floats) -> tuple[Floats, Floats]:
        """The two parts of single rules, or of sums over rules, given the factors of their right sides."""
        return factors * weights, factors * self.mix.neighbors * support

    def terms(
        self, weights: Floats, support: Floats, history: Floats | float, habits: Habits | None
    ) -> Terms:
        """`weights` and `support` are those of `Sums`, and `history` is Σf. Without `habits`, nothing is a repeat."""
        mix = self.mix
        factors = self.factors_given(habits)
        # Rules add up to more for someone with more ratings, so the other terms grow with the history too.
        growth = np.sqrt(history)
        demand = mix.demand * growth * self.items.forecast
        repeats = np.zeros(len(factors))
        if habits is not None and mix.repeat:
            had = habits.items
            repeats[had] = (
                mix.repeat
                * habits.orders**mix.by_count
                * habits.share**mix.by_share
                * (1 + habits.days) ** mix.by_days
                * np.broadcast_to(growth, repeats.shape)[had]
                * self.items.rebuy_rate[had] ** mix.by_rebuying
                * self.items.trend[had] ** (mix.trend * mix.by_trend)
                * self.items.size[had] ** mix.by_size
            )
        return Terms(*self.rule_terms(factors, weights, support), demand, repeats)
