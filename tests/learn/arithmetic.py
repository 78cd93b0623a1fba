"""Works out every sum that a lesson or a key prints, from the numbers that are printed in it."""

import math
import re

_EQUATION = re.compile(
    r"(?P<sum>(?:max|[-−+×÷/√()²%\d]|[., ](?=[-−+×÷√( \d]))+)(?P<up>, rounded up)?"
    r" (?P<sign>[=≈]) (?P<result>−?\d+(?:\.\d+)?)(?![\d/%]|\.\d| [−+×÷])"
)
_AS_PYTHON = [
    (r"(?<=\d),(?=\d{3})", ""),
    (r"(\d+/\d+)", r"(\1)"),
    (r"([\d.]+)%", r"(\1/100)"),
    ("−", "-"),
    ("×", "*"),
    ("÷", "/"),
    ("²", "**2"),
    (r"/ (√\([^()]*\) \* √\([^()]*\))$", r"/ (\1)"),
    ("√", "sqrt"),
]


def wrong_sums(text):
    """The equations whose result is not what their own numbers give, to the decimals written (at least two)."""
    wrong = []
    for equation in _EQUATION.finditer(text):
        python = equation["sum"].split(". ")[-1].strip(" ,.")
        if not re.search(r"\d.*[−+×÷/].*\d", python):
            continue
        for pattern, replacement in _AS_PYTHON:
            python = re.sub(pattern, replacement, python)
        value = eval(python, {"sqrt": math.sqrt, "max": max})
        if equation["up"]:
            value = math.ceil(value - 1e-9)
        result = equation["result"].replace("−", "-")
        places = max(len(result.partition(".")[2]), 2)
        if abs(value - float(result)) > 0.5 * 10**-places + 1e-5:
            wrong.append(equation[0])
    return wrong
