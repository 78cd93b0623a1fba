"""The web server around the pages: who may connect, and what happens when it starts."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_POLICY_VIOLATION = 1008  # a WebSocket's close code


class OwnOriginOnly:
    """Refuses a WebSocket that a page of another site opens.

    Streamlit's own check can be switched off by a setting, and asks an outside host for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve one connection, or close it."""
        if scope["type"] == "websocket" and _is_foreign(Headers(scope=scope)):
            await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _is_foreign(headers: Headers) -> bool:
    origin = headers.get("origin")
    if origin is None:  # every browser sends one, so this is not a page
        return False
    is_own = origin.partition("://")[2] == headers.get("host")
    return not is_own and origin not in st.get_option("server.corsAllowedOrigins")


MIDDLEWARE = [Middleware(OwnOriginOnly)]


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Say where the app is and open it. While the browser starts, prepare the first page."""
    # Streamlit's welcome message is off, since an advertisement comes with it.
    print(f"rulerec is at {_url()}\nPress Ctrl+C to stop it.", flush=True)
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=(_url(),), daemon=True).start()
    Thread(target=_prepare, daemon=True).start()
    yield


def _url() -> str:
    address = st.get_option("server.address")
    if address in (None, "", "0.0.0.0", "::"):
        address = "localhost"
    host = f"[{address}]" if ":" in address else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return (
        f"{scheme}://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}"
    )


def _prepare() -> None:
    import_module("rulerec.ui.app.shell").prepare()
