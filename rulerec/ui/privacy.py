"""Two defaults of the server that would leave an upload behind: on disk, and in memory after the visit."""

import asyncio
import gc
import sys
from contextlib import suppress
from typing import Any, NamedTuple

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


class _Session(NamedTuple):
    id: str
    state: Any
    fragments: Any


def protect_uploads() -> None:
    """Call it before drawing an uploader."""
    MultiPartParser.spool_max_size = sys.maxsize  # or an upload past 1 MB passes through a temporary file
    _watch_session()


def take(file: UploadedFile) -> bytes:
    """The content, which Streamlit would otherwise hold too until the session ends."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return file.getvalue()


def _disconnected(session: _Session) -> None:
    # Streamlit drops a departed session only when it next stores one, which on a quiet server is never.
    with suppress(RuntimeError):  # without the server's loop, this is a cleared cache and no departure
        _close_if_gone(session, was_gone=False)


def _close_if_gone(session: _Session, was_gone: bool) -> None:
    """Closes it after two looks, within the time that Streamlit keeps it for reconnecting."""
    loop, server = asyncio.get_running_loop(), runtime.get_instance()
    gone = not server.is_active_session(session.id)
    if not (gone and was_gone):
        loop.call_later(st.get_option("server.disconnectedSessionTTL") / 3, _close_if_gone, session, gone)
        return
    server.close_session(session.id)
    server.media_file_mgr.remove_orphaned_files()  # the first sweep only marks their downloads
    # The server's loop still refers to the last session it served, so empty that, widget callbacks and all.
    session.state._state.__init__()
    session.fragments.clear()
    loop.call_later(1, gc.collect)  # data and its caches refer to each other


@st.cache_resource(scope="session", on_release=_disconnected, show_spinner=False)
def _watch_session() -> _Session:
    context: Any = get_script_run_ctx()
    return _Session(context.session_id, context.session_state, context.fragment_storage)
