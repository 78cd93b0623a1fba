"""The app's end of `assets/browser.js`: texts that are kept in the visitor's browser, and clicks on item names."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from rulerec.ui.app import link
from rulerec.ui.common import components

_COOKIE = "rulerec_keeps"


def _token() -> str:
    return uuid4().hex


@dataclass
class _Storage:
    """A session's copy of the browser's storage."""

    waiting: bool  # the browser keeps something, and has not sent it yet
    texts: dict[str, str] = field(default_factory=dict)
    changes: dict[str, dict[str, str | None]] = field(default_factory=dict)  # for the browser to write
    session: str = field(default_factory=_token)


def _storage() -> _Storage:
    if "browser_storage" not in st.session_state:
        st.session_state["browser_storage"] = _Storage(waiting=st.context.cookies.get(_COOKIE) == "1")
    return st.session_state["browser_storage"]


def kept(name: str) -> str | None:
    """The text that this browser keeps under a name."""
    return _storage().texts.get(name)


def all_kept() -> dict[str, str]:
    """All the texts that this browser keeps, by name."""
    return dict(_storage().texts)


def keep(name: str, text: str | None) -> None:
    """Keep a text in this browser, across reloads and tabs. None deletes it."""
    storage = _storage()
    storage.changes[name] = {"token": _token(), "text": text}
    if text is None:
        storage.texts.pop(name, None)
    else:
        storage.texts[name] = text


def is_awaited() -> bool:
    """Whether the browser has yet to send what it keeps. It will at once, which starts another run."""
    return _storage().waiting


def connect() -> str | None:
    """Exchange news with the browser, once in a run. Returns the id of an item whose name was clicked."""
    storage = _storage()

    def receive(texts: dict[str, str]) -> None:
        storage.texts = dict(texts)
        storage.waiting = False

    news = {
        "changes": storage.changes,
        "waiting": storage.waiting,
        "session": storage.session,
        "cookie": _COOKIE,
    }
    handlers = {"kept": receive, "item": None, "full": None}
    events = components.show("browser", None, key="browser", data=news, on=handlers)
    if events.get("full"):
        link.warn(
            "This browser cannot keep business rules or readings, so a reload will lose them. Save the rules’ file."
        )
    return events.get("item")
