"""The shell in Chromium: each part of assets/browser.js and of the search box."""

from pathlib import Path

from playwright.sync_api import expect

import rulerec as rr
from benchmarks.serving import serve, settle
from rulerec.core.home import HOME
from rulerec.learn.worksheet import worksheet

expect.set_options(timeout=30_000)

TOY = "data=toy&user=User1&method=popular"
# Notes whether a card for Item6 was ever on the page, however briefly.
WATCH = """new MutationObserver(() => {
    window.sawItem6 ||= [...document.querySelectorAll(".rr-card")].some((card) => card.textContent.includes("Item6"));
}).observe(document, { childList: true, subtree: true })"""


def test_business_rules_outlast_a_reload_in_that_browser_and_a_double_click_removes_one(visitor, server):
    rules = rr.BusinessRules([rr.BusinessRule(f"No {n}", "block", [f"Item{n}"]) for n in (1, 2, 6)])
    page = visitor(f"business_rules?{TOY}")
    page.get_by_role("button", name="Load file").click()
    file = {"name": "rules.yaml", "mimeType": "text/yaml", "buffer": rules.to_yaml().encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Shown with 3 business rules.")).to_be_visible()
    settle(page)

    other_tab = page.context.new_page()
    other_tab.add_init_script(WATCH)
    other_tab.goto(f"{server}/?{TOY}")
    expect(other_tab.locator(".rr-card")).to_have_count(3)
    assert other_tab.evaluate("window.sawItem6") is False
    expect(visitor(f"?{TOY}").locator(".rr-card")).to_have_count(4)

    # The second click comes late enough to find the next rule's button in the same place.
    page.reload()
    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_text("Shown with 2 business rules.")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Remove").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)
    expect(page.get_by_role("button", name="Remove")).to_have_count(2)
    expect(other_tab.get_by_text("Shown with 2 business rules.")).to_be_visible()


def test_a_download_follows_a_value_that_was_typed_without_enter(visitor):
    page = visitor("learn_class?class=worksheet&lessons=1")
    page.get_by_role("spinbutton").fill("77")
    for label, is_key in [("Worksheet", False), ("Answer key", True)]:
        with page.expect_download() as download:
            page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).click()
        assert Path(download.value.path()).read_text(encoding="utf-8") == worksheet(77, [1], key=is_key)


def test_one_box_finds_a_user_and_back_takes_one_step(visitor):
    page = visitor("business_rules?method=popular")
    box = page.get_by_role("combobox", name="User")
    box.fill("horror")
    expect(page.get_by_role("option").first).to_contain_text("Horror")
    box.fill("15")
    box.press("Enter")
    expect(page.get_by_text("The list for User 15")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Recommendations").click()
    expect(page.locator(".rr-card")).to_have_count(10)
    settle(page)
    page.get_by_role("button", name="Why?").first.click()
    page.wait_for_url("**/why?*")
    settle(page)
    page.go_back()
    settle(page)
    page.get_by_role("button", name="Why?").first.click()  # after Back, Streamlit would add two entries
    page.wait_for_url("**/why?*")
    settle(page)
    page.go_back()
    settle(page)
    page.go_back()
    expect(page.get_by_text("The list for User 15")).to_be_visible()


def test_after_a_restart_the_menu_leads_to_the_person_in_the_address(browser):
    page = browser.new_page()
    with serve(HOME / "app.py") as first:
        page.goto(f"{first.url}/business_rules?data=toy&user=User2&method=popular")
        settle(page)
    with serve(HOME / "app.py", port=int(first.url.rpartition(":")[2])):
        page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=60_000)
        settle(page)
        page.get_by_role("link", name="Recommendations").click()
        expect(page.get_by_role("heading", name="Recommended for User2")).to_be_visible()
        page.close()


def test_on_a_phone_the_menu_closes_once_a_page_is_chosen(visitor):
    page = visitor(f"business_rules?{TOY}", viewport={"width": 390, "height": 800})
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_role("link", name="Recommendations").click()
    expect(page.locator(".rr-card")).to_have_count(4)
    expect(page.get_by_role("link", name="Recommendations")).not_to_be_in_viewport()
