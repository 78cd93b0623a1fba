"""Decimals, itemsets, formulas and rules as a student writes them on paper."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized
from rulerec.data.ids import in_order
from rulerec.mining.rule_counts import RuleCounts

# Halves round up, as a student would round them: Python writes 0.125 as 0.12.
_NUDGE = 1 + 1e-12
_MOST_PLACES = 5


def rounded(value: float, places: int = 2) -> float:
    return round(value * _NUDGE, places) + 0.0  # the sum turns −0 into 0


def decimal(value: float, places: int = 2) -> str:
    """As in "0.67", "2.5" and "−1"."""
    return f"{rounded(value, places):.10g}".replace("-", "−")


def enough_places(formula: Callable[..., float], *figures: float) -> int:
    """With how many decimals to write a formula's figures, so that working from those gives its result."""
    result = rounded(formula(*figures))
    for places in range(2, _MOST_PLACES):
        if rounded(formula(*(rounded(figure, places) for figure in figures))) == result:
            return places
    return _MOST_PLACES


def added(terms: Iterable[str]) -> str:
    """A sum, as in "0.4 + 0.2 − 0.1"."""
    return " + ".join(terms).replace("+ −", "− ")


def together(items: Iterable[Id]) -> str:
    return " + ".join(map(str, in_order(items)))


class Over(NamedTuple):
    """A fraction, drawn with a bar."""

    top: object
    bottom: object

    def __str__(self) -> str:
        parts = (f"({part})" if set(str(part)) & set("+−×") else str(part) for part in self)
        return " ÷ ".join(parts)


class Formula(NamedTuple):
    """A formula in words, and the same with this example's numbers."""

    name: str
    words: str | Over
    numbers: str | Over
    value: float  # an int where it is a count, which a student must then give exactly
    note: str = ""

    @property
    def result(self) -> str:
        is_exact = abs(rounded(self.value) - self.value) < 1e-9
        return f"{'=' if is_exact else '≈'} {decimal(self.value)}"

    def __str__(self) -> str:
        return f"{capitalized(self.name)} = {self.words} = {self.numbers} {self.result}. {self.note}".strip()


def share(name: str, words: Over, part: int, whole: int) -> Formula:
    return Formula(name, words, Over(part, whole), part / whole)


@dataclass(frozen=True)
class Rule:
    """A rule with its counts. It has a confidence and a lift only where some basket holds each side."""

    left: frozenset[str]
    right: str
    counts: RuleCounts

    def __str__(self) -> str:
        return f"{together(self.left)} ⇒ {self.right}" if self.left else f"base rate of {self.right}"

    @property
    def items(self) -> list[str]:
        return [*in_order(self.left), self.right]

    @property
    def fraction(self) -> str:
        """The confidence, as in "2/3"."""
        return f"{self.counts.both}/{self.counts.left}"

    @property
    def support(self) -> Formula:
        words = Over("baskets with both sides", "all baskets")
        return share("support", words, self.counts.both, self.counts.size)

    @property
    def confidence(self) -> Formula:
        words = Over("baskets with both sides", "baskets with the left side")
        return share("confidence", words, self.counts.both, self.counts.left)

    @property
    def base_rate(self) -> Formula:
        words = Over("baskets with the right side", "all baskets")
        return share("base rate", words, self.counts.right, self.counts.size)

    @property
    def lift(self) -> Formula:
        numbers = Over(self.fraction, f"{self.counts.right}/{self.counts.size}")
        return Formula("lift", Over("confidence", "base rate"), numbers, self.counts.lift)

    @property
    def uplift(self) -> Formula:
        numbers = f"{self.fraction} − {self.counts.right}/{self.counts.size}"
        return Formula(
            "uplift", "confidence − base rate", numbers, self.counts.confidence - self.counts.base_rate
        )
