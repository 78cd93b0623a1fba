"""Questions, and the reading of what a student types."""

import re
from dataclasses import dataclass

from rulerec.core.errors import DataError
from rulerec.learn.words import listed, number

_DECIMAL = r"([0-9]{1,9}(?:[.,][0-9]{0,17})?|[.,][0-9]{1,17})"
_NUMBER = re.compile(rf"[=≈~]?\s*([-−])?\s*{_DECIMAL}\s*(?:(?:/|÷|of)\s*{_DECIMAL}|(%))?")
_NONE = {"none", "nothing", "empty", "-", "∅"}


def read_number(text: str) -> float:
    """Reads 2/3, 0.67, 0,67 and 67%."""
    if match := _NUMBER.fullmatch(text.strip()):
        minus, top, bottom, per_cent = match.groups()
        if divisor := 100 if per_cent else float((bottom or "1").replace(",", ".")):
            return (-1 if minus else 1) * float(top.replace(",", ".")) / divisor
    raise DataError("That is not a number. Write it like 2/3, 0.67 or 67%.")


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
    tolerance: float = 0.01  # admits two decimals, whether rounded or cut off

    @property
    def is_choice(self) -> bool:
        return isinstance(self.answer, str)

    @property
    def form(self) -> str:
        if isinstance(self.answer, frozenset):
            return "item names, or none"
        return "a whole number" if isinstance(self.answer, int) else "a fraction, decimal or percentage"

    @property
    def solution(self) -> str:
        if isinstance(self.answer, frozenset):
            return listed(sorted(self.answer), "none")
        return self.answer if isinstance(self.answer, str) else number(self.answer)

    def is_right(self, text: str) -> bool:
        """Text that cannot be read raises a DataError: it is neither right nor wrong."""
        if isinstance(self.answer, str):
            return text == self.answer
        if isinstance(self.answer, frozenset):
            return read_items(text, self.options) == self.answer
        if isinstance(self.answer, int):
            return read_number(text) == self.answer
        return abs(read_number(text) - self.answer) < self.tolerance - 1e-9
