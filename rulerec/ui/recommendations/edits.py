"""The mark that every page puts on a person whom what-if has edited."""

import streamlit as st

from rulerec.explain.changes import what_if_note
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit, edits
from rulerec.ui.common import widgets


def notice(visit: Visit) -> None:
    """Say that the person is edited and how, and offer Undo."""
    place = st.empty()  # there without edits too, since an element that comes and goes rebuilds all below it
    if not visit.is_edited:
        return
    with place.container(horizontal=True, vertical_alignment="center"):
        widgets.notice(what_if_note(visit.original, visit.profile), "warning")
        st.button("Undo", icon=":material/undo:", on_click=lambda: link.put(edit=link.texts("edit")[:-1]))
        if len(edits()) > 1:
            st.button("Undo all", on_click=link.put, kwargs={"edit": None})
