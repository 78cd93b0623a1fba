import streamlit as st

from rulerec.models import capabilities
from rulerec.ui.app import link, shell
from rulerec.ui.common import code, widgets
from rulerec.ui.neighbors import neighbor_views

visit = shell.enter()
link.tie("neighbor", to="user")
words = visit.ratings.words
title = neighbor_views.title(visit)

if not capabilities.has_neighbors(visit.model):
    widgets.heading(title)
    shell.stop_for_method(visit, f"consults no similar {words.users}")

given = neighbor_views.contributions_to(visit, visit.model)
table = given.table
if table.empty:
    widgets.heading(title)
    widgets.notice(
        f"There are no similar {words.users} yet. Add a few {words.likes}, or choose someone else."
    )
    shell.stop()
widgets.heading(title, neighbor_views.role(visit, table))

user_ids = table["user_id"].tolist()
chosen = link.choice("neighbor", user_ids, user_ids[table["contribution"].argmax()])

picture, details = st.columns(2, gap="medium")
with picture:
    drawn = neighbor_views.picture(visit, table, chosen)
with details:
    neighbor_views.details(visit, given, chosen)

neighbor_views.ranking(visit, table)
neighbor_views.offer_files(table, drawn, title)
code.show(visit, "result = model.neighbors(who)")
