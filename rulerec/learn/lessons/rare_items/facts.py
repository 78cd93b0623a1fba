"""What each threshold policy asks of each item, and which pairs it lets through."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from propcache import cached_property

from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, decimal, together
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.apriori.facts import AprioriRun
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori, IMSApriori, MSApriori, count_of, support_difference
from rulerec.mining.trace import Candidate, Itemset, trace

text = BY_NAME["rare_items"].text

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
        singles = sorted(trace(self.grid.ratings, self.policy, 1), key=lambda single: -(single.count or 0))
        return {together(single.itemset): single for single in singles}

    @cached_property
    def lifts(self) -> dict[Itemset, float]:
        """Of every pair that some basket holds, the highest first."""
        rules = [self.grid.rule([x], y) for x, y in combinations(self.grid.items, 2)]
        met = [rule for rule in rules if rule.counts.both]
        met.sort(key=lambda rule: (-round(rule.counts.lift, 12), -rule.counts.both))
        return {frozenset(rule.items): rule.counts.lift for rule in met}

    @cached_property
    def kept(self) -> list[Itemset]:
        found = set(mine(self.grid.ratings, self.policy, 2).to_frame()["itemsets"])
        return [pair for pair in self.lifts if pair in found]

    def is_strong(self, pair: Itemset) -> bool:
        return self.lifts[pair] >= STRONG_LIFT

    def describe_pair(self, pair: Itemset) -> str:
        needed = min(self.singles[item].threshold for item in pair)
        return text(
            "kept" if pair in self.kept else "lost", count=len(self.grid.holders(pair)), needed=needed
        )

    @property
    def tally(self) -> str:
        n_strong = sum(map(self.is_strong, self.kept))
        return text("tally", n_strong=n_strong, n_weak=len(self.kept) - n_strong)

    def describe(self) -> str:
        if not self.lifts:
            return text("no_pairs")
        best, lift = next(iter(self.lifts.items()))
        return text(
            "result",
            miner=self.name,
            tally=self.tally,
            best=best,
            lift=lift,
            outcome=self.describe_pair(best),
        )

    def formulas(self, item: str) -> list[Formula]:
        """How the item's minimum count comes about. The last formula gives it."""
        policy, size = self.policy, len(self.grid.users)
        if isinstance(policy, Apriori):
            return [AprioriRun(self.grid, policy.min_support).minimum]
        count, minimum = self.singles[item].count, self.singles[item].threshold
        least = count_of(policy.least_support, size)
        note = text("floor", least_support=policy.least_support, size=size)
        name = f"minimum for {item}"
        if isinstance(policy, MSApriori):
            numbers = f"max({decimal(policy.beta)} × {count}, {least}), rounded up"
            return [Formula(name, "max(β × count, floor), rounded up", numbers, minimum, note)]
        counts = np.array([single.count for single in self.singles.values()])
        numbers = f"{counts.sum()}/{len(counts)} × (1 − {decimal(policy.alpha)})"
        value = float(support_difference(policy, counts))
        difference = Formula(
            "SD", "mean count × (1 − α)", numbers, value, text("counts", counts=list(counts))
        )
        numbers = f"max({count} − {decimal(difference.value, 3)}, {least}), rounded up"
        return [difference, Formula(name, "max(count − SD, floor), rounded up", numbers, minimum, note)]
