"""Threshold policies. The miners of the literature differ only in each item's minimum support.

A policy is immutable and hashable, so it can be part of a cache's key.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, NamedTuple, NoReturn, SupportsFloat

import numpy as np

from rulerec.core.arrays import Id, Ints, Objects
from rulerec.core.checks import check_choice, check_count, check_share
from rulerec.core.errors import SettingError, UnknownItemError
from rulerec.core.messages import Message, Setting
from rulerec.data.ids import id_text

STATISTICS: dict[str, Callable[[Ints], Fraction]] = {
    "mean": lambda counts: Fraction(int(counts.sum()), len(counts)),
    "median": lambda counts: Fraction(float(np.median(counts))),
    "mode": lambda counts: Fraction(int(np.bincount(counts).argmax())),
    "max": lambda counts: Fraction(int(counts.max())),
}


def as_float(number: SupportsFloat) -> float:
    """A threshold as a Python float. A float32 of 0.07 means 0.07, and not 0.0700000003."""
    return float(str(number)) if isinstance(number, np.floating) else float(number)


def counts_of(share: float, totals: Ints) -> Ints:
    """For each total n, the least count k for which `k / n >= share` in floats.

    So 7% of 100 is 7 and 5/6 of 6 is 5, although neither share is exact as a float.
    """
    share = as_float(share)
    counts = np.ceil(share * totals).astype(np.int64)
    # The product is rounded too, which can leave its ceiling one off either way.
    divisors = np.maximum(totals, 1)
    counts -= (counts - 1) / divisors >= share
    counts += (counts / divisors < share) & (totals > 0)
    return counts


@lru_cache(maxsize=4096, typed=True)
def count_of(share: float, total: int) -> int:
    """The least count that reaches a share of one total, as `counts_of` defines it."""
    return int(counts_of(share, np.array([total]))[0])


class ItemCounts(NamedTuple):
    """What a policy may know about the transactions in hand."""

    size: int  # the number of transactions
    items: Ints  # the items that occur, as positions in `item_ids`
    counts: Ints  # how many transactions hold each of those
    item_ids: Objects  # the whole catalog
    count_rules: Callable[[int, int], int]  # (minimum count, a number to stop above) -> rules


class Policy(ABC):
    """A way to give each item the count that makes its itemsets frequent."""

    # What to change when the itemsets explode, and when there are none.
    fewer: ClassVar[Message] = Message("raise ", Setting("least_support"))
    more: ClassVar[Message] = Message("lower ", Setting("least_support"))

    @abstractmethod
    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        """The minimum count of each item in `counted.items`."""


def check_policy(policy: object) -> None:
    """Refuse anything but a policy."""
    if not isinstance(policy, Policy):
        raise SettingError(
            Setting("policy"), f" must be a threshold policy, such as rr.Apriori(0.1); got {policy!r}."
        )


def check_named_items(policy: Policy, item_ids: Objects) -> None:
    """Refuse a catalog that lacks an item which the policy names."""
    if not isinstance(policy, ItemSupports):
        return
    unknown = policy.supports.keys() - map(id_text, item_ids)
    if unknown:
        raise UnknownItemError(f"ItemSupports names {min(unknown)!r}, which the data lacks. Correct its id.")


@dataclass(frozen=True)
class Apriori(Policy):
    """One threshold for all items (Agrawal and Srikant 1994).

    Parameters
    ----------
    min_support : float
        The share of the transactions, from 0 to 1, that an itemset must reach.
    """

    min_support: float
    fewer = Message("raise ", Setting("min_support"))
    more = Message("lower ", Setting("min_support"))

    def __post_init__(self) -> None:
        check_share("min_support", self.min_support)

    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        return np.full(len(counted.counts), count_of(self.min_support, counted.size))


@dataclass(frozen=True)
class MSApriori(Policy):
    """A threshold for each item, in proportion to its own support (Liu, Hsu and Ma 1999).

    An itemset must reach the lowest threshold among its items.

    Parameters
    ----------
    least_support : float
        The share of the transactions, from 0 to 1, below which no threshold falls.
    beta : float
        An item's threshold as a share of its own support, from 0 to 1. At 0 this is `Apriori`.

    Examples
    --------
    Caviar keeps its rare pair, while the common items need more than two baskets for theirs:

    >>> baskets = 2 * [["caviar", "blinis"], ["tea", "jam"]] + 8 * [["tea"], ["jam"]]
    >>> rules = rr.mine(baskets, rr.MSApriori(0.1, beta=0.5)).rules()
    >>> sorted(item for (item,) in rules["consequents"])
    ['blinis', 'caviar']
    """

    least_support: float
    beta: float

    def __post_init__(self) -> None:
        check_share("least_support", self.least_support)
        check_share("beta", self.beta)

    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        return np.maximum(counts_of(self.beta, counted.counts), count_of(self.least_support, counted.size))


@dataclass(frozen=True)
class IMSApriori(Policy):
    """A threshold for each item: its own support less a fixed difference (Kiran and Reddy 2009).

    An itemset must reach the lowest threshold among its items.

    Parameters
    ----------
    least_support : float
        The share of the transactions, from 0 to 1, below which no threshold falls.
    alpha : float, default 0.5
        From 0 to 1. The difference is `1 - alpha` times the statistic, so a higher alpha is stricter.
    statistic : {"mean", "median", "mode", "max"}, default "mean"
        What sums up the items' supports. Of several modes, the lowest counts.
    """

    least_support: float
    alpha: float = 0.5
    statistic: str = "mean"

    def __post_init__(self) -> None:
        check_share("least_support", self.least_support)
        check_share("alpha", self.alpha)
        check_choice("statistic", self.statistic, STATISTICS)

    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        lowered = counted.counts - math.floor(support_difference(self, counted.counts))
        return np.maximum(lowered, count_of(self.least_support, counted.size))


def support_difference(policy: IMSApriori, counts: Ints) -> Fraction:
    """IMSApriori's support difference SD for items with these counts, as a number of transactions."""
    return STATISTICS[policy.statistic](counts) * (1 - _intended_fraction(policy.alpha))


@lru_cache(maxsize=256, typed=True)
def _intended_fraction(share: float) -> Fraction:
    """The fraction that a float stands for: 5/6 for 0.8333333333333334, and 7/100 for 0.07."""
    return Fraction(as_float(share)).limit_denominator(10**9)


class _FrozenDict(dict):
    """A dict that cannot change. Unlike `types.MappingProxyType`, it can be hashed and pickled."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("A policy cannot change. Make a new one.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict]]:
        return _FrozenDict, (dict(self),)


@dataclass(frozen=True)
class ItemSupports(Policy):
    """A threshold of your own for each item. An itemset must reach the lowest among its items.

    Parameters
    ----------
    supports : mapping
        Item ids, each with its share of the transactions, from 0 to 1. It is copied.
    default : float, optional
        The share for every other item. Without it, `supports` must name every item.

    Examples
    --------
    >>> baskets = [["caviar", "tea"], ["tea", "jam"], ["tea"], ["jam"]]
    >>> found = rr.mine(baskets, rr.ItemSupports({"caviar": 0.25}, default=0.5))
    >>> [sorted(itemset) for itemset in found.to_frame()["itemsets"] if len(itemset) == 2]
    [['caviar', 'tea']]
    """

    supports: Mapping[Id, float]
    default: float | None = None
    fewer = Message("raise the items' ", Setting("supports"))
    more = Message("lower the items' ", Setting("supports"))

    def __post_init__(self) -> None:
        if not isinstance(self.supports, Mapping):
            raise SettingError(Setting("supports"), f" must map item ids to shares; got {self.supports!r}.")
        for item, share in self.supports.items():
            check_share(f"supports[{item!r}]", share)
        if self.default is not None:
            check_share("default", self.default)
        by_text = {id_text(item): share for item, share in self.supports.items()}
        object.__setattr__(self, "supports", _FrozenDict(by_text))

    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        minimums = []
        for item in counted.item_ids[counted.items]:
            share = self.supports.get(id_text(item), self.default)
            if share is None:
                raise SettingError(
                    f"ItemSupports has no share for {item!r}. Add one, or give a ", Setting("default"), "."
                )
            minimums.append(count_of(share, counted.size))
        return np.array(minimums)


@dataclass(frozen=True)
class AdaptiveSupport(Policy):
    """One threshold for each rule set, chosen by its number of rules (after Lin, Alvarez and Ruiz 2002).

    It is the lowest threshold that yields at most `max_rules`. If that yields fewer than `min_rules`, it is
    one person lower where possible: a threshold moves in whole people, and too many rules beat too few.

    Parameters
    ----------
    min_rules : int, default 100
        The fewest rules to aim for, 0 or more.
    max_rules : int, default 2000
        The most rules to aim for, at least `min_rules`.
    """

    min_rules: int = 100
    max_rules: int = 2000
    fewer = Message("lower ", Setting("min_rules"), " and ", Setting("max_rules"))
    more = Message("raise ", Setting("min_rules"))

    def __post_init__(self) -> None:
        check_count("min_rules", self.min_rules, 0)
        check_count("max_rules", self.max_rules, max(self.min_rules, 1))

    def _minimum_counts(self, counted: ItemCounts) -> Ints:
        def n_rules(threshold: int) -> int:
            return counted.count_rules(threshold, self.max_rules)

        # The number of rules falls as the threshold rises, so bisection finds the first that fits.
        thresholds = range(1, int(counted.counts.max()) + 2)
        threshold = thresholds[bisect_left(thresholds, True, key=lambda t: n_rules(t) <= self.max_rules)]
        if threshold > 1 and n_rules(threshold) < self.min_rules:
            threshold -= 1
        return np.full(len(counted.counts), threshold)
