from functools import partial

import streamlit as st

from rulerec.data import taste
from rulerec.explain.wording import counted
from rulerec.learn.glossary import help_text
from rulerec.models.base import NeighborRecommender
from rulerec.models.neighborhood import contributions, neighborhood
from rulerec.ui import code, graphs, link, shell, widgets
from rulerec.ui.methods import METHODS
from rulerec.ui.visit import become
from rulerec.viz.neighbors import neighbor_graph
from rulerec.viz.network import standalone_html
from rulerec.viz.theme import shorten

visit = shell.enter()
model, ratings, profile = visit.model, visit.ratings, visit.profile
title = f"People like {visit.name}"

if not isinstance(model, NeighborRecommender):
    widgets.heading(title)
    widgets.notice(
        f"The method “{METHODS[visit.method].title}” treats everyone alike, so it has no neighbors."
    )
    st.button("Show NRR’s neighbors", type="primary", on_click=link.put, kwargs={"method": "nrr"})
    shell.stop()

terms = visit.remember("terms", visit.signature, partial(contributions, model, profile, visit.n))
table = visit.remember("neighbors", visit.signature, partial(neighborhood, model, profile, terms))
if table.empty:
    widgets.heading(title)
    widgets.notice(
        "Nobody’s taste resembles this one yet. Add a few likes, or choose another similarity in Settings."
    )
    shell.stop()

learners, consulted = table["learns"].sum(), table["predicts"].sum()
if learners:
    also = f" The rules of the closest {consulted} are consulted too." if consulted else ""
    widgets.heading(title, f"Rules are learned from the closest {learners}.{also}")
else:
    widgets.heading(title, f"The closest {consulted} have a say in the list.")

ids = table["user_id"].tolist()
chosen = link.choice("neighbor", ids, ids[0])
rank = ids.index(chosen) + 1
person = table.iloc[rank - 1]
drawn = neighbor_graph("You" if visit.is_visitor else visit.name, table, chosen)

picture, details = st.columns([1, 1])
with picture:
    graphs.show(
        drawn, "neighbor_graph", lambda row: link.put(neighbor=ids[row]) if row in range(len(ids)) else None
    )
with details:
    labels = dict(zip(ids, table["label"], strict=True))
    st.selectbox("Neighbor", ids, format_func=labels.__getitem__, **link.bind("neighbor", chosen))
    widgets.text(
        f"Rank {rank}: similarity {person.similarity:.2f}, {counted(person.overlap, 'item')} in common."
    )
    both = taste.compare(profile, ratings.profile(chosen))
    parts = {
        "shared": both[both["liked"] & both["other_liked"]],
        "differ": both[(both["liked"] != both["other_liked"]) & (both["rating"] != both["other_rating"])],
        "gives": terms[terms["user_id"] == chosen].sort_values("contribution", ascending=False),
    }
    names = {"shared": "Both like", "differ": "Disagree", "gives": "Contributes"}
    view = widgets.views("neighbor_view", {key: f"{name} ({len(parts[key])})" for key, name in names.items()})
    columns = {
        "title": st.column_config.TextColumn("Item", width=240),
        "rating": st.column_config.NumberColumn("You", width=50),
        "other_rating": st.column_config.NumberColumn("They", width=50),
        "contribution": st.column_config.NumberColumn("Adds", format="%.3f"),
        "rule": "Through",
    }
    shown = ["title", "contribution", "rule"] if view == "gives" else ["title", "rating", "other_rating"]
    if parts[view].empty:
        empty = {
            "shared": "They share no likes.",
            "differ": "They never disagree.",
            "gives": "They add nothing to this list.",
        }
        widgets.text(empty[view], muted=True)
    else:
        shown = shown[:1] if ratings.kind == "likes" and view != "gives" else shown
        listed = parts[view].assign(title=[shorten(title, 38) for title in parts[view]["title"]])
        widgets.table(listed[shown], names[view], rows=6, column_config=columns)
    if ratings.kind == "ratings" and view != "gives":
        widgets.text(ratings.like_rule, muted=True)
    with st.container(horizontal=True):
        st.button("Become this user", icon=":material/switch_account:", on_click=become, args=(chosen,))
        if learners and st.button("See their rules"):
            shell.go_to("rules", owner=f"of:{chosen}")

ranked = table[["label", "similarity", "overlap", "learns", "predicts", "contribution"]]
widgets.table(
    ranked if learners else ranked.drop(columns=["learns", "predicts"]),
    "The neighbors, most similar first",
    column_config={
        "label": "Neighbor",
        "similarity": st.column_config.ProgressColumn(
            "Similarity", help=help_text("similarity"), format="%.2f", min_value=0, max_value=1
        ),
        "overlap": st.column_config.NumberColumn("In common", help=help_text("overlap")),
        "learns": st.column_config.CheckboxColumn("Learned from", help=help_text("n_learn")),
        "predicts": st.column_config.CheckboxColumn("Consulted", help=help_text("n_predict")),
        "contribution": st.column_config.NumberColumn(
            "Adds to the list", format="%.3f", help=help_text("contribution")
        ),
    },
)
files = widgets.table_files("neighbors", lambda: table.drop(columns="anchor"))
widgets.download_menu(
    "neighbors", files | {"The network as HTML": ("neighbors.html", lambda: standalone_html(drawn, title))}
)
code.show(visit, "result = model.neighbors(who)")
