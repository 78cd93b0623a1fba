"""The EFIG, level by level from left to right."""

from typing import Any

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized, counted, percent
from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.discover.group_names import short_title
from rulerec.explain import wording
from rulerec.mining.excerpt import Excerpt
from rulerec.viz.fragments import key_style
from rulerec.viz.network import LEVEL_LINE, Graph, box_height, in_columns, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, ORANGE, PURPLE, shorten, tint

# Pixels.
_BOX_WIDTH = 186
_COLUMN_STEP = 250
_WIDE_COLUMN_STEP = 300  # where there are only two columns
_NARROW_COLUMN_STEP = 226  # on a phone
_THICKEST_RULE = 9

_TITLE_LENGTH = 28  # characters that fit a box


def efig_graph(
    excerpt: Excerpt, ratings: Ratings, *, show_lost: bool = False, chosen: int | None = None
) -> Graph:
    """Draw an excerpt. A node's id is its number in the whole graph, and that of `chosen` is outlined."""
    graph, network = excerpt.graph, new_network()
    labels = {itemset: _label(excerpt, ratings, itemset) for itemset in graph}
    levels = sorted({len(itemset) for itemset in graph})
    columns = [[itemset for itemset in graph if len(itemset) == level] for level in levels]
    step = _WIDE_COLUMN_STEP if len(levels) <= 2 else _COLUMN_STEP
    heights = {itemset: box_height(label) for itemset, label in labels.items()}
    # Where the rules have shares, they stay in that order.
    shares = [share for *_, share in graph.edges(data="share") if share]
    links = [(start, end) for start, end, share in graph.edges(data="share") if share or not shares]
    places, height = in_columns(columns, links, heights, step)

    for column, level in enumerate(levels):
        heading = counted(level, "item")
        network.add_node(f"level {level}", heading, "text", x=column * step, y=-height / 2 - 14)
    for itemset, node in graph.nodes(data=True):
        style = _node_style(node, _recommends(excerpt, itemset), node["number"] == chosen)
        tip = _tip(ratings, itemset, node)
        network.add_node(node["number"], labels[itemset], "box", title=tip, **places[itemset], **style)
    for subset, superset, edge in graph.edges(data=True):
        ends = graph.nodes[subset]["number"], graph.nodes[superset]["number"]
        network.add_edge(*ends, **_edge_style(edge, show_lost, max(shares, default=1)))

    return Graph(
        network,
        int(max(height * 0.95 + 50, 240)),
        _about(excerpt, bool(shares)),
        _keys(excerpt, ratings, show_lost),
        narrowing=_NARROW_COLUMN_STEP / step,
        is_wide=len(levels) > 2,
    )


def _recommends(excerpt: Excerpt, itemset: frozenset[Id]) -> bool:
    return itemset == excerpt.target or "share" in excerpt.graph.nodes[itemset]


def _label(excerpt: Excerpt, ratings: Ratings, itemset: frozenset[Id]) -> str:
    node = excerpt.graph.nodes[itemset]
    titles = [_fitted(ratings.label(item_id)) for item_id in in_order(itemset)]
    mark = "★ " if _recommends(excerpt, itemset) else "✓ " if node["held"] else ""
    counts = f"{mark}{node['count']:,} of {excerpt.graph.graph['transactions']:,}"
    if "share" in node:
        counts += f" · adds {percent(node['share'])}"
    if node.get("disliked"):
        counts += " · you rated it low"
    return "\n".join([*titles, counts])


def _fitted(title: str) -> str:
    """A title that fits a box. Capitals are so wide that little of it would be left."""
    return shorten(short_title(title) if title.isupper() else title, _TITLE_LENGTH)


def _tip(ratings: Ratings, itemset: frozenset[Id], node: dict[str, Any]) -> str:
    status = "frequent" if node["frequent"] else "not frequent: added by the EFIG"
    liked = wording.liked_by(ratings.words, node["count"])
    counts = f"{node['count']:,} {liked} this, {node['threshold']:,} needed: {status}"
    return "\n".join([*map(ratings.label, in_order(itemset)), counts])


def _about(excerpt: Excerpt, has_shares: bool) -> str:
    showing = f"Showing {len(excerpt.graph):,} of {excerpt.n_frequent + excerpt.n_added:,} itemsets"
    if has_shares:
        return f"{showing} behind this item. An orange line is a rule, as thick as its share of the score."
    return f"{showing} ({excerpt.n_frequent:,} frequent, {excerpt.n_added:,} added). A line adds one item."


def _keys(excerpt: Excerpt, ratings: Ratings, show_lost: bool) -> dict[str, str]:
    keys = {"Frequent": key_style(GRAY, fill=0.1, border="1.5px solid")}
    if excerpt.n_added:
        keys["Added by the EFIG"] = key_style(PURPLE, fill=0.1, border="2px dashed")
    held = f"✓ {capitalized(wording.you_liked(ratings.words))} all of it"
    keys[held] = key_style(BLUE, fill=0.25, border="1.5px solid")
    if excerpt.target:
        keys["★ A rule that recommends"] = key_style(ORANGE, fill=0.3, border="3px solid")
    if show_lost:
        keys["A rule the plain FIG loses"] = f"height:0;border-radius:0;border-top:3px dashed {PURPLE}"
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


def _edge_style(edge: dict[str, Any], show_lost: bool, largest_share: float) -> dict[str, Any]:
    is_lost = show_lost and edge["lost"]
    if "share" in edge:
        color, width = ORANGE, max(_THICKEST_RULE * edge["share"] / largest_share, 1.5)
    elif edge["on_path"]:
        color, width = ORANGE, 4
    elif is_lost:
        color, width = PURPLE, 2.5
    else:
        color, width = tint(GRAY, 0.55), 1
    dashes = [7, 6] if is_lost else False
    return {"color": color, "width": width, "dashes": dashes, "smooth": LEVEL_LINE, "arrows": ""}
