"""Color for a measure, in a few steps that can be told apart and read off a legend."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.mining.measures import MEASURES, Measure
from rulerec.viz.rules import macros, percent

# From cool to warm, and all of middling lightness, so that each shows on a light page and on a dark one.
_COLORS = np.array(["#7fa6c9", "#4f7be0", "#9a5fd6", "#de4f8b", "#f29a17"])
# Most rules are ordinary, so the warm steps are kept for the few at the top.
_QUANTILES = (0.3, 0.55, 0.78, 0.93)


def short_text(measure: Measure, value: float) -> str:
    """A value in few digits, for a legend or an axis."""
    if measure.is_share:
        return percent(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < np.inf else f"{value:.3g}".replace("inf", "∞")


class Scale(NamedTuple):
    """Steps of a measure, each with its color."""

    measure: Measure
    cuts: Floats  # ascending: where each step but the first begins

    @classmethod
    def of(cls, name: str, values: Floats) -> "Scale":
        """Steps that share these values out, cut at round numbers."""
        measure, finite = MEASURES[name], values[np.isfinite(values)]
        if not len(finite):
            return cls(measure, np.empty(0))
        quantiles = 1 - np.array(_QUANTILES) if measure.lower_is_better else _QUANTILES
        cuts = np.unique([float(f"{cut:.2g}") for cut in np.quantile(finite, quantiles)])
        return cls(measure, cuts[(cuts > finite.min()) & (cuts <= finite.max())])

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
    def legend(self) -> str:
        """Each color with its range."""
        cuts = [short_text(self.measure, cut) for cut in self.cuts]
        if not cuts:
            return ""
        between = [f"{low} to {high}" for low, high in pairwise(cuts)]
        ranges = [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"]
        return macros.scale(self.measure.title, zip(self.colors, ranges, strict=True))
