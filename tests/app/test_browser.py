"""Journeys in Chromium. The `visitor` fixture also fails a test whose page asks anything of another host."""

import json
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import rulerec as rr
from benchmarks.serving import serve, settle
from rulerec.core.home import HOME
from rulerec.ui.app.navigation import PAGES
from rulerec.viz.handouts.report import report_html

expect.set_options(timeout=30_000)

TITLES = [
    "M*A*S*H",
    "1917",
    "<b>x</b>",
    "![a](/marked.png) **b** :red[c]",
    "<img src=x onerror=window.ran=1> href",
    "</script><script>window.ran=1</script>",
]


def click_node(page, label):
    """A real click on the canvas, where the first node whose label holds the text is drawn."""
    graph = page.locator(".rr-graph")
    graph.scroll_into_view_if_needed()
    spot = graph.evaluate(
        """(root, label) => {
            const node = root.network.body.data.nodes.get().find((n) => (n.title ?? "").includes(label));
            return root.network.canvasToDOM(root.network.getPosition(node.id));
        }""",
        label,
    )
    graph.locator("canvas").click(position=spot)
    settle(page)


def card_titles(page):
    return page.locator(".rr-card .rr-title").all_inner_texts()


def test_the_picture_lights_its_rules_and_opens_why_by_mouse_and_keyboard(visitor, fitted):
    why = fitted().explain(515, fitted().recommend(515)["item_id"][2])
    quoted = why.named_likes[0]
    page = visitor("?user=515")
    third = page.locator(".rr-column.last").get_by_role("button").nth(2)
    third.hover()
    expect(page.locator(".rr-tip")).to_have_text(why.lead)
    like = page.locator(".first .rr-end.lit", has_text=fitted().ratings.label(quoted)[:12])
    expect(like).to_have_count(1)
    assert 1 <= page.locator("path.lit").count() == page.locator(".first .rr-end.lit").count() <= 3

    page.mouse.move(0, 0)
    third.press("Enter")
    expect(page.get_by_role("heading", name=f"Why {why.title}?")).to_be_visible()

    # A click anywhere on a row chooses it, and the download holds the people who are counted.
    second = why.sources()[1]
    page.locator(".rr-choices button").nth(1).locator(".rr-size").click()
    expect(page.get_by_role("heading", name=second.name)).to_be_visible()
    settle(page)
    page.get_by_role("button", name=f"The {second.row.antecedent_count} viewers").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    people = pd.read_csv(download.value.path())
    assert (len(people), people["likes_item"].sum()) == (second.row.antecedent_count, second.row.count)


def test_a_counterfactual_takes_its_item_off_the_cards(visitor, fitted):
    model = fitted()
    last = model.recommend(515).iloc[-1]
    page = visitor("?user=515")
    ask = page.get_by_role("combobox", name="Ask about any film")
    ask.fill(last.title)
    ask.press("Enter")
    page.get_by_role("button", name="What would change it?").click()
    expect(page.get_by_role("heading", name=f"Why {last.title}?")).to_be_in_viewport()
    page.get_by_role("button", name="Take them back and see").click()
    expect(page.get_by_text(f"✕ {last.title}")).to_be_visible()
    settle(page)
    after = model.recommend(model.counterfactual(515, last.item_id).edited)["title"].tolist()
    assert card_titles(page) == after
    assert last.title not in after


def test_from_a_card_to_a_node_of_the_efig(visitor, fitted):
    top = fitted("nrr").recommend(515).iloc[0]
    fans = fitted("nrr").efig(515).nodes[frozenset([top.item_id])]["count"]
    page = visitor("?user=515&method=nrr")
    page.get_by_role("button", name="Why?").first.click()
    page.get_by_role("button", name="See it in the itemset graph").click()
    expect(page.locator(".rr-graph canvas")).to_be_visible()
    settle(page)

    click_node(page, f"{top.title}\n{fans} ")
    assert f"node={top.item_id}" in page.url
    facts = f"{fans} of the 30 viewers most like User 515 liked it."
    expect(visitor(page.url.rsplit("/", 1)[1]).get_by_text(facts)).to_be_visible()


def test_clicking_a_neighbor_and_becoming_them(visitor):
    page = visitor("neighbors?user=42")
    page.locator(".rr-neighbors button").nth(4).click()
    page.wait_for_url("**neighbor=*")
    fifth = parse_qs(urlsplit(page.url).query)["neighbor"][0]
    expect(page.locator(".rr-neighbors button").nth(4)).to_contain_text(f"User {fifth}")
    settle(page)
    page.get_by_role("button", name="Become this viewer").click()
    # A page that is left before it has been drawn gets no place in the history.
    expect(page.get_by_role("heading", name=f"Viewers like User {fifth}")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Recommendations").click()
    expect(page.get_by_role("heading", name=f"Recommended for User {fifth}")).to_be_visible()
    settle(page)
    page.go_back()
    expect(page.get_by_role("heading", name=f"Viewers like User {fifth}")).to_be_visible()


def test_two_visitors_share_nothing(visitor):
    first, second = visitor("?user=42&ask=296"), visitor("?user=42")
    before = card_titles(second)
    first.get_by_role("button", name="What if you had not rated it?").click()
    expect(first.get_by_text("Took back Pulp Fiction")).to_be_visible()
    settle(first)
    assert card_titles(visitor(first.url.rsplit("/", 1)[1])) == card_titles(first) != before

    first.get_by_role("button", name="Try it yourself").click()
    first.locator(".rr-chip.offered").first.click()
    expect(first.locator(".rr-chip.picked")).to_have_count(1)
    second.get_by_role("button", name="Show more").click()
    expect(second.locator(".rr-card")).to_have_count(20)
    assert card_titles(second)[:10] == before
    second.get_by_role("button", name="Try it yourself").click()
    expect(second.locator(".rr-chip.offered").first).to_be_visible()
    expect(second.locator(".rr-chip.picked")).to_have_count(0)


@pytest.fixture(scope="module")
def awkward():
    """User 0 likes the first three titles; the others like all six, so those are recommended."""
    rows = [(user, title) for user in range(1, 7) for title in [*TITLES, f"own {user}"]]
    return pd.DataFrame([(0, title) for title in TITLES[:3]] + rows, columns=["user_id", "item_id"])


def assert_only_text(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("img[src$='marked.png'], img[src='x'], b:text-is('x')").count() == 0


def test_titles_stay_text_on_every_page(browser, awkward, tmp_path):
    awkward.to_csv(tmp_path / "awkward.csv", index=False)
    served = {"RULEREC_DATA": json.dumps({"path": str(tmp_path / "awkward.csv")})}
    with serve(HOME / "app.py", env=served) as server:
        page = browser.new_page()
        # A deep link comes first: on a fresh server, Streamlit runs it without app.py.
        for path, titles in [
            ("why?user=0&method=nrr", TITLES[3:4]),
            ("why?user=0", TITLES[:4]),
            ("?user=0", TITLES),
            ("rules?user=0&rules_view=matrix", TITLES[:3]),
            ("neighbors?user=0", []),
            ("compare?user=0", TITLES[3:]),
            ("efig?user=0&method=nrr", TITLES[3:4]),
        ]:
            page.goto(f"{server.url}/{path}")
            settle(page)
            for title in titles:
                expect(page.get_by_test_id("stMain")).to_contain_text(title)
            expect(page.get_by_test_id("stException")).to_have_count(0)
            assert_only_text(page)
        click_node(page, "onerror")
        page.mouse.move(0, 0)
        expect(page.get_by_test_id("stMain")).to_contain_text(TITLES[4])
        assert_only_text(page)
        page.close()


def test_the_report_opens_offline_and_keeps_text_as_text(browser, awkward, tmp_path):
    rules = [rr.BusinessRule(TITLES[5], "boost", [TITLES[3]], factor=3)]
    model = rr.NRR().fit(rr.Ratings.from_frame(awkward)).with_rules(rules)
    (tmp_path / "report.html").write_text(report_html(model, 0), encoding="utf-8")
    context = browser.new_context(offline=True)
    page, requests = context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    for title in [*TITLES, f"Business rule: {TITLES[5]}"]:
        expect(page.locator("main")).to_contain_text(title, use_inner_text=True)
    expect(page.locator(".rr-graph canvas")).to_be_visible()
    assert_only_text(page)
    assert len(requests) == 1
    assert "own 1" not in page.content()  # what only one other user likes
    assert Axe().run(page).violations_count == 0
    context.close()


@pytest.mark.parametrize("path", ["efig?method=nrr", "rules?rules_view=graph"])
def test_on_a_phone_a_wide_graph_scrolls_sideways_and_the_page_does_not(visitor, path):
    page = visitor(path, viewport={"width": 390, "height": 800})
    expect(page.locator(".rr-graph canvas")).to_be_visible()
    overflows = "element => element.scrollWidth > element.clientWidth"
    assert page.locator(".rr-graph-frame").evaluate(overflows)
    assert not page.get_by_test_id("stMain").evaluate(overflows)


GO_TO = "path => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')); }"
# A theme changes only colors, so the dark one needs only the rules about them.
THEMES = [
    ("light", "rgb(255, 255, 255)", {"resultTypes": ["violations"]}),
    (
        "dark",
        "rgb(17, 21, 29)",
        {"resultTypes": ["violations"], "runOnly": ["color-contrast", "link-in-text-block"]},
    ),
]


def test_what_we_draw_passes_axe_in_both_themes(visitor):
    pages = [name for group in PAGES.values() for name in group if name != "recommendations"]
    views = [
        "?ask=1&edit=x:296",
        "?visitor=1&pick=1",
        "why?method=nrr",
        "rules?rules_view=matrix",
        "rules?owner=everyone&compare=weekend",
        "evaluation?test=one",
    ]
    page, headings = visitor(), set()
    for path in [*pages, *views]:
        # As Back and Forward do it, which spares loading Streamlit's scripts for each page.
        page.evaluate(GO_TO, f"/{path}")
        settle(page)
        headings.add(page.locator("h1").first.inner_text())
        assert not page.locator(".st-key-refusal, [data-testid=stException]").count()
        for scheme, background, options in THEMES:
            page.emulate_media(color_scheme=scheme)
            expect(page.get_by_test_id("stApp")).to_have_css("background-color", background)
            results = Axe().run(page, ".stHtml, .rr-clickable, .rr-graph, .rl-board", options)
            assert results.violations_count == 0, f"{path}, {scheme}: {results.generate_report()}"
    assert len(headings) >= len(pages)  # so each page was really shown


def test_business_rules_are_one_visitors_and_their_names_stay_text(visitor):
    rules = rr.BusinessRules(
        [rr.BusinessRule(name, "suggest", [item]) for item, name in enumerate(TITLES[3:], 2)]
    )
    first, second = visitor("business_rules?user=42"), visitor("?user=42")
    first.get_by_role("button", name="Load file").click()
    upload = {"name": "rules.yaml", "mimeType": "text/yaml", "buffer": rules.to_yaml().encode()}
    first.locator("input[type=file]").set_input_files(upload)
    expect(first.get_by_text("Shown with 3 business rules.")).to_be_visible()
    first.keyboard.press("Escape")
    for page, names in [("Recommendations", TITLES[3:]), ("Why", TITLES[3:4])]:
        assert_only_text(first)
        first.get_by_role("link", name=page, exact=True).click()
        settle(first)
        for name in names:
            expect(first.get_by_test_id("stMain")).to_contain_text(name)
    assert_only_text(first)

    second.get_by_role("button", name="Show more").click()
    expect(second.locator(".rr-card")).to_have_count(20)
    expect(second.locator("body")).not_to_contain_text("business rule")
