import streamlit as st

from rulerec.models import capabilities, registry
from rulerec.ui import code, graphs, link, neighbor_views, shell, widgets
from rulerec.viz.neighbors import neighbor_graph

visit = shell.enter()
link.tie("neighbor", to="user")
words = visit.ratings.words
title = neighbor_views.title(visit)

if not capabilities.has_neighbors(visit.model):
    widgets.heading(title)
    widgets.notice(f"The method “{registry.METHODS[visit.method].title}” consults no similar {words.users}.")
    label = f"Switch to {registry.METHODS[registry.DEFAULT].title}"
    st.button(label, type="primary", on_click=link.put, kwargs={"method": registry.DEFAULT})
    shell.stop()

table, terms = neighbor_views.tables(visit, visit.model)
if table.empty:
    widgets.heading(title)
    widgets.notice(
        f"There are no similar {words.users} yet. Add a few {words.likes}, or choose someone else."
    )
    shell.stop()
widgets.heading(title, neighbor_views.role(visit, table))

user_ids = table["user_id"].tolist()
chosen = link.choice("neighbor", user_ids, user_ids[table["contribution"].argmax()])
is_witnessed = capabilities.has_weights(visit.model)
drawn = neighbor_graph("You" if visit.is_visitor else visit.name, table, chosen, as_witnesses=is_witnessed)


def pick(row: int | str) -> None:
    if isinstance(row, int) and row < len(user_ids):  # the middle has a text for its id
        link.put(neighbor=user_ids[row])


picture, details = st.columns([1, 1], gap="medium")
with picture:
    graphs.show(drawn, "neighbor_graph", pick)
with details:
    neighbor_views.details(visit, table, terms, chosen)

neighbor_views.ranking(visit, table)
neighbor_views.downloads(table, drawn, title)
code.show(visit, "result = model.neighbors(who)")
