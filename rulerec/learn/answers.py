"""Questions, and the reading of what a student types."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Literal

from rulerec.core.errors import DataError
from rulerec.core.wording import listing
from rulerec.learn.formulas import decimal, rounded

_LONGEST_ANSWER = 200
_TOLERANCE = 0.01  # admits two decimals, whether rounded or cut off

# Words that students write around an answer, and that do not change it.
_FILLERS = re.compile(
    r"\b(about|roughly|at least|out|only|just|the|people|witness(es)?"
    r"|(basket|person|neighbou?r|item|itemset|order|pair|hit|rule|node|star|rating|like|cell)s?)\b"
)
_SPELLED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYMBOLS = {word: str(value) for value, word in enumerate(_SPELLED)} | {
    "none": "0",
    "percent": "%",
    "plus": "+",
    "minus": "-",
    "−": "-",
    "times": "*",
    "x": "*",
    "×": "*",
    "·": "*",
    "over": "÷",
    "of": "÷",
    "sqrt": "√",
}
_DECIMAL = r"\d*[.,]?\d+"
# From arithmetic as it is written on paper to Python's, in this order.
_REWRITES = (
    (r"[*.\s]+$", ""),  # "1.5x" and a full stop
    (r"(?<![\d.,])(\d+) +(\d+/\d+)", r"(\1+\2)"),  # 2 1/2
    (rf"({_DECIMAL}/{_DECIMAL})", r"(\1)"),  # in 3/4 ÷ 5/10, the fractions come first
    (rf"({_DECIMAL}) *%", r"(\1/100)"),
    ("÷", "/"),
    ("√", "~"),  # Python has no sign for the root, so this one stands in
)
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Invert: math.sqrt,
}
_ARROW = "⇒|→|[=-]?>"
_NONE = {"none", "nothing", "empty", "∅"}


def read_number(text: str, *, is_count: bool = False) -> float:
    """Reads 2/3, 0.67, 0,67, 67%, 2 1/2, "10 out of 18" and 0.16 + 0.25. As a count, "3 baskets of 8" is 3.

    Of a working such as "2/6 = 0.33", the result counts.
    """
    result = _FILLERS.sub("", re.split("[=≈~]", text.casefold())[-1])
    if is_count:
        result = re.sub(r"\bof\b.*", "", result)
    try:
        return _calculate(ast.parse(_as_python(result), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        examples = "3" if is_count else "2/3, 0.67 or 67%"
        raise DataError(f"That is not a number. Write it like {examples}.") from None


def _as_python(arithmetic: str) -> str:
    text = re.sub(r"[a-z]+|\S", lambda token: _SYMBOLS.get(token[0], token[0]), arithmetic)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text[: _LONGEST_ANSWER + 1])
    if len(text) > _LONGEST_ANSWER or re.search(r"[^-+*/~()0-9.,\s]", text):
        raise ValueError(text)
    return re.sub(r"[0-9.,]+", lambda digits: repr(float(digits[0].replace(",", "."))), text).strip()


def _calculate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=float(value)):
            return value
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_calculate(operand))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_calculate(left), _calculate(right))
    raise ValueError(node)


def from_rounded(formula: Callable[..., float], *figures: float) -> tuple[float, ...]:
    """What a formula gives a student who first writes its figures with two decimals, rounded or cut off."""
    forms = [(figure, rounded(figure), math.floor(figure * 100 + 1e-9) / 100) for figure in figures]
    return tuple(formula(*written) for written in product(*forms))


def read_items(text: str, known: tuple[str, ...], side: str = "") -> frozenset[str]:
    """One-word names in any order and case, with or without their counts, or "none".

    A student may name whole rules, as in "Alien ⇒ Elf, Fargo ⇒ Elf". `side` says which of their sides is meant.
    """
    text = _FILLERS.sub("", text.casefold())
    if side:
        # The other side is one item: the name that follows an arrow, or the one before it.
        other_side = rf"({_ARROW})\s*\w+" if side == "left" else rf"\b\w+\s*({_ARROW})"
        text = re.sub(other_side, " ", text)
    words = set(re.findall(r"[^\W\d]+|∅", text)) - {"and", "with", "of", "then"}
    if text.strip() in ("-", "{}") or (words and words <= _NONE):
        return frozenset()
    names = {name.casefold(): name for name in known}
    if not words or not words <= set(names):
        raise DataError(f"Name items from {listing(list(known))}, separated by commas, or write “none”.")
    return frozenset(names[word] for word in words)


@dataclass(frozen=True)
class Question:
    """The answer's type sets its form: a whole number, a decimal, a set of `options`, or one of them."""

    prompt: str
    answer: int | float | frozenset[str] | str
    worked: str
    options: tuple[str, ...] = ()
    also_right: tuple[float, ...] = ()  # see `from_rounded`
    side: Literal["", "left", "right"] = ""  # see `read_items`
    where: str = ""  # in the assignment: the page that answers it, or "Python"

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
            return listing(sorted(self.answer)) or "none"
        if isinstance(self.answer, str):
            return self.answer
        return f"{self.answer:,}" if isinstance(self.answer, int) else decimal(self.answer)

    def is_right(self, text: str) -> bool:
        """Text that cannot be read raises a DataError: it is neither right nor wrong."""
        if isinstance(self.answer, str):
            return text == self.answer
        if isinstance(self.answer, frozenset):
            return read_items(text, self.options, self.side) == self.answer
        if isinstance(self.answer, int):
            return math.isclose(read_number(text, is_count=True), self.answer)
        typed = read_number(text)
        return any(abs(typed - right) < _TOLERANCE - 1e-9 for right in (self.answer, *self.also_right))
