import streamlit as st

from rulerec.models import capabilities
from rulerec.ui.app import shell
from rulerec.ui.common import code, graphs, shown_list, widgets
from rulerec.ui.efig import efig_views
from rulerec.ui.rules import rule_sets
from rulerec.viz.efig import efig_graph

visit = shell.enter()
words = visit.ratings.words
widgets.heading(
    "Itemset graph (EFIG)",
    f"What {words.users} {words.to_like} together. A recommendation is one step beyond what you have.",
)
if not capabilities.has_itemsets(visit.model):
    shell.stop_for_method(visit, "mines no itemsets, so it has no EFIG")

with st.container(horizontal=True, vertical_alignment="bottom"):
    item_id, model = shown_list.choose_item(visit, "Path to")
    why = None if item_id is None else model.explain(visit.profile, item_id)
    chosen = rule_sets.choose(visit, efig_views.leading_owner(why))
    show_lost = efig_views.thresholds_control(chosen)

if capabilities.has_weights(chosen.model):
    view = efig_views.carriers(visit, chosen, why)
else:
    view = efig_views.around_rule(visit, chosen, item_id, show_lost)
drawn = efig_graph(view.excerpt, visit.ratings, show_lost=show_lost, chosen=view.node)

picture, details = st.columns([5, 2])
with picture:
    graphs.show(drawn, "efig", view.pick)
with details:
    if view.note:
        widgets.text(view.note, muted=True)
    if not view.excerpt.n_added:
        efig_views.why_nothing_is_added(chosen)
    efig_views.details(visit, view)
    efig_views.offer_files(visit, view, drawn)

efig_views.rules_at_node(visit, view)
if show_lost:
    efig_views.what_the_fig_loses(visit, view.found)

code.show(visit, f"result = model.efig({view.arguments})  # a networkx.DiGraph", method=chosen.method)
