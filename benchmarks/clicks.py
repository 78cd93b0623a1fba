"""Launch, click-to-paint and memory of the app in Chromium, as ratios to a static page in the same run.

python -m benchmarks.clicks [FILE] [--only WORD]
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.serving import launch_browser, serve, settle
from rulerec.core.home import HOME

Click = Callable[[Page, int], object]

STATIC = Path(__file__).parent / "static_page.py"
REPEATS = 5

# A click lasts from the button's release to the frame after the run's end or the page's last change. A table
# rewrites the hidden text inside its canvas 200 ms after it is drawn, which is no paint.
_WATCH = """() => {
    addEventListener("pointerup", () => (window.clicked = performance.now()), true);
    const changed = () => requestAnimationFrame(() => setTimeout(() => (window.painted = performance.now())));
    const shows = ({ type, target }) => {
        const element = target.closest ? target : target.parentElement;
        return type === "attributes" || (element?.closest("[data-testid=stMain]") && !element.closest("canvas"));
    };
    new MutationObserver((changes) => changes.some(shows) && changed()).observe(document.body, {
        subtree: true, childList: true, characterData: true, attributeFilter: ["data-test-script-state"],
    });
}"""


def timed(page: Page, click: Click, turn: int) -> float:
    """Milliseconds from the last click that `click` makes until it is painted."""
    click(page, turn)
    settle(page)
    return page.evaluate("window.painted - window.clicked")


def watched(browser: Browser, url: str) -> Page:
    page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
    page.goto(url)
    settle(page)
    page.evaluate(_WATCH)
    return page


def labels(*names: str) -> Click:
    return lambda page, turn: (
        page.get_by_text(names[turn % len(names)], exact=True).locator("visible=true").first.click()
    )


def button(name: str) -> Click:
    return lambda page, _: page.get_by_role("button", name=name).first.click()


def another_user(first: int) -> Click:
    """Each turn takes a user whom nobody has asked for yet, so that no result is cached."""

    def click(page: Page, turn: int) -> None:
        page.get_by_placeholder("users by taste or id").fill(str(first + 7 * turn))
        page.get_by_role("button", name="Choose").first.wait_for()
        settle(page)
        page.get_by_role("button", name="Choose").first.click()

    return click


def another_setting(page: Page, turn: int) -> None:
    if not page.get_by_test_id("stSlider").count():
        page.get_by_text("Settings", exact=True).click()
        settle(page)
    slider = page.get_by_test_id("stSlider").first
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    assert box
    page.mouse.click(box["x"] + 40 + 6 * turn, box["y"] + box["height"] - 20)


def another_option(label: str) -> Click:
    def click(page: Page, turn: int) -> None:
        page.get_by_role("combobox", name=label).first.click()
        page.get_by_role("option").nth(turn % 5 + 1).click()

    return click


CLICKS: list[tuple[str, str, Click]] = [
    ("Recommendations: another user", "", another_user(100)),
    ("Recommendations: a setting", "", another_setting),
    ("Recommendations: another user, weighted rules", "?method=weighted", another_user(101)),
    ("Recommendations: a what-if edit", "?what_if=1", button("Take back")),
    ("Why: another user", "why", another_user(102)),
    ("Why: another view", "why", labels("By rule", "By neighbor", "Flow")),
    ("Neighbors: another user", "neighbors", another_user(103)),
    ("Neighbors: another neighbor", "neighbors", another_option("Neighbor")),
    ("Rules: another user", "rules", another_user(104)),
    ("Rules: table and graph", "rules", labels("Graph", "Table")),
    ("Rules: scatter and matrix", "rules", labels("Scatter", "Matrix")),
    ("Rules: versus global", "rules?rules_view=versus", labels("Fires for this user")),
    ("Rules: the filter", "rules", labels("Fires for this user")),
    ("EFIG: another user", "efig", another_user(105)),
    ("EFIG: another item", "efig", another_option("Path to")),
    ("Compare: another user", "compare", another_user(106)),
    ("Business rules: another user", "business_rules", another_user(107)),
    ("Data: another user", "data", another_user(108)),
    ("Evaluation: another measure", "evaluation", another_option("Measure")),
    ("Lesson 3: a step", "learn_3_apriori?l3_step=2", button("Next move")),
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


def median_click(browser: Browser, url: str, click: Click) -> float:
    page = watched(browser, url)
    times = [timed(page, click, turn) for turn in range(REPEATS + 1)]
    page.context.close()
    return statistics.median(times[1:])  # the first loads scripts into the browser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", help="ratings whose user ids run from 1; the movie sample if left out"
    )
    parser.add_argument(
        "--only", default="", help="run only the rows that hold this text; ':' skips the launch"
    )
    arguments = parser.parse_args()
    env = {"RULEREC_DATA": json.dumps({"path": arguments.file})} if arguments.file else {}
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        if arguments.only in "launch":
            floor = statistics.median(launch(browser, STATIC, ".js-plotly-plot .bars", {}) for _ in range(3))
            with tempfile.TemporaryDirectory() as empty:
                cold = env | {"NUMBA_CACHE_DIR": empty}
                first, *later = (launch(browser, HOME / "app.py", ".rr-card", cold) for _ in range(4))
            for name, seconds in [
                ("Static page", floor),
                ("First", first),
                ("Later", statistics.median(later)),
            ]:
                print(f"| Launch: {name} | {seconds:.1f} s | {seconds / floor:.2f} × |", flush=True)
        with (
            serve(STATIC, options=["--runner.postScriptGC=false"]) as static,
            serve(HOME / "app.py", env=env) as app,
        ):
            floor = statistics.median(median_click(browser, static.url, labels(*"1234567")) for _ in range(3))
            print(f"| Static page | {floor:.0f} ms | 1.00 × |", flush=True)
            for name, path, click in CLICKS:
                if arguments.only in name:
                    milliseconds = median_click(browser, f"{app.url}/{path}", click)
                    print(f"| {name} | {milliseconds:.0f} ms | {milliseconds / floor:.2f} × |", flush=True)
            print(f"The server holds {psutil.Process(app.pid).memory_info().rss / 2**20:.0f} MB.")


if __name__ == "__main__":
    main()
