"""Where the items of the map go. Each group is an island, and the islands fill the picture.

A force layout would leave hairballs and empty corners. Here the picture is covered with evenly spaced spots,
one for each item, and the spots are dealt out: first to the groups, then to their members. Nothing is drawn by
chance, so the same graph always gives the same map. One unit is about the distance between two spots.
"""

from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from rulerec.core.arrays import Floats, Ints

_ASPECT = 1.27  # the picture's width over its height
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ROUNDS = 6  # of dealing the spots to the groups
_STRESS_STEPS = 40
_LOOSENESS = 0.3  # how far an item leaves its spot for where its links pull it, so that no grid shows
_SHORE = 0.65  # the land beyond the outer items
_WATER = 0.28  # between two islands
_OUTLINE_POINTS = 60


class Layout(NamedTuple):
    """The map's geometry, with its top left corner at 0, 0."""

    places: Floats  # x and y of each node, in the graph's order
    outlines: dict[int, Floats]  # by group, the points around its island
    size: Floats  # width and height


def lay_out(graph: nx.Graph) -> Layout:
    """Place the nodes of a graph from `rr.item_map`. It must have at least one."""
    groups = np.array([group for _, group in graph.nodes(data="group")])
    links = nx.to_numpy_array(graph, weight=None)
    spots = _even_spots(len(groups))
    spot_groups, seeds = _deal_to_groups(spots, groups, links)
    centers = {group: spots[spot_groups == group].mean(axis=0) for group in np.unique(groups).tolist()}
    homes = np.array([centers[group] for group in groups.tolist()])

    places = np.empty_like(spots)
    outlines = {}
    for group, center in centers.items():
        members = groups == group
        pulls = links[members] @ (homes - center)  # toward the other groups that each member links to
        own_spots = spots[spot_groups == group] - center
        arranged = _arrange(links[np.ix_(members, members)], pulls, own_spots)
        borders = [
            _border(own_spots, spots[spot_groups == other] - center, seeds[other] - seeds[group])
            for other in centers
            if other != group
        ]
        # The island is the land around its items, cut back at the borders. Its items shrink with it.
        land = _sides_around(arranged)
        island = np.vstack([land, *borders])
        shrinkage = _reach(island, arranged) / _reach(land, arranged)
        places[members] = center + arranged * shrinkage[:, None]
        outlines[group] = center + _outline(island)

    shores = np.concatenate(list(outlines.values()))
    corner = shores.min(axis=0)
    moved = {group: outline - corner for group, outline in outlines.items()}
    return Layout(places - corner, moved, shores.max(axis=0) - corner)


def _even_spots(count: int) -> Floats:
    """Spots that cover a rounded rectangle evenly: the innermost of a sunflower's spiral."""
    steps = np.arange(2 * count) + 0.5
    spiral = np.sqrt(steps / np.pi)[:, None] * _directions(steps * _GOLDEN_ANGLE)
    outwardness = np.abs(spiral[:, 0] / _ASPECT) ** 3.5 + np.abs(spiral[:, 1]) ** 3.5
    return spiral[np.argsort(outwardness, kind="stable")[:count]]


def _deal_to_groups(spots: Floats, groups: Ints, links: Floats) -> tuple[Ints, dict[int, Floats]]:
    """The group of each spot, and the point that each group's spots were gathered around.

    A group lies near those that it links to, and a straight line parts its spots from any other group's.
    """
    names, codes = np.unique(groups, return_inverse=True)
    membership = np.eye(len(names))[codes]
    sizes = membership.sum(axis=0)
    closeness = membership.T @ links @ membership / np.sqrt(np.outer(sizes, sizes))
    centers = _by_distance(1 / (1 + 10 * closeness))
    for _ in range(_ROUNDS):  # k-means, with each group's size fixed
        seeds = centers
        spot_codes = codes[_assign(spots, seeds[codes])]
        centers = np.array([spots[spot_codes == code].mean(axis=0) for code in range(len(names))])
    return names[spot_codes], dict(zip(names.tolist(), seeds, strict=True))


def _arrange(links: Floats, pulls: Floats, spots: Floats) -> Floats:
    """Places for one group's members, around 0, 0, with linked members side by side."""
    if len(spots) == 1:
        return spots
    steps_apart = shortest_path(links, unweighted=True)
    steps_apart[np.isinf(steps_apart)] = steps_apart[np.isfinite(steps_apart)].max() + 1
    wishes = _by_distance(steps_apart)
    wishes = wishes @ orthogonal_procrustes(wishes, pulls)[0]  # turned to face the other groups
    wishes *= spots.std(axis=0) / np.maximum(wishes.std(axis=0), 1e-9)
    places = spots[_assign(wishes, spots)]
    drift = wishes - places
    return places + _LOOSENESS * drift / np.maximum(np.linalg.norm(drift, axis=1, keepdims=True), 1)


def _assign(points: Floats, targets: Floats) -> Ints:
    """A target of its own for each point, with the least squared distance in all."""
    return linear_sum_assignment(cdist(points, targets, "sqeuclidean"))[1]


def _by_distance(distances: Floats) -> Floats:
    """Points in the plane whose distances are about the given ones (multidimensional scaling)."""
    count = len(distances)
    distances = distances * (1 - np.eye(count))
    # Start from the two main axes of the distances, nudged so that no two points coincide.
    centering = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centering @ distances**2 @ centering / 2)
    points = 0.01 * _directions(np.arange(count) * _GOLDEN_ANGLE)
    points[:, :count] += (vectors * np.sqrt(np.abs(values)))[:, ::-1][:, :2]
    for _ in range(_STRESS_STEPS):  # each step of SMACOF lowers the squared error
        stretch = distances / np.maximum(cdist(points, points), 1e-9)
        points = (stretch.sum(axis=1)[:, None] * points - stretch @ points) / count
    return points


def _sides_around(places: Floats) -> Floats:
    """The sides of a convex shape around some places and 0, 0.

    A side is a row of three numbers: its outward direction, and its distance from 0, 0.
    """
    circle = _SHORE * _around(12)
    land = np.vstack([circle, (places[:, None] + circle).reshape(-1, 2)])
    return ConvexHull(land).equations * [1, 1, -1]


def _border(own_spots: Floats, other_spots: Floats, toward: Floats) -> Floats:
    """The side that faces another group: halfway to it, less half of the water."""
    direction = toward / np.linalg.norm(toward)
    halfway = ((own_spots @ direction).max() + (other_spots @ direction).min()) / 2
    return np.append(direction, max(halfway - _WATER / 2, halfway / 2))


def _reach(sides: Floats, points: Floats) -> Floats:
    """By how much each point must be multiplied to lie on the edge of a shape."""
    toward_sides = points @ sides[:, :2].T / sides[:, 2]
    return 1 / np.maximum(toward_sides.max(axis=1), 1e-9)


def _outline(sides: Floats) -> Floats:
    """Points around a shape, with its corners rounded."""
    directions = _around(_OUTLINE_POINTS)
    return gaussian_filter1d(directions * _reach(sides, directions)[:, None], 1.3, axis=0, mode="wrap")


def _around(count: int) -> Floats:
    return _directions(np.linspace(0, 2 * np.pi, count, endpoint=False))


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
