"""The EFIG, level by level from left to right."""

from typing import Any

from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.mining.excerpt import Excerpt
from rulerec.viz.fragments import key_style
from rulerec.viz.network import LEVEL_LINE, Graph, box_height, in_columns, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, ORANGE, PURPLE, shorten, tint

_WIDTH, _STEP = 186, 250


def efig_graph(
    excerpt: Excerpt, ratings: Ratings, *, show_lost: bool = False, chosen: int | None = None
) -> Graph:
    graph, network = excerpt.graph, new_network()
    people = graph.graph["transactions"]
    labels = {}
    for itemset, node in graph.nodes(data=True):
        mark = "★ " if itemset == excerpt.target else "✓ " if node["held"] else ""
        titles = [
            shorten(title, 21 if title.isupper() else 28) for title in map(ratings.label, in_order(itemset))
        ]
        labels[itemset] = "\n".join([*titles, f"{mark}{node['count']:,} of {people:,}"])
    levels = sorted({len(itemset) for itemset in graph})
    columns = [[itemset for itemset in graph if len(itemset) == level] for level in levels]
    heights = {itemset: box_height(label) for itemset, label in labels.items()}
    places, height = in_columns(columns, graph.edges, heights, _STEP)

    for x, level in enumerate(levels):
        title = f"{level} {'item' if level == 1 else 'items'}"
        network.add_node(f"level {level}", title, "text", x=x * _STEP, y=-height / 2 - 14)
    for itemset, node in graph.nodes(data=True):
        status = "frequent" if node["frequent"] else "not frequent: added by the EFIG"
        counts = f"{node['count']:,} like this, {node['threshold']:,} needed: {status}"
        tip = "\n".join([*map(ratings.label, in_order(itemset)), counts])
        style = _node_style(node, itemset == excerpt.target, node["number"] == chosen)
        network.add_node(node["number"], labels[itemset], "box", title=tip, **places[itemset], **style)
    for subset, superset, edge in graph.edges(data=True):
        ends = graph.nodes[subset]["number"], graph.nodes[superset]["number"]
        network.add_edge(*ends, **_edge_style(edge, show_lost))

    keys = {
        "Frequent": key_style(GRAY, fill=0.1, border="1.5px solid"),
        "Added by the EFIG": key_style(PURPLE, fill=0.1, border="2px dashed"),
        "✓ You like all of it": key_style(BLUE, fill=0.25, border="1.5px solid"),
    }
    if excerpt.target:
        keys["★ The rule that recommends"] = key_style(ORANGE, fill=0.3, border="3px solid")
    if show_lost:
        keys["A rule the plain FIG loses"] = f"height:0;border-radius:0;border-top:3px dashed {PURPLE}"
    total = excerpt.n_frequent + excerpt.n_added
    alt = (
        f"Showing {len(graph):,} of {total:,} itemsets ({excerpt.n_frequent:,} frequent, {excerpt.n_added:,} added). "
        "A line adds one item."
    )
    return Graph(network, int(max(height * 0.95 + 50, 240)), alt, keys)


def _node_style(node: dict[str, Any], is_target: bool, is_chosen: bool) -> dict[str, Any]:
    color, fill = (ORANGE, 0.3) if is_target else (BLUE, 0.25) if node["held"] else (GRAY, 0.1)
    colors = paint(color, fill) | ({} if node["frequent"] else {"border": PURPLE})
    return {
        "color": colors,
        "borderWidth": 4 if is_chosen else 3 if is_target else 1.5 if node["frequent"] else 2,
        "shapeProperties": {"borderDashes": False if node["frequent"] else [6, 4]},
        "widthConstraint": {"minimum": _WIDTH},
    }


def _edge_style(edge: dict[str, Any], show_lost: bool) -> dict[str, Any]:
    lost = show_lost and edge["lost"]
    color = ORANGE if edge["on_path"] else PURPLE if lost else tint(GRAY, 0.55)
    width = 4 if edge["on_path"] else 2.5 if lost else 1
    return {
        "color": color,
        "width": width,
        "dashes": [7, 6] if lost else False,
        "smooth": LEVEL_LINE,
        "arrows": "",
    }
