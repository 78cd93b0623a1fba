"""Lesson 2: one rule, counted in the baskets."""

from dataclasses import dataclass

from propcache import cached_property

from rulerec.core.wording import counted, percent
from rulerec.learn.grid import Grid
from rulerec.learn.words import Formula, Over, listed, number, rule_text, together
from rulerec.mining.measures import measures
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori

CONFIDENT = 0.7
_SUSPECTS = 7
EFFECTS = MORE_LIKELY, AS_LIKELY, LESS_LIKELY = "more likely", "no more or less likely", "less likely"


@dataclass(frozen=True)
class CountedRule:
    grid: Grid
    left: tuple[str, ...]
    right: str

    def __str__(self) -> str:
        return rule_text(self.left, self.right)

    @property
    def with_left(self) -> list[str]:
        return self.grid.holders(self.left)

    @property
    def with_right(self) -> list[str]:
        return self.grid.holders([self.right])

    @property
    def with_both(self) -> list[str]:
        return self.grid.holders([*self.left, self.right])

    @cached_property
    def counts(self) -> tuple[int, int, int, int]:
        """Baskets with both sides, with the left, with the right, and in all."""
        return len(self.with_both), len(self.with_left), len(self.with_right), len(self.grid.users)

    def _measure(self, name: str) -> float:
        both, left, right, size = self.counts
        return float(measures([both], [left], [right], size, name)[name][0])

    @property
    def support(self) -> Formula:
        both, _, _, size = self.counts
        words = Over("baskets with both sides", "all baskets")
        return Formula("support", (words,), (Over(both, size),), self._measure("support"))

    @property
    def confidence(self) -> Formula | None:
        both, left, _, _ = self.counts
        if not left:
            return None
        words = Over("baskets with both sides", "baskets with the left side")
        return Formula("confidence", (words,), (Over(both, left),), self._measure("confidence"))

    @property
    def base_rate(self) -> Formula:
        _, _, right, size = self.counts
        words = Over("baskets with the right side", "all baskets")
        return Formula("base rate", (words,), (Over(right, size),), self._measure("consequent support"))

    @property
    def lift(self) -> Formula | None:
        both, left, right, size = self.counts
        if not left or not right:
            return None
        numbers = Over(f"{both}/{left}", f"{right}/{size}")
        return Formula("lift", (Over("confidence", "base rate"),), (numbers,), self._measure("lift"))

    @property
    def effect(self) -> str:
        """What the left side makes the right: one of EFFECTS."""
        leverage = self._measure("leverage")
        if leverage == 0:
            return AS_LIKELY
        return MORE_LIKELY if leverage > 0 else LESS_LIKELY

    @property
    def is_hollow(self) -> bool:
        """Confident, and yet no better than the base rate."""
        return self._measure("confidence") >= CONFIDENT and self.effect != MORE_LIKELY

    def describe_support(self) -> str:
        both, _, _, size = self.counts
        return (
            f"{listed([*self.left, self.right])} are together in {both} of {size} baskets: "
            f"a support of {percent(self.support.value)}."
        )

    def describe_confidence(self) -> str:
        both, left, _, _ = self.counts
        if not self.confidence:
            return f"No basket holds {together(self.left)}, so this rule has no confidence. Pick another left side."
        return (
            f"Of the {counted(left, 'basket')} with {together(self.left)}, {both} also "
            f"{'holds' if both == 1 else 'hold'} {self.right}: "
            f"a confidence of {percent(self.confidence.value)}."
        )

    def describe_lift(self) -> str:
        if not self.confidence:
            return self.describe_confidence()
        if not self.lift:
            return f"No basket holds {self.right}, so this rule has no lift. Pick another right side."
        return (
            f"{self.right} is in {percent(self.base_rate.value)} of all baskets, and in "
            f"{percent(self.confidence.value)} of those with {together(self.left)}. "
            f"So {together(self.left)} makes it {self.effect}: the lift is {number(self.lift.value)}."
        )


def most_confident(grid: Grid) -> list[CountedRule]:
    """The best rules with one item on each side, among those that two baskets share."""
    rules = mine(grid.ratings, Apriori(0), 2, min_count=2).rule_table.best(n=_SUSPECTS).to_frame()
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return [CountedRule(grid, tuple(left), *right) for left, right in sides]


def judge_pick(rules: list[CountedRule], picked: CountedRule | None) -> str:
    """The answer to a student who looks for a confident rule that means nothing."""
    if not any(rule.is_hollow for rule in rules):
        verdict = (
            f"None of the rules shown has a confidence of {percent(CONFIDENT)} or more and a lift of 1 or "
            "less. Put one item into every basket, or go back to the example."
        )
    elif picked is None:
        verdict = (
            "One of these rules, at least, is confident and tells you nothing. Click the one you suspect."
        )
    elif picked.is_hollow:
        verdict = "You found one."
    else:
        verdict = "Not this one." if picked.effect == MORE_LIKELY else "Look for a more confident one."
    return f"{verdict} {picked.describe_lift()}" if picked else verdict
