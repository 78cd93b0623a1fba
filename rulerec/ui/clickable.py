"""Shows HTML that was drawn in Python, and hands the clicks on it back."""

from collections.abc import Callable

import streamlit as st

from rulerec.viz.theme import ASSETS

# What a clicked element holds in its `data-click` attribute, such as {"item": "593"}.
Click = dict[str, str]

_SCRIPT = (ASSETS / "clickable.js").read_text(encoding="utf-8")


def show(html: str, key: str, on_click: Callable[[Click], None] | None = None) -> Click | None:
    """Show markup whose text is already escaped, and return the click that started this run, if any.

    `on_click` is called before the run, so what it changes is drawn at once. One such element paints much
    sooner than a row of Streamlit's buttons, and a click names what was clicked, not its position.
    """

    def clicked() -> None:
        click = st.session_state[key].get("clicked")
        if click and on_click:
            on_click(click)

    component = st.components.v2.component(
        "rulerec_clickable", html='<div class="rr-clickable"></div>', js=_SCRIPT, isolate_styles=False
    )
    return component(key=key, data={"html": str(html)}, on_clicked_change=clicked).get("clicked")
