"""The Items page, on orders that are made up so that every count is known."""

import json
import re

import pandas as pd
import pytest
from app_text import page_text
from playwright.sync_api import expect

import rulerec as rr
from benchmarks.serving import settle
from rulerec.mining.rule_counts import VERDICTS, expected_text
from rulerec.ui.app.datasets import Dataset
from rulerec.viz.items import item_lists

expect.set_options(timeout=30_000)

ODD = "<img src=x> *jam*"


@pytest.fixture(scope="module")
def shop():
    """Customers 0 to 29 order tea and jam together, and soap on another day. The others order two mugs."""
    orders = [(user, 1, ["tea", "jam"]) for user in range(30)] + [(user, 9, ["soap"]) for user in range(30)]
    orders += [(user, 1, ["red mug", "blue mug"]) for user in range(30, 90)] + [
        (90, 1, ["tea"]),
        (91, 1, ["tea"]),
    ]
    lines = [
        (user, item, f"o{number}", pd.Timestamp(2024, 1, day), 2.0)
        for number, (user, day, items) in enumerate(orders)
        for item in items
    ]
    frame = pd.DataFrame(lines, columns=["user_id", "item_id", "order_id", "timestamp", "price"])
    titles = pd.DataFrame({"item_id": ["jam"], "title": [ODD]})
    return rr.Ratings.from_frame(frame, titles)


@pytest.fixture
def items(open_app, shop):
    def open_page(**link):
        state = {"upload": Dataset("upload", "orders.csv", shop, "ratings"), "code_open": True}
        return open_app("items", state, data="upload", method="popular", **link)

    return open_page


def result_of_code(app, shop):
    names = {"ratings": shop}
    exec(app.code[0].value, names)
    return names["result"]


def map_data(app):
    drawn = [json.loads(element.proto.json) for element in app.get("bidi_component")]
    return next(data for data in drawn if "land" in data)


def with_role(app, role):
    data = map_data(app)
    return {data["dots"][int(place)]["id"] for place, roles in data["roles"].items() if role in roles}


def test_it_opens_on_the_map_and_its_groups(items, shop):
    app = items()
    graph = result_of_code(app, shop)
    assert {dot["id"]: dot["group"] for dot in map_data(app)["dots"]} == dict(graph.nodes(data="group"))
    assert all(name in page_text(app) for name in graph.graph["groups"].values())
    assert with_role(items(group=graph.nodes["tea"]["group"]), "member") == {"tea", "jam"}


def test_what_goes_with_an_item_by_order_and_by_customer(items, shop):
    by_order, by_customer = items(focus="tea"), items(focus="tea", together="user")
    expected = expected_text(result_of_code(by_order, shop)["expected"][0])
    assert "32 of 122 orders" in page_text(by_order)
    assert f"{ODD} 94%: 30 of 32 , by chance {expected} solid" in page_text(by_order)
    assert VERDICTS["solid"] in page_text(by_order)
    assert with_role(by_order, "partner") == set(result_of_code(by_order, shop)["item_id"]) == {"jam"}
    assert (
        with_role(by_customer, "partner")
        == set(result_of_code(by_customer, shop)["item_id"])
        == {"jam", "soap"}
    )
    assert "94%: 30 of 32" in page_text(items(focus="tea", direction="to"))  # an older link


def test_what_is_taken_instead(items, shop):
    app = items(focus="tea", direction="instead")
    found = result_of_code(app, shop)
    assert with_role(app, "partner") == set(found["item_id"]) >= {"red mug", "blue mug"}
    assert page_text(app).count("0%: 0 of 32") == len(found)


def test_by_category_and_back_to_a_product_that_another_page_names(open_app):
    shop = rr.load_sample("shop")
    app = open_app("items", {"code_open": True}, data="shop", item_level="category", focus="Baby")
    expected = rr.related(shop.by_attribute("category"), "Baby")["item_id"].tolist()
    assert result_of_code(app, shop)["item_id"].tolist() == expected
    assert with_role(app, "partner") == set(expected)
    app = open_app("items", data="shop", item_level="category", focus=shop.item_ids[0])
    assert with_role(app, "chosen") == {str(shop.item_ids[0])}


def test_a_category_that_the_rules_page_names_opens_at_its_level(open_app):
    assert with_role(open_app("items", data="shop", focus="Baby"), "chosen") == {"Baby"}


def test_the_orders_behind_a_count(items):
    text = page_text(items(focus="tea", behind="jam"))
    assert len(re.findall(r"o\d+ with nothing else", text)) == 5 and "25 more" in text


def test_color_variants_can_be_left_out(items):
    app = items(focus="red mug")
    assert with_role(app, "partner") == {"blue mug"}
    assert "Nothing comes with it more often" in page_text(app.checkbox(key="link_no_variants").check().run())


def test_the_users_likes_and_list_are_marked_on_request(items):
    assert with_role(items(user=0), "liked") == set()
    app = items(user=0, mine=1)
    assert (with_role(app, "liked"), with_role(app, "recommended")) == (
        {"tea", "jam", "soap"},
        {"red mug", "blue mug"},
    )


def test_bundles_are_one_row_for_each_set(items, shop):
    assert result_of_code(items(items_view="bundles"), shop)["excess_low"].is_monotonic_decreasing
    app = items(items_view="bundles", bundles_by="revenue")
    expected = expected_text(result_of_code(app, shop)["expected"][1])
    assert f"tea + {ODD} 30 by chance {expected} 120 94% of 32 2" in page_text(app)
    assert page_text(app).count("red mug") == 1
    assert result_of_code(app, shop)["orders"].tolist() == [60, 30]


def test_odd_links_and_data_without_pairs_get_words(items, open_app):
    assert "There is no item “nothing”" in page_text(items(focus="nothing"))
    lonely = rr.Ratings.from_frame(pd.DataFrame({"user_id": [1, 2], "item_id": ["a", "b"]}))
    app = open_app("items", {"upload": Dataset("upload", "two.csv", lonely, "")}, data="upload", focus="a")
    assert "there is no map" in page_text(app)


# Each label's box, as the browser has drawn it. A line's box is taller than its letters, so a little is taken off.
LABELS = """() => [...document.querySelectorAll(".rr-labels text")].map((text) => {
    const { x, y, width, height } = text.getBBox();
    return [x, y + 3, x + width, y + height - 3];
})"""


def test_from_a_name_to_the_map_whose_labels_never_collide(visitor):
    page = visitor("compare?compare=popular&compare=knn")
    page.get_by_text("Show the code").scroll_into_view_if_needed()
    name = page.locator(".rr-list .rr-item").last
    title = name.inner_text()
    name.click()
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    expect(page.get_by_role("heading", name="What goes with what")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".rr-groups")).to_be_visible()
    expect(page.locator(".rr-map")).not_to_have_class(re.compile("zoomed"))
    settle(page)

    shares_named = []
    for _ in range(2):
        boxes = page.evaluate(LABELS)
        for place, (left, top, right, bottom) in enumerate(boxes):
            assert not any(a < right and left < c and b < bottom and top < d for a, b, c, d in boxes[:place])
        frame = page.locator(".rr-map").bounding_box()
        spots = page.locator(".rr-dots circle").evaluate_all(
            "dots => dots.map((dot) => dot.getBoundingClientRect().toJSON())"
        )
        in_view = [
            spot
            for spot in spots
            if 0 < spot["x"] - frame["x"] < frame["width"] and 0 < spot["y"] - frame["y"] < frame["height"]
        ]
        shares_named.append(len(boxes) / len(in_view))
        page.locator(".rr-map").hover()
        page.mouse.wheel(0, -600)
        expect(page.locator(".rr-map")).to_have_class(re.compile("zoomed"))
    assert shares_named[1] > 3 * shares_named[0]

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    assert pd.read_csv(download.value.path())["items"].sum() == 400
    page.keyboard.press("Escape")
    settle(page)

    page.locator(".rr-labels text:not(.island)").first.click()
    expect(page.locator(".rr-partners li")).to_have_count(10)
    settle(page)
    assert "focus=" in page.url


def test_a_bundle_that_is_mostly_one_customers_says_so(shop):
    table = rr.bundles(shop)
    assert "Mostly one customer" not in item_lists.bundles(shop, table, "orders")
    marked = item_lists.bundles(shop, table.assign(top_buyer_share=[0.9, 0.5]), "orders")
    assert marked.count("Mostly one customer") == 1
