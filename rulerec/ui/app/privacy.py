"""Defaults of the server that would leave an upload behind: on disk, and in memory after it is given up.

Neither Streamlit nor Starlette has a public way to change them, so this is the one module that uses their
internals. If one of those is missing, uploads are refused. tests/app/test_hosting.py fails when one moves.
"""

import asyncio
import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

import streamlit as st

_REFUSAL = (
    "Uploads are off: with these versions of Streamlit and Starlette, rulerec cannot keep them off the disk. "
    "Install rulerec again, which brings versions that it knows."
)


class _Internals(NamedTuple):
    """What we use of the two libraries, for one session."""

    form_parser: Any
    session_id: str
    remove_upload: Callable[[str, str], None]
    reset_state: Callable[[], None]
    widgets: dict[str, Any]  # by id, what Streamlit knows of each widget that the session has drawn
    clear_fragments: Callable[[], None]
    is_active: Callable[[str], bool]
    close_session: Callable[[str], None]
    sweep_downloads: Callable[[], None]


def _internals() -> _Internals:
    """Raises ImportError or AttributeError if any has moved."""
    form_parser = import_module("starlette.formparsers").MultiPartParser
    attrgetter("spool_max_size")(form_parser)  # setting an attribute that is gone would raise nothing
    context = import_module("streamlit.runtime.scriptrunner").get_script_run_ctx()
    server = import_module("streamlit.runtime").get_instance()
    return _Internals(
        form_parser,
        context.session_id,
        context.uploaded_file_mgr.remove_file,
        context.session_state._state.__init__,
        context.session_state._state._new_widget_state.widget_metadata,
        context.fragment_storage.clear,
        server.is_active_session,
        server.close_session,
        server.media_file_mgr.remove_orphaned_files,
    )


def protect_uploads() -> dict[str, Any]:
    """Call it before drawing an uploader, and pass that what it returns, which switches it off if need be."""
    try:
        internals = _internals()
    except (ImportError, AttributeError):
        st.caption(_REFUSAL)
        return {"disabled": True}
    # Or an upload past 1 MB would pass through a temporary file.
    internals.form_parser.spool_max_size = sys.maxsize
    _watch_session()
    return {}


def take(file: Any) -> bytes:
    """The content of an uploaded file, which Streamlit would otherwise hold too until the session ends."""
    internals = _internals()
    internals.remove_upload(internals.session_id, file.file_id)
    return file.getvalue()


def forget_callbacks() -> None:
    """Streamlit keeps the callbacks of widgets that are long gone, and with them the data that they refer to."""
    widgets = _internals().widgets
    for name, known in list(widgets.items()):
        widgets[name] = replace(
            known, callback=None, callbacks=None, callback_args=None, callback_kwargs=None
        )


def _disconnected(session: _Internals) -> None:
    # Streamlit drops a departed session only when it next stores one, which on a quiet server is never.
    with suppress(RuntimeError):  # without the server's loop, this is a cleared cache and no departure
        _close_if_gone(session, was_gone=False)


def _close_if_gone(session: _Internals, was_gone: bool) -> None:
    """Close it after two looks, within the time that Streamlit keeps it for reconnecting."""
    loop = asyncio.get_running_loop()
    is_gone = not session.is_active(session.session_id)
    if not (is_gone and was_gone):
        loop.call_later(st.get_option("server.disconnectedSessionTTL") / 3, _close_if_gone, session, is_gone)
        return
    session.close_session(session.session_id)
    session.sweep_downloads()  # closing only marks their downloads
    # The server's loop still refers to the last session it served, so empty that, widget callbacks and all.
    session.reset_state()
    session.clear_fragments()
    loop.call_later(1, gc.collect)  # data and its caches refer to each other


@st.cache_resource(scope="session", on_release=_disconnected, show_spinner=False)
def _watch_session() -> _Internals:
    return _internals()
