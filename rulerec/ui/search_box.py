"""One box that shows a choice, offers suggestions when it is entered, and searches on the server as one types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from rulerec.viz.theme import ASSETS

_SCRIPT = (ASSETS / "search_box.js").read_text(encoding="utf-8")
_MARKUP = """<div class="rr-search">
<label><span></span><input role="combobox" aria-autocomplete="list" aria-expanded="false" autocomplete="off"></label>
<div class="rr-search-panel" hidden><div role="listbox"></div><p role="status"></p></div>
</div>"""


class Option(NamedTuple):
    """Something to choose. Its label is shown as plain text."""

    id: str
    label: str


def search_box(
    label: str,
    *,
    key: str,
    value: str,
    hint: str,
    suggestions: Sequence[Option],
    about_suggestions: str,
    find: Callable[[str], Sequence[Option]],
    on_pick: Callable[[str], None],
    hide_label: bool = False,
) -> None:
    """Draw the box. It shows `value` until it is entered. `on_pick` gets the id of the option that is chosen."""
    shown = {
        "label": label,
        "hideLabel": hide_label,
        "value": value,
        "hint": hint,
        "suggestions": [option._asdict() for option in suggestions],
        "about": about_suggestions,
    }

    def typed() -> None:
        """Streamlit reports only the events that have a callback."""

    def picked() -> None:
        chosen = st.session_state[key].get("picked")
        if chosen is not None:
            on_pick(chosen)
            st.rerun(scope="app")

    @st.fragment  # so that a keystroke does not run the whole page
    def draw() -> None:
        query = st.session_state.get(key, {}).get("query") or ""
        found = [option._asdict() for option in find(query)] if query else []
        component = st.components.v2.component(
            "rulerec_search", html=_MARKUP, js=_SCRIPT, isolate_styles=False
        )
        data = shown | {"query": query, "found": found}
        component(key=key, data=data, on_query_change=typed, on_picked_change=picked)

    draw()
