"""The pictures of a selection of rules, other than the scatter. Each says how much of the selection it shows."""

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Ints
from rulerec.mining.rules import RuleTable
from rulerec.models.rule_sets.rules import Rules
from rulerec.models.rule_sets.selection import Selection
from rulerec.ui.app import shell
from rulerec.ui.common import downloads, graphs, widgets
from rulerec.viz.network import Graph, standalone_html

_MATRIX_SIZES = {size: f"{size} rows and columns" for size in (10, 15, 25, 40, 60)}
_GRAPH_SIZES = {size: f"The first {size} rows" for size in (10, 25, 50, 100, 200)}
_MATRIX_BEST = 5000  # the rules from which its sides are taken


def _reverses(selection: Selection, rows: Ints) -> Ints:
    """The positions of the pairs that are folded under these rows."""
    others = selection.folded_under(rows)
    return others[selection.passing.take(others).lengths == 2]


def matrix(rules: Rules, selection: Selection) -> None:
    """Left sides against right sides. A pair shows in both directions, so that groups are squares."""
    from rulerec.viz.rules import rule_matrix  # noqa: PLC0415 (SciPy's clustering is slow to load)

    size = widgets.select("matrix_size", "Size", _MATRIX_SIZES, 25, width=220, label_visibility="collapsed")

    def with_reverses(rows: Ints) -> RuleTable:
        rows_and_reverses = np.concatenate([rows, _reverses(selection, rows)])
        rank_of_row = np.zeros(len(selection.passing), np.int64)
        rank_of_row[rows] = np.arange(len(rows))
        order = np.argsort(rank_of_row[selection.under[rows_and_reverses]], kind="stable")
        return selection.passing.take(rows_and_reverses[order])

    def draw() -> tuple[str, int]:
        best = with_reverses(selection.first_rows(_MATRIX_BEST))
        block = rule_matrix.block(best, with_reverses(selection.rows), size)
        return rule_matrix.matrix(block, rules.ratings, selection.by or rules.measure), len(block)

    html, n_cells = selection.cached(("matrix", size), draw)
    widgets.html(html)
    about = (
        f"The {n_cells:,} rules between the sides of the best ones. Sides that go together stand together."
    )
    widgets.text(about, muted=True)


def graph(rules: Rules, selection: Selection, profile: rr.Profile) -> downloads.Files:
    """The best rules as a network of items. Returns the picture as a file to offer."""
    from rulerec.viz.rules import rule_graph  # noqa: PLC0415 (networkx is slow to load)

    size = widgets.select("graph_size", "Size", _GRAPH_SIZES, 25, width=220, label_visibility="collapsed")

    def draw() -> Graph:
        rows = selection.first_rows(size)
        both_ways = np.isin(rows, selection.under[_reverses(selection, rows)])
        best, by = selection.passing.take(rows), selection.by or rules.measure
        recommended = best.names.ids[best.consequents].tolist() if rules.all_fire else []
        return rule_graph.rule_graph(best, both_ways, rules.ratings, by, profile.likes, recommended)

    def open_item(node: str) -> None:
        st.session_state["rule_graph_item"] = rule_graph.item_of(node)

    drawn = selection.cached(("graph", size, profile.key), draw)
    graphs.show(drawn, "rule_graph", open_item)
    clicked = st.session_state.pop("rule_graph_item", None)
    if clicked is not None:
        shell.go_to("items", focus=clicked)  # a callback may not switch pages
    return {"Offline HTML": ("rules.html", lambda: standalone_html(drawn, "Rules"))}
