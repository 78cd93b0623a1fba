import streamlit as st

from rulerec.ui.app import link, shell
from rulerec.ui.common import widgets
from rulerec.ui.items import bundles_view, item_views

visit = shell.enter(uses_method=link.flag("mine"))
link.tie("items_view", to="focus")  # a click on an item's name leads to the map, from wherever it came

with st.container(horizontal=True, vertical_alignment="center"):
    widgets.heading("What goes with what")
    download_place = st.container(width="content")
    view = "map"
    if bundles_view.suits(visit.ratings):
        view = widgets.views("items_view", {"map": "Map", "bundles": "Bundles"})

if view == "map":
    item_views.explore(visit, download_place)
else:
    link.put(focus=None, items_view=view)  # so that a click on any name here is a change
    bundles_view.draw(visit, download_place)
