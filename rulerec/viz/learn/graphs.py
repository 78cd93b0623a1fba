"""The lessons' graphs: itemsets by size, and prefix trees. Each is laid out twice, for a screen and for a phone."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from rulerec.data.ids import in_order
from rulerec.learn.words import together
from rulerec.mining.trace import Itemset
from rulerec.viz.learn.parts import macros

Key = TypeVar("Key", bound=Hashable)

# In pixels, for text of 18.
_LETTER = 8.6
_LINE = 20
_NODE_MARGIN = 18  # a node's height beyond its lines
_ROW_GAP = 14
_EDGE_OF_PICTURE = 4
_ROOT_SIZE = 10


class Node(NamedTuple):
    look: str  # classes of board.css
    badge: str
    spoken: str  # both in words, for a screen reader


class _Place(NamedTuple):
    """Where a node stands, and the items that name it."""

    column: int
    down: float  # as a share of the picture's height
    items: Sequence[str]


class _Box(NamedTuple):
    x: int
    y: int  # of its middle
    width: int
    height: int
    lines: Sequence[str]


class _Layout(NamedTuple):
    css_class: str
    column_gap: int
    badge_room: int
    one_item_a_line: bool


_LAYOUTS = _Layout("on-screen", 44, 62, False), _Layout("on-phone", 20, 56, True)


def by_size(
    itemsets: Collection[Itemset], nodes: Mapping[Itemset, Node], edges: Mapping[tuple[Itemset, Itemset], str]
) -> str:
    """A column for each size. Every one of `itemsets` keeps its place, so nothing jumps as `nodes` grows."""
    levels = defaultdict(list)
    for itemset in sorted(itemsets, key=lambda itemset: (len(itemset), together(itemset))):
        levels[len(itemset)].append(itemset)
    places = {
        itemset: _Place(column, (row + 0.5) / len(level), in_order(itemset))
        for column, level in enumerate(levels.values())
        for row, itemset in enumerate(level)
    }
    names = {itemset: together(itemset) for itemset in nodes}
    return _draw(places, 0, nodes, names, edges)


def tree(nodes: Mapping[tuple[str, ...], Node], lit: Mapping[tuple[str, ...], str]) -> str:
    """A prefix tree from left to right, with a row for each leaf. `lit` gives the tone of the edge into a node."""
    parents = {path[:-1] for path in nodes}
    leaves = sorted(path for path in nodes if path not in parents)
    edges = {(path[:-1], path): lit.get(path, "") for path in nodes}
    nodes = {(): Node("root", "", "where every path starts"), **nodes}
    places = {}
    for path in nodes:
        rows = [row for row, leaf in enumerate(leaves) if leaf[: len(path)] == path]
        middle = (rows[0] + rows[-1] + 1) / 2
        places[path] = _Place(len(path), middle / len(leaves), path[-1:])
    names = {path: ", then ".join(path) or "The root" for path in nodes}
    return _draw(places, len(leaves), nodes, names, edges)


def _draw(
    places: Mapping[Key, _Place],
    least_rows: int,
    nodes: Mapping[Key, Node],
    names: Mapping[Key, str],
    edges: Mapping[tuple[Key, Key], str],
) -> str:
    pictures = []
    lit_last = sorted(edges, key=lambda edge: bool(edges[edge]))  # so that they lie on top
    for layout in _LAYOUTS:
        boxes, width, height = _boxes(places, least_rows, layout)
        curves = [(_curve(boxes[start], boxes[end]), edges[start, end]) for start, end in lit_last]
        drawn = [(boxes[key], node) for key, node in nodes.items()]
        pictures.append(macros.graph_picture(layout.css_class, drawn, curves, width, height))
    return macros.graph(pictures, [(names[key], node.spoken) for key, node in nodes.items()])


def _boxes(
    places: Mapping[Key, _Place], least_rows: int, layout: _Layout
) -> tuple[dict[Key, _Box], int, int]:
    """Each node's box, and the width and height of the whole."""
    columns: dict[int, dict[Key, Sequence[str]]] = defaultdict(dict)
    for key, place in sorted(places.items(), key=lambda entry: entry[1].column):
        columns[place.column][key] = place.items if layout.one_item_a_line else [" + ".join(place.items)]

    def node_height(column: Mapping[Key, Sequence[str]]) -> int:
        return _LINE * max(map(len, column.values())) + _NODE_MARGIN

    height = max(
        max(len(column), least_rows) * (node_height(column) + _ROW_GAP) for column in columns.values()
    )
    boxes = {}
    x = _EDGE_OF_PICTURE
    for column in columns.values():
        longest = max((len(line) for lines in column.values() for line in lines), default=0)
        if longest:
            width, box_height = round(_LETTER * longest) + layout.badge_room, node_height(column)
        else:  # a tree's root, which has no name
            width = box_height = _ROOT_SIZE
        for key, lines in column.items():
            boxes[key] = _Box(x, round(height * places[key].down), width, box_height, lines)
        x += width + layout.column_gap
    return boxes, x - layout.column_gap + _EDGE_OF_PICTURE, height


def _curve(start: _Box, end: _Box) -> str:
    """An SVG path from the right side of one box to the left side of another."""
    left = start.x + start.width
    middle = (left + end.x) // 2
    return f"M{left} {start.y}C{middle} {start.y} {middle} {end.y} {end.x} {end.y}"
