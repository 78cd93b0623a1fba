import numpy as np
import streamlit as st

from rulerec.data.ids import in_order
from rulerec.export.columns import with_titles
from rulerec.export.graphml import graphml_bytes
from rulerec.learn.glossary import help_text
from rulerec.mining.excerpt import Excerpt, rules_at, winning_rule
from rulerec.ui import code, graphs, link, rule_sets, rule_views, shell, widgets
from rulerec.viz.efig import efig_graph
from rulerec.viz.network import standalone_html
from rulerec.viz.rules import worded

SIZES = (16, 32, 64, 128)
MOST_NODES_IN_GRAPHML = 200_000

visit = shell.enter()
ratings, profile = visit.ratings, visit.profile
widgets.heading(
    "Itemset graph (EFIG)", "What people like together. A recommendation is one step beyond what you like."
)
rule_sets.require_itemsets(visit, "EFIG")

with st.container(horizontal=True, vertical_alignment="bottom"):
    item_id = visit.choose_item("Path to")
    rows = [] if item_id is None else visit.model.explain(profile, item_id).rows
    mined = [row for row in rows if row.kind != "business"]
    chosen = rule_sets.choose(visit, rule_sets.owner_of(mined[0]) if mined else None)
    show_lost = link.flag("lost")
    st.toggle("Rules the plain FIG loses", help=help_text("added_node"), **link.bind("lost", show_lost))

found = chosen.itemsets()
if not len(found):
    rule_sets.explain_emptiness(chosen, found)
whole, seen = found.graph, ratings.item_ids[profile.seen]
rule = (
    None
    if item_id is None
    else winning_rule(found.lattice.rule_set, chosen.model.max_length, profile, item_id)
)
if item_id is not None and rule is None:
    widgets.text("No rule of this set leads to that item for this user.", muted=True)

picked = [item for item in link.texts("node") if ratings.has_item(item)]
node = whole.find(picked) if picked else None
around = node if link.flag("expand") else None
size = link.choice("size", SIZES, SIZES[0])
path = None if rule is None else (rule, item_id)
excerpt = Excerpt.choose(whole, profile.likes, seen, size, rule=path, around=around, lost_first=show_lost)
if node is None and excerpt.target:
    node = whole.find(excerpt.target)
drawn = efig_graph(excerpt, ratings, show_lost=show_lost, chosen=node)


def pick(number: int | str) -> None:
    if isinstance(number, int):  # not a column's heading
        link.put(node=list(excerpt.itemset(number) or ()), expand=None)


picture, details = st.columns([5, 2])
with picture, widgets.wide():
    graphs.show(drawn, "efig", pick)
with details:
    nodes = {data["number"]: ratings.join_labels(itemset) for itemset, data in excerpt.graph.nodes(data=True)}
    st.session_state["efig_node"] = node if node in nodes else None
    st.selectbox(
        "Itemset",
        nodes,
        format_func=nodes.__getitem__,
        key="efig_node",
        placeholder="Click one in the graph",
        on_change=lambda: pick(st.session_state["efig_node"]),
    )
    if node is not None:
        ((itemset, facts),) = whole.to_networkx(np.array([node])).nodes(data=True)
        widgets.chips([ratings.label(item) for item in in_order(itemset)], "gray")
        together = "it" if len(itemset) == 1 else "all of these"
        verdict = (
            "so it is frequent"
            if facts["frequent"]
            else "so it is not frequent; a frequent itemset needs its count"
        )
        widgets.text(
            f"{facts['count']:,} of {found.n_transactions:,} people like {together}. "
            f"The threshold is {facts['threshold']:,}, {verdict}."
        )
        if hidden := len(np.setdiff1d(whole.supersets(node), list(nodes))):
            more = {"node": list(itemset), "expand": True, "size": min(2 * size, SIZES[-1])}
            about = f"{hidden:,} itemsets with one more item are not drawn."
            st.button("Expand from here", help=about, on_click=link.put, kwargs=more)
    st.select_slider("Itemsets to draw", SIZES, **link.bind("size", size))
    files = widgets.table_files(
        "itemsets", lambda: with_titles(found.to_frame(marks=True), ratings), len(found)
    )
    files["This picture as HTML"] = "efig.html", lambda: standalone_html(drawn, f"EFIG of {chosen.name}")
    if len(whole) <= MOST_NODES_IN_GRAPHML:
        files["The whole graph as GraphML"] = "efig.graphml", lambda: graphml_bytes(found.efig(), ratings)
    else:
        files["This picture as GraphML"] = "efig.graphml", lambda: graphml_bytes(excerpt.graph, ratings)
    widgets.download_menu("efig", files, "Download itemsets")

if node is not None and len(rules := rules_at(whole, node)):
    widgets.subheading("Rules at this itemset", f"{len(rules):,} lie inside it or start from it.")
    rule_views.rule_table(worded(rules, ratings), ["confidence"], "The rules of the chosen itemset", 5)
if show_lost:
    lost = found.rule_table.take(found.rule_table.needs_efig)
    best = lost.best(n=200)
    about = f"{len(lost):,} of {len(found.rule_table):,} start from an added itemset. The best {len(best):,}:"
    widgets.subheading(
        "Rules the plain FIG loses", about if len(lost) else "None: here every left side is frequent itself."
    )
    if len(lost):
        rule_views.rule_table(worded(best.to_frame(), ratings), ["confidence"], "Rules that need the EFIG", 5)

code.show(visit, f"result = model.efig({chosen.argument})  # a networkx.DiGraph", method=chosen.method)
