"""The views of the Rules page. Each says how much of the filtered rules it shows."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.export.columns import with_titles
from rulerec.export.pmml import pmml_bytes
from rulerec.learn.glossary import help_text
from rulerec.mining.rule_frame import Rules, densest_block
from rulerec.mining.rules import RuleTable
from rulerec.ui import graphs, rule_sets, widgets
from rulerec.ui.visit import Visit
from rulerec.viz import rules as pictures
from rulerec.viz.network import standalone_html

_ROWS, _POINTS, _GRAPH_RULES, _COMPARED, _MATRIX_SIDE = 500, 2000, 10, 10, 10
_ROOM = {"if": 54, "then": 38}  # the characters that a column shows
_FORMATS = {
    "confidence": "percent",
    "support": "percent",
    "lift": "%.2f",
    "leverage": "%.3f",
    "conviction": "%.2f",
}
_FORMATS |= {"weight": "%.4f", "contribution": "%.4f"}


def rule_table(worded: pd.DataFrame, columns: list[str], alt: str, rows: int = 10) -> None:
    config: dict[str, Any] = {
        name: st.column_config.NumberColumn(name.title(), format=style, help=help_text(name))
        for name, style in _FORMATS.items()
    }
    config |= {
        "if": st.column_config.TextColumn("If they like", width=325),
        "then": st.column_config.TextColumn("Then they like", width=235),
        "people": "People",
        "redundant": st.column_config.CheckboxColumn("Redundant", help=help_text("redundant")),
        "other_people": "People there",
        "is_rule": "A rule there",
    }
    shown = worded[[name for name in ["if", "then", "people", *columns] if name in worded]]
    shown = shown.round({"confidence": 2, "support": 3})
    shown = shown.assign(
        **{side: [pictures.short_side(text, room) for text in shown[side]] for side, room in _ROOM.items()}
    )
    widgets.table(shown, alt, rows=rows, column_config=config)


def table(visit: Visit, rules: Rules, by: str) -> None:
    best = _best(visit, rules, by, _ROWS)
    rule_table(
        best,
        list(dict.fromkeys([by, "weight", "confidence", "lift", "support", "redundant"])),
        "Rules",
    )
    _extent(len(best), rules, f"the best by {by}")


def scatter(visit: Visit, rules: Rules, by: str) -> None:
    sample = np.random.default_rng(0).choice(len(rules), min(len(rules), _POINTS), replace=False)
    figure, legend = pictures.scatter(rules.take(sample).to_frame(), visit.ratings)
    widgets.html(legend)
    widgets.chart(
        figure, "Support against confidence of the rules; the Table view lists them", key="rules_chart"
    )
    _extent(len(sample), rules, "drawn at random", "A larger mark holds more rules.")


def matrix(visit: Visit, rules: Rules, by: str) -> None:
    block = pictures.worded(densest_block(rules, by, _MATRIX_SIDE), visit.ratings)
    widgets.html(pictures.matrix(block, by))
    _extent(
        len(block),
        rules,
        "between the sides that occur most among the best",
        f"Each cell gives a rule’s {by}, and a blank is no rule.",
    )


def graph(visit: Visit, rules: Rules, by: str) -> None:
    drawn = pictures.rule_graph(_best(visit, rules, by, _GRAPH_RULES), visit.profile)
    with widgets.wide():
        graphs.show(drawn, "rule_graph")
    widgets.download_menu(
        "rule_graph",
        {"Offline HTML": ("rules.html", lambda: standalone_html(drawn, "Rules"))},
        "Download the graph",
    )


def versus(visit: Visit, rules: Rules, by: str, scope: str) -> None:
    """Personal rules counted among everyone, or global rules counted among the user's neighbors."""
    assert isinstance(rules, RuleTable)
    personal = scope != "everyone"
    other = rule_sets.of_scope(visit, "everyone" if personal else "own").itemsets().lattice
    names = (
        ("among these neighbors", "among everyone")
        if personal
        else ("among everyone", "among the user’s neighbors")
    )
    best = rules.best(by, _ROWS)
    there = best.among(other.rule_set.rows).to_frame()
    there["is_rule"] = other.rule_set.is_frequent(
        best.rule_set.items, best.members, there["count"].to_numpy()
    )
    compared = pictures.worded(best.to_frame(), visit.ratings).assign(
        other_confidence=there["confidence"],
        other_people=[
            f"{a:,} of {b:,}" for a, b in zip(there["count"], there["antecedent_count"], strict=True)
        ],
        is_rule=there["is_rule"],
    )
    widgets.text(
        f"{(~there['is_rule']).sum():,} of the best {len(best):,} rules here are not "
        f"{'global rules' if personal else 'among this user’s own'}. The mean confidence of all {len(best):,} is "
        f"{compared['confidence'].mean():.0%} here, and {there['confidence'].fillna(0).mean():.0%} {names[1]}."
    )
    widgets.html(pictures.here_and_there(compared.head(_COMPARED), *names))
    rule_table(
        compared,
        ["other_people", "is_rule"],
        "The rules counted in both groups",
        6,
    )


def downloads(ratings: rr.Ratings, rules: Rules, by: str) -> None:
    """Every rule that passes the filter, with titles beside the ids."""

    def build() -> pd.DataFrame:
        return with_titles(rules.best(by).to_frame(), ratings)

    files = widgets.table_files("rules", build, len(rules))
    if isinstance(rules, RuleTable):
        files["PMML"] = "rules.pmml", lambda: pmml_bytes(rules.best(by).to_frame(), ratings)
    widgets.download_menu("rules", files, "Download all")


def _best(visit: Visit, rules: Rules, by: str, n: int) -> pd.DataFrame:
    return pictures.worded(rules.best(by, n).to_frame(), visit.ratings)


def _extent(shown: int, rules: Rules, how: str, more: str = "") -> None:
    part = f"All {shown:,} rules." if shown == len(rules) else f"{shown:,} of {len(rules):,} rules, {how}."
    widgets.text(f"{part} {more}", muted=True)
