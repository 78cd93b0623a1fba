"""Numbers, lists and formulas as the lessons write them."""

from collections.abc import Iterable
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized, listing
from rulerec.data.ids import in_order

# Halves round up, as a student would round them: Python writes 0.125 as 0.12.
_NUDGE = 1 + 1e-12


def rounded(value: float, places: int = 2) -> float:
    return round(value * _NUDGE, places) + 0.0  # the sum turns −0 into 0


def number(value: float, places: int = 2) -> str:
    return f"{rounded(value, places):g}".replace("-", "−")


def listed(names: Iterable[object], none: str = "nothing") -> str:
    """As in "A, B and C", in the order given."""
    return listing([str(name) for name in names]) or none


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
    words: tuple[str | Over, ...]
    numbers: tuple[str | Over, ...]
    value: float
    note: str = ""

    @property
    def result(self) -> str:
        is_exact = abs(rounded(self.value) - self.value) < 1e-9
        return f"{'=' if is_exact else '≈'} {number(self.value)}"

    def __str__(self) -> str:
        words, numbers = (" ".join(map(str, side)) for side in (self.words, self.numbers))
        return f"{capitalized(self.name)} = {words} = {numbers} {self.result}. {self.note}".strip()
