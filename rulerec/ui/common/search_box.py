"""One box that shows a choice, offers suggestions when it is entered, and searches as one types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from rulerec.ui.common import components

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
    on_pick: Callable[[str], None],
    find: Callable[[str], Sequence[Option]] | None = None,
    about_suggestions: str = "",
    covers: Callable[[], str] | None = None,
    hide_label: bool = False,
) -> None:
    """Draw the box. It shows `value` until it is entered. `on_pick` gets the id of the option that is chosen.

    `find` searches on the server. Without it, the suggestions are all there is, and the browser searches them.
    `covers` says what there is to find, when nothing matches.
    """
    shown = {
        "label": label,
        "hideLabel": hide_label,
        "value": value,
        "hint": hint,
        "suggestions": [option._asdict() for option in suggestions],
        "about": about_suggestions,
        "covers": f"There are {len(suggestions):,} choices. Clear the box to see them all.",
        "asksServer": find is not None,
    }
    if find is None:
        components.show("search_box", _MARKUP, key=key, data=shown, on={"picked": on_pick})
        return

    def pick(option_id: str) -> None:
        on_pick(option_id)
        st.rerun(scope="app")

    @st.fragment  # so that a keystroke does not run the whole page
    def draw() -> None:
        query = st.session_state.get(key, {}).get("query") or ""
        found = [option._asdict() for option in find(query)] if query else []
        data = shown | {"query": query, "found": found}
        if query and not found:
            data["covers"] = covers() if covers else "Try fewer words."
        components.show("search_box", _MARKUP, key=key, data=data, on={"query": None, "picked": pick})

    draw()
