"""The body of the Rules page: the filter, the views and the download, for any source of rules."""

import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted
from rulerec.discover.chance import lift_from_sizes
from rulerec.discover.find import least_count
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets
from rulerec.ui.rules import rule_filter, rule_scatter, rule_selection, rule_source, rule_views
from rulerec.ui.rules.rule_selection import Selection
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.ui.rules.rule_source import Source
from rulerec.viz.rules.rows import Groups

_NOTABLE_LIFT = 1.25


def lead(visit: Visit, chosen: Chosen, source: Source) -> str:
    """A sentence on what these rules are."""
    n_rules, among = len(source.rules), source.groups.words.count_users(source.ratings.n_users)
    if "weight" in source.rules.extras:
        neighbors = source.groups.words.count_users(source.groups.n_neighbors)
        return f"{_rules_that(n_rules, 'fire')} for {visit.name}, among the {neighbors} most alike."
    if not source.is_found:
        group = chosen.name if source.groups.n_neighbors else f"all {among}"
        return f"{counted(n_rules, 'rule')}, found among {group}."
    n_real = rule_source.n_real(source.rules)
    if n_real == 0:
        return f"No rule beats chance in {among}, so the best others are shown."
    if n_real < n_rules:
        return f"Only {_rules_that(n_real, 'beat')} chance in {among}, so the best others follow."
    if source.is_cut:
        return f"The strongest {n_rules:,} rules that beat chance, in {among}."
    return f"{_rules_that(n_rules, 'beat')} chance, in {among}."


def _rules_that(count: int, verb: str) -> str:
    """As in "1 rule fires" and "20 rules fire"."""
    return f"1 rule {verb}s" if count == 1 else f"{count:,} rules {verb}"


def explore(visit: Visit, source: Source, views: dict[str, str]) -> list[str]:
    """Draw the filter and one of the `views`. Returns the code that gives the rules on show."""
    wanted = rule_filter.draw(source)
    everything = Selection.of(source, wanted, visit.profile)
    if not len(everything):
        rule_selection.explain_none(source, wanted, visit.profile)
        return everything.code({})
    bounds = rule_scatter.box_bounds(everything)
    selection = everything.within(bounds)

    with st.container(horizontal=True, vertical_alignment="center"):
        view = widgets.views("rules_view", views) if len(views) > 1 else next(iter(views))
        widgets.text(_extent(selection, bounds), muted=True)
        if bounds:
            st.button(
                "Clear selection",
                type="tertiary",
                icon=":material/close:",
                on_click=link.put,
                kwargs={"box": None},
            )
        rule_views.offer_files(selection)

    if view == "scatter":
        rule_scatter.draw(everything, bounds)
    if not len(selection):
        widgets.notice("The selected box holds no rule. Drag another, or choose “Clear selection”.")
    elif view == "matrix":
        rule_views.matrix(selection)
    elif view == "graph":
        rule_views.graph(selection, visit.profile)
    elif view == "versus":
        rule_views.versus(selection, visit)
    else:
        rule_views.table(selection)
    return selection.code(bounds)


def _extent(selection: Selection, bounds: dict[str, float]) -> str:
    """How the rows on show came from all the rules."""
    n_rows, n_passing = len(selection), len(selection.passing)
    if bounds:
        return f"{n_rows:,} selected: {rule_scatter.box_text(bounds)}"
    rules = counted(n_passing, "rule")
    if n_rows == selection.wanted.top:
        rules += f", of which the best {n_rows:,}"
    elif n_rows < n_passing:
        rules += f", in {counted(n_rows, 'row')}"
    return f"Filtered: {rules}" if selection.wanted.conditions else rules


def cautions(source: Source) -> None:
    """What to know before trusting these rules."""
    transactions, words = source.rules.rule_set.source, source.groups.words
    notes = []
    if source.is_found:
        notes.append(
            f"The search took rules of up to three {words.items} that rest on {least_count(transactions):,} or more "
            f"{words.users}, and allowed for all that it could have found."
        )
    if source.is_cut:
        notes.append(
            "More hold than are kept here. “If”, “Then”, “Best by” and a least count each start a new search."
        )
    lift = source.ratings.derived.get("lift from sizes", lambda: lift_from_sizes(transactions))
    if lift >= _NOTABLE_LIFT and not source.groups.n_neighbors:
        notes.append(
            f"Some {words.users} {words.to_like} far more than others, so two {words.items} have a lift of {lift:.1f} "
            "on average, related or not (very common ones have less). A rule near that may be real, and yet say little."
        )
    if notes:
        widgets.text(" ".join(notes), muted=True)


def show_lost(visit: Visit, found: rr.Itemsets) -> None:
    """The rules that the plain FIG loses, with the filter, the table and the download."""
    rules, ratings = found.rule_table, visit.ratings
    rule_set = rules.rule_set
    neighbors = tuple(rule_set.rows.tolist()) if rule_set.size < ratings.n_users else ()
    groups = Groups(ratings, ratings.words, len(neighbors), among_neighbors=bool(neighbors))
    key = "lost rules", neighbors, rule_set.policy, len(rules)
    lost = ratings.derived.get(key, lambda: rules.take(rules.needs_efig))
    explore(visit, Source(lost, groups, key, setup=[], call=""), {"table": "Table"})
