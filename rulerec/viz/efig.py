"""The EFIG, level by level from left to right."""

from collections import Counter
from textwrap import wrap
from typing import Any

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized, counted, shortened
from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.explain import wording
from rulerec.explain.efig_path import EfigPath
from rulerec.explain.explanation import Explanation
from rulerec.mining.excerpt import Excerpt, drawable_part
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.rule_set import RuleSet
from rulerec.viz.fragments import key_style
from rulerec.viz.joins import in_columns
from rulerec.viz.network import LEVEL_LINE, Graph, box_height, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, ORANGE, PURPLE, shorten, tint

# Pixels.
_BOX_WIDTH = 186
_COLUMN_STEP = 250
_WIDE_COLUMN_STEP = 300  # where there are only two columns
_NARROW_COLUMN_STEP = 226  # on a phone

_LINE_LENGTH = 28  # characters that fit a box
_LONGEST_TITLE = 50  # on two lines


def path_graph(rule_set: RuleSet, max_length: int | None, why: Explanation, n_nodes: int) -> Graph:
    """The EFIG of a rule set, around the path to an item."""
    profile = why.profile
    path = EfigPath.find(why, rule_set, max_length)
    whole = Itemsets(drawable_part(rule_set, max_length, path.item_ids), max_length).graph
    seen = profile.ratings.item_ids[profile.seen]
    excerpt = Excerpt.choose(whole, profile.likes, seen, n_nodes, rule=path.rule)
    return efig_graph(excerpt, profile.ratings)


def efig_graph(
    excerpt: Excerpt, ratings: Ratings, *, show_lost: bool = False, chosen: int | None = None
) -> Graph:
    """Draw an excerpt. A node's id is its number in the whole graph, and that of `chosen` is outlined."""
    graph, network = excerpt.graph, new_network()
    titles = _titles(ratings, frozenset().union(*graph))
    labels = {itemset: _label(excerpt, titles, itemset) for itemset in graph}
    levels = sorted({len(itemset) for itemset in graph})
    columns = [[itemset for itemset in graph if len(itemset) == level] for level in levels]
    step = _WIDE_COLUMN_STEP if len(levels) <= 2 else _COLUMN_STEP
    heights = {itemset: box_height(label) for itemset, label in labels.items()}
    places, height = in_columns(columns, graph.edges, heights, step)

    for column, level in enumerate(levels):
        heading = counted(level, "item")
        network.add_node(f"level {level}", heading, "text", x=column * step, y=-height / 2 - 14)
    for itemset, node in graph.nodes(data=True):
        style = _node_style(node, itemset == excerpt.target, node["number"] == chosen)
        tip = _tip(ratings, itemset, node)
        network.add_node(node["number"], labels[itemset], "box", title=tip, **places[itemset], **style)
    for subset, superset, edge in graph.edges(data=True):
        ends = graph.nodes[subset]["number"], graph.nodes[superset]["number"]
        network.add_edge(*ends, **_edge_style(edge, show_lost))

    return Graph(
        network,
        int(max(height * 0.95 + 50, 240)),
        _about(excerpt),
        _keys(excerpt, ratings, show_lost),
        narrowing=_NARROW_COLUMN_STEP / step,
        is_wide=len(levels) > 2,
    )


def _titles(ratings: Ratings, item_ids: frozenset[Id]) -> dict[Id, str]:
    """Titles for the boxes. Each goes without its year, unless that is what tells it from another."""
    labels = {item_id: ratings.label(item_id) for item_id in item_ids}
    short = {item_id: shorten(shortened(label), _LONGEST_TITLE) for item_id, label in labels.items()}
    uses = Counter(short.values())
    return {item_id: title if uses[title] == 1 else labels[item_id] for item_id, title in short.items()}


def _label(excerpt: Excerpt, titles: dict[Id, str], itemset: frozenset[Id]) -> str:
    node = excerpt.graph.nodes[itemset]
    names = [f"{'+ ' if place else ''}{titles[item_id]}" for place, item_id in enumerate(in_order(itemset))]
    lines = [line for name in names for line in wrap(name, _LINE_LENGTH)]
    mark = "★ " if itemset == excerpt.target else "✓ " if node["held"] else ""
    transactions = excerpt.graph.graph["transactions"]
    lines.append(f"{mark}{node['count']:,} of {transactions:,} · needs {node['threshold']:,}")
    if itemset == excerpt.target and len(itemset) == 1:
        lines.append("Wins on popularity")
    return "\n".join(lines)


def _tip(ratings: Ratings, itemset: frozenset[Id], node: dict[str, Any]) -> str:
    status = "frequent" if node["frequent"] else "not frequent: added by the EFIG"
    liked = wording.liked_by(ratings.words, node["count"])
    counts = f"{node['count']:,} {liked} this, {node['threshold']:,} needed: {status}"
    return "\n".join([*map(ratings.label, in_order(itemset)), counts])


def _about(excerpt: Excerpt) -> str:
    showing = f"Showing {len(excerpt.graph):,} of {excerpt.n_frequent + excerpt.n_added:,} itemsets"
    if not excerpt.n_added:
        return f"{showing}. Every part of a frequent itemset is frequent here, so none had to be added."
    return (
        f"{showing} ({excerpt.n_frequent:,} frequent, {excerpt.n_added:,} added). Each item has its own "
        "threshold, and an itemset needs the lowest among its items."
    )


def _keys(excerpt: Excerpt, ratings: Ratings, show_lost: bool) -> dict[str, str]:
    keys = {"Frequent: has what it needs": key_style(GRAY, fill=0.1, border="1.5px solid")}
    if excerpt.n_added:
        keys["Added: falls short, but a rule starts here"] = key_style(PURPLE, fill=0.1, border="2px dashed")
    held = f"✓ {capitalized(wording.you_liked(ratings.words))} all of it"
    keys[held] = key_style(BLUE, fill=0.25, border="1.5px solid")
    if excerpt.target:
        keys["★ Recommends it"] = key_style(ORANGE, fill=0.3, border="3px solid")
    if show_lost:
        keys["A rule that only the EFIG finds"] = f"height:0;border-radius:0;border-top:3px dashed {PURPLE}"
    return keys


def _node_style(node: dict[str, Any], recommends: bool, is_chosen: bool) -> dict[str, Any]:
    if recommends:
        colors, border = paint(ORANGE, 0.3), 2.0
    elif node["held"]:
        colors, border = paint(BLUE, 0.25), 1.5
    else:
        colors, border = paint(GRAY, 0.1), 1.5
    if not node["frequent"]:
        colors["border"], border = PURPLE, 2
    return {
        "color": colors,
        "borderWidth": 4 if is_chosen else border,
        "shapeProperties": {"borderDashes": False if node["frequent"] else [6, 4]},
        "widthConstraint": {"minimum": _BOX_WIDTH},
    }


def _edge_style(edge: dict[str, Any], show_lost: bool) -> dict[str, Any]:
    is_lost = show_lost and edge["lost"]
    if edge["on_path"]:
        color, width = ORANGE, 4.0
    elif is_lost:
        color, width = PURPLE, 2.5
    else:
        color, width = tint(GRAY, 0.55), 1
    dashes = [7, 6] if is_lost else False
    return {"color": color, "width": width, "dashes": dashes, "smooth": LEVEL_LINE, "arrows": ""}
