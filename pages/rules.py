import streamlit as st

import rulerec as rr
from rulerec.mining.rule_frame import RuleFrame, Rules
from rulerec.ui import code, rule_filter, rule_sets, rule_views, shell, widgets

visit = shell.enter()
rules: Rules
top = st.container(horizontal=True, vertical_alignment="bottom")
views = {"table": "Table", "scatter": "Scatter", "matrix": "Matrix", "graph": "Graph"}

if isinstance(visit.model, rr.WeightedNRR):
    method, scope, source = "weighted", "own", f"RuleFrame(model.rules(who, n={visit.n}))"
    rules = RuleFrame(visit.model.rules(visit.profile, n=visit.n))
    with top:
        widgets.heading(
            "Rules", f"{len(rules):,} weighted rules lead from what {visit.name} rated to the list."
        )
    if not len(rules):
        widgets.notice("No rule starts from this user’s ratings. Add a few likes, or choose another user.")
        shell.stop()
else:
    heading = top.empty()
    with heading:
        widgets.heading("Rules")
    rule_sets.require_itemsets(visit, "rules")
    with top, st.container(width=320):
        chosen = rule_sets.choose(visit)
    found = chosen.itemsets()
    method, scope, source = chosen.method, chosen.scope, f"model.itemsets({chosen.argument}).rule_table"
    rules = found.rule_table
    with heading:
        widgets.heading("Rules", f"{len(rules):,} rules, found among {chosen.name}.")
    if not len(rules):
        rule_sets.explain_emptiness(chosen, found)
    views["versus"] = "Versus personal" if scope == "everyone" else "Versus global"

wanted = rule_filter.draw(rules, visit.ratings)
rules = wanted.apply(rules, visit.profile)
if not len(rules):
    widgets.notice("No rule passes the filter.")
    st.button("Clear the filter", on_click=rule_filter.clear)
    shell.stop()

with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = widgets.views("weighted_view" if method == "weighted" else "rules_view", views)
    rule_views.downloads(visit.ratings, rules, wanted.by)
if view == "versus":
    rule_views.versus(visit, rules, wanted.by, scope)
else:
    getattr(rule_views, view)(visit, rules, wanted.by)

imports = ["from rulerec.mining.rule_frame import RuleFrame"] if method == "weighted" else []
code.show(visit, *imports, *wanted.code(source), method=method)
