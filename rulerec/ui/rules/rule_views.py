"""The views of a selection of rules, and its download. Each says how much of the selection it shows."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Ints
from rulerec.core.wording import percent
from rulerec.export.columns import with_titles
from rulerec.export.pmml import pmml_bytes
from rulerec.mining.measures import MEASURES
from rulerec.mining.rules import RuleTable
from rulerec.models import capabilities
from rulerec.ui.app import link, shell
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import clickable, downloads, graphs, widgets
from rulerec.ui.rules import rule_sets
from rulerec.ui.rules.rule_selection import Selection
from rulerec.viz.network import Graph, standalone_html
from rulerec.viz.rules import rows as pictures
from rulerec.viz.rules.rows import Comparison, Evidence, Named

_PAGE_ROWS = 20
_COMPARED = 500
_COMPARED_SHOWN = 20
_MATRIX_SIZES = (10, 15, 25, 40, 60)
_GRAPH_SIZES = (10, 25, 50, 100, 200)
_MATRIX_BEST = 5000  # the rules from which its sides are taken
_SHOWN_ANYWAY = ("support", "confidence", "neighbor_count")  # the table's counts and bars


def table(selection: Selection) -> None:
    """A page of rows. A header sorts all of them, and a row opens to tell its rule in full."""
    link.tie("table_page", to=["sort", "order", "box"])
    sort = link.choice("sort", [None, *selection.source.rules.rankings], None)
    is_reversed = link.choice("order", ("best", "worst"), "best") == "worst" and sort is not None
    n_pages = math.ceil(len(selection) / _PAGE_ROWS)
    page = min(link.number("table_page", 1, 1), n_pages)
    opened = link.text("open")
    sorted_by = sort or selection.measure

    def follow(click: clickable.Click) -> None:
        if "sort" not in click:
            link.put(**{name: value or None for name, value in click.items()})
        elif click["sort"] == sorted_by:
            link.put(sort=sorted_by, order=None if is_reversed else "worst")
        elif selection.source.is_cut and not selection.wanted.top and not link.texts("box"):
            # The best by that measure may not be among the rules that were kept, so search again.
            link.put(by=click["sort"], sort=None, order=None)
        else:
            link.put(sort=click["sort"], order=None)

    def draw() -> str:
        first = (page - 1) * _PAGE_ROWS
        rows = selection.best_rows(first + _PAGE_ROWS, sort, is_reversed)[first:]
        columns = _columns(selection, sorted_by)
        is_ascending = MEASURES[sorted_by].lower_is_better != is_reversed
        order = {sorted_by: "ascending" if is_ascending else "descending"}
        groups = selection.source.groups
        described = pictures.rows_of(selection.passing.take(rows), groups, columns, _folded(selection, rows))
        html = str(pictures.table(described, groups, columns, order, opened))
        if n_pages > 1:
            html += str(pictures.macros.pager(first + 1, first + len(rows), len(selection), page, n_pages))
        return f'<div class="rr-rule-list">{html}</div>'

    clickable.show(selection.cached(("table", sort, is_reversed, page, opened), draw), "rule_table", follow)


def _columns(selection: Selection, sorted_by: str) -> list[str]:
    """The measures that get a column of figures."""
    source = selection.source
    usual = ["weight", "contribution"] if "weight" in source.rules.extras else ["lift", "lift_low"]
    return [
        name for name in dict.fromkeys([*usual, selection.measure, sorted_by]) if name not in _SHOWN_ANYWAY
    ]


def _folded(selection: Selection, rows: Ints) -> list[RuleTable]:
    """For each row, the rules that are folded under it."""
    others = selection.folded_under(rows)
    return [selection.passing.take(others[selection.under[others] == row]) for row in rows]


def _size(name: str, label: str, sizes: tuple[int, ...], default: int) -> int:
    size = link.choice(name, sizes, default)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.text(label)
        st.segmented_control(
            label, sizes, required=True, label_visibility="collapsed", **link.bind(name, size, options=sizes)
        )
    return size


def matrix(selection: Selection) -> None:
    """Left sides against right sides. A pair shows in both directions, so that groups are squares."""
    from rulerec.viz.rules import rule_matrix  # noqa: PLC0415 (SciPy's clustering is slow to load)

    size = _size("matrix_size", "Rows and columns", _MATRIX_SIZES, 25)

    def with_reverses(rows: Ints) -> RuleTable:
        others = selection.folded_under(rows)
        rows_and_reverses = np.concatenate([rows, others[selection.passing.take(others).lengths == 2]])
        rank_of_row = np.zeros(len(selection.passing), np.int64)
        rank_of_row[rows] = np.arange(len(rows))
        order = np.argsort(rank_of_row[selection.under[rows_and_reverses]], kind="stable")
        return selection.passing.take(rows_and_reverses[order])

    def draw() -> tuple[str, int]:
        best = with_reverses(selection.best_rows(_MATRIX_BEST))
        block = rule_matrix.block(best, with_reverses(selection.rows), size)
        return rule_matrix.matrix(block, selection.source.ratings, selection.measure), len(block)

    html, n_cells = selection.cached(("matrix", size), draw)
    widgets.html(html)
    about = (
        f"The {n_cells:,} rules between the sides of the best ones. Sides that go together stand together."
    )
    widgets.text(about, muted=True)


def graph(selection: Selection, profile: rr.Profile) -> None:
    """The best rules as a network of items."""
    from rulerec.viz.rules import rule_graph  # noqa: PLC0415 (networkx is slow to load)

    size = _size("graph_size", "Rules drawn", _GRAPH_SIZES, 25)

    def draw() -> Graph:
        rows = selection.best_rows(size)
        both_ways = np.array([(others.lengths == 2).any() for others in _folded(selection, rows)])
        rules, ratings = selection.passing.take(rows), selection.source.ratings
        return rule_graph.rule_graph(rules, both_ways, ratings, selection.measure, profile.likes)

    def open_item(node: str) -> None:
        st.session_state["rule_graph_item"] = rule_graph.item_of(node)

    drawn = selection.cached(("graph", size, profile.key), draw)
    graphs.show(drawn, "rule_graph", open_item)
    files: downloads.Files = {"Offline HTML": ("rules.html", lambda: standalone_html(drawn, "Rules"))}
    downloads.menu("rule_graph", files, "Download the graph")
    clicked = st.session_state.pop("rule_graph_item", None)
    if clicked is not None:
        shell.go_to("items", focus=clicked)  # a callback may not switch pages


def versus(selection: Selection, visit: Visit) -> None:
    """The best rules, counted both among the neighbors and among everyone."""
    groups, words = selection.source.groups, selection.source.groups.words
    best = selection.passing.take(selection.best_rows(_COMPARED))
    if groups.n_neighbors:
        own, other = Evidence.of_each(best), pictures.other_evidence(best, groups)
        near, everyone = (own, other) if groups.among_neighbors else (other, own)
    else:
        neighbors = _neighbor_rows(visit)
        if not len(neighbors):
            widgets.notice(f"There are no neighbors to compare with yet. Add a few {words.likes}.")
            return
        near, everyone = Evidence.of_each(best.among(neighbors)), Evidence.of_each(best)

    compared = Comparison.of(near, everyone)
    left_out = compared.n_rules - compared.n_compared
    sentences = []
    if compared.n_compared:
        sentences.append(
            f"Over {compared.n_compared:,} of the best rules, the mean confidence is {percent(compared.here)} "
            f"among the {near[0].size:,} neighbors, and {percent(compared.there)} among all {words.users}."
        )
    if left_out:
        sentences.append(
            f"{left_out:,} of the best {compared.n_rules:,} cannot be compared: no neighbor has their left side."
        )
    if groups.n_neighbors and compared.here > compared.there:
        sentences.append(
            "These rules were picked for holding among the neighbors, which flatters them there."
        )
    widgets.text(" ".join(sentences))
    names = Named.of_each(best.take(slice(_COMPARED_SHOWN)), groups.ratings)
    widgets.html('<div class="rr-rule-list">', pictures.versus(names, near, everyone, words), "</div>")


def _neighbor_rows(visit: Visit) -> Ints:
    """The users among whom this person's own rules are found."""
    model = rule_sets.of_scope(visit, "own").model
    if capabilities.has_rule_sets(model):
        return model.rule_set(visit.profile).rows
    return np.array(
        [visit.ratings.user_index(user) for user in model.neighbors(visit.profile)["user_id"]], np.int32
    )


def offer_files(selection: Selection) -> None:
    """A menu with the rows on show, and with those and the rules that are folded under them."""
    menu = downloads.empty_menu("rules")
    if not menu.open:
        return
    ratings = selection.source.ratings
    n_folded = len(selection.folded_under(selection.rows))

    def rows_only() -> pd.DataFrame:
        return selection.passing.take(selection.best_rows()).to_frame()

    def with_folded() -> pd.DataFrame:
        rows = selection.best_rows()
        return selection.passing.take(np.concatenate([rows, selection.folded_under(rows)])).to_frame()

    def offer(key: str, build: Callable[[], pd.DataFrame], n_rules: int, title: str) -> None:
        files = downloads.table_files("rules", lambda: with_titles(build(), ratings), n_rules)
        files["PMML"] = "rules.pmml", lambda: pmml_bytes(build(), ratings)
        downloads.titled_row(key, title, files)

    with menu:
        offer("rules", rows_only, len(selection), f"These {len(selection):,} rules, one to a row")
        if n_folded:
            total = len(selection) + n_folded
            offer("all_rules", with_folded, total, f"With those folded under them: {total:,} rules")
