"""One rule's counts and its verdict. A verdict's word means what `VERDICTS` says, wherever it stands."""

from math import nan
from typing import NamedTuple

from rulerec.mining.significance import count_bounds

SOLID, LIKELY, CHANCE, AVOID = "solid", "likely", "could be chance", "avoid each other"

VERDICTS = {
    SOLID: "Chance cannot explain it, even among all the rules that could have been found.",
    LIKELY: "Taken alone, chance would hardly give it. But among so many rules, some look this good by luck.",
    CHANCE: "This data cannot tell it from chance.",
    AVOID: "They come together less often than chance can explain.",
}

# A count below this is a handful. A rule that fewer different people hold could always be chance.
FEWEST_PEOPLE = 5

_BASKETS = ("baskets", "orders")


class RuleCounts(NamedTuple):
    """How many baskets hold both sides of a rule, its left side and its right side, and how many there are.

    Examples
    --------
    >>> rule = RuleCounts(46, 75, 200, 10_000, expected=6.2, verdict=SOLID)
    >>> rule.text, rule.against_chance()
    ('46 of 75', 'in 46 baskets, where baskets of their size would give 6.2')
    """

    both: int
    left: int
    right: int
    size: int
    expected: float = nan  # how many would hold both sides by chance, given the sizes of the baskets
    verdict: str = ""  # one of VERDICTS, once the rule is tested

    @property
    def confidence(self) -> float:
        """The share of those with the left side that have the right side too; NaN where there are none."""
        return self.both / self.left if self.left else nan

    @property
    def base_rate(self) -> float:
        """The share of all that have the right side."""
        return self.right / max(self.size, 1)

    @property
    def lift(self) -> float:
        """The confidence over the base rate."""
        return self.both * self.size / (self.left * self.right) if self.left and self.right else nan

    @property
    def excess(self) -> float:
        """How many times the expected count it has."""
        return self.both / self.expected if self.expected else nan

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the confidence."""
        low, high = count_bounds(self.both, self.left, self.right)
        return float(low) / max(self.left, 1), float(high) / max(self.left, 1)

    @property
    def holds(self) -> bool:
        """Whether it is solid or likely."""
        return self.verdict in (SOLID, LIKELY)

    @property
    def text(self) -> str:
        """As in "13 of 42"."""
        return f"{self.both:,} of {self.left:,}"

    def against_chance(self, counted: str = "baskets") -> str:
        """The test in plain words. `counted` is what the counts are of, such as "orders" or "viewers"."""
        found = f"{self.both:,} {counted.removesuffix('s') if self.both == 1 else counted}"
        start = "in" if counted in _BASKETS else "for"
        return f"{start} {found}, where {like_them(counted)} would give {expected_text(self.expected)}"


def like_them(counted: str) -> str:
    """What a count is compared with: "orders of their size", or "viewers who are as active"."""
    return f"{counted} of their size" if counted in _BASKETS else f"{counted} who are as active"


def expected_text(expected: float) -> str:
    """An expected count, as in "245", "6.2" or "under 0.1"."""
    if expected < 0.1:
        return "under 0.1"
    return f"{expected:.2g}" if expected < 10 else f"{expected:,.0f}"
