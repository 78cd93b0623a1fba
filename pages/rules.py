import streamlit as st

import rulerec as rr
from rulerec.models import capabilities
from rulerec.ui.app import link, shell
from rulerec.ui.common import widgets
from rulerec.ui.rules import rule_contrast, rule_explorer, rule_filter, rule_sets, rule_threshold

visit = shell.enter()

top = st.container(horizontal=True, vertical_alignment="center")
controls = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
with top:
    widgets.heading("Rules")
with controls:
    has_own_rules = capabilities.has_itemsets(visit.model) and len(visit.profile.items) > 0
    chosen = rule_sets.choose(visit, None if has_own_rules else "everyone", levels=True)

comparison = rule_contrast.read(chosen)
if comparison:
    with controls:
        rule_contrast.draw_box(visit, comparison)
    top.button("Back to the rules", on_click=link.put, kwargs={"compare": None})
    rule_contrast.show(chosen, comparison)
    shell.stop()

try:
    rules = chosen.rules
except rr.BudgetError:
    rule_threshold.explain_none(chosen, too_many=True)
if not len(rules.table):
    rule_threshold.explain_none(chosen, too_many=False)
wanted = rule_filter.read(chosen)

with controls:
    rule_filter.item_box("left", rules)
    rule_filter.item_box("right", rules)
    rule_contrast.draw_box(visit, None)
    # Its widgets are drawn only while it is open, which spares every other click their time.
    options = st.popover("Options", icon=":material/tune:", key="rule_options", on_change="rerun")
if options.open:
    with options, st.container(width=500):
        rule_threshold.draw(chosen)
        rule_filter.draw_options(wanted)

with top:
    view = widgets.views("rules_view", rule_explorer.views(chosen))
rule_explorer.explore(wanted, view)
