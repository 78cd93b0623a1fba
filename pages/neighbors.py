"""Neighbors: the similar people behind a list."""

import streamlit as st

from rulerec.models import capabilities
from rulerec.models.neighbors.neighborhood import Neighborhood
from rulerec.ui.app import link, shell
from rulerec.ui.common import clickable, code, downloads, widgets
from rulerec.ui.neighbors import neighbor_views
from rulerec.viz import neighbors as pictures

visit = shell.enter()
link.tie("neighbor", to="user")
words = visit.ratings.words
title = neighbor_views.title(visit)

if not capabilities.has_neighbors(visit.model):
    widgets.heading(title)
    shell.stop_for_method(visit, f"consults no similar {words.users}")

neighborhood = visit.remember("neighbors", visit.signature, lambda: Neighborhood(visit.offer))
table = neighborhood.table
if table.empty:
    widgets.heading(title)
    widgets.notice(
        f"There are no similar {words.users} yet. Add a few {words.likes}, or choose someone else."
    )
    shell.stop()
widgets.heading(title, neighbor_views.role(visit, neighborhood))

user_ids = table["user_id"].tolist()
chosen = link.choice("neighbor", user_ids, user_ids[neighborhood.leading(1)[0]])

few, one = st.columns([4, 3], gap="medium")
with few:
    clickable.show(
        pictures.cards(neighborhood, chosen),
        "neighbor_cards",
        lambda click: link.put(neighbor=click["neighbor"]),
    )
with one:
    neighbor_views.details(visit, neighborhood, chosen)

neighbor_views.everyone(visit, neighborhood)
downloads.table_menu("neighbors", lambda: neighbor_views.with_labels(visit, table))
code.show(visit, "result = model.neighbors(who)")
