import streamlit as st

import rulerec as rr
from rulerec.models import capabilities
from rulerec.ui.app import shell
from rulerec.ui.common import code, widgets
from rulerec.ui.rules import rule_explorer, rule_sets, rule_source, rule_threshold

visit = shell.enter()

top = st.container(horizontal=True)
heading = top.empty()
has_own_rules = capabilities.has_itemsets(visit.model) and len(visit.profile.items) > 0
with top, st.container(width=250):
    chosen = rule_sets.choose(visit, None if has_own_rules else "everyone")

source: rule_source.Source | None
try:
    source = rule_source.source_of(visit, chosen)
except rr.BudgetError:
    source = None
with heading:
    widgets.heading(
        "Rules", rule_explorer.lead(visit, chosen, source) if source and len(source.rules) else ""
    )
rule_threshold.draw(visit, chosen, source)
if source is None or not len(source.rules):
    rule_threshold.explain_none(visit, chosen, source)

views = {"table": "Table", "scatter": "Scatter", "matrix": "Matrix", "graph": "Graph"}
if source.ratings is visit.ratings:  # orders have no neighbors
    views["versus"] = "Versus global" if source.groups.n_neighbors else "Versus personal"
lines = rule_explorer.explore(visit, source, views)
rule_explorer.cautions(source)
code.show_lines(*lines)
