import streamlit as st

from rulerec.ui.app import shell
from rulerec.ui.common import code, graphs, shown_list, widgets
from rulerec.ui.efig import efig_views
from rulerec.ui.rules import rule_sets
from rulerec.viz.efig import efig_graph

visit = shell.enter()
words = visit.ratings.words
widgets.heading("Extended Frequent Itemset Graph (EFIG)")
widgets.text(
    f"From the paper by Gedikli and Jannach (2010). A box is an itemset: {words.items} that {words.users} "
    f"{words.to_like} together. A line adds one item, and a recommendation is one step beyond what you have.",
    muted=True,
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    item_id, _ = shown_list.choose_item(visit, "Path to")
    why = None if item_id is None else visit.offer.explain(item_id)
    chosen = rule_sets.choose(visit, efig_views.leading_owner(why), mined=True)
    show_lost = widgets.toggle("lost", efig_views.LOST_RULES)

view = efig_views.around_item(visit, chosen, why, show_lost)
drawn = efig_graph(view.excerpt, visit.ratings, show_lost=show_lost, chosen=view.node)
widgets.text(efig_views.story(visit, view))

picture, details = st.columns([5, 2])
with picture:
    graphs.show(drawn, "efig", view.pick)
    efig_views.say_if_a_part(view)
with details:
    efig_views.details(visit, view)
    efig_views.offer_files(visit, view, drawn)

efig_views.rules_at_node(visit, view)
if show_lost:
    efig_views.what_the_fig_loses(view)

code.show_lines(*chosen.setup, f"result = model.efig({chosen.argument})  # a networkx.DiGraph")
