"""Editing a lesson's table from any step: by clicks, or as text."""

from collections.abc import Callable

import streamlit as st

from rulerec.core.errors import DataError
from rulerec.learn.board import parts
from rulerec.learn.grid import MOST_ITEMS, MOST_USERS, Grid
from rulerec.ui.common import widgets
from rulerec.ui.learn.board import board

_HOW_TO_EDIT = "Click a cell to change it. By keyboard: arrows move, 0 to 5 rate, Delete empties."


def draw(grid: Grid, replace: Callable[[Grid], None], act: Callable[..., None]) -> None:
    panel = st.popover("Edit the data", icon=":material/edit:", key="editing", on_change="rerun")
    if not panel.open:
        return
    with panel.container(width=640, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            way = st.segmented_control(
                "Edit by",
                ["Click", "Paste"],
                default="Click",
                required=True,
                key="edit_by",
                label_visibility="collapsed",
            )
            widgets.text(_HOW_TO_EDIT if way == "Click" else "Type, or paste from a spreadsheet.", muted=True)
        if way == "Click":
            board("editor", parts.matrix(grid), act, takes_focus=True)
        else:
            _paste(grid, replace)


def _paste(grid: Grid, replace: Callable[[Grid], None]) -> None:
    key = f"pasted_{hash(grid)}"

    def use(read: Callable[[str], Grid]) -> None:
        try:
            replace(read(st.session_state[key]))
        except DataError as error:
            st.session_state["paste_problem"] = str(error)

    with st.form("paste", border=False):
        st.text_area(f"Up to {MOST_USERS} people and {MOST_ITEMS} items", grid.to_text(), 250, key=key)
        if problem := st.session_state.pop("paste_problem", None):
            widgets.notice(problem, "warning")
        with st.container(horizontal=True):
            st.form_submit_button("Read as a table", on_click=use, args=(Grid.from_text,), type="primary")
            st.form_submit_button("Read as baskets", on_click=use, args=(Grid.from_baskets,))
        widgets.text(
            "A table has the items across its first line and a person on each further one. "
            "Baskets are one to a line, such as: Bread, Milk",
            muted=True,
        )
