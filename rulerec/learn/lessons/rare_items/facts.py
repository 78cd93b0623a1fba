"""What each threshold policy asks of each item, and which pairs it lets through."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from propcache import cached_property

from rulerec.core.wording import counted, percent
from rulerec.learn.formulas import Formula, decimal, together
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.apriori.facts import minimum_count
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori, IMSApriori, MSApriori, count_of, support_difference
from rulerec.mining.trace import Candidate, Itemset, trace

STRONG_LIFT = 1.5


@dataclass(frozen=True)
class Thresholds:
    grid: Grid
    policy: Apriori | MSApriori | IMSApriori

    @property
    def name(self) -> str:
        return type(self.policy).__name__

    @cached_property
    def singles(self) -> dict[str, Candidate]:
        """The items that occur, each with its count and its minimum. The most common come first."""
        self.grid.check_filled()
        found = {together(single.itemset): single for single in trace(self.grid.ratings, self.policy, 1)}
        in_order = [item for item in self.grid.items if item in found]
        return {item: found[item] for item in sorted(in_order, key=lambda item: -(found[item].count or 0))}

    @cached_property
    def lifts(self) -> dict[Itemset, float]:
        """Of every pair that some basket holds, the highest first."""
        counted_pairs = {
            frozenset([x, y]): self.grid.counts([x], y) for x, y in combinations(self.grid.items, 2)
        }
        met = [(pair, counts) for pair, counts in counted_pairs.items() if counts.both]
        met.sort(key=lambda entry: (-round(entry[1].lift, 12), -entry[1].both))
        return {pair: counts.lift for pair, counts in met}

    @cached_property
    def kept(self) -> list[Itemset]:
        found = set(mine(self.grid.ratings, self.policy, 2).to_frame()["itemsets"])
        return [pair for pair in self.lifts if pair in found]

    def is_strong(self, pair: Itemset) -> bool:
        return self.lifts[pair] >= STRONG_LIFT

    def describe_pair(self, pair: Itemset) -> str:
        needed = min(self.singles[item].threshold for item in pair)
        verdict = "kept" if pair in self.kept else "lost"
        return f"{verdict}: it has {counted(len(self.grid.holders(pair)), 'basket')} and needs {needed}"

    @property
    def tally(self) -> str:
        strong = sum(map(self.is_strong, self.kept))
        return f"{strong} strong and {counted(len(self.kept) - strong, 'weak pair')}"

    def describe(self) -> str:
        if not self.lifts:
            return "No basket holds two items, so there are no pairs. Add a few likes."
        best = next(iter(self.lifts))
        return (
            f"{self.name} keeps {self.tally}. "
            f"{together(best)} has the highest lift, {decimal(self.lifts[best])}. "
            f"It is {self.describe_pair(best)}."
        )

    def formulas(self, item: str) -> list[Formula]:
        """How the item's minimum count comes about. The last formula gives it."""
        policy, size = self.policy, len(self.grid.users)
        if isinstance(policy, Apriori):
            return [minimum_count("minimum support", policy.min_support, size)]
        count, minimum = self.singles[item].count, self.singles[item].threshold
        least = count_of(policy.least_support, size)
        note = (
            f"The floor is the least support: {percent(policy.least_support)} of {size} baskets, rounded up."
        )
        name = f"minimum for {item}"
        if isinstance(policy, MSApriori):
            numbers = f"max({decimal(policy.beta)} × {count}, {least}), rounded up"
            return [Formula(name, "max(β × count, floor), rounded up", numbers, minimum, note)]
        counts = np.array([single.count for single in self.singles.values()])
        difference = Formula(
            "SD",
            "mean count × (1 − α)",
            f"{counts.sum()}/{len(counts)} × (1 − {decimal(policy.alpha)})",
            float(support_difference(policy, counts)),
            f"The items’ counts are {', '.join(map(str, counts))}.",
        )
        numbers = f"max({count} − {decimal(difference.value, 3)}, {least}), rounded up"
        return [difference, Formula(name, "max(count − SD, floor), rounded up", numbers, minimum, note)]
