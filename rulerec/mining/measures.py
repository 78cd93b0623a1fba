"""The one table of rule measures. Every view, filter and export reads it, so a new measure is one entry here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulerec.core.arrays import Floats
from rulerec.mining.significance import count_bounds, p_values

_LOWEST_P_SHOWN = 0.0001


class Counts(NamedTuple):
    """How many transactions hold both sides of each rule, its left side and its right side, and all of them."""

    both: Floats
    left: Floats
    right: Floats
    size: int


class Measure(NamedTuple):
    """A number that describes a rule."""

    title: str
    description: str
    style: str  # a format specification, such as ".2f"
    formula: Callable[[Counts], Floats] | None = None  # None if it comes with the rules, as a weight does
    ranks: bool = True  # whether rules can be ranked by it
    lower_is_better: bool = False

    @property
    def is_share(self) -> bool:
        """Whether it reads as a percentage."""
        return self.style.endswith("%")

    def text(self, value: float) -> str:
        """A value as people read it."""
        if self.lower_is_better and value < _LOWEST_P_SHOWN:
            return f"under {_LOWEST_P_SHOWN}"
        style = ",.0f" if abs(value) >= 100 else self.style
        return format(value, style).replace("inf", "∞").replace("nan", "–")


def _ratio(above: Floats, below: Floats) -> Floats:
    """A quotient that is 0 where the divisor is 0, as in mlxtend."""
    return np.where(below == 0, 0.0, above / below)


def _surplus(n: Counts) -> Floats:
    """How much more often the sides meet than unrelated ones would, times `size`. It is a whole number."""
    return n.both * n.size - n.left * n.right


def _conviction(n: Counts) -> Floats:
    """Infinite for a rule that never fails."""
    return np.where(n.both == n.left, np.inf, (n.size - n.right) * n.left / (n.size * (n.left - n.both)))


# The keys are column names, and mlxtend's where it has the measure. Each formula of counts divides only once, so
# that equal ratios give equal floats.
MEASURES: dict[str, Measure] = {
    "antecedent support": Measure(
        "Left support",
        "The share of all that have the left side.",
        ".1%",
        lambda n: n.left / n.size,
        ranks=False,
    ),
    "consequent support": Measure(
        "Base rate",
        "The share of all that have the right side.",
        ".1%",
        lambda n: n.right / n.size,
        ranks=False,
    ),
    "excess_low": Measure(
        "Times chance, at least",
        "The low end of the 95% interval of Times chance. It is high only for a strong rule that rests on many.",
        ".1f",
    ),
    "excess": Measure(
        "Times chance",
        "How many times as often the sides come together as they would in baskets of the same size.",
        ".1f",
    ),
    "expected": Measure(
        "By chance",
        "How many would have both sides by chance, in baskets of the same size.",
        ",.1f",
        ranks=False,
    ),
    "lift_low": Measure(
        "Lift, at least",
        "The low end of the lift’s 95% interval. It is high only for a rule that is strong and rests on many.",
        ".2f",
        lambda n: count_bounds(n.both, n.left, n.right)[0] / (n.left * n.right / n.size),
    ),
    "confidence": Measure(
        "Confidence",
        "Of those with the left side, the share that have the right side too.",
        ".0%",
        lambda n: n.both / n.left,
    ),
    "support": Measure("Support", "The share of all that have both sides.", ".2%", lambda n: n.both / n.size),
    "lift": Measure(
        "Lift",
        "How many times as common the right side is with the left side as it is overall.",
        ".2f",
        lambda n: n.both * n.size / (n.left * n.right),
    ),
    "leverage": Measure(
        "Leverage",
        "The support, less what unrelated sides would have.",
        ".4f",
        lambda n: _surplus(n) / n.size**2,
    ),
    "conviction": Measure(
        "Conviction",
        "How many times as often the rule would fail if its sides were unrelated.",
        ".2f",
        _conviction,
    ),
    "zhangs_metric": Measure(
        "Zhang’s metric",
        "From −1, where the sides never meet, to 1, where the right side never comes without the left.",
        ".2f",
        lambda n: _ratio(_surplus(n), np.maximum(n.both * (n.size - n.left), n.left * (n.right - n.both))),
    ),
    "jaccard": Measure(
        "Jaccard",
        "Of those with either side, the share that have both.",
        ".0%",
        lambda n: n.both / (n.left + n.right - n.both),
    ),
    "certainty": Measure(
        "Certainty",
        "How far the confidence has gone from the base rate towards 100%.",
        ".2f",
        lambda n: _ratio(_surplus(n), n.left * (n.size - n.right)),
    ),
    "kulczynski": Measure(
        "Kulczynski",
        "The mean confidence of the rule and its reverse.",
        ".0%",
        lambda n: n.both * (n.left + n.right) / (2 * n.left * n.right),
    ),
    "phi": Measure(
        "Phi",
        "The correlation of having the one side with having the other, from −1 to 1.",
        ".2f",
        lambda n: _ratio(_surplus(n), np.sqrt(n.left * n.right * ((n.size - n.left) * (n.size - n.right)))),
    ),
    "p_value": Measure(
        "p-value",
        "The chance that unrelated sides would meet this often.",
        ".2g",
        lambda n: p_values(*n),  # Fisher's, as in arules. Tested rules bring their own, which allows for size
        lower_is_better=True,
    ),
    "p_adjusted": Measure(
        "Adjusted p",
        "The p-value, corrected for all the rules that could have been found. A rule is solid at 0.05 or less.",
        ".2g",
        lower_is_better=True,
    ),
    "neighbor_count": Measure("Neighbors", "How many of this user’s neighbors have both sides.", ",.0f"),
    "weight": Measure("Weight", "What the model learned that this rule adds to a score.", ".4f"),
    "contribution": Measure(
        "Contribution", "What the rule adds to this user’s score for its right side.", ".4f"
    ),
}

# The measures that every table of rules has, in the order of its columns.
STANDARD = (
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "leverage",
    "conviction",
)


def measures(both: ArrayLike, left: ArrayLike, right: ArrayLike, size: int, *names: str) -> dict[str, Floats]:
    """The named measures of rules with these counts, or the standard ones.

    Examples
    --------
    >>> measures([3], [4], [5], 10, "confidence", "lift")
    {'confidence': array([0.75]), 'lift': array([1.5])}
    """
    counts = Counts(
        np.asarray(both, np.float64), np.asarray(left, np.float64), np.asarray(right, np.float64), size
    )
    values = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        for name in names or STANDARD:
            formula = MEASURES[name].formula
            assert formula is not None, f"{name} does not follow from counts"
            values[name] = formula(counts)
    return values
