"""The catalog as a graph: the best-known items, their strongest links, and the groups that those form."""

import copy

import networkx as nx
import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover.chance import Chance
from rulerec.discover.group_names import name_groups
from rulerec.discover.pairs import FEWEST_TOGETHER

MOST_ITEMS = 3000  # every pair of them is counted
_LINKS_PER_ITEM = 3
_PARTNERS_TRIED = 10
_MOST_GROUPS = 14  # more cannot be told apart by color
_UNLINKED = "No strong link"


def item_map(ratings: Ratings, n: int = 400) -> nx.Graph:
    """The most held items, each linked to the three that go with it most, in named groups.

    It counts users. To count orders, pass `ratings.by_order()`. The same data always gives the same graph.

    It holds `n` items, up to 3,000. The nodes are their ids, with `title`, `count` and `group`, a number from 0 for
    the largest. An edge has `weight` (the correlation among baskets of the same size), `count`, `lift`, `expected`,
    `excess` and `verdict`. `graph["groups"]` holds each group's name, and `graph["transactions"]` the number of users.

    Examples
    --------
    >>> orders = [["tea", "jam", "scones"]] * 20 + [["nails", "glue"]] * 20
    >>> lines = pd.DataFrame({"user_id": range(40), "item_id": orders}).explode("item_id")
    >>> graph = rr.item_map(rr.Ratings.from_frame(lines))
    >>> sorted(graph["tea"]), graph.nodes["glue"]
    (['jam', 'scones'], {'title': 'glue', 'count': 20, 'group': 1})
    """
    check_ratings(ratings)
    check_count("n", n)
    if n > MOST_ITEMS:
        raise SettingError(Setting("n"), f" must be {MOST_ITEMS:,} or less; got {n:,}.")
    graph = ratings.derived.get(("item map", n), lambda: _build(ratings, n)).copy()
    # `copy` leaves the dictionary of names shared with the cached graph.
    graph.graph = copy.deepcopy(graph.graph)
    return graph


def group_table(graph: nx.Graph) -> pd.DataFrame:
    """A row for each group of a map: group, name, items (how many) and members (all titles, the best known first)."""
    rows = []
    for group, name in graph.graph["groups"].items():
        titles = [node["title"] for node in graph.nodes.values() if node["group"] == group]
        rows.append((group, name, len(titles), " · ".join(titles)))
    return pd.DataFrame(rows, columns=["group", "name", "items", "members"])


def _build(ratings: Ratings, n: int) -> nx.Graph:
    """The map. Until the last step, a node is a place in `items`, where the best known come first."""
    # 1. Test every pair of the most held products.
    items = np.argsort(-ratings.like_counts, kind="stable")
    items = items[((ratings.like_counts > 0) & ~ratings.fees)[items]][:n]
    chance = Chance.of(ratings)
    correlations = _correlations(chance, items)

    # 2. Link them, and find the groups.
    graph = _strongest_links(chance, items, correlations)
    groups = _groups(graph, correlations)
    names = name_groups(ratings, [items[group] for group in groups])
    unlinked = sorted(nx.isolates(graph))
    if unlinked:
        groups.append(unlinked)
        names.append(_UNLINKED)

    # 3. Describe the nodes, and call them by their ids.
    graph.graph.update(groups=dict(enumerate(names)), transactions=ratings.n_users)
    for number, group in enumerate(groups):
        for node in group:
            item = items[node]
            graph.nodes[node].update(
                title=ratings.titles[item], count=int(ratings.like_counts[item]), group=number
            )
    return nx.relabel_nodes(graph, dict(enumerate(ratings.item_ids[items].tolist())))


def _correlations(chance: Chance, items: Ints) -> Floats:
    """Items × items: the phi coefficient, with the expected count in place of the one for unrelated items.

    It is 0 for a pair that is no more common than expected.
    """
    n_baskets, counts = len(chance.owners), chance.index.counts
    place_of = np.full(len(counts), -1)
    place_of[items] = np.arange(len(items))
    index = chance.index.within(np.arange(n_baskets), 1, among=place_of >= 0)
    lefts, rights, together = index.search(index.catalog, FEWEST_TOGETHER, 0, once=True)
    surplus = together - chance.index.expected(chance.index.bands.counts, -1, lefts, rights)
    spreads = np.sqrt(counts * (1 - counts / n_baskets))
    correlations = np.zeros((len(items), len(items)))
    correlations[place_of[lefts], place_of[rights]] = surplus / (spreads[lefts] * spreads[rights])
    return correlations + correlations.T


def _strongest_links(chance: Chance, items: Ints, correlations: Floats) -> nx.Graph:
    """Link each item to its strongest partners that are solid or likely. Without any, to its very strongest."""
    partners = np.argsort(-correlations, axis=1, kind="stable")[:, :_PARTNERS_TRIED]
    nodes = np.repeat(np.arange(len(items)), partners.shape[1])
    tested = chance.pairs(items[nodes], items[partners.ravel()])
    weights = correlations[nodes, partners.ravel()]
    holds = tested.holds.reshape(partners.shape)
    is_link = holds & (holds.cumsum(axis=1) <= _LINKS_PER_ITEM)
    is_link[:, :1] |= ~holds.any(axis=1, keepdims=True)

    lifts = tested.count * len(chance.owners) / (tested.left_count * tested.right_count)
    links = pd.DataFrame(
        {"source": nodes, "target": partners.ravel(), "weight": weights, "count": tested.count}
    )
    links = links.assign(lift=lifts, expected=tested.expected, excess=tested.excess, verdict=tested.verdict)
    graph = nx.empty_graph(len(items))
    for link in links[is_link.ravel() & (weights > 0)].to_dict("records"):
        graph.add_edge(link.pop("source"), link.pop("target"), **link)
    return graph


def _groups(graph: nx.Graph, correlations: Floats) -> list[list[int]]:
    """Louvain's communities of linked items, largest first. Where there are too many, small ones join others."""
    communities = nx.community.louvain_communities(graph, seed=0) if graph.number_of_edges() else []
    groups = sorted((sorted(group) for group in communities if len(group) > 1), key=_by_size)
    apart: list[list[int]] = []  # groups that go with no other
    while len(groups) > 1 and len(groups) + len(apart) > _MOST_GROUPS:
        smallest = groups.pop()
        # Large groups count for less, or the largest would swallow all the rest.
        closeness = [correlations[np.ix_(smallest, other)].mean() / len(other) ** 0.5 for other in groups]
        if max(closeness) > 0:
            closest = int(np.argmax(closeness))
            groups[closest] = sorted(groups[closest] + smallest)
            groups.sort(key=_by_size)
        else:
            apart.append(smallest)
    return sorted(groups + apart, key=_by_size)


def _by_size(group: list[int]) -> tuple[int, int]:
    """Sorts large groups first, and equal ones by their best-known member."""
    return -len(group), group[0]
