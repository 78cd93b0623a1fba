"""Shows a graph in the page and returns its clicks to Python."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rulerec.ui import widgets
from rulerec.viz.network import Graph, script

_DRAW = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-graph");
  const pick = data.clickable && ((node) => setTriggerValue("picked", { node }));
  const draw = () => (window.drawNetwork ? window.drawNetwork(root, data.graph, pick) : requestAnimationFrame(draw));
  draw();
}
"""


def show(graph: Graph, key: str, on_pick: Callable[[Any], None] | None = None) -> None:
    """Draw a graph with its legend and its text. `on_pick` gets the id of a clicked node."""
    # The library is a constant element of its own, which the browser keeps, so an update sends only the graph.
    library = f"{script()}\nwindow.drawNetwork = drawNetwork;\nexport default function () {{}}"
    with st.container(gap="xsmall"):
        widgets.html(graph.legend)

        def picked() -> None:
            if on_pick and (event := st.session_state[key].get("picked")):
                on_pick(event["node"])

        markup = '<div class="rr-graph"></div>'
        component = st.components.v2.component("rulerec_graph", html=markup, js=_DRAW, isolate_styles=False)
        component(key=key, data={"graph": graph.data, "clickable": bool(on_pick)}, on_picked_change=picked)
        widgets.text(graph.alt, muted=True)
        st.components.v2.component("rulerec_graph_library", js=library, isolate_styles=False)()
