"""The catalog as a graph: the best-known items, their strongest links, and the groups that those form."""

import copy

import networkx as nx
import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover.group_names import name_groups
from rulerec.discover.holding import FEWEST_TOGETHER
from rulerec.mining.measures import measures

MOST_ITEMS = 3000  # every pair of them is counted
_LINKS_PER_ITEM = 3
_MOST_GROUPS = 14  # more cannot be told apart by color
_UNLINKED = "No strong link"
_MEMBERS_SHOWN = 5


def item_map(ratings: Ratings, n: int = 400) -> nx.Graph:
    """The most held items, each linked to the three that go with it most, in named groups.

    It counts users. To count orders, pass `ratings.by_order()`. The same data always gives the same graph.

    Parameters
    ----------
    ratings : Ratings
        The data.
    n : int
        How many items, up to 3,000.

    Returns
    -------
    networkx.Graph
        The nodes are item ids, with `title`, `count` and `group`, a number from 0 for the largest. An edge has
        `weight` (the phi coefficient), `count` and `lift`. `graph["groups"]` holds each group's name, and
        `graph["transactions"]` the number of users.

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
    """A row for each group of a map: group, name, items (how many) and members (the best-known titles)."""
    rows = []
    for group, name in graph.graph["groups"].items():
        titles = [node["title"] for node in graph.nodes.values() if node["group"] == group]
        rows.append((group, name, len(titles), " · ".join(titles[:_MEMBERS_SHOWN])))
    return pd.DataFrame(rows, columns=["group", "name", "items", "members"])


def _build(ratings: Ratings, n: int) -> nx.Graph:
    """The map. Until the last step, a node is a place in `items`, where the best known come first."""
    # 1. Count every pair of the most held items.
    items = np.argsort(-ratings.like_counts, kind="stable")[:n]
    items = items[ratings.like_counts[items] > 0]
    held = ratings.fans[items].astype(float)
    together = (held @ held.T).toarray()
    totals = together.diagonal()
    phi = measures(together, totals[:, None], totals, ratings.n_users, "phi")["phi"]
    np.fill_diagonal(phi, 0)

    # 2. Link them, and find the groups.
    graph = _strongest_links(together, phi, ratings.n_users)
    groups = _groups(graph, phi)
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


def _strongest_links(together: Floats, phi: Floats, n_users: int) -> nx.Graph:
    """Link each item to its strongest partner, and to the next ones if their lift is surely above 1."""
    graph = nx.empty_graph(len(together))
    totals = together.diagonal()
    strengths = np.where(together >= FEWEST_TOGETHER, phi, 0)
    for node, row in enumerate(strengths):
        partners = np.argsort(-row, kind="stable")[:_LINKS_PER_ITEM]
        partners = partners[row[partners] > 0]
        counts = together[node, partners], np.full(len(partners), totals[node]), totals[partners]
        lifts, lowest_lifts = measures(*counts, n_users, "lift", "lift_low").values()
        for place, partner in enumerate(partners.tolist()):
            if place == 0 or lowest_lifts[place] > 1:
                count = int(together[node, partner])
                graph.add_edge(
                    node, partner, weight=float(row[partner]), count=count, lift=float(lifts[place])
                )
    return graph


def _groups(graph: nx.Graph, phi: Floats) -> list[list[int]]:
    """Louvain's communities of linked items, largest first. Where there are too many, small ones join others."""
    communities = nx.community.louvain_communities(graph, seed=0) if graph.number_of_edges() else []
    groups = sorted((sorted(group) for group in communities if len(group) > 1), key=_by_size)
    apart: list[list[int]] = []  # groups that go with no other
    while len(groups) > 1 and len(groups) + len(apart) > _MOST_GROUPS:
        smallest = groups.pop()
        # Large groups count for less, or the largest would swallow all the rest.
        closeness = [phi[np.ix_(smallest, other)].mean() / len(other) ** 0.5 for other in groups]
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
