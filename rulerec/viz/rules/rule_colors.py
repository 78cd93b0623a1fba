"""Color for a measure, in a few steps that can be told apart and read off a legend."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.core.wording import percent
from rulerec.mining.measures import MEASURES, Measure
from rulerec.mining.rule_counts import RuleCounts
from rulerec.viz.rules.rows import RuleName, macros

# From cool to warm, and all of middling lightness, so that each shows on a light page and on a dark one.
_COLORS = np.array(["#7fa6c9", "#4f7be0", "#9a5fd6", "#de4f8b", "#f29a17"])
# Most rules are ordinary, so the warm steps are kept for the few at the top.
_QUANTILES = (0.3, 0.55, 0.78, 0.93)


def short_text(measure: Measure, value: float) -> str:
    """A value in few digits, for a legend or an axis."""
    if measure.is_share:
        return percent(value)
    if abs(value) >= 100:
        return measure.text(value)
    return f"{value:.3g}" if abs(value) >= 1 else f"{value:.2g}"


class Scale(NamedTuple):
    """Steps of a measure, each with its color."""

    name: str
    cuts: Floats  # ascending: where each step but the first begins

    @classmethod
    def of(cls, name: str, values: Floats) -> "Scale":
        """Steps that share these values out, cut at round numbers."""
        measure, finite = MEASURES[name], values[np.isfinite(values)]
        if not len(finite):
            return cls(name, np.empty(0))
        quantiles = 1 - np.array(_QUANTILES) if measure.lower_is_better else _QUANTILES
        cuts = np.unique([float(f"{cut:.2g}") for cut in np.quantile(finite, quantiles)])
        if finite.min() < 0 < cuts[-1]:
            # What counts against has a step to itself, in place of the lowest of the others.
            highest = cuts[cuts > 0][1 - len(_QUANTILES) :]
            cuts = np.append(0, highest)
        return cls(name, cuts[(cuts > finite.min()) & (cuts <= finite.max())])

    @property
    def colors(self) -> list[str]:
        """The color of each step, lowest first."""
        spread = np.linspace(0, len(_COLORS) - 1, len(self.cuts) + 1).round().astype(int)
        colors = _COLORS[spread if len(self.cuts) else [1]].tolist()
        return colors[::-1] if self.measure.lower_is_better else colors

    def steps(self, values: Floats) -> Ints:
        """The step of each value."""
        return np.searchsorted(self.cuts, values, side="right")

    @property
    def measure(self) -> Measure:
        """What it is a scale of."""
        return MEASURES[self.name]

    @property
    def ranges(self) -> list[tuple[str, str]]:
        """Each color with its range in words. A single color needs none."""
        cuts = [short_text(self.measure, cut) for cut in self.cuts]
        if not cuts:
            return []
        between = [f"{low} to {high}" for low, high in pairwise(cuts)]
        return list(zip(self.colors, [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"], strict=True))

    @property
    def legend(self) -> str:
        """The ranges, as HTML."""
        return macros.scale(self.measure.title, self.ranges) if len(self.cuts) else ""

    def tip(self, name: RuleName, counts: RuleCounts, value: float) -> str:
        """The plain text that a rule's mark shows when it is pointed at."""
        return f"{name.text}\n{counts.text}. {self.measure.title}: {short_text(self.measure, value)}"
