import streamlit as st

from rulerec.models import capabilities
from rulerec.ui.app import link, shell
from rulerec.ui.common import code, widgets
from rulerec.ui.rules import rule_contrast, rule_filter, rule_scatter, rule_sets, rule_table, rule_views

VIEWS = {"table": "Table", "scatter": "Scatter", "matrix": "Matrix", "graph": "Graph"}

visit = shell.enter()

top = st.container(horizontal=True, vertical_alignment="center")
controls = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
with top:
    widgets.heading("Rules")
with controls:
    has_own_rules = capabilities.has_itemsets(visit.model) and len(visit.profile.items) > 0
    chosen = rule_sets.choose(visit, None if has_own_rules else "everyone", levels=True)
    comparison = rule_contrast.choose(chosen)

if comparison:
    top.button("Back to the rules", on_click=link.put, kwargs={"compare": None})
    rule_contrast.show(chosen, comparison)
    shell.stop()

rules = chosen.rules
if not len(rules.table):
    rule_sets.explain_no_rules(chosen)
wanted = rule_filter.read(chosen)
with controls:
    rule_filter.draw(wanted)
with top:
    view = widgets.views("rules_view", VIEWS)

passing = wanted.apply()
bounds = rule_scatter.box_bounds(rules)
selection = passing.within(**bounds)
with st.container(gap=None):
    widgets.text(wanted.summary(selection))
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
else:
    rule_table.show(rules, selection)
if len(selection):
    rule_table.offer_files(selection, picture)
code.show_lines(*wanted.code(bounds))
