"""Writes the screenshots in docs/images: python -m scripts.screenshots"""

import pandas as pd
from playwright.sync_api import FilePayload, sync_playwright

import rulerec as rr
from benchmarks.serving import launch_browser, serve, settle
from rulerec.core.home import HOME

VIEWS = {
    "recommendations": "?user=515",
    "why": "why?user=515",
    "neighbors": "neighbors?user=515",
    "efig": "efig?user=515",
    "rules": "rules?data=supermarket&owner=everyone",
    "items": "items",
    "evaluation": "evaluation?data=supermarket",
    "data": "data?data=supermarket",
    "lesson": "learn_3_apriori?l3_step=2&l3_move2=24",
}


def an_export() -> bytes:
    """The supermarket's first weeks, as a shop would save them."""
    shop = rr.load_sample("supermarket").before("2017-01-22")
    rows = shop.rows.to_frame()
    export = {
        "Order": rows["order_id"],
        "Customer": rows["user_id"],
        "Product": rows["item_id"].map(shop.label),
        "Qty": rows["quantity"],
        "Line total": (rows["quantity"] * rows["price"]).map("${:.2f}".format),
        "Date": pd.to_datetime(rows["timestamp"], unit="s").dt.date,
    }
    return pd.DataFrame(export).to_csv(index=False).encode()


def main() -> None:
    with serve(HOME / "app.py") as server, sync_playwright() as playwright:
        page = launch_browser(playwright).new_page(viewport={"width": 1280, "height": 760})
        for name, path in VIEWS.items():
            page.goto(f"{server.url}/{path}")
            settle(page)
            if name == "data":
                file: FilePayload = {"name": "orders.csv", "mimeType": "text/csv", "buffer": an_export()}
                page.locator("input[type=file]").first.set_input_files(file)
                page.get_by_role("button", name="Use this data").wait_for()
                page.get_by_role("button", name="Layout of the file").scroll_into_view_if_needed()
            page.wait_for_timeout(1000)  # charts draw after the run has ended
            page.screenshot(path=HOME / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
