"""Decimals, itemsets and formulas as a student writes them on paper."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized
from rulerec.data.ids import in_order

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


def rule_text(left: Iterable[Id], right: Id) -> str:
    return f"{together(left)} ⇒ {right}"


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
    value: float
    note: str = ""

    @property
    def result(self) -> str:
        is_exact = abs(rounded(self.value) - self.value) < 1e-9
        return f"{'=' if is_exact else '≈'} {decimal(self.value)}"

    def __str__(self) -> str:
        return f"{capitalized(self.name)} = {self.words} = {self.numbers} {self.result}. {self.note}".strip()
