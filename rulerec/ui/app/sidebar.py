"""The one sidebar: data set, user, method and settings."""

import streamlit as st

from rulerec.core.wording import counted
from rulerec.models import registry
from rulerec.models.capabilities import lists_only_repeats
from rulerec.ui.app import datasets, link, settings
from rulerec.ui.app.visit import Visit, repeats_offered
from rulerec.ui.common import pickers, widgets


def draw(visit: Visit, uses_method: bool) -> None:
    """Draw the sidebar. Its choices go to the link, and so reach the next run's visit."""
    with st.sidebar:
        _data(visit)
        pickers.user_picker(visit)
        if uses_method:
            _method(visit)
            _repeats(visit)
            _settings(visit)
        _steering(visit)


def _data(visit: Visit) -> None:
    titles = datasets.titles()
    chosen = link.bind(
        "data", visit.dataset.key, then=lambda: datasets.choose(link.text("data")), options=titles
    )
    st.selectbox("Data", titles, format_func=titles.__getitem__, **chosen)


def _method(visit: Visit) -> None:
    methods = registry.offered(visit.ratings)
    titles = {key: method.title for key, method in methods.items()}
    widgets.select_box("method", "Method", titles, visit.method)
    widgets.text(methods[visit.method].description, muted=True, small=True)


def _repeats(visit: Visit) -> None:
    model = visit.settings_of(visit.method)
    if repeats_offered(visit.dataset, model) and not lists_only_repeats(model):
        about = "The list may then hold what they have bought before."
        widgets.toggle("repeats", "Include buying again", default=visit.wants_repeats, about=about)


def _settings(visit: Visit) -> None:
    panel = st.expander("Settings", icon=":material/tune:", key="settings_open", on_change="rerun")
    if panel.open:
        with panel:
            if visit.dataset.note:
                widgets.text(visit.dataset.note, muted=True)
            settings.draw(visit.dataset, visit.method)


def _steering(visit: Visit) -> None:
    """Say so when what is shown does not come from the loaded data alone."""
    if visit.business_rules:
        widgets.notice(f"Shown with {counted(len(visit.business_rules), 'business rule')}.")
    if visit.kept_rules.note:
        widgets.text(visit.kept_rules.note, muted=True, small=True)
