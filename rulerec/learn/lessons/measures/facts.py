"""One rule, counted in the baskets."""

from dataclasses import dataclass

from propcache import cached_property

from rulerec.core.wording import counted, listing, percent
from rulerec.learn.formulas import Formula, Over, decimal, rule_text, together
from rulerec.learn.grid import Grid
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori
from rulerec.mining.rule_counts import RuleCounts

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

    @cached_property
    def counts(self) -> RuleCounts:
        return self.grid.counts(self.left, self.right)

    @property
    def support(self) -> Formula:
        both, size = self.counts.both, self.counts.size
        return Formula(
            "support", Over("baskets with both sides", "all baskets"), Over(both, size), both / size
        )

    @property
    def confidence(self) -> Formula | None:
        counts, words = self.counts, Over("baskets with both sides", "baskets with the left side")
        return (
            Formula("confidence", words, Over(counts.both, counts.left), counts.confidence)
            if counts.left
            else None
        )

    @property
    def base_rate(self) -> Formula:
        counts, words = self.counts, Over("baskets with the right side", "all baskets")
        return Formula("base rate", words, Over(counts.right, counts.size), counts.base_rate)

    @property
    def lift(self) -> Formula | None:
        counts = self.counts
        if not counts.left or not counts.right:
            return None
        numbers = Over(f"{counts.both}/{counts.left}", f"{counts.right}/{counts.size}")
        return Formula("lift", Over("confidence", "base rate"), numbers, counts.lift)

    @property
    def effect(self) -> str:
        """What the left side makes the right: one of EFFECTS."""
        if self.counts.lift == 1:
            return AS_LIKELY
        return MORE_LIKELY if self.counts.lift > 1 else LESS_LIKELY

    @property
    def is_hollow(self) -> bool:
        """Confident, and yet no better than the base rate."""
        return self.counts.confidence >= CONFIDENT and self.effect != MORE_LIKELY

    def describe_support(self) -> str:
        return (
            f"{listing([*self.left, self.right])} are together in {self.counts.both} of {self.counts.size} "
            f"baskets: a support of {percent(self.support.value)}."
        )

    def describe_confidence(self) -> str:
        both, left = self.counts.both, self.counts.left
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
            f"So {together(self.left)} makes it {self.effect}: the lift is {decimal(self.lift.value)}."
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
