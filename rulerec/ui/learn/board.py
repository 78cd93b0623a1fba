"""Shows a drawing, and hands the clicks and keys on it to Python.

Unlike `ui/common/clickable.py`, it queues them, as quick clicks on a cell and quick keys must all count.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rulerec.learn.board.parts import SCRIPT


def board(key: str, html: str, act: Callable[..., None], **options: Any) -> None:
    """`html` is already escaped. `act` is called with each action, once and in order. `options` go to board.js."""

    def acted() -> None:
        for time, action in st.session_state[key].get("actions") or ():
            if time > st.session_state.get("last_lesson_action", 0):
                st.session_state["last_lesson_action"] = time
                act(*action)

    markup = '<div class="rl-board"></div>'
    component = st.components.v2.component("rulerec_board", html=markup, js=SCRIPT, isolate_styles=False)
    component(key=key, data={"html": str(html), **options}, on_actions_change=acted)
