"""The network around a user: the closest neighbors on the inner ring, the others outside."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.viz.fragments import DIAMOND, key_style
from rulerec.viz.frames import records
from rulerec.viz.network import NO_LABEL, Graph, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, GREEN, ORANGE, shorten, tint

_INNER_RADII = (140, 110)
_OUTER_RADII = (200, 222, 244)
_MOST_LABELLED = 12


class _Person(NamedTuple):
    """The columns of a neighbor's row that are drawn."""

    user_id: Id
    label: str
    similarity: float
    overlap: int
    predicts: bool
    contribution: float


def neighbor_graph(name: str, table: pd.DataFrame, chosen: Id | None, *, as_witnesses: bool = False) -> Graph:
    """Draw the table of `rulerec.models.neighbors.neighborhood.neighborhood`. A node's id is its row.

    Green marks those whom rules are learned from or, with `as_witnesses`, those who add to the list.
    """
    network = new_network()
    network.add_node("target", shorten(name, 15), "ellipse", color=paint(BLUE, 0.3), borderWidth=2, x=0, y=0)
    anchors = table["anchor"].to_numpy()
    n_inner = int((anchors == np.arange(len(table))).sum())
    is_green = (table["contribution"] != 0 if as_witnesses else table["learns"]).tolist()
    places = _places(anchors, n_inner)
    people = list(map(_Person._make, records(table, *_Person._fields)))
    largest = table["contribution"].abs().max() or 1

    for row, person in enumerate(people):
        is_chosen = person.user_id == chosen
        color = ORANGE if is_chosen else GREEN if is_green[row] else GRAY
        is_filled = person.predicts and (is_green[row] or not as_witnesses)
        label: dict[str, Any] = {"label": NO_LABEL}
        if is_chosen or len(people) <= _MOST_LABELLED:
            label = {"label": shorten(str(person.user_id), 8), "font": {"vadjust": -2}}
        network.add_node(
            row,
            **label,
            shape="diamond" if is_green[row] and not as_witnesses else "dot",
            color=paint(color, 0.75 if is_filled else 0.1),
            size=round(3 + 7 * math.sqrt(abs(person.contribution) / largest) + 3 * is_chosen, 1),
            title=f"{person.label}\nSimilarity {person.similarity:.2f}, {person.overlap:,} items in common",
            **places[row],
        )
    for row, person in enumerate(people):
        is_inner = row < n_inner
        color = tint(GREEN if is_green[row] and is_inner else GRAY, 0.35)
        network.add_edge(
            "target" if is_inner else int(anchors[row]),
            row,
            color=ORANGE if person.user_id == chosen else color,
            width=round(0.5 + 3 * person.similarity, 1) if is_inner else 1,
            arrows="",
        )

    alt = "A larger mark adds more to the list. The closest form the inner ring; the others hang on whom they resemble."
    return Graph(network, 440, alt, _witness_keys(is_green) if as_witnesses else _learner_keys(table))


def _places(anchors: Ints, n_inner: int) -> list[dict[str, float]]:
    """Each neighbor's x and y. Radii alternate, so that marks next to each other do not touch."""
    # Around the circle, each inner neighbor is followed by the outer ones who hang on it.
    positions = np.argsort(np.argsort(anchors, kind="stable"))
    turns: Floats = positions / len(anchors)
    # Halfway to even spacing keeps the inner ring readable where most hang on a few.
    turns[:n_inner] = (turns[:n_inner] + np.arange(n_inner) / n_inner) / 2
    places = []
    for row, turn in enumerate(turns.tolist()):
        if row < n_inner:
            radius = _INNER_RADII[row % len(_INNER_RADII)]
        else:
            radius = _OUTER_RADII[positions[row] % len(_OUTER_RADII)]
        angle = math.tau * turn
        places.append({"x": round(radius * math.sin(angle), 1), "y": round(-radius * math.cos(angle), 1)})
    return places


def _witness_keys(is_witness: list[bool]) -> dict[str, str]:
    keys = {"A witness": key_style(GREEN, round_=True)}
    if not all(is_witness):
        keys["Adds nothing to this list"] = key_style(GRAY, fill=0.1, border="1px solid", round_=True)
    return keys


def _learner_keys(table: pd.DataFrame) -> dict[str, str]:
    keys = {}
    if table["learns"].any():
        keys["Your rules are learned from them"] = key_style(GREEN) + DIAMOND
    if not table["learns"].all():
        keys["Only consulted" if keys else "Consulted"] = key_style(GRAY, round_=True)
    if not table["predicts"].all():
        keys["Not consulted"] = key_style(GREEN, fill=0.1, border="1px solid") + DIAMOND
    return keys
