"""The mark that every page puts on a person whom what-if has edited."""

import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.arrays import Id
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit, edits
from rulerec.ui.common import widgets

_NAMED = 5


def notice(visit: Visit) -> None:
    """Say that the person is edited and how, and offer Undo."""
    place = st.empty()  # there without edits too, since an element that comes and goes rebuilds all below it
    if not visit.is_edited:
        return
    made = [_in_words(visit.ratings, *edit) for edit in edits()]
    with place.container(horizontal=True, vertical_alignment="center"):
        widgets.notice(f"This is a what-if: {wording.listing(made[::-1], _NAMED)}.", "warning")
        st.button("Undo", icon=":material/undo:", on_click=lambda: link.put(edit=link.texts("edit")[:-1]))
        if len(made) > 1:
            st.button("Undo all", on_click=link.put, kwargs={"edit": None})


def _in_words(ratings: rr.Ratings, item_id: Id, rating: float | None) -> str:
    title = wording.title(ratings.label(item_id))
    if rating is None:
        return f"without {title}"
    if ratings.kind == "ratings":
        return f"with {title} rated {rating:g}"
    return f"with {title}" if rating else f"with {title} turned down"
