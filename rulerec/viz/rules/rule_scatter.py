"""All rules on two measures. Rules that fall on the same few pixels share a larger mark."""

import json
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Floats
from rulerec.data.ratings import Ratings
from rulerec.mining.measures import MEASURES
from rulerec.mining.rules import RuleTable
from rulerec.viz.rules.rule_colors import Scale, short_text

_COLUMNS, _ROWS = 130, 52  # of the grid that rules are gathered on
_MARGIN = 0.03  # of an axis, at each end
_MOST_TICKS = 7


class Axis(NamedTuple):
    """A measure along one side of the picture. A place runs from 0 to 1."""

    name: str
    is_log: bool
    start: float  # the value at place 0, or on a log scale its logarithm
    end: float

    @classmethod
    def of(cls, name: str, values: Floats, wants_log: bool) -> "Axis":
        """An axis that holds the values. It is logarithmic only if they are positive and span a factor of 3."""
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        is_log = wants_log and low > 0 and high >= 3 * low
        if is_log:
            low, high = np.log10([low, high]).tolist()
        margin = _MARGIN * (high - low) or 0.1 * abs(high) or 1.0
        return cls(name, is_log, low - margin, high + margin)

    def places(self, values: Floats | float) -> Floats:
        """Where values lie. An infinite one lies at the end."""
        with np.errstate(divide="ignore"):
            scaled = np.log10(np.maximum(values, 0)) if self.is_log else values
        return np.clip((scaled - self.start) / (self.end - self.start), 0, 1)

    def value(self, place: float) -> float:
        """The value at a place, to four digits. Past either end it is infinite."""
        if not 0 < place < 1:
            return np.inf if place >= 1 else -np.inf
        scaled = self.start + place * (self.end - self.start)
        return float(f"{10**scaled if self.is_log else scaled:.4g}")

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The places and texts of round values."""
        measure = MEASURES[self.name]
        values = self._log_ticks() if self.is_log else self._even_ticks()
        if measure.is_share:
            values = values[(values >= 0) & (values <= 1)]
        texts = [f"{100 * value:g}%" if measure.is_share else f"{value:,g}" for value in values]
        return list(zip(self.places(values).round(4).tolist(), texts, strict=True))

    def _even_ticks(self) -> Floats:
        least_step = (self.end - self.start) / _MOST_TICKS
        power = 10 ** np.floor(np.log10(least_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
        return np.arange(np.ceil(self.start / step), np.floor(self.end / step) + 1) * step + 0.0  # never -0

    def _log_ticks(self) -> Floats:
        powers = 10.0 ** np.arange(max(np.floor(self.start), -300), np.ceil(self.end))
        for factors in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
            values = np.outer(powers, factors).ravel()
            values = values[(np.log10(values) >= self.start) & (np.log10(values) <= self.end)]
            if len(values) <= _MOST_TICKS:
                return values
        return values[:: len(values) // _MOST_TICKS + 1]


class Scatter(NamedTuple):
    """The picture, ready for rule_scatter.js."""

    x: Axis
    y: Axis
    legend: str
    drawing: str  # JSON, which the browser parses only when it has changed


def scatter(
    rules: RuleTable, ratings: Ratings, x_name: str, y_name: str, color_name: str, log: bool
) -> Scatter:
    """A mark for each spot that holds rules. It stands for the best of them by the measure of its color."""
    xs, ys, shades = (rules.measure(name) for name in (x_name, y_name, color_name))
    x, y = Axis.of(x_name, xs, log), Axis.of(y_name, ys, log and y_name != "confidence")
    x_places, y_places = x.places(xs), y.places(ys)

    spots = (x_places * _COLUMNS).astype(np.int32) * (_ROWS + 1) + (y_places * _ROWS).astype(np.int32)
    merits = -shades if MEASURES[color_name].lower_is_better else shades
    best_merits = np.full((_COLUMNS + 1) * (_ROWS + 1), -np.inf)
    np.maximum.at(best_merits, spots, merits)
    tied = np.flatnonzero(merits == best_merits[spots])
    marks = tied[np.unique(spots[tied], return_index=True)[1]]
    marks = marks[np.argsort(merits[marks], kind="stable")]  # so that the best are painted last

    scale, shown = Scale.of(color_name, shades[marks]), rules.take(marks)
    ranks = np.unique(shown.members)
    drawing = {
        "axes": [{"title": _title(axis), "ticks": axis.ticks} for axis in (x, y)],
        "colors": scale.colors,
        "colorTitle": scale.measure.title,
        "labels": {rank: ratings.label(rules.names.ids[rank]) for rank in ranks[ranks >= 0].tolist()},
        "x": x_places[marks].round(4).tolist(),
        "y": y_places[marks].round(4).tolist(),
        "step": scale.steps(shades[marks]).tolist(),
        "figure": [short_text(scale.measure, shade) for shade in shades[marks].tolist()],
        "rules": np.bincount(spots)[spots[marks]].tolist(),
        "members": shown.members.tolist(),
        "both": shown.counts.tolist(),
        "left": shown.antecedent_counts.tolist(),
    }
    return Scatter(x, y, scale.legend, json.dumps(drawing, separators=(",", ":")))


def _title(axis: Axis) -> str:
    hints = {"support": ": how many have both sides", "confidence": ": how often it holds"}
    return MEASURES[axis.name].title + hints.get(axis.name, "") + (" (log scale)" if axis.is_log else "")
