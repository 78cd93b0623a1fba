"""Lesson 4: what each threshold policy asks of each item, and which pairs it lets through."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.wording import counted, percent
from rulerec.learn.apriori import minimum_count
from rulerec.learn.grid import Grid
from rulerec.learn.pairs import Pair, Pairs
from rulerec.learn.words import Formula, number, together
from rulerec.mining.mine import mine
from rulerec.mining.policies import STATISTICS, Apriori, IMSApriori, MSApriori, count_of, support_difference
from rulerec.mining.trace import trace


class Bar(NamedTuple):
    item: str
    baskets: int
    minimum: int


@dataclass(frozen=True)
class Thresholds:
    grid: Grid
    policy: Apriori | MSApriori | IMSApriori

    @property
    def name(self) -> str:
        return type(self.policy).__name__

    @cached_property
    def bars(self) -> dict[str, Bar]:
        """The items that occur, most common first."""
        self.grid.check_filled()
        singles = trace(self.grid.ratings, self.policy, 1)
        bars = [Bar(together(c.itemset), c.count or 0, c.threshold) for c in singles]
        bars.sort(key=lambda bar: (-bar.baskets, self.grid.items.index(bar.item)))
        return {bar.item: bar for bar in bars}

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair that some basket holds, highest lift first."""
        return Pairs.of(self.grid.ratings, least_count=1).by_lift()

    @cached_property
    def kept(self) -> list[Pair]:
        found = set(mine(self.grid.ratings, self.policy, 2).to_frame()["itemsets"])
        return [pair for pair in self.pairs if pair.items in found]

    def fate(self, pair: Pair) -> str:
        needed = min(self.bars[item].minimum for item in pair.items)
        verdict = "kept" if pair in self.kept else "lost"
        return f"{verdict}: it has {counted(pair.both, 'basket')} and needs {needed}"

    @property
    def tally(self) -> str:
        strong = sum(pair.is_strong for pair in self.kept)
        return f"{strong} strong and {counted(len(self.kept) - strong, 'weak pair')}"

    def describe(self) -> str:
        if not self.pairs:
            return "No basket holds two items, so there are no pairs. Add a few likes."
        best = self.pairs[0]
        return (
            f"{self.name} keeps {self.tally}. "
            f"{together(best.items)} has the highest lift, {number(best.lift)}. "
            f"It is {self.fate(best)}."
        )

    def formulas(self, item: str) -> list[Formula]:
        """How the item's minimum count comes about. The last formula gives it."""
        policy, size = self.policy, len(self.grid.users)
        _, count, minimum = self.bars[item]
        if isinstance(policy, Apriori):
            return [minimum_count("minimum support", policy.min_support, size)]
        least = count_of(policy.least_support, size)
        note = (
            f"The floor is the least support: {percent(policy.least_support)} of {size} baskets, rounded up."
        )
        name = f"minimum for {item}"
        if isinstance(policy, MSApriori):
            numbers = f"max({number(policy.beta)} × {count}, {least}), rounded up"
            return [Formula(name, ("max(β × count, floor), rounded up",), (numbers,), minimum, note)]
        counts = np.array([bar.baskets for bar in self.bars.values()])
        typical = float(STATISTICS[policy.statistic](counts))
        difference = float(support_difference(policy, counts))
        numbers = f"max({count} − {number(difference, 3)}, {least}), rounded up"
        return [
            Formula(
                "SD",
                (f"{policy.statistic} count × (1 − α)",),
                (f"{number(typical, 3)} × (1 − {number(policy.alpha)})",),
                difference,
                f"The items’ counts are {', '.join(map(str, counts))}.",
            ),
            Formula(name, ("max(count − SD, floor), rounded up",), (numbers,), minimum, note),
        ]
