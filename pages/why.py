import streamlit as st

from rulerec.models import capabilities
from rulerec.ui.app import link, shell
from rulerec.ui.common import code, pickers, shown_list, widgets
from rulerec.ui.why import why_views

visit = shell.enter()
link.tie("part", "parts", to=["item", "why_view", "method"])

top = st.container()
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    item_id, model = shown_list.choose_item(visit, "Item", hide_label=True)
    ask = "Why not…? Type a name"
    pickers.item_picker(
        visit.ratings, "why_search", ask, lambda item: link.put(item=item), hint=ask, hide_label=True
    )
    if item_id is not None and capabilities.has_itemsets(model) and st.button("See it in the itemset graph"):
        shell.go_to("efig", item=item_id, owner=None, node=None)

if item_id is None:
    with top:
        widgets.heading("Why?")
    widgets.notice(f"Nothing is recommended to {visit.name} yet. Ask about any item, and you get the cause.")
    shell.stop()

# The shelf of new items has a model of its own.
setup = [] if model is visit.model else ["model = model.with_repeats(False)"]
why = visit.offer.explain(item_id)
verdict = visit.offer.why_not(item_id)
with top:
    why_views.heading(why, verdict)
why_views.missing_likes(verdict)
if not why.rows:
    code.show(visit, *setup, f"result = model.why_not(who, {item_id!r}, n={visit.n})")
    shell.stop()

view = why_views.choose_view(why, verdict)
if view == "change":
    why_views.counterfactual(visit, model, why)
    code.show(visit, *setup, f"result = model.counterfactual(who, {item_id!r}, n={visit.n})")
else:
    why_views.parts(why, view, is_listed=verdict.cause == "listed")
    why_views.trend(model, why)
    code.show(visit, *setup, f"result = model.explain(who, {item_id!r}).by_{view}()")
