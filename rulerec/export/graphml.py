"""Graphs as GraphML, for Gephi, Cytoscape, yEd and igraph."""

import io
import json
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any
from xml.etree.ElementTree import Element

import networkx as nx

from rulerec.core.arrays import Id
from rulerec.core.errors import SettingError
from rulerec.core.files import FilePath, write_bytes
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.export.columns import ids_as_json, plain_id, xml_text


def write_graphml(graph: nx.Graph, path: FilePath, ratings: Ratings | None = None) -> None:
    """Write a networkx graph, such as `model.efig(user)` or `rr.item_map(ratings)`, as GraphML.

    With `ratings`, itemsets are labelled with titles and not with ids.
    """
    write_bytes(graphml_bytes(graph, ratings), path)


def graphml_bytes(graph: nx.Graph, ratings: Ratings | None = None) -> bytes:
    """What `write_graphml` writes, for a download."""
    if not isinstance(graph, nx.Graph):
        raise SettingError("Pass a networkx graph, such as model.efig(42).")
    if ratings is not None:
        check_ratings(ratings)
    label = id_text if ratings is None else ratings.label
    writer = nx.GraphMLWriter(_plain_copy(graph, label), infer_numeric_types=True)
    _name_keys(writer.xml)
    file = io.BytesIO()
    writer.dump(file)
    return file.getvalue()


def _plain_copy(graph: nx.Graph, label: Callable[[Id], str]) -> nx.Graph:
    """The graph with numbered nodes, and attributes that GraphML can hold."""
    names = {node: f"n{number}" for number, node in enumerate(graph)}
    plain = type(graph)()
    plain.graph.update(_plain_attributes(graph.graph))
    for node, attributes in graph.nodes.items():
        if isinstance(node, frozenset):
            items = in_order(node)
            described = {"label": " + ".join(map(label, items)), "items": ids_as_json(items)}
        else:
            described = {"label": str(attributes.get("title", node)), "item": id_text(node)}
        plain.add_nodes_from([(names[node], _plain_attributes(described | attributes))])
    for source, target, attributes in graph.edges(data=True):
        described = {}
        if "item" in attributes:  # as text, since GraphML gives each attribute one type
            described = {"item": id_text(attributes["item"]), "label": label(attributes["item"])}
        plain.add_edges_from([(names[source], names[target], _plain_attributes(attributes | described))])
    return plain


def _plain_attributes(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """The attributes as numbers and text that XML allows, without the blanks."""
    return {name: _plain_value(value) for name, value in attributes.items() if value is not None}


def _plain_value(value: object) -> object:
    """A number stays one. A dictionary, such as the names of the map's groups, becomes JSON."""
    if isinstance(value, dict):
        value = json.dumps({str(key): plain_id(each) for key, each in value.items()}, ensure_ascii=False)
    value = plain_id(value)
    return xml_text(value) if isinstance(value, str) else value


def _name_keys(document: Element) -> None:
    """Use each attribute's name as its key. Gephi goes by the key, and takes networkx's "d3" for the label.

    Keys must differ, so where nodes have the name too, an edge's `label` gets the key "edgelabel".
    """
    keys = list(document.iter("key"))
    uses = Counter(key.attrib["attr.name"] for key in keys)
    renamed = {}
    for key in keys:
        name, owner = key.attrib["attr.name"], key.attrib["for"]
        named = name if owner == "node" or uses[name] == 1 else owner + name
        renamed[key.attrib["id"]] = named
        key.set("id", named)
    for value in document.iter("data"):
        value.set("key", renamed[value.attrib["key"]])
