"""The one sidebar: data set, user, method and settings."""

import streamlit as st

from rulerec.ui import datasets, link, pickers, settings, widgets
from rulerec.ui.methods import METHODS
from rulerec.ui.visit import Visit, edits, forget_rule_set


def draw(visit: Visit) -> None:
    with st.sidebar:
        titles = datasets.titles()
        chosen = link.bind("data", visit.dataset.key, then=lambda: datasets.choose(link.text("data")))
        st.selectbox("Data", titles, format_func=titles.__getitem__, **chosen)
        pickers.user_picker(visit)
        st.radio(
            "Method",
            METHODS,
            format_func=lambda method: METHODS[method].title,
            help="\n\n".join(f"**{method.title}.** {method.about}" for method in METHODS.values()),
            **link.bind("method", visit.method, then=forget_rule_set),
        )
        panel = st.expander("Settings", icon=":material/tune:", key="settings_open", on_change="rerun")
        if panel.open:
            with panel:
                if visit.dataset.note:
                    widgets.text(visit.dataset.note, muted=True)
                settings.draw(visit.dataset, visit.method)
        _steering(visit)


def _steering(visit: Visit) -> None:
    """Says so when what is shown does not come from the loaded data alone."""
    counts = {"what-if edit": len(edits()), "business rule": len(visit.business_rules or ())}
    if active := [f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]:
        widgets.notice(f"Shown with {' and '.join(active)}.")
