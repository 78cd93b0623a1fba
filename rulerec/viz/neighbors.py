"""The network around a user: the closest neighbors on the inner ring, the others outside."""

import math

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.viz.fragments import DIAMOND, key_style
from rulerec.viz.network import Graph, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, GREEN, ORANGE, shorten, tint


def neighbor_graph(name: str, table: pd.DataFrame, chosen: Id | None) -> Graph:
    """`table` is that of `rulerec.models.neighborhood.neighborhood`. A node's id is its row."""
    network = new_network()
    network.add_node("target", shorten(name, 12), "ellipse", color=paint(BLUE, 0.3), borderWidth=2, x=0, y=0)
    anchors = table["anchor"].to_numpy()
    n_inner = int((anchors == np.arange(len(table))).sum())
    # Around the circle, each inner neighbor is followed by the outer ones who hang on it.
    seats = np.argsort(np.argsort(anchors, kind="stable"))
    turns = seats / len(table)
    turns[:n_inner] = (turns[:n_inner] + np.arange(n_inner) / n_inner) / 2

    largest = table["contribution"].abs().max() or 1
    for row, person in enumerate(table.itertuples()):
        radius = 140 - 30 * (row % 2) if row < n_inner else 200 + 22 * int(seats[row] % 2)
        angle = 2 * math.pi * float(turns[row])
        is_chosen = person.user_id == chosen
        network.add_node(
            row,
            shorten(str(person.user_id), 8) if is_chosen or len(table) <= 12 else " ",
            "diamond" if person.learns else "dot",
            font={"vadjust": -2},
            color=paint(
                ORANGE if is_chosen else GREEN if person.learns else GRAY, 0.75 if person.predicts else 0.1
            ),
            size=5 + 7 * math.sqrt(abs(person.contribution) / largest) + 3 * is_chosen,
            title=f"{person.label}\nSimilarity {person.similarity:.2f}, {person.overlap:,} items in common",
            x=radius * math.sin(angle),
            y=-radius * math.cos(angle),
        )
    for row, person in enumerate(table.itertuples()):
        color = ORANGE if person.user_id == chosen else tint(GREEN if person.learns else GRAY, 0.4)
        width = 0.5 + 3 * person.similarity if row < n_inner else 1
        network.add_edge(
            "target" if row < n_inner else int(anchors[row]), row, color=color, width=width, arrows=""
        )

    keys = {"Your rules are learned from them": key_style(GREEN) + DIAMOND} if table["learns"].any() else {}
    if not table["learns"].all():
        keys["Only consulted" if keys else "Consulted"] = key_style(GRAY, round_=True) + "width:.85rem"
    if not table["predicts"].all():
        keys["Not consulted"] = key_style(GREEN, fill=0.1, border="1px solid") + DIAMOND
    alt = "A larger mark contributes more to the list. An outer neighbor hangs on the inner one they most resemble."
    return Graph(network, 440, alt, keys)
