import streamlit as st

from rulerec.ui.app import shell
from rulerec.ui.business import business_rules
from rulerec.ui.common import code, widgets

visit = shell.enter()
widgets.heading(
    "Business rules",
    "Add what the data cannot know. Your rules apply on every page, and are kept in this browser only.",
)

left, right = st.columns(2, gap="large")
with left:
    business_rules.rule_list(visit)
    business_rules.reach(visit)
with right:
    business_rules.preview(visit)
code.show(visit, f"result = model.preview_rules(who, n={visit.n}).items")
