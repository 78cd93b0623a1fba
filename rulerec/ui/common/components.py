"""Elements that a script of ours draws in the browser, and the events that it sends back."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import streamlit as st

from rulerec.viz.theme import ASSETS

# By an event's name, the function that is called with its value, before the run that the event starts.
Handlers = Mapping[str, Callable[[Any], None] | None]


def show(name: str, markup: str | None, *, key: str, data: dict[str, Any], on: Handlers) -> Mapping[str, Any]:
    """Draw `markup`, and run assets/<name>.js on it with `data`. Returns the events that started this run.

    Only the events in `on` are reported, so one that needs no handler is listed with None.
    """

    def handle(event: str) -> None:
        value, handler = st.session_state[key].get(event), on[event]
        if value is not None and handler is not None:
            handler(value)

    callbacks: dict[str, Any] = {f"on_{event}_change": partial(handle, event) for event in on}
    component = "rulerec_" + name.rpartition("/")[2]
    draw = st.components.v2.component(component, html=markup, js=_script(name), isolate_styles=False)
    return draw(key=key, data=data, **callbacks)


@cache
def _script(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text(encoding="utf-8")
