"""What surrounds every page: navigation, the link, the sidebar, and errors turned into messages."""

import gc
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from threading import Timer
from typing import NoReturn

import streamlit as st

import rulerec as rr
from rulerec.models import registry
from rulerec.ui.app import browser, datasets, link, navigation, settings, sidebar
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets
from rulerec.ui.recommendations import edits
from rulerec.viz.theme import ASSETS, STYLE

_APP_STYLE = (ASSETS / "app.css").read_text(encoding="utf-8")
_OBJECTS_PER_COLLECTION = 20_000  # at Python's 700, one click is interrupted dozens of times

_inside_shell: ContextVar[bool] = ContextVar("inside_shell", default=False)


class _PageDone(Exception):
    """Raised by `stop`."""


def run() -> None:
    """Draw the page that the visitor is on."""
    _tune_garbage_collection()
    page = navigation.current()
    st.set_page_config(f"{page.title} · rulerec", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(f"<style>{STYLE}{_APP_STYLE}{navigation.MENU_STYLE}</style>")
    if browser.is_awaited():  # or a banned item would show for a moment
        browser.connect()
        return
    link.take_from_url(page.url_path)
    clicked_item = browser.connect()
    if clicked_item is not None:
        link.put(focus=clicked_item)
        if page.url_path != "items":
            go_to("items")
    messages = st.container()
    _run_page(page)
    with messages:
        for problem in link.problems():
            widgets.notice(problem, "warning")
    link.write_to_url()
    _warm_up()


def _run_page(page: st.Page) -> None:
    before = _inside_shell.set(True)
    try:
        page.run()
    except _PageDone:
        pass
    except rr.RulerecError as error:
        show_refusal(error)
    finally:
        _inside_shell.reset(before)


def show_refusal(error: rr.RulerecError) -> None:
    """End a page that the library refused to serve with the reason, in the sidebar's words."""
    with st.container(key="refusal"):
        widgets.notice(settings.in_plain_words(error.message), "warning")


def guard() -> None:
    """The first call of a page without the sidebar.

    Where app.py runs as a plain script, Streamlit may run a page in pages/ without it. The page then starts the shell.
    """
    if not _inside_shell.get():
        run()
        st.stop()


def enter(*, uses_method: bool = True) -> Visit:
    """The first call of every other page. It draws the sidebar, and marks a person who is edited."""
    guard()
    visit = Visit.from_link()
    sidebar.draw(visit, uses_method)
    edits.notice(visit)
    return visit


def stop() -> NoReturn:
    """End the page here. Unlike `st.stop`, this lets the shell update the link."""
    raise _PageDone


def stop_for_method(visit: Visit, lack: str) -> NoReturn:
    """End a page that the method has nothing for, with a way out. `lack` follows the method's name."""
    widgets.notice(f"The method “{registry.METHODS[visit.method].title}” {lack}.")
    label = f"Switch to {registry.METHODS[registry.DEFAULT].title}"
    st.button(label, type="primary", on_click=link.put, kwargs={"method": registry.DEFAULT})
    stop()


def go_to(name: str, **choices: object) -> None:
    """Make choices, and open the page in the file of that name."""
    link.put(**choices)
    st.switch_page(navigation.page(name))


def prepare() -> None:
    """Before anyone has come, load the data that the app opens on and fit its method."""
    with suppress(rr.RulerecError):  # the first visitor meets the same error, and is told
        dataset = datasets.opening_dataset()
        dataset.fitted(dataset.default_model(dataset.method))


@cache
def _tune_garbage_collection() -> None:
    gc.freeze()  # the imported libraries never become garbage, and scanning them slows every collection
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


@cache
def _warm_up() -> None:
    """Once the first page is out, load what the others need, so that no first click waits for a compiler."""

    def load() -> None:
        import_module("pyvis.network")
        import_module("rulerec.viz.items.item_map")
        toy = rr.load_sample("toy")
        rr.mine(toy, rr.IMSApriori(0.1)).rules()
        rr.find_rules(toy)
        rr.NRR().fit(toy).recommend("User1", reasons=True)

    Timer(1, load).start()
