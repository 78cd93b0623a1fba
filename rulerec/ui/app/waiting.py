"""Progress of work that a page waits for. Work that may outlast the page is for `jobs`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from rulerec.core.parallel import Progress

_UNNOTICED_SECONDS = 0.15


@contextmanager
def progress_bar(label: str, cancel: Callable[[], None]) -> Iterator[Progress]:
    """A bar that appears once the work takes a while. `cancel` must leave the page no reason to start it again."""
    due = time.monotonic() + _UNNOTICED_SECONDS
    place: Any = None
    bar: Any = None

    def report(done: int, total: int) -> None:
        nonlocal due, place, bar
        if time.monotonic() < due:
            return
        if place is None:
            place = st.empty()
            row = place.container(horizontal=True, wrap=False, vertical_alignment="bottom")
            bar = row.empty()
            row.button("Cancel", key=f"cancel_{label}", on_click=cancel)
        # After any click, Streamlit raises here, which ends the work.
        bar.progress(min(done / total, 1.0), f"{label}…")
        due = time.monotonic() + _UNNOTICED_SECONDS

    try:
        yield report
    finally:
        if place is not None:
            place.empty()
