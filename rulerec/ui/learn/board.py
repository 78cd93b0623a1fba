"""Shows a drawing, and hands the clicks and keys on it to Python.

Unlike `ui/common/clickable.py`, it queues them, as quick clicks on a cell and quick keys must all count.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rulerec.ui.common import components


def board(key: str, html: str, act: Callable[..., None], **options: Any) -> None:
    """`html` is already escaped. `act` is called with each action, once and in order. `options` go to board.js."""

    def acted(actions: list[tuple[int, list[Any]]]) -> None:
        for time, action in actions:
            if time > st.session_state.get("last_lesson_action", 0):
                st.session_state["last_lesson_action"] = time
                act(*action)

    markup = '<div class="rl-board"></div>'
    components.show("board", markup, key=key, data={"html": str(html), **options}, on={"actions": acted})
