"""The map of items as SVG: islands, links and dots. The app labels it in the browser, and `static_map` here."""

import math
import textwrap
from collections import Counter
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import networkx as nx
import numpy as np

from rulerec.core.arrays import Floats
from rulerec.data.ratings import Ratings
from rulerec.discover.group_names import short_title
from rulerec.discover.item_map import item_map
from rulerec.mining.rule_counts import CHANCE
from rulerec.viz.fragments import TEMPLATES
from rulerec.viz.items.map_layout import lay_out
from rulerec.viz.theme import GRAY, shorten

macros: Any = TEMPLATES.get_template("items/item_map.html").module

# By the group's number. A group is also told by its island and its name, so nothing rests on color alone.
_COLORS = [
    *("#2f7ed8", "#e69500", "#14a07a", "#d6569b", "#8a6fe0", "#e0592a", "#1fa9c9"),
    *("#86a627", "#b9783f", "#d8465a", "#5468d4", "#c2a40e", "#b45fd0", "#4d9c94"),
]
_WIDTH = 700  # of the static map, in pixels
_WIDEST_SPACING = 110  # between two dots. A map of very few items is narrower instead
_MARGIN = 30
_RADII = 2.3, 7.0  # of the dots of the least and of the most held item
_BEND = 0.12  # of a link, as a share of its length
_LINE_LENGTH = 16  # characters in a line of a label


class Dot(NamedTuple):
    """An item on the map."""

    id: str
    title: str
    lines: list[str]  # its label
    holders: int
    group: int
    x: float
    y: float
    radius: float
    links: list[int]  # the places of the linked dots in `Drawing.dots`


class Island(NamedTuple):
    """A group on the map."""

    group: int
    name: str
    lines: list[str]
    color: str
    x: float
    y: float
    size: int
    members: list[str]  # their titles, the best known first
    shore: str  # SVG path data
    links: str  # the same, for the links inside it


class Drawing(NamedTuple):
    """The map of one data set, without any choice of a visitor's."""

    width: float
    height: float
    dots: list[Dot]  # the best known first
    islands: list[Island]
    bridges: str  # SVG path data for the links between groups
    unsure: str  # the same, for the links that could be chance
    unsure_share: float
    alt: str


class Label(NamedTuple):
    """Centered lines of text on the static map. `y` is their top."""

    lines: list[str]
    x: float
    y: float
    size: float
    color: str = ""  # an island's name has one
    dot: str | None = None  # the id of the item that it names

    @property
    def box(self) -> Floats:
        """Left, top, right and bottom, with room for wide letters."""
        half = 0.33 * self.size * max(map(_width_in_letters, self.lines)) + 4
        return np.array(
            [self.x - half, self.y - 3, self.x + half, self.y + 1.15 * self.size * len(self.lines) + 3]
        )


def drawing_of(ratings: Ratings) -> Drawing | None:
    """The map of the data, which is kept with it. None if no two items go together."""
    return ratings.derived.get("map drawing", lambda: _draw(item_map(ratings), ratings))


def static_map(ratings: Ratings) -> str:
    """The map as one `<svg>` that needs no script or style sheet, or "" if no two items go together."""
    drawing = drawing_of(ratings)
    if drawing is None:
        return ""
    labels = _static_labels(drawing)
    return str(macros.static(drawing, labels, {label.dot for label in labels}))


def _draw(graph: nx.Graph, ratings: Ratings) -> Drawing | None:
    if not graph.number_of_edges():
        return None
    layout = lay_out(graph)
    spacing = min(_WIDTH / layout.size[0], _WIDEST_SPACING)
    dots = _dots(graph, spacing * layout.places, ratings)
    dot_of = dict(zip(graph, dots, strict=True))
    links = [(dot_of[one], dot_of[other], verdict) for one, other, verdict in graph.edges(data="verdict")]
    pairs = [(one, other) for one, other, verdict in links if verdict != CHANCE]
    unsure = "".join(_curve(one, other) for one, other, verdict in links if verdict == CHANCE)
    islands = []
    for group, name in graph.graph["groups"].items():
        members = [dot for dot in dots if dot.group == group]
        outline = spacing * layout.outlines[group]
        x, y = outline.mean(axis=0).round(1).tolist()
        is_linked = any(dot.links for dot in members)
        island = Island(
            group,
            name,
            _lines(name, _LINE_LENGTH - 2),
            _COLORS[group % len(_COLORS)] if is_linked else GRAY,
            x,
            y,
            size=len(members),
            members=[short_title(dot.title) for dot in members],
            shore="M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in outline) + "Z",
            links="".join(_curve(one, other) for one, other in pairs if one.group == other.group == group),
        )
        islands.append(island)
    bridges = "".join(_curve(one, other) for one, other in pairs if one.group != other.group)
    names = "; ".join(island.name for island in islands)
    alt = f"A map of {ratings.words.count_items(len(dots))}. Its groups: {names}."
    width, height = (spacing * layout.size).round(1).tolist()
    return Drawing(width, height, dots, islands, bridges, unsure, 1 - len(pairs) / len(links), alt)


def _dots(graph: nx.Graph, places: Floats, ratings: Ratings) -> list[Dot]:
    place_of = {item_id: place for place, item_id in enumerate(graph)}
    # On a log scale, or one best seller would turn all the others into specks.
    sizes = np.log([count for _, count in graph.nodes(data="count")])
    radii = np.interp(sizes, [sizes.min(), max(sizes.max(), sizes.min() + 1)], _RADII)
    radii += max(3 - len(radii) / 60, 0)  # few dots have room to be larger
    labels = {
        item_id: shorten(short_title(ratings.label(item_id)), 2 * _LINE_LENGTH + 2) for item_id in graph
    }
    uses = Counter(labels.values())
    dots = []
    for (item_id, node), (x, y, radius) in zip(
        graph.nodes.items(), np.c_[places, radii].round(1).tolist(), strict=True
    ):
        title = ratings.label(item_id)
        links = [place_of[other] for other in graph[item_id]]
        lines = _lines(labels[item_id] if uses[labels[item_id]] == 1 else title, _LINE_LENGTH)
        dots.append(Dot(str(item_id), title, lines, node["count"], node["group"], x, y, radius, links))
    return dots


def _lines(text: str, length: int) -> list[str]:
    """As few lines of about this length as the text needs, three at most, and as even as can be."""
    text = shorten(" ".join(text.split()), 3 * length)
    wanted = min(math.ceil(len(text) / (length + 2)), 3)
    for width in range(len(text) // max(wanted, 1) or 1, len(text) + 1):
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        if len(lines) <= wanted:
            return lines
    return [text]


def _curve(one: Dot, other: Dot) -> str:
    bend_x = (one.x + other.x) / 2 + _BEND * (other.y - one.y)
    bend_y = (one.y + other.y) / 2 - _BEND * (other.x - one.x)
    return f"M{one.x} {one.y}Q{bend_x:.0f} {bend_y:.0f} {other.x} {other.y}"


def _static_labels(drawing: Drawing) -> list[Label]:
    """The islands' names, then the best-known items' labels, each where it covers no earlier one."""
    wanted = [Label(one.lines, one.x, one.y - 8 * len(one.lines), 14, one.color) for one in drawing.islands]
    wanted += [Label(dot.lines, dot.x, dot.y + dot.radius + 1, 10, dot=dot.id) for dot in drawing.dots]
    placed: list[Label] = []
    boxes = np.empty((0, 4))
    for label in wanted:
        left, top, right, bottom = label.box
        fits = left > -_MARGIN and right < drawing.width + _MARGIN and bottom < drawing.height + _MARGIN / 2
        covers = (boxes[:, 0] < right) & (boxes[:, 2] > left) & (boxes[:, 1] < bottom) & (boxes[:, 3] > top)
        if fits and not covers.any():
            placed.append(label)
            boxes = np.vstack([boxes, label.box])
    return placed


def _width_in_letters(line: str) -> float:
    return sum(
        1.8 if east_asian_width(letter) in "WF" else 1.15 if letter.isupper() else 0.9 for letter in line
    )
