"""Shows a graph in the page and returns its clicks to Python."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from rulerec.ui.common import components, widgets
from rulerec.viz.network import Graph, script


def show(graph: Graph, key: str, on_pick: Callable[[Any], None]) -> None:
    """Draw a graph with its legend and its text. `on_pick` gets the id of a clicked node."""
    with st.container(gap="xsmall"):
        widgets.html(graph.legend)
        markup = '<div class="rr-graph-frame"><div class="rr-graph"></div></div>'
        data = {"graph": graph.data, "wide": graph.is_wide}
        components.show("graph", markup, key=key, data=data, on={"picked": on_pick})
        widgets.text(graph.alt, muted=True)
        # The library is a constant element of its own, which the browser keeps, so an update sends only the graph.
        library = st.components.v2.component("rulerec_graph_library", js=_library(), isolate_styles=False)
        library(key=f"{key}_library")


@cache
def _library() -> str:
    return f"{script()}\nwindow.drawNetwork = drawNetwork;\nexport default function () {{}}"
