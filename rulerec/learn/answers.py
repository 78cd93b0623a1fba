"""Questions, and the reading of what a student types."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from rulerec.core.errors import DataError
from rulerec.learn.words import listed, number, rounded

_DECIMAL = r"(?:[0-9]{1,9}(?:[.,][0-9]{0,17})?|[.,][0-9]{1,17})"
_NUMBER = re.compile(
    rf"""
    (?P<minus>[-−])? \s*
    (?: (?P<whole>[0-9]{{1,9}}) \s+ (?=[0-9]+/) )?              # the 2 of "2 1/2"
    (?P<top>{_DECIMAL}) \s*
    (?: (?P<percent>%|percent) | (?P<over>/|÷|over|of) \s* (?P<bottom>{_DECIMAL}) )?
    """,
    re.VERBOSE,
)
# Words that students write around a number, and that do not change it.
_FILLERS = re.compile(
    r"\b(about|roughly|at least|out|the|times|people|witness(es)?"
    r"|(basket|person|neighbou?r|item|itemset|pair|hit|rule|node|star|rating|like|cell)s?)\b"
    r"|[x×.]$"
)
_SPELLED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(value) for value, word in enumerate(_SPELLED)} | {"none": "0"}
_NONE = {"none", "nothing", "empty", "-", "∅"}
_TOLERANCE = 0.01  # admits two decimals, whether rounded or cut off


def read_number(text: str, *, is_count: bool = False) -> float:
    """Reads 2/3, 0.67, 0,67, 67%, 2 1/2 and "10 out of 18". As a count, "3 baskets of 8" is 3.

    Of a working such as "2/6 = 0.33", the result counts.
    """
    result = re.split("[=≈~]", text.strip().casefold())[-1]
    words = _FILLERS.sub("", result).split()
    match = _NUMBER.fullmatch(" ".join(_DIGITS.get(word, word) for word in words))
    if match is None or _decimal(match["bottom"] or "1") == 0:
        examples = "3" if is_count else "2/3, 0.67 or 67%"
        raise DataError(f"That is not a number. Write it like {examples}.")
    value = _decimal(match["top"])
    if match["percent"]:
        value /= 100
    elif match["bottom"] and not (is_count and match["over"] == "of"):
        value /= _decimal(match["bottom"])
    value += int(match["whole"] or 0)
    return -value if match["minus"] else value


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))


def from_rounded(formula: Callable[..., float], *figures: float) -> tuple[float, ...]:
    """What a formula gives a student who first writes its figures with two decimals, rounded or cut off."""
    forms = [(figure, rounded(figure), math.floor(figure * 100 + 1e-9) / 100) for figure in figures]
    return tuple(formula(*written) for written in product(*forms))


def read_items(text: str, known: tuple[str, ...]) -> frozenset[str]:
    """One-word names in any order and case, or "none"."""
    names = {name.casefold(): name for name in known}
    words = [word for word in re.split(r"[\s,;+&.{}]+", text.casefold()) if word not in ("", "and")]
    if len(words) == 1 and words[0] in _NONE:
        return frozenset()
    if not words or not set(words) <= set(names):
        raise DataError(f"Name items from {listed(known)}, separated by commas, or write “none”.")
    return frozenset(names[word] for word in words)


@dataclass(frozen=True)
class Question:
    """The answer's type sets its form: a whole number, a decimal, a set of `options`, or one of them."""

    prompt: str
    answer: int | float | frozenset[str] | str
    worked: str
    options: tuple[str, ...] = ()
    also_right: tuple[float, ...] = ()  # see `from_rounded`

    @property
    def is_choice(self) -> bool:
        return isinstance(self.answer, str)

    @property
    def form(self) -> str:
        """What to type."""
        if isinstance(self.answer, frozenset):
            return "item names, or none"
        return "a whole number" if isinstance(self.answer, int) else "a fraction or a decimal"

    @property
    def solution(self) -> str:
        if isinstance(self.answer, frozenset):
            return listed(sorted(self.answer), "none")
        if isinstance(self.answer, str):
            return self.answer
        return f"{self.answer:,}" if isinstance(self.answer, int) else number(self.answer)

    def is_right(self, text: str) -> bool:
        """Text that cannot be read raises a DataError: it is neither right nor wrong."""
        if isinstance(self.answer, str):
            return text == self.answer
        if isinstance(self.answer, frozenset):
            return read_items(text, self.options) == self.answer
        if isinstance(self.answer, int):
            return read_number(text, is_count=True) == self.answer
        typed = read_number(text)
        return any(abs(typed - right) < _TOLERANCE - 1e-9 for right in (self.answer, *self.also_right))
