"""Two ways into the app: AppTest for logic, and Chromium on a real server for what only a browser shows."""

import re
import sys
from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import sync_playwright
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import rulerec as rr
from benchmarks.serving import launch_browser, serve, settle
from rulerec.core.home import HOME
from rulerec.models import registry
from rulerec.ui.app import shell


@pytest.fixture
def page_errors(monkeypatch):
    """What pages raised, on any run, including the errors that the shell turns into a notice."""
    errors = []
    run, show_refusal = shell.run, shell.show_refusal

    def watched_run():
        try:
            run()
        except Exception as error:
            errors.append(error)
            raise

    def watched_refusal(error):
        errors.append(error)
        show_refusal(error)

    monkeypatch.setattr(shell, "run", watched_run)
    monkeypatch.setattr(shell, "show_refusal", watched_refusal)
    return errors


@pytest.fixture
def open_app(page_errors):
    """open_app("why", user=42) runs a page as a link would. A page that raises, then or later, fails the test.

    With `refused=True` the page must end in a RulerecError instead. A test that expects one after a click
    takes it out of `page_errors`.
    """

    def open_page(page="recommendations", state=None, refused=False, **link):
        app = AppTest.from_file(str(HOME / "app.py"), default_timeout=120)
        for name, value in link.items():
            app.query_params[name] = [str(v) for v in value] if isinstance(value, list) else str(value)
        for name, value in (state or {}).items():
            app.session_state[name] = value
        app.switch_page(f"pages/{page}.py").run()
        if refused:
            assert page_errors and not app.exception, "The page was expected to end in a refusal."
            page_errors.pop()
        raise_first(page_errors)
        assert not app.exception, app.exception[0].stack_trace
        return app

    yield open_page
    raise_first(page_errors)


def raise_first(errors):
    if errors:
        first = errors[0]
        errors.clear()
        raise AssertionError(f"A page raised {first!r}") from first


@pytest.fixture(scope="session")
def fitted():
    """fitted("nrr", "shop") is the model that the app starts with for a method and a sample."""

    @cache
    def model(key=registry.DEFAULT, data="movies"):
        ratings, method = rr.load_sample(data), registry.METHODS[key]
        return replace(method.default(ratings, data)).fit(ratings, chosen=method.chosen(data))

    return model


@pytest.fixture(scope="session")
def server():
    with serve(HOME / "app.py") as running:
        yield running.url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def visitor(browser, server):
    """visitor("why?user=42") opens a page in a browser context of its own. No request may leave the server."""
    contexts, outside = [], []

    def open_page(path="", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        # A pattern is matched outside Python, so the server's own hundred files are not held up.
        page.route(
            re.compile(f"^(?!{re.escape(server)})"),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(f"{server}/{path}")
        settle(page)
        failures = page.locator(".st-key-refusal, [data-testid=stException]")
        assert not failures.all_inner_texts()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not outside


@pytest.fixture(autouse=True)
def keep_main_module(monkeypatch):
    """AppTest leaves app.py as `__main__`, which a later test's worker processes would run on starting."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(autouse=True)
def skip_component_search(monkeypatch):
    """Each AppTest would search all installed packages for components. The app registers its own."""
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
