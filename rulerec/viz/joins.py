"""The one layout in columns: of labels that are joined by lines as thick as they count, and of a network's nodes.

The labels are HTML, so they wrap, take the keyboard's focus and never lie on a line. Between two columns is an
SVG that stretches to any width.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from rulerec.viz.fragments import TEMPLATES

macros: Any = TEMPLATES.get_template("joins.html").module

# Pixels.
_LEAST_ROW = 30
_HEADING = 24
_ROW_PADDING = 8
_THINNEST = 1.0
_MOST_NODE_SLACK = 40


class End(NamedTuple):
    """A label that lines start from or end at."""

    key: str  # unique in the picture, and without spaces
    label: str
    color: str
    tip: str  # shown under the picture while it is pointed at
    click: Mapping[str, str] | None = None
    badge: str = ""  # such as a rank
    figure: str = ""  # such as a share
    heading: str = ""  # of the labels from this one down. A column's first label must have one


class Line(NamedTuple):
    """A line from an end in one column to an end in the next."""

    start: str
    end: str
    thickness: float  # in pixels
    color: str
    tip: str
    click: Mapping[str, str] | None = None


class _PlacedEnd(NamedTuple):
    """Where a label stands in its column, and how tall the bar is that gathers its lines."""

    end: End
    top: float
    height: float
    bar: float

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


class _Ribbon(NamedTuple):
    """A line as it is drawn, fading from its own color to that of its end."""

    line: Line
    path: str
    colors: tuple[str, str]


def lay_out(
    columns: Sequence[Sequence[End]], lines: Sequence[Line]
) -> tuple[list[list[_PlacedEnd]], list[list[_Ribbon]], float]:
    """The rows of each column, the ribbons of each gap between two columns, and the height of the whole."""
    lines = [line._replace(thickness=max(line.thickness, _THINNEST)) for line in lines]
    leaving, arriving = _thickness_at(lines, "start"), _thickness_at(lines, "end")
    bars = {end.key: max(leaving[end.key], arriving[end.key]) for ends in columns for end in ends}
    needs = [[_need(end, bars[end.key]) for end in ends] for ends in columns]
    height = max(map(sum, needs))
    stacked = [_rows(ends, bars, _stack(need, height)) for ends, need in zip(columns, needs, strict=True)]
    rows = {row.end.key: row for column in stacked for row in column}

    starts, ends = _anchors(lines, rows, "start", "end"), _anchors(lines, rows, "end", "start")
    ribbons = [
        _Ribbon(
            line, _outline(starts[place], ends[place], line.thickness), (line.color, rows[line.end].end.color)
        )
        for place, line in enumerate(lines)
    ]
    gaps = []
    for column in stacked[:-1]:
        keys = {row.end.key for row in column}
        gaps.append([ribbon for ribbon in ribbons if ribbon.line.start in keys])
    return stacked, gaps, height


def in_columns(
    columns: Sequence[Sequence[Hashable]],
    links: Iterable[tuple[Hashable, Hashable]],
    heights: Mapping[Any, float],
    step: float,
) -> tuple[dict[Any, dict[str, float]], float]:
    """Positions for a network's nodes, each near the nodes it links to, and the height of the whole."""
    near = defaultdict(list)
    for source, target in links:
        near[source].append(target)
        near[target].append(source)
    ordered = [list(column) for column in columns]
    height = max((sum(heights[node] for node in column) for column in ordered), default=0)
    y: dict[Hashable, float] = {}

    def place(column: list[Hashable]) -> None:
        spans = _stack([heights[node] for node in column], height, _MOST_NODE_SLACK)
        y.update(
            {node: (top + bottom - height) / 2 for node, (top, bottom) in zip(column, spans, strict=True)}
        )

    for column in ordered:
        place(column)
    for column in [*ordered[::-1], *ordered] * 2:  # a few sweeps to and fro untangle most lines
        column.sort(key=lambda node: fmean(y[other] for other in near[node] or [node]))
        place(column)
    return {
        node: {"x": x * step, "y": y[node]} for x, column in enumerate(ordered) for node in column
    }, height


def _outline(start: float, end: float, thickness: float) -> str:
    """An SVG path, 100 wide: along the ribbon's upper edge from height `start` to `end`, and back along its lower."""
    upper = f"M0 {start:.1f}C50 {start:.1f} 50 {end:.1f} 100 {end:.1f}"
    start, end = start + thickness, end + thickness
    return f"{upper}V{end:.1f}C50 {end:.1f} 50 {start:.1f} 0 {start:.1f}Z"


def _thickness_at(lines: Sequence[Line], side: str) -> dict[str, float]:
    """For each end, the thickness of all the lines that have it as their "start", or as their "end"."""
    totals: dict[str, float] = defaultdict(float)
    for line in lines:
        totals[getattr(line, side)] += line.thickness
    return totals


def _need(end: End, bar: float) -> float:
    """The least height of a label with its heading."""
    return max(_LEAST_ROW, bar + _ROW_PADDING) + _HEADING * bool(end.heading)


def _rows(
    ends: Sequence[End], bars: Mapping[str, float], spans: Sequence[tuple[float, float]]
) -> list[_PlacedEnd]:
    rows = []
    for end, (top, bottom) in zip(ends, spans, strict=True):
        below_heading = top + _HEADING * bool(end.heading)
        rows.append(_PlacedEnd(end, below_heading, bottom - below_heading, bars[end.key]))
    return rows


def _stack(needs: Sequence[float], height: float, most_slack: float = math.inf) -> list[tuple[float, float]]:
    """The top and bottom of a column's rows. Each takes an equal part of the spare height, around the middle."""
    slack = min((height - sum(needs)) / max(len(needs), 1), most_slack)
    top = (height - sum(needs) - slack * len(needs)) / 2
    return list(pairwise(accumulate((need + slack for need in needs), initial=top)))


def _anchors(
    lines: Sequence[Line], rows: Mapping[str, _PlacedEnd], side: str, far_side: str
) -> dict[int, float]:
    """Where each line's upper edge meets its bar. They lie in the order of their far ends, so as not to twist."""
    totals = _thickness_at(lines, side)
    next_free = {key: rows[key].middle - total / 2 for key, total in totals.items()}
    anchors = {}
    for place, line in sorted(enumerate(lines), key=lambda entry: rows[getattr(entry[1], far_side)].middle):
        key = getattr(line, side)
        anchors[place] = next_free[key]
        next_free[key] += line.thickness
    return anchors
