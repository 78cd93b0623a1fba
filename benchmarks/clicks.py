"""Launch, click-to-paint and memory of the app in Chromium, as ratios to a static page in the same run.

python -m benchmarks.clicks [FILE or SAMPLE] [--only WORD]
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright
from playwright.sync_api import TimeoutError as NotFound

import rulerec as rr
from benchmarks.serving import launch_browser, serve, settle
from rulerec.core.arrays import Id, Objects
from rulerec.core.home import HOME

Click = Callable[[Page, int], object]

STATIC = Path(__file__).parent / "static_page.py"
QUICK = "toy --only 'Why: another view' --repeats 1"  # the arguments of a run of a few seconds

_SEARCH_MS = 300  # for the search box to ask for its matches
_LOOKING_MS = 5000  # for a control, on a page that has settled
_NO_CLICK = "nothing to click on this data | |"

# A click lasts from the button's release to the frame after the run's end or the page's last change. A table
# rewrites the hidden text inside its canvas 200 ms after it is drawn, which is no paint.
_WATCH = """() => {
    addEventListener("pointerup", () => Object.assign(window, { clicked: performance.now(), painted: NaN }), true);
    const changed = () => requestAnimationFrame(() => setTimeout(() => (window.painted = performance.now())));
    const shows = ({ type, target }) => {
        const element = target.closest ? target : target.parentElement;
        return type === "attributes" || (element?.closest("[data-testid=stMain]") && !element.closest("canvas"));
    };
    new MutationObserver((changes) => changes.some(shows) && changed()).observe(document.body, {
        subtree: true, childList: true, characterData: true, attributeFilter: ["data-test-script-state"],
    });
}"""


def finish(page: Page) -> None:
    """Wait for the page, and for any work that it has started in the background."""
    settle(page)
    while page.get_by_test_id("stProgress").count():
        settle(page)


def timed(page: Page, click: Click, turn: int) -> float:
    """Milliseconds from the last click that `click` makes until it is painted. NaN if it changed nothing."""
    click(page, turn)
    finish(page)
    return page.evaluate("window.painted - window.clicked")


def watched(browser: Browser, url: str) -> Page:
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.goto(url)
    finish(page)
    page.set_default_timeout(_LOOKING_MS)
    page.evaluate(_WATCH)
    return page


def labels(*names: str) -> Click:
    return lambda page, turn: (
        page.get_by_text(names[turn % len(names)], exact=True).locator("visible=true").first.click()
    )


def button(name: str) -> Click:
    return lambda page, _: page.get_by_role("button", name=name).first.click()


def nth(selector: str) -> Click:
    return lambda page, turn: page.locator(selector).nth(turn % 2).click()


def another_user(unseen: Iterator[Id]) -> Click:
    """Each turn takes a user whom nobody has asked for yet, so that no result is cached."""

    def click(page: Page, turn: int) -> None:
        box = page.get_by_test_id("stSidebar").locator(".rr-search input")
        box.click()
        box.fill(str(next(unseen)))
        page.wait_for_timeout(_SEARCH_MS)
        settle(page)
        page.get_by_role("option").first.click()

    return click


def what_if(page: Page, turn: int) -> object:
    """Take a like back, or undo that."""
    if page.get_by_role("button", name="Undo").count():
        return button("Undo")(page, turn)
    page.get_by_role("combobox", name="Ask about any").click()
    page.get_by_role("option", name="What if").first.click()
    settle(page)
    return button("What if you had not")(page, turn)


def next_and_back(page: Page, turn: int) -> None:
    page.get_by_role("button", name="Back" if turn % 2 else "Next", exact=True).first.click()


def another_partner(page: Page, turn: int) -> None:
    """The first turn opens an item on the map, and the others follow what goes with it."""
    partners = page.locator(".rr-partners .rr-item")
    (partners if partners.count() else page.locator(".rr-labels text:not(.island)")).first.click(force=True)


def another_setting(page: Page, turn: int) -> None:
    if not page.get_by_test_id("stSlider").count():
        page.get_by_text("Settings", exact=True).click()
        settle(page)
    slider = page.get_by_test_id("stSlider").first
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    assert box
    # Steps wider than the slider's thumb, since a click on the thumb changes nothing.
    page.mouse.click(box["x"] + 20 * (turn % 9 + 1), box["y"] + box["height"] - 20)


def another_option(label: str) -> Click:
    def click(page: Page, turn: int) -> None:
        page.get_by_role("combobox", name=label).first.click()
        options = page.get_by_role("option")
        options.first.wait_for()
        options.nth((turn + 1) % options.count()).click()

    return click


def clicks(user_ids: Objects) -> list[tuple[str, str, Click]]:
    """The name, the link and the click of each row."""
    user = another_user(cycle(np.random.default_rng(0).permutation(user_ids)))
    return [
        ("Recommendations: another user", "", user),
        ("Recommendations: a setting", "", another_setting),
        ("Recommendations: another user, the paper's method", "?method=nrr", user),
        ("Recommendations: a what-if edit", "", what_if),
        ("Recommendations: a visitor's pick", "?visitor=1", nth(".rr-chip.offered")),
        ("Recommendations: another user, with repeats", "?repeats=1", user),
        ("Why: another user", "why", user),
        ("Why: another view", "why", nth("[data-testid=stMain] [role=radiogroup] button")),
        ("Why: another part", "why", nth(".rr-choices button:not([aria-current])")),
        ("Neighbors: another user", "neighbors", user),
        ("Neighbors: another neighbor", "neighbors", nth(".rr-neighbors button:not([aria-current])")),
        ("Rules: another user", "rules", user),
        ("Rules: table and graph", "rules", labels("Graph", "Table")),
        ("Rules: matrix and scatter", "rules", labels("Matrix", "Scatter")),
        ("Rules: a header", "rules?owner=everyone", nth(".rr-rules thead button")),
        ("Rules: another item after If", "rules?owner=everyone", another_option("If")),
        ("Rules: another comparison", "rules?owner=everyone", another_option("Compare by")),
        ("EFIG: another user", "efig", user),
        ("EFIG: another user, the paper's method", "efig?method=nrr", user),
        ("EFIG: another item", "efig", another_option("Path to")),
        ("Items: a group", "items", nth(".rr-groups button")),
        ("Items: another item", "items", another_partner),
        ("Items: another user, on the map", "items?mine=1", user),
        ("Compare: another user", "compare", user),
        ("Business rules: another user", "business_rules", user),
        ("Data: another user", "data", user),
        ("Evaluation: another measure", "evaluation?test=all", another_option("Measure")),
        (
            "Evaluation: to and from the backtest",
            "evaluation",
            nth("[data-testid=stMain] [role=radiogroup] button"),
        ),
        ("Lesson 3: a step", "learn_3_apriori?l3_step=2", button("Next move")),
        ("Lesson 5: a step", "learn_8_faster", next_and_back),
        ("Lesson 10: a step", "learn_9_chance", next_and_back),
        ("Lesson 8: a step", "learn_10_weights", next_and_back),
    ]


def launch(browser: Browser, script: Path, first_paint: str, env: dict[str, str]) -> float:
    page = browser.new_context().new_page()
    start = time.perf_counter()
    with serve(script, env=env) as server:
        page.goto(server.url)
        page.locator(first_paint).first.wait_for(timeout=300_000)
        seconds = time.perf_counter() - start
        page.context.close()
    return seconds


def timed_row(browser: Browser, url: str, click: Click, static: Page, repeats: int) -> str:
    """The cells of a row: our median time, the static page's, and their ratio.

    The two take turns, as the machine's speed drifts from minute to minute.
    """
    page = watched(browser, url)
    try:
        turns = [
            (timed(page, click, turn), timed(static, labels(*"123456"), turn)) for turn in range(repeats + 1)
        ]
    except NotFound:
        return _NO_CLICK
    finally:
        page.context.close()
    ours, floor = np.median(turns[1:], axis=0)  # the first loads scripts into the browser
    if np.isnan(ours):
        return _NO_CLICK
    return f"{ours:.0f} ms | {floor:.0f} ms | {ours / floor:.2f} ×"


def time_launches(browser: Browser, env: dict[str, str]) -> None:
    floor = statistics.median(launch(browser, STATIC, ".js-plotly-plot .bars", {}) for _ in range(3))
    with tempfile.TemporaryDirectory() as empty:
        cold = env | {"NUMBA_CACHE_DIR": empty}
        first, *later = (launch(browser, HOME / "app.py", ".rr-card", cold) for _ in range(4))
    for name, seconds in {"Static page": floor, "First": first, "Later": statistics.median(later)}.items():
        print(f"| Launch: {name} | {seconds:.1f} s | {seconds / floor:.2f} × |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="movies", help="a ratings file, or a sample's name")
    parser.add_argument(
        "--only", default="", help="run only the rows that hold this text; ':' skips the launch"
    )
    parser.add_argument("--repeats", type=int, default=9, help="how many clicks each median is of")
    arguments = parser.parse_args()
    is_file = Path(arguments.data).is_file()
    env = {"RULEREC_DATA": json.dumps({"path": arguments.data})} if is_file else {}
    data = "file" if is_file else arguments.data
    rows = clicks((rr.read_ratings if is_file else rr.load_sample)(arguments.data).user_ids)
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        if arguments.only in "launch":
            time_launches(browser, env)
        with (
            serve(STATIC, options=["--runner.postScriptGC=false"]) as static,
            serve(HOME / "app.py", env=env) as app,
        ):
            yardstick = watched(browser, static.url)
            for name, path, click in rows:
                if arguments.only in name:
                    url = f"{app.url}/{path}{'&' if '?' in path else '?'}data={data}"
                    cells = timed_row(browser, url, click, yardstick, arguments.repeats)
                    print(f"| {name} | {cells} |", flush=True)
            print(f"The server holds {psutil.Process(app.pid).memory_info().rss / 2**20:.0f} MB.")


if __name__ == "__main__":
    main()
