"""Eclat (Zaki 2000) on plain sets. The miner in `mining/kernel.py` does the same on bits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from propcache import cached_property

from rulerec.learn.course import BY_NAME
from rulerec.learn.grid import Grid
from rulerec.mining.policies import count_of
from rulerec.mining.trace import Itemset

text = BY_NAME["faster"].text


class BasketList(NamedTuple):
    """An itemset, and the people whose baskets hold it."""

    itemset: Itemset
    holders: frozenset[str]


class Intersection(NamedTuple):
    first: BasketList
    second: BasketList
    result: BasketList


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
            tried = []
            for second in lists[place + 1 :]:
                result = BasketList(first.itemset | second.itemset, first.holders & second.holders)
                tried.append(Intersection(first, second, result))
            yield from tried
            yield from self._mine([each.result for each in tried if self.is_frequent(each.result)])

    def found(self, n_intersections: int | None = None) -> dict[Itemset, int]:
        """The frequent itemsets with their counts, after so many intersections or in the end."""
        lists = [*self.items, *(each.result for each in self.intersections[:n_intersections])]
        return {each.itemset: len(each.holders) for each in lists if self.is_frequent(each)}

    def describe_items(self) -> str:
        rare = [each.itemset for each in self.items if not self.is_frequent(each)]
        return text("lists", minimum=self.minimum, rare=rare)

    def describe(self, intersection: Intersection) -> str:
        first, second, both = (each.itemset for each in intersection)
        key = "list_kept" if self.is_frequent(intersection.result) else "list_dropped"
        count = len(intersection.result.holders)
        return text(key, first=first, second=second, both=both, count=count, minimum=self.minimum)
