"""What surrounds every page: navigation, the link, the sidebar, and errors turned into messages."""

import gc
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from threading import Timer
from typing import NoReturn

import streamlit as st

import rulerec as rr
from rulerec.ui import link, navigation, settings, sidebar, widgets
from rulerec.ui.visit import Visit
from rulerec.viz.theme import ASSETS, STYLE

_APP_STYLE = (ASSETS / "app.css").read_text(encoding="utf-8")

# Streamlit adds a history entry for a new page, and another when the page writes its link. Back should skip both.
_ONE_STEP_BACK = """<script>
if (!history.pushPage) {
  history.pushPage = history.pushState;
  history.pushState = (state, title, url) => {
    const completesLink = !location.search && new URL(url, location).pathname === location.pathname;
    history[completesLink ? "replaceState" : "pushPage"](state, title, url);
  };
}
</script>"""

_inside: ContextVar[bool] = ContextVar("inside", default=False)


def run() -> None:
    _settle()
    page = navigation.current()
    st.set_page_config(f"{page.title} · rulerec", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(f"<style>{STYLE}{_APP_STYLE}</style>")
    link.take_from_url()
    messages = st.container()
    inside = _inside.set(True)
    try:
        page.run()
    except _Done:
        pass
    except rr.RulerecError as error:
        show_refusal(error)
    finally:
        _inside.reset(inside)
    with messages:
        for problem in link.problems():
            widgets.notice(problem, "warning")
    st.html(_ONE_STEP_BACK, unsafe_allow_javascript=True)
    link.write_to_url()
    _warm_up()


def show_refusal(error: rr.RulerecError) -> None:
    """End a page that the library refused to serve with the reason, in the sidebar's words."""
    with st.container(key="refusal"):
        widgets.notice(settings.in_plain_words(error.message), "warning")


def guard() -> None:
    """The first call of a page without the sidebar.

    On a fresh server, Streamlit runs a linked page in pages/ without app.py. The page then starts the shell.
    """
    if not _inside.get():
        run()
        st.stop()


def enter() -> Visit:
    """The first call of every other page."""
    guard()
    visit = Visit.from_link()
    sidebar.draw(visit)
    return visit


def stop() -> NoReturn:
    """End the page here. Unlike `st.stop`, this lets the shell update the link."""
    raise _Done


def go_to(name: str, **choices: object) -> None:
    link.put(**choices)
    st.switch_page(navigation.page(name))


class _Done(Exception):
    pass


@cache
def _settle() -> None:
    gc.freeze()  # the imported libraries never become garbage, and scanning them slows every collection


@cache
def _warm_up() -> None:
    """Once the first page is out, load what the others need, so that no first click waits for a compiler."""

    def load() -> None:
        import_module("pyvis.network")
        toy = rr.load_sample("toy")
        rr.mine(toy, rr.IMSApriori(0.1)).rules()
        rr.WeightedNRR(penalty=1).fit(toy).recommend("User1", reasons=True)

    Timer(1, load).start()
