from itertools import permutations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist

import rulerec as rr
from rulerec.viz.items.item_map import static_map
from rulerec.viz.items.map_layout import lay_out


def graph_of(sizes, seed=0):
    graph = nx.Graph(nx.random_partition_graph(sizes, 0.25, 0.004, seed=seed))
    nx.set_node_attributes(graph, dict(graph.nodes(data="block")), "group")
    return graph


@pytest.mark.parametrize("sizes", [[2], [2, 1], [2, 2, 2], [60, 3, 2, 1], [40, 30, 25, 20, 12, 8, 5, 2]])
def test_each_item_has_room_on_its_own_island_and_islands_keep_apart(sizes):
    graph = graph_of(sizes)
    layout = lay_out(graph)
    groups = np.repeat(range(len(sizes)), sizes)
    lands = {group: Delaunay(outline) for group, outline in layout.outlines.items()}
    for group, land in lands.items():
        assert np.array_equal(land.find_simplex(layout.places) >= 0, groups == group)
    for one, other in permutations(lands, 2):
        assert (lands[one].find_simplex(layout.outlines[other]) < 0).all()
    assert pdist(layout.places).min() > 0.3
    assert (layout.places > 0).all() and (layout.places < layout.size).all()
    assert np.array_equal(lay_out(graph).places, layout.places)


def test_linked_items_lie_close():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(8, 8))
    nx.set_node_attributes(graph, 0, "group")
    places = lay_out(graph).places
    assert np.mean([np.linalg.norm(places[one] - places[other]) for one, other in graph.edges]) < 1.4


def test_the_static_map_is_one_svg_in_which_titles_stay_text():
    baskets = [["<script>", "a & b"]] * 10 + [["tea", "jam", "scones"]] * 10
    frame = pd.DataFrame({"user_id": range(20), "item_id": baskets}).explode("item_id")
    svg = ElementTree.fromstring(static_map(rr.Ratings.from_frame(frame)))
    assert len(svg.findall(".//{*}circle")) == 5
    assert "<script>" in "".join(svg.itertext()) and not svg.findall(".//{*}script")


def test_without_pairs_there_is_no_map():
    assert static_map(rr.Ratings.from_frame(pd.DataFrame({"user_id": [1, 2], "item_id": ["a", "b"]}))) == ""
