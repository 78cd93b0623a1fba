"""Graphs as GraphML, for Gephi, Cytoscape, yEd and igraph."""

import io
import json
from collections.abc import Mapping
from typing import Any

import networkx as nx

from rulerec.core.errors import SettingError
from rulerec.core.files import FilePath, write_bytes
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Ratings
from rulerec.export.columns import plain_id
from rulerec.export.markup import xml_text
from rulerec.models.base import check_ratings


def graphml_bytes(graph: nx.Graph, ratings: Ratings | None = None) -> bytes:
    """Nodes are numbered. An itemset's node has `items`, its ids as a JSON array, and a `label` in words."""
    if not isinstance(graph, nx.Graph):
        raise SettingError("Pass a networkx graph, such as model.efig(42).")
    if ratings is not None:
        check_ratings(ratings)
    label = id_text if ratings is None else ratings.label
    names = {node: f"n{number}" for number, node in enumerate(graph)}
    plain = type(graph)()
    plain.graph.update(_attributes(graph.graph))
    for node, attributes in graph.nodes.items():
        described = {"label": str(node)}
        if isinstance(node, frozenset):
            items = in_order(node)
            described = {
                "label": " + ".join(map(label, items)),
                "items": json.dumps([plain_id(item) for item in items], ensure_ascii=False),
            }
        plain.add_nodes_from([(names[node], _attributes(described | attributes))])
    for source, target, attributes in graph.edges(data=True):
        if "item" in attributes:  # as text, since GraphML gives each attribute one type
            attributes = attributes | {
                "item": id_text(attributes["item"]),
                "label": label(attributes["item"]),
            }
        plain.add_edges_from([(names[source], names[target], _attributes(attributes))])
    file = io.BytesIO()
    nx.write_graphml_xml(plain, file, infer_numeric_types=True)
    return file.getvalue()


def write_graphml(graph: nx.Graph, path: FilePath, ratings: Ratings | None = None) -> None:
    write_bytes(graphml_bytes(graph, ratings), path)


def _attributes(attributes: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: plain_id(value) for name, value in attributes.items() if value is not None}
    return {name: xml_text(value) if isinstance(value, str) else value for name, value in values.items()}
