"""The body of the Rules page: a sentence on the rules that are asked for, and one view of them."""

import streamlit as st

from rulerec.core.wording import counted
from rulerec.models.rule_sets.selection import Selection
from rulerec.ui.common import code, widgets
from rulerec.ui.rules import rule_filter, rule_scatter, rule_table, rule_views
from rulerec.ui.rules.rule_filter import Filter
from rulerec.ui.rules.rule_sets import Chosen


def views(chosen: Chosen) -> dict[str, str]:
    """The views that these rules have. Only people have neighbors to set against everyone."""
    titles = {"table": "Table", "scatter": "Scatter", "matrix": "Matrix", "graph": "Graph"}
    if chosen.ratings is chosen.visit.ratings and chosen.ratings.has_users:
        titles["versus"] = "Versus personal" if chosen.scope == "everyone" else "Versus global"
    return titles


def explore(wanted: Filter, view: str) -> None:
    """Draw a view of the rules that pass. Their download and their code follow."""
    rules, visit = wanted.chosen.rules, wanted.chosen.visit
    passing = wanted.apply()
    bounds = rule_scatter.box_bounds(rules)
    selection = passing.within(**bounds)
    with st.container(gap=None):
        widgets.text(" ".join(filter(None, [rules.summary, _extent(wanted, selection), selection.limit])))
        rule_filter.draw_chips(wanted, rule_scatter.box_text(bounds))

    picture = None
    if view == "scatter" and len(passing):
        rule_scatter.draw(rules, passing, bounds)
    if not len(passing):
        rule_filter.explain_none(wanted)
    elif not len(selection):
        widgets.notice("The selected box holds no rule. Drag another on the scatter, or take it back above.")
    elif view == "matrix":
        rule_views.matrix(rules, selection)
    elif view == "graph":
        picture = rule_views.graph(rules, selection, visit.profile)
    elif view == "versus":
        rule_views.versus(rules, selection, visit)
    else:
        rule_table.show(rules, selection)
    if len(selection):
        rule_table.offer_files(selection, picture)
    code.show_lines(*wanted.code(bounds))


def _extent(wanted: Filter, selection: Selection) -> str:
    """How many rules pass, and in how many rows. What "fire" means is said where it first stands."""
    n_passing, n_rows = len(selection.passing), len(selection)
    in_rows = f"shown in {counted(n_rows, 'row')}" if n_rows < n_passing else ""
    if not wanted.given:
        return f"They are {in_rows}." if in_rows else ""
    is_one = n_passing == 1
    verb = (
        ("fires" if is_one else "fire")
        if list(wanted.given) == ["fires"]
        else ("passes" if is_one else "pass")
    )
    extent = ", ".join(filter(None, [f"{n_passing:,} {verb}", in_rows])) + "."
    if "fires" in wanted.given:
        visit = wanted.chosen.visit
        liked = f"{visit.name} {visit.ratings.words.liked}"
        extent += f" A rule fires if {liked} its whole left side, and its right side is new."
    return extent
