"""Threshold policies. The miners of the literature differ only in each item's minimum support."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rulerec.core.arrays import Id, Ints, Objects
from rulerec.core.checks import check_choice, check_count, check_share
from rulerec.core.errors import SettingError, UnknownItemError
from rulerec.data.ids import id_text

STATISTICS: dict[str, Callable[[Ints], Fraction]] = {
    "mean": lambda counts: Fraction(int(counts.sum()), len(counts)),
    "median": lambda counts: Fraction(float(np.median(counts))),
    "mode": lambda counts: Fraction(int(np.bincount(counts).argmax())),
    "max": lambda counts: Fraction(int(counts.max())),
}


@lru_cache(maxsize=1024)
def exact(share: float) -> Fraction:
    """The share as it was typed: in floats, 7% of 100 is a little over 7."""
    return Fraction(str(share))


def count_of(share: float, total: int) -> int:
    """The lowest count that reaches the share."""
    ratio = exact(share)
    return -(-ratio.numerator * total // ratio.denominator)


def counts_of(share: float, totals: Ints) -> Ints:
    """`count_of` each total."""
    # Python's integers where the product would overflow, as with the 16 digits of 1/3.
    wide: Any = totals.astype(np.int64 if exact(share).denominator < 2**31 else object)
    return np.asarray(count_of(share, wide), np.int64)


class Tally(NamedTuple):
    """What a policy may know about the transactions in hand."""

    size: int
    items: Ints  # the items that occur
    counts: Ints
    item_ids: Objects  # the whole catalog
    count_rules: Callable[[int, int], int]  # (minimum count, a number to stop above) -> rules


class Policy(ABC):
    # What to change when the itemsets explode, and when there are none.
    fewer: ClassVar[str] = "raise least_support"
    more: ClassVar[str] = "lower least_support"

    @abstractmethod
    def minimum_counts(self, tally: Tally) -> Ints:
        """The minimum count of each item in `tally.items`."""

    def check_items(self, item_ids: Objects) -> None:  # noqa: B027 (most policies name no item)
        """Refuse a catalog that lacks an item the policy names."""


def check_policy(policy: object) -> None:
    if not isinstance(policy, Policy):
        raise SettingError(f"Pass a threshold policy, such as rr.Apriori(0.1); got {policy!r}.")


@dataclass(frozen=True)
class Apriori(Policy):
    """One threshold for all items (Agrawal and Srikant 1994)."""

    min_support: float
    fewer = "raise min_support"
    more = "lower min_support"

    def __post_init__(self) -> None:
        check_share("min_support", self.min_support)

    def minimum_counts(self, tally: Tally) -> Ints:
        return np.full(len(tally.counts), count_of(self.min_support, tally.size))


@dataclass(frozen=True)
class MSApriori(Policy):
    """A share `beta` of the item's own support, and at least `least_support` (Liu, Hsu and Ma 1999)."""

    least_support: float
    beta: float

    def __post_init__(self) -> None:
        check_share("least_support", self.least_support)
        check_share("beta", self.beta)

    def minimum_counts(self, tally: Tally) -> Ints:
        return np.maximum(counts_of(self.beta, tally.counts), count_of(self.least_support, tally.size))


@dataclass(frozen=True)
class IMSApriori(Policy):
    """The item's support less a fixed difference, and at least `least_support` (Kiran and Reddy 2009).

    The difference is `(1 - alpha)` times the `statistic` of the supports. Of several modes, the lowest counts.
    """

    least_support: float
    alpha: float = 0.5
    statistic: str = "mean"

    def __post_init__(self) -> None:
        check_share("least_support", self.least_support)
        check_share("alpha", self.alpha)
        check_choice("statistic", self.statistic, STATISTICS)

    def difference(self, counts: Ints) -> Fraction:
        """The support difference SD, as a number of transactions."""
        return STATISTICS[self.statistic](counts) * (1 - exact(self.alpha))

    def minimum_counts(self, tally: Tally) -> Ints:
        lowered = tally.counts - math.floor(self.difference(tally.counts))
        return np.maximum(lowered, count_of(self.least_support, tally.size))


@dataclass(frozen=True)
class ItemSupports(Policy):
    """A share for each named item, and `default` for the others. Without a default, name every item."""

    supports: Mapping[Id, float]
    default: float | None = None
    fewer = "raise the items' supports"
    more = "lower the items' supports"

    def __post_init__(self) -> None:
        if not isinstance(self.supports, Mapping):
            raise SettingError(f"supports must map item ids to shares; got {self.supports!r}.")
        for item, share in self.supports.items():
            check_share(f"The support of {item!r}", share)
        if self.default is not None:
            check_share("default", self.default)
        object.__setattr__(self, "supports", {id_text(item): share for item, share in self.supports.items()})

    def __hash__(self) -> int:
        return hash((frozenset(self.supports.items()), self.default))

    def check_items(self, item_ids: Objects) -> None:
        if unknown := self.supports.keys() - map(id_text, item_ids):
            raise UnknownItemError(
                f"ItemSupports names {min(unknown)!r}, which the data lacks. Correct its id."
            )

    def minimum_counts(self, tally: Tally) -> Ints:
        minimums = []
        for item in tally.item_ids[tally.items]:
            if (share := self.supports.get(id_text(item), self.default)) is None:
                raise SettingError(f"ItemSupports has no share for {item!r}. Add one, or pass default=.")
            minimums.append(count_of(share, tally.size))
        return np.array(minimums)


@dataclass(frozen=True)
class AdaptiveSupport(Policy):
    """One threshold for each rule set, chosen by its number of rules (after Lin, Alvarez and Ruiz 2002).

    It is the lowest threshold that yields at most `max_rules`. If that yields fewer than `min_rules`, it is
    one person lower where possible: a threshold moves in whole people, and too many rules beat too few.
    """

    min_rules: int = 100
    max_rules: int = 2000
    fewer = "lower min_rules and max_rules"
    more = "raise min_rules"

    def __post_init__(self) -> None:
        check_count("min_rules", self.min_rules, 0)
        check_count("max_rules", self.max_rules, max(self.min_rules, 1))

    def minimum_counts(self, tally: Tally) -> Ints:
        thresholds = range(1, int(tally.counts.max()) + 2)
        fits = bisect_left(
            thresholds, True, key=lambda t: tally.count_rules(t, self.max_rules) <= self.max_rules
        )
        too_few = fits > 0 and tally.count_rules(thresholds[fits], self.max_rules) < self.min_rules
        return np.full(len(tally.counts), thresholds[fits - too_few])
