"""Writes the screenshots in docs/images: python -m scripts.screenshots"""

from playwright.sync_api import sync_playwright

from benchmarks.serving import launch_browser, serve, settle
from rulerec.core.home import HOME

VIEWS = {
    "recommendations": "?user=515",
    "why": "why?user=515",
    "neighbors": "neighbors?user=515",
    "efig": "efig?user=515",
    "rules": "rules?data=shop&owner=everyone",
    "items": "items",
    "lesson": "learn_3_apriori?l3_step=2&l3_move2=24",
}


def main() -> None:
    with serve(HOME / "app.py") as server, sync_playwright() as playwright:
        page = launch_browser(playwright).new_page(viewport={"width": 1280, "height": 760})
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            page.wait_for_timeout(1000)  # charts draw after the run has ended
            page.screenshot(path=HOME / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
