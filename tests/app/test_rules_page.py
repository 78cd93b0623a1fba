"""The Rules page shows the rules that the library gives, and its controls do what they say."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from app_text import _search_box, _send, button, click_drawn, drawn, enter, page_text, search, texts_in

import rulerec as rr
from benchmarks.serving import settle
from rulerec.discover.thresholds import fitting_policy
from rulerec.mining.rules import RuleTable
from rulerec.models.rule_sets import rules as rule_sets
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.common import downloads

SHOP = {"data": "shop", "owner": "everyone"}
MINED = SHOP | {"global_policy": "Apriori", "global_min_support": 0.01}
MENU_OPEN = {"rule_options": True}
PAPER = {"data": "shop", "method": "nrr"}


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


@pytest.fixture
def shown(open_app):
    """shown(**link) gives the page, and the rules that its code gives."""

    def run(state=None, **link):
        app = open_app("rules", state={"code_open": True} | (state or {}), **link)
        names = {}
        exec(app.code[0].value, names)
        return app, names["result"], names["ratings"]

    return run


def upload_of(ratings, code="None"):
    """The arguments that open everyone's rules of some data."""
    state = {"upload": Dataset("upload", "own.csv", ratings, code)}
    return {"state": state, "data": "upload", "method": "nrr", "user": 1, "owner": "everyone"}


def upload(*baskets):
    """As `upload_of`, for 15 users with each of these baskets."""
    lines = [(user, item) for user, basket in enumerate(15 * baskets) for item in basket]
    return upload_of(rr.Ratings.from_frame(pd.DataFrame(lines, columns=["user_id", "item_id"])))


def pick(app, key, option):
    _send(app, _search_box(app, key), "picked", option)


def sentences(app):
    """Each row's rule, without its small notes."""
    return [re.sub(r" (⇄|\+\S+ longer|from a dislike)", "", text).replace(" ,", ",") for text in headers(app)]


def headers(app):
    return texts_in(app, "th", "rr-rule")[1:]


def worded(rules, ratings):
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return [
        f"If {ratings.join_labels(left, ' and ')}, then {ratings.join_labels(right)}" for left, right in sides
    ]


def counts(app):
    return texts_in(app, "td", "rr-count")


def of(rules, prefix=""):
    return [
        f"{a:,} of {b:,}"
        for a, b in zip(rules[f"{prefix}count"], rules[f"{prefix}antecedent_count"], strict=True)
    ]


def test_everyones_rules_open_on_those_that_hold_with_a_row_for_each_pair(open_app, shop):
    app = open_app("rules", **SHOP)
    rules = rr.find_rules(shop, 5000)
    assert f"{len(rules):,} rules beat chance, in 1,200 customers" in page_text(app)
    assert sentences(app) == worded(rules[:20:2], shop)
    assert counts(app) == of(rules[:20:2])
    assert all(text.endswith("⇄") for text in headers(app))
    assert sentences(open_app("rules", fold=0, **SHOP)) == worded(rules[:10], shop)


def test_small_data_shows_its_best_rules_and_calls_them_chance(open_app):
    app = open_app("rules", data="toy", owner="everyone")
    assert "No rule beats chance in 6 users" in page_text(app)
    assert set(texts_in(app, "td", "rr-verdict")) == {"could be chance"}


def test_a_row_opens_to_its_counts_its_reverse_and_its_longer_rules(open_app, shop):
    caviar, blinis = (shop.item_ids[shop.titles == title][0] for title in ("Caviar", "Blinis"))
    rules = rr.mine(shop, rr.Apriori(0.005)).rules()
    rule = rules[(rules["antecedents"] == {caviar}) & (rules["consequents"] == {blinis})].iloc[0]
    link = MINED | {
        "global_min_support": 0.005,
        "left": caviar,
        "right": blinis,
        "open": f"{caviar}|{blinis}",
    }
    text = page_text(open_app("rules", **link))
    assert (
        f"Of the {rule['antecedent_count']} customers who bought Caviar , {rule['count']} also bought Blinis"
        in text
    )
    assert "Longer rules with no clear gain" in text


def test_personal_rules_have_weights_and_counts_in_both_groups(open_app, fitted):
    model = fitted("weighted", "shop")
    rules = model.rules(7, n=10)
    app = open_app("rules", data="shop", user=7)
    assert f"{len(rules):,} rules lead to the list" in page_text(app)
    assert sentences(app) == worded(rules[:10], model.ratings)
    assert counts(app)[::2] == of(rules[:10])
    assert counts(app)[1::2] == of(rules[:10], "neighbor_")
    assert texts_in(app, "td", "rr-measure") == [f"{part:.4f}" for part in rules["contribution"][:10]]


def test_a_rule_of_the_papers_method_shows_how_it_does_among_everyone(shown, shop):
    app, rules, _ = shown(user=7, **PAPER)
    held = shop.likes.toarray() > 0

    def count(items):
        return held[:, [shop.item_index(item) for item in items]].all(axis=1).sum()

    sides = zip(rules["antecedents"][:10], rules["consequents"], strict=False)
    assert counts(app)[::2] == of(rules[:10])
    assert counts(app)[1::2] == [f"{count(left | right):,} of {count(left):,}" for left, right in sides]


@pytest.mark.parametrize(
    "link",
    [
        SHOP | {"left_kind": "Baking", "least_rule_lift": 1.5},
        SHOP | {"by": "confidence", "box": ["min_lift:2", "max_support:0.06"], "fires": 1, "user": 7},
        MINED | {"real": 1, "length": 2, "least_rule_count": 30, "fold": 0},
        PAPER | {"user": 7, "least_rule_confidence": 0.7, "by": "leverage"},
        {"data": "shop", "user": 7, "n": 20, "least_rule_count": 5, "by": "weight"},
        {"data": "toy", "method": "knn"},
        SHOP | {"across_categories": 1},
    ],
    ids=str,
)
def test_the_code_gives_the_rows_on_show(shown, link):
    app, rules, ratings = shown(**link)
    assert sentences(app) == worded(rules[:10], ratings) != []


def test_filters_take_categories_and_leave_items_out(shown, shop):
    dairy = set(shop.item_ids[shop.items["category"] == "Baking"])
    _, rules, _ = shown(left_kind="Baking", **MINED)
    assert all(left & dairy for left in rules["antecedents"])
    (common,) = rules["consequents"].value_counts().index[0]
    _, fewer, _ = shown(left_kind="Baking", without=common, **MINED)
    assert 0 < len(fewer) < len(rules)
    assert not any(common in side for side in [*fewer["antecedents"], *fewer["consequents"]])


def test_rules_between_like_items_can_be_left_out(shown, open_app, shop):
    category = dict(zip(shop.item_ids, shop.items["category"], strict=True))
    everything = rr.mine(shop, rr.Apriori(0.01)).rules()
    sides = zip(everything["antecedents"], everything["consequents"], strict=True)
    across = sum(category[right] not in map(category.get, left) for left, (right,) in sides)
    assert len(shown(across_categories=1, fold=0, **MINED)[1]) == across

    app = open_app("rules", no_variants=1, **upload(["pink mug", "blue mug"], ["tea", "jam"]))
    assert [set(text.split()) & {"mug", "mug,"} for text in sentences(app)] == [set()]


def test_if_and_then_find_the_rarest_item_and_a_category_and_a_chip_takes_them_back(open_app, shop):
    app = open_app("rules", fold=0, **SHOP)
    rarest = shop.item_ids[shop.like_counts.argmin()]
    enter(app, "rule_right", shop.label(rarest))
    assert sentences(app)
    assert all(text.endswith(f"then {shop.label(rarest)}") for text in sentences(app))
    assert "Category: Baking" in [option["label"] for option in search(app, "rule_left", "baking")["found"]]
    click_drawn(app, f"Then: {shop.label(rarest)} ✕")
    assert sentences(app) == sentences(open_app("rules", fold=0, **SHOP))


def test_the_download_follows_a_headers_sort(open_app, shop, monkeypatch):
    offered = []
    monkeypatch.setattr(downloads, "titled_row", lambda key, title, files: offered.append(files["CSV"][1]))
    app = open_app("rules", **MINED)
    app.session_state["rules_downloads"] = True
    click_drawn(app, "Lift")
    app.session_state["rules_downloads"] = True
    click_drawn(app, "Lift")
    saved = pd.read_csv(io.BytesIO(offered[-2]()))
    assert saved["lift"].is_monotonic_increasing
    assert counts(app) == of(saved[:10])


def test_the_papers_method_opens_on_the_rules_that_fire(shown, fitted, shop):
    app, rules, _ = shown(user=7, fold=0, **PAPER)
    everything, profile = fitted("nrr", "shop").rules(7), shop.profile(7)
    likes = set(profile.likes)
    sides = zip(everything["antecedents"], everything["consequents"], strict=True)
    firing = {(left, right) for left, right in sides if left <= likes and not right <= likes}
    assert set(zip(rules["antecedents"], rules["consequents"], strict=True)) == firing
    assert f"{len(firing)} fire." in page_text(app)
    click_drawn(app, "Only rules that fire ✕")
    assert f"of {len(everything):,}" in page_text(app)


@pytest.mark.parametrize("method", ["weighted", "nrr"])
def test_an_empty_personal_rule_set_points_to_the_global_one(open_app, method):
    app = open_app("rules", data="shop", method=method, visitor=1, owner="own")
    button(app, "Show the global rules").click().run()
    assert sentences(app) == sentences(open_app("rules", **SHOP))


def test_rules_and_efig_count_the_same_baskets_and_items_has_its_own_choice(open_app):
    lines = [
        (user, 2 * user + half, f"{half}{item}") for user in range(30) for half in (0, 1) for item in "ab"
    ]
    link = upload_of(rr.Ratings.from_frame(pd.DataFrame(lines, columns=["user_id", "order_id", "item_id"])))
    link |= {"global_policy": "Apriori", "global_min_support": 0.1, "method": "global"}
    app = open_app("rules", together="order", **link)  # as older links have it
    assert "4 rules, found among all 60 " in page_text(app)
    app.switch_page("pages/efig.py").run()
    assert "all 60 " in page_text(app)
    assert "together" not in app.query_params
    pick(app, "rule_set", "everyone:user")
    app.switch_page("pages/rules.py").run()
    assert "24 rules, found among all 30 customers" in page_text(app)


def test_the_filter_of_rules_has_no_hold_on_the_efig_page(open_app):
    link = {"method": "nrr", "lost": 1}
    narrowed = open_app("efig", box="min_lift:900", least_rule_count=900, **link)
    assert sentences(narrowed) == sentences(open_app("efig", **link)) != []


def test_a_rule_is_told_against_baskets_of_its_size(open_app, shop):
    rules = rr.rules_of(shop).table.take(slice(1))
    (rule,) = rules.rule_counts()
    app = open_app("rules", **SHOP)
    assert texts_in(app, "td", "rr-measure")[0] == f"{rule.expected:.1f}"
    click_drawn(app, rule.verdict)
    assert rule.against_chance("customers") in page_text(app)


def test_a_search_that_was_bounded_says_so_beside_the_count(open_app, monkeypatch):
    search = rule_sets.search_rules
    monkeypatch.setattr(rule_sets, "search_rules", lambda *asked: search(*asked)._replace(is_complete=False))
    assert "so there may be more" in page_text(open_app("rules", **upload(["tea", "jam"], ["soap"])))


def test_rules_by_category_are_those_of_the_library(open_app, shop):
    app = open_app("rules", fold=0, left=shop.item_ids[0], **SHOP)
    pick(app, "rule_set", "by:category")
    categories = shop.by_attribute("category")
    assert sentences(app) == worded(rr.find_rules(categories)[:10], categories) != []


def test_of_a_neighborhoods_millions_only_the_rules_that_score_are_listed(shown, fitted, monkeypatch):
    monkeypatch.setattr("rulerec.ui.rules.rule_sets._QUICK_ITEMSETS", 5)
    app, rules, ratings = shown(user=7, fold=0, **PAPER)
    assert "best is listed" in page_text(app)
    assert sentences(app) == worded(rules[:10], ratings) != []
    for left, (right,) in zip(rules["antecedents"], rules["consequents"], strict=True):
        terms = fitted("nrr", "shop").explain(7, right).rows
        assert [term.antecedents for term in terms if term.scope == "own"] == [left]


def test_compare_by_shows_what_differs_and_its_code_gives_the_same(open_app):
    """Everyone has bread. Pastry is for the mornings, and soup for later."""
    lines = [
        (order, order, item, pd.Timestamp(2024, 1, 1 + order % 28, 9 if order % 2 else 15))
        for order in range(120)
        for item in ("bread", "<b>pastry" if order % 2 else "soup")
    ]
    ratings = rr.Ratings.from_frame(
        pd.DataFrame(lines, columns=["user_id", "order_id", "item_id", "timestamp"])
    )
    link = upload_of(ratings, "given")
    app = open_app("rules", **link)
    assert search(app, "compare_by", "2024-01-09")["found"][0]["label"] == "Before and after 2024-01-09"
    enter(app, "compare_by", "morn")
    app.session_state["code_open"] = True
    app.run()
    names = {"given": ratings}
    exec(app.code[0].value, names)
    solid = names["result"].query("verdict == 'solid'")
    assert app.dataframe[0].value["titles"].tolist() == solid["titles"].tolist()
    assert set(solid["titles"]) == {"<b>pastry", "soup"}
    morning, later = texts_in(app, "section")
    assert morning.endswith("<b>pastry 100% 0%")
    assert later.endswith("soup 0% 100%")
    button(app, "Back to the rules").click().run()
    assert not app.dataframe


def test_links_of_the_last_release_show_what_they_did(open_app, shop):
    app = open_app("rules", by="surest", threshold="automatic", **SHOP)
    assert sentences(app) == sentences(open_app("rules", **SHOP))
    assert "left out" not in page_text(app)


def test_a_typed_percentage_filters(open_app, shop):
    app = open_app("rules", state=MENU_OPEN, fold=0, **MINED)
    app.session_state["rule_options"] = True
    app.number_input(key="typed_least_rule_confidence").set_value(72.5).run()
    assert app.query_params["least_rule_confidence"] in ("0.725", ["0.725"])
    assert f"{len(rr.mine(shop, rr.Apriori(0.01)).rules(0.725)):,} pass." in page_text(app)


def test_a_header_sorts_all_rules_as_numbers(open_app, shop):
    everything = rr.mine(shop, rr.Apriori(0.01)).rules()
    most = counts(open_app("rules", sort="support", fold=0, table_page=2, **MINED))
    assert [int(text.split()[0]) for text in most] == everything["count"].nlargest(20)[10:].tolist()
    lowest = texts_in(open_app("rules", sort="lift", order="worst", fold=0, **MINED), "td", "rr-measure")
    assert lowest == [f"{lift:.2f}" for lift in everything["lift"].nsmallest(10)]


@pytest.mark.parametrize(
    "link", [MINED | {"method": "global", "global_min_support": 0.9}, PAPER | {"least_support": 1}], ids=str
)
def test_a_threshold_that_gives_no_rule_names_the_setting_to_lower(open_app, link):
    assert "In Settings, lower “Least share behind a rule”" in page_text(open_app("rules", **link))


def test_no_setting_is_advised_where_none_would_help(open_app):
    link = upload(["tea"], ["jam"]) | {"method": "global", "global_min_support": 0}
    text = page_text(open_app("rules", **link))
    assert "No two items come together" in text
    assert "Settings" not in text


def test_a_neighborhood_too_large_to_list_shows_its_best_rules(open_app):
    link = {"method": "nrr", "user": 15, "least_support": 0, "alpha": 0, "fires": 0}
    app = open_app("rules", **link)
    assert "best is listed" in page_text(app)
    assert sentences(app)


def test_the_method_says_whether_everyones_rules_have_a_threshold(open_app, shop):
    app = open_app("rules", method="global", **MINED)
    assert f"{len(rr.mine(shop, rr.Apriori(0.01)).rule_table):,} rules, found among all" in page_text(app)
    app.selectbox(key="link_method").set_value("nrr").run()
    pick(app, "rule_set", "everyone:user")
    assert "rules beat chance" in page_text(app)


def test_categories_get_a_threshold_of_their_own_where_none_is_given(shown, shop):
    _, rules, categories = shown(method="global", rule_level="category", fold=0, **SHOP)
    assert len(rules) == len(rr.mine(categories, fitting_policy(categories)).rule_table)


@pytest.mark.parametrize(("bound", "scale"), [("lift", 1), ("count", 1), ("support", 100)])
def test_a_filter_that_passes_nothing_says_how_high_the_rules_go(open_app, shop, bound, scale):
    app = open_app("rules", **SHOP, **{f"least_rule_{bound}": 1 if bound == "support" else 5000})
    highest = re.search(r"No rule passes\..* Their highest is ([\d.]+)\.", page_text(app))[1]
    assert float(highest) == pytest.approx(scale * rr.find_rules(shop)[bound].max(), rel=1e-5)


def component(app, name):
    (found,) = [one for one in app if one.type == "bidi_component" and one.proto.component_name == name]
    return json.loads(found.proto.json)


def test_the_scatter_holds_every_rule(open_app, shop):
    app = open_app("rules", rules_view="scatter", fold=0, y="lift", **MINED)
    drawing = json.loads(component(app, "rulerec_rule_scatter")["drawing"])
    assert sum(drawing["rules"]) == len(rr.mine(shop, rr.Apriori(0.01)).rule_table) > len(drawing["x"])
    assert drawing["axes"][1]["title"] == "Lift (log scale)"
    assert np.corrcoef(drawing["x"], np.log(drawing["both"]))[0, 1] == pytest.approx(1)


def test_every_view_shows_the_rules_that_pass(open_app, shop):
    link = SHOP | {"length": 2, "least_rule_lift": 35}
    n_rows = len(rr.rules_of(shop).select(lengths=[2], min_lift=35, fold=True))
    assert len(sentences(open_app("rules", **link))) == n_rows > 1
    drawing = component(open_app("rules", rules_view="scatter", **link), "rulerec_rule_scatter")["drawing"]
    assert sum(json.loads(drawing)["rules"]) == n_rows
    assert drawn(open_app("rules", rules_view="matrix", **link)).count("grid-area") == 2 * n_rows  # both ways
    graph = component(open_app("rules", rules_view="graph", **link), "rulerec_graph")["graph"]
    assert len(graph["edges"]) == n_rows


def test_the_graph_and_the_matrix_grow_and_follow_the_measure(open_app, shop):
    graph = component(open_app("rules", rules_view="graph", graph_size=50, **SHOP), "rulerec_graph")["graph"]
    assert len(graph["edges"]) == 50
    for by in ("lift", "support"):
        app = open_app("rules", rules_view="matrix", matrix_size=15, by=by, **SHOP)
        best = RuleTable.from_frame(rr.find_rules(shop, 5000), shop).best(by, 1).to_frame()
        assert drawn(app).count('class="rr-grid-side"') == 15
        assert (
            f"{shop.join_labels(best['antecedents'][0])} → {shop.join_labels(best['consequents'][0])}"
            in drawn(app)
        )


@pytest.mark.parametrize("view", ["table", "matrix"])
def test_titles_stay_text(open_app, view):
    app = open_app("rules", rules_view=view, **upload(["tea"], ["<img src=x>", "**a**'"]))
    assert "<img" not in drawn(app)
    assert "<img src=x>" in page_text(app)


def test_dragging_on_the_scatter_selects_for_the_table_and_the_download(visitor, shop):
    page = visitor(
        "rules?data=shop&owner=everyone&rules_view=scatter&fold=0", viewport={"width": 1280, "height": 1000}
    )
    frame = page.locator(".rr-scatter canvas").bounding_box()
    page.mouse.move(frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 3)
    page.mouse.down()
    page.mouse.move(frame["x"] - 20, frame["y"] - 20, steps=3)
    page.mouse.up()
    page.wait_for_url(re.compile("box="))
    settle(page)
    bounds = {name: float(value) for name, value in re.findall(r"box=(\w+)%3A([\d.]+)", page.url)}
    rules = rr.find_rules(shop, 5000)
    inside = rules[
        (rules["support"] <= bounds["max_support"]) & (rules["confidence"] >= bounds["min_confidence"])
    ]
    assert 0 < len(inside) < 100
    assert page.locator(".rr-row .rr-count").all_inner_texts() == of(inside[:10])

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    saved = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert saved["count"].tolist() == inside["count"].tolist()


def test_one_rule_is_spoken_of_as_one(open_app):
    state = upload(["tea", "jam"], ["soap"])["state"]
    assert "1 rule leads to the list" in page_text(
        open_app("rules", state, data="upload", visitor=1, pick="tea")
    )


def test_a_term_of_a_score_opens_on_its_rule_whatever_filter_was_left_set(open_app, fitted):
    app = open_app("rules", user=7, least_rule_count=10**6, rules_view="graph", **PAPER)
    app.switch_page("pages/why.py").run()
    button(app, "See the rule").click().run()
    item = app.query_params["right"]
    why = fitted("nrr", "shop").explain(7, item if isinstance(item, str) else item[0])
    assert why.rows[0].counts.text in counts(app)
    assert texts_in(app, "tr", "rr-told")
