"""Two defaults of the server that would leave an upload behind: on disk, and in memory after the visit."""

import asyncio
import gc
import sys
from contextlib import suppress

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def protect_uploads() -> None:
    """Call it before drawing an uploader."""
    MultiPartParser.spool_max_size = sys.maxsize  # or an upload past 1 MB passes through a temporary file
    if context := get_script_run_ctx():
        _until_disconnected(context.session_id)


def take(file: UploadedFile) -> bytes:
    """The content, which Streamlit would otherwise hold too until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue()


def _disconnected(session_id: str) -> None:
    # Streamlit drops a departed session only when it next stores one, which on a quiet server is never.
    with suppress(RuntimeError):  # without the server's loop, this is a cleared cache and no departure
        _close_if_gone(session_id, was_gone=False)


def _close_if_gone(session_id: str, was_gone: bool) -> None:
    """Waits out half the time that Streamlit allows for reconnecting, and watches on if they come back."""
    loop, server = asyncio.get_running_loop(), runtime.get_instance()
    gone = not server.is_active_session(session_id)
    if gone and was_gone:
        server.close_session(session_id)
        loop.call_later(1, gc.collect)  # data and its caches refer to each other
    else:
        loop.call_later(st.get_option("server.disconnectedSessionTTL") / 2, _close_if_gone, session_id, gone)


@st.cache_resource(scope="session", on_release=_disconnected, show_spinner=False)
def _until_disconnected(session_id: str) -> str:
    return session_id
