"""The best rules as a network of items. Each connected group is laid out alone, and the groups fill the page."""

from collections.abc import Collection, Mapping
from textwrap import wrap

import networkx as nx
import numpy as np

from rulerec.core.arrays import Flags, Floats, Id
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.mining.rules import RuleTable
from rulerec.viz.fragments import key_style
from rulerec.viz.network import NO_LABEL, Graph, new_network, paint
from rulerec.viz.rules.rows import RuleName
from rulerec.viz.rules.rule_colors import Scale
from rulerec.viz.theme import BLUE, GRAY, ORANGE, shorten

# In pixels.
_PAGE_WIDTH = 940
_TALLEST = 3000
_LINK = np.array([150, 78])  # the length of a link, across and down: labels are wide
_LETTER_WIDTH = 6.8
_CAPITAL_WIDTH = 8.2
_LINE_HEIGHT = 16
_ROOM = np.array([46, 40])  # around a label, for its box and for arrows
_JOINT = np.array([22, 22])

_ITEM = "item "


def item_of(node: str) -> str | None:
    """The id of the item that a node stands for, as text, or None if it is a rule's joint."""
    return node.removeprefix(_ITEM) if node.startswith(_ITEM) else None


def rule_graph(
    rules: RuleTable,
    both_ways: Flags,
    ratings: Ratings,
    by: str,
    likes: Collection[Id],
    recommended: Collection[Id],
) -> Graph:
    """An arrow for each rule, colored by a measure.

    A rule from several items has a joint of its own, so that "a and b" is not mistaken for two rules.
    """
    scale = Scale.of(by, rules.measure(by))
    graph = _linked(rules, both_ways, ratings, scale)
    keys = _mark_items(graph, set(map(id_text, likes)), set(map(id_text, recommended)))

    groups = sorted(nx.weakly_connected_components(graph), key=len, reverse=True)
    places, size = _packed([_laid_out(graph.subgraph(group)) for group in groups])
    network = new_network()
    for node, style in graph.nodes(data=True):
        network.add_node(node, x=float(places[node][0]), y=float(places[node][1]), **style)
    for source, target, style in graph.edges(data=True):
        network.add_edge(source, target, **style)

    height = min(size[1] * min(_PAGE_WIDTH / size[0], 1) + 50, _TALLEST)
    alt = "An arrow is a rule, and is thicker the more it rests on."
    if rules.lengths.max() > 2:
        alt += " A diamond joins the items of one left side."
    lines = {text: key_style(color) + "height:4px" for color, text in scale.ranges}
    if lines:
        keys |= {f"{scale.measure.title}:": "display:none", **lines}
    return Graph(network, int(max(height, 220)), alt, keys, is_wide=True)


def _linked(rules: RuleTable, both_ways: Flags, ratings: Ratings, scale: Scale) -> nx.MultiDiGraph:
    """The nodes and arrows, with vis-network's styles as their attributes."""
    values = rules.measure(scale.name)
    colors = np.array(scale.colors)[scale.steps(values)].tolist()
    widths = (1.2 + 3.3 * np.sqrt(rules.counts / rules.counts.max())).tolist()
    graph = nx.MultiDiGraph()

    def add_item(item: Id, label: str) -> str:
        node = _ITEM + id_text(item)
        text = "\n".join(wrap(shorten(label, 36), 20))
        graph.add_node(node, label=text, shape="box", color=paint(GRAY, 0.14), title=label)
        return node

    named = zip(RuleName.of_each(rules, ratings), rules.rule_counts(), strict=True)
    for rule, (name, counts) in enumerate(named):
        line = {
            "color": colors[rule],
            "width": widths[rule],
            "title": scale.tip(name, counts, values[rule]),
        }
        lefts, right = [add_item(*item) for item in name.left], add_item(*name.right)
        if len(lefts) == 1:
            head = {"enabled": True, "scaleFactor": 0.55}
            arrows = {"to": head, "from": head} if both_ways[rule] else {"to": head}
            graph.add_edge(lefts[0], right, arrows=arrows, **line)
        else:
            joint = f"rule {rule}"
            graph.add_node(
                joint, label=NO_LABEL, shape="diamond", size=7, color=colors[rule], title=line["title"]
            )
            graph.add_edges_from(
                [(left, joint) for left in lefts], arrows={"to": False}, **line | {"width": 1}
            )
            graph.add_edge(joint, right, **line)
    return graph


def _mark_items(graph: nx.MultiDiGraph, liked: set[str], recommended: set[str]) -> dict[str, str]:
    """Color the person's own items. Returns the legend's keys for those that occur."""
    keys = {}
    for node, style in graph.nodes(data=True):
        if item_of(node) in liked:
            style.update(label=f"✓ {style['label']}", color=paint(BLUE, 0.22))
            keys["✓ Theirs already"] = key_style(BLUE, fill=0.22, border="1px solid")
        elif item_of(node) in recommended:
            style.update(color=paint(ORANGE, 0.22))
            keys["Recommended"] = key_style(ORANGE, fill=0.22, border="1px solid")
    return keys


def _box(style: Mapping[str, str]) -> Floats:
    """The width and height that a node needs."""
    if style["shape"] != "box":
        return _JOINT
    lines = style["label"].split("\n")
    letter = _CAPITAL_WIDTH if style["label"].isupper() else _LETTER_WIDTH
    return np.array([letter * max(map(len, lines)), _LINE_HEIGHT * len(lines)]) + _ROOM


def _laid_out(group: nx.Graph) -> tuple[dict[str, Floats], Floats]:
    """The places of one group's nodes, from its corner, and its size."""
    nodes = sorted(group)
    boxes = np.array([_box(group.nodes[node]) for node in nodes])
    if len(nodes) == 2:
        places = np.array([[0.0, 0.0], [0.0, _LINK[1]]])
    else:
        links = nx.Graph()
        links.add_nodes_from(nodes)
        links.add_edges_from(group.edges())
        places = np.array(list(nx.kamada_kawai_layout(links).values()))
        # Turn its long side across the page, and give the usual link its length.
        places = places @ np.linalg.svd(places, full_matrices=False)[2].T
        starts, ends = nx.to_numpy_array(links).nonzero()
        places *= _LINK / np.median(np.linalg.norm(places[starts] - places[ends], axis=1))
        places[:, 0] *= min((_PAGE_WIDTH - boxes[:, 0].max()) / np.ptp(places[:, 0]), 1)
    _push_apart(places, boxes)
    places -= (places - boxes / 2).min(axis=0)
    return dict(zip(nodes, places, strict=True)), (places + boxes / 2).max(axis=0)


def _push_apart(places: Floats, boxes: Floats) -> None:
    """Move boxes that overlap away from each other, each pair along the axis where that is the shorter way."""
    needed = (boxes[:, None] + boxes) / 2
    order = np.sign(np.subtract.outer(np.arange(len(places)), np.arange(len(places))))[:, :, None]
    for _ in range(200):
        gaps = places[:, None] - places
        overlaps = needed - np.abs(gaps)
        collide = (overlaps > 1).all(axis=2, keepdims=True) & (order != 0)
        if not collide.any():
            return
        is_shorter = overlaps == overlaps.min(axis=2, keepdims=True)
        directions = np.where(gaps == 0, order, np.sign(gaps))
        places += 0.55 * (directions * overlaps * (collide & is_shorter)).sum(axis=1)


def _packed(groups: list[tuple[dict[str, Floats], Floats]]) -> tuple[dict[str, Floats], Floats]:
    """The places of all nodes, with each group as high on the page as it fits, and the size of the whole."""
    width = int(max(_PAGE_WIDTH, *(size[0] + 1 for _, size in groups)))
    filled = np.zeros(width)  # for each column of pixels, how far down the page is taken
    places: dict[str, Floats] = {}
    for own_places, (own_width, own_height) in groups:
        tops = np.lib.stride_tricks.sliding_window_view(filled, int(own_width)).max(axis=1)
        left = int(tops.argmin())
        places |= {node: place + np.array([left, tops[left]]) for node, place in own_places.items()}
        filled[left : left + int(own_width)] = tops[left] + own_height
    return places, np.array([np.flatnonzero(filled).max() + 1, filled.max()])
