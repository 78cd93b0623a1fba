"""Eclat (Zaki 2000) on plain sets. The miner in `mining/kernel.py` does the same on bits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from propcache import cached_property

from rulerec.core.wording import counted, listing
from rulerec.learn.formulas import together
from rulerec.learn.grid import Grid
from rulerec.mining.policies import count_of
from rulerec.mining.trace import Itemset


class BasketList(NamedTuple):
    """An itemset, and the people whose baskets hold it."""

    itemset: Itemset
    holders: frozenset[str]


class Intersection(NamedTuple):
    first: BasketList
    second: BasketList

    @property
    def result(self) -> BasketList:
        return BasketList(self.first.itemset | self.second.itemset, self.first.holders & self.second.holders)


@dataclass(frozen=True)
class EclatRun:
    grid: Grid
    min_support: float

    @cached_property
    def minimum(self) -> int:
        return count_of(self.min_support, len(self.grid.users))

    @cached_property
    def items(self) -> list[BasketList]:
        """Each item that is in a basket. The rarest comes first, which keeps the lists short."""
        self.grid.check_filled()
        lists = [
            BasketList(frozenset([item]), frozenset(self.grid.holders([item]))) for item in self.grid.items
        ]
        return sorted((each for each in lists if each.holders), key=lambda each: len(each.holders))

    def is_frequent(self, basket_list: BasketList) -> bool:
        return len(basket_list.holders) >= self.minimum

    @cached_property
    def intersections(self) -> list[Intersection]:
        return list(self._mine(list(filter(self.is_frequent, self.items))))

    def _mine(self, lists: list[BasketList]) -> Iterator[Intersection]:
        for place, first in enumerate(lists):
            tried = [Intersection(first, second) for second in lists[place + 1 :]]
            yield from tried
            yield from self._mine([each.result for each in tried if self.is_frequent(each.result)])

    def found(self, n_intersections: int | None = None) -> dict[Itemset, int]:
        """The frequent itemsets with their counts, after so many intersections or in the end."""
        lists = [*self.items, *(each.result for each in self.intersections[:n_intersections])]
        return {each.itemset: len(each.holders) for each in lists if self.is_frequent(each)}

    def describe_items(self) -> str:
        rare = [together(each.itemset) for each in self.items if not self.is_frequent(each)]
        return (
            f"One pass over the baskets gives each item its list. A list needs {counted(self.minimum, 'basket')}. "
            + (f"Dropped: {listing(rare)}." if rare else "Every item has that many.")
        )

    def describe(self, intersection: Intersection) -> str:
        first, second, result = (together(each.itemset) for each in (*intersection, intersection.result))
        shared = counted(len(intersection.result.holders), "basket")
        if self.is_frequent(intersection.result):
            verdict = f"So {result} is frequent, and its list is kept."
        else:
            verdict = f"That is below {self.minimum}, so {result} is out."
        return f"The lists of {first} and of {second} share {shared}. {verdict}"
