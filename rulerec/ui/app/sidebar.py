"""The one sidebar: data set, user, method and settings."""

import streamlit as st

from rulerec.core.wording import counted
from rulerec.models import registry
from rulerec.models.capabilities import lists_only_repeats, lists_repeats
from rulerec.ui.app import datasets, link, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import pickers, widgets


def draw(visit: Visit, uses_method: bool) -> None:
    """Draw the sidebar. Its choices go to the link, and so reach the next run's visit."""
    with st.sidebar:
        titles = datasets.titles()
        bound = link.bind(
            "data", visit.dataset.key, lambda: datasets.choose(link.text("data")), options=titles
        )
        st.selectbox("Data", titles, format_func=titles.__getitem__, **bound)
        pickers.user_picker(visit)
        if uses_method:
            _method(visit)
        # Say so when what is shown does not come from the loaded data alone.
        if visit.business_rules:
            widgets.notice(f"Shown with {counted(len(visit.business_rules), 'business rule')}.")
        if visit.kept_rules.note:
            widgets.text(visit.kept_rules.note, muted=True, small=True)


def _method(visit: Visit) -> None:
    methods, model = registry.offered(visit.ratings), visit.settings_of(visit.method)
    widgets.select_box(
        "method", "Method", {key: method.title for key, method in methods.items()}, visit.method
    )
    widgets.text(methods[visit.method].description, muted=True, small=True)
    if visit.ratings.has_repeats and lists_repeats(model) and not lists_only_repeats(model):
        about = "The list may then hold what they have bought before."
        widgets.toggle("repeats", "Include buying again", default=visit.wants_repeats, about=about)
    panel = st.expander("Settings", icon=":material/tune:", key="settings_open", on_change="rerun")
    if panel.open:
        with panel:
            if visit.dataset.note:
                widgets.text(visit.dataset.note, muted=True)
            settings.draw(visit.dataset, visit.method, model)
