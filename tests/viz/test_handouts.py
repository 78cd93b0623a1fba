"""The two pages that leave the room: one user's report, and the summary."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.models import registry
from rulerec.viz.handouts.report import report_html
from rulerec.viz.handouts.summary_page import summary_html

ANN = "person0@example.org"
MARKED = "<img src=x onerror=alert(1)>"


def text_of(page):
    body = re.sub(r"<(style|script)\b.*?</\1>", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture(scope="module")
def lines():
    """Customers with e-mail addresses for ids, who each order six times from one of two shelves."""
    rng = np.random.default_rng(0)
    rows = []
    for customer in range(100):
        pair = [["tent", MARKED], ["tea", "jam"]][customer % 2]
        others = [f"extra {customer % 2}{letter}" for letter in "abcdefghijklmnop"]
        for visit in range(6):
            day = pd.Timestamp("2024-01-01") + pd.Timedelta(days=int(20 * visit + rng.integers(20)))
            items = {*rng.choice(others, 2).tolist(), *(pair if rng.random() < 0.2 else [])}
            rows += [
                (f"person{customer}@example.org", f"o{customer}-{visit}", item, day, 1, 2.5)
                for item in sorted(items)
            ]
    return pd.DataFrame(rows, columns=["user_id", "order_id", "item_id", "timestamp", "quantity", "price"])


@pytest.fixture(scope="module")
def shop(lines):
    return rr.Ratings.from_frame(lines)


@pytest.fixture(scope="module")
def model(shop):
    return rr.WeightedNRR(penalty=20.0, n_neighbors=30).fit(shop)


@pytest.mark.parametrize("key", registry.METHODS)
def test_a_report_holds_the_list_and_names_nobody_else(shop, key):
    model = registry.METHODS[key].model().fit(shop)
    page = report_html(model, ANN, 4)
    listed = rr.offer(model, ANN, 4, reasons=True).items
    assert len(listed) == 4
    assert all(reason in text_of(page) for reason in listed["reason"])
    assert set(re.findall(r"person\d+", page)) == {"person0"}
    assert ("Neighbor 10" in page) == hasattr(model, "neighbors")
    assert MARKED not in page


def test_a_report_says_what_each_rule_and_edit_did(model):
    first = model.recommend(ANN)["item_id"][0]
    taken_back = model.profile(ANN).likes[0]
    rules = [rr.BusinessRule("Rule 1", "suggest", ["tea"]), rr.BusinessRule("Rule 2", "block", [first])]
    text = text_of(report_html(model.with_rules(rules), model.profile(ANN).without(taken_back)))
    assert "“Rule 1” puts tea at rank 1." in text
    assert f"“Rule 2” takes {first} off the list." in text
    assert f"Took back {taken_back}." in text
    assert "The itemsets behind" in text


def test_a_report_on_a_fallback_speaks_of_the_popular_items_that_are_shown(shop):
    model = rr.NRR(rr.Apriori(1)).fit(shop)
    offered = rr.offer(model, ANN, reasons=True)
    text = text_of(report_html(model, ANN))
    assert not offered.personal
    assert offered.note in text
    assert offered.items["reason"][0] in text
    assert "None are consulted" in text


def test_the_summary_holds_the_backtest_lists_and_bundles_and_names_nobody(model, shop, lines):
    page = summary_html(model, "shop.csv")
    text = text_of(page)
    backtest = rr.backtest({"ours": model}, shop).iloc[0]
    assert (
        f"Of {backtest['users']} customers, {backtest['hits']} bought something new from their list" in text
    )
    assert f"100 customers 36 products 600 orders {2.5 * len(lines):,.0f}" in re.sub(
        r"(customers|products|orders|in net sales) ([\d,]+)", r"\2 \1", text
    )
    assert "Customer C" in text
    assert "The settings are not the defaults." in text
    assert "tent" in re.search("<svg.*</svg>", page, re.S)[0]
    assert f"jam + tea {(lines['item_id'] == 'jam').sum()} " in text
    assert "no measure of extra sales" in text
    assert not re.search(r"person\d|example\.org|o\d+-\d|<script", page.split("</style>")[1])
    assert not set("$€£") & set(text)
    assert MARKED not in page


def test_without_dates_or_prices_the_summary_uses_a_random_split_and_leaves_out_money(lines):
    model = rr.Popular().fit(rr.Ratings.from_frame(lines[["user_id", "item_id"]]))
    text = text_of(summary_html(model, "pairs.csv"))
    assert "This data has no dates, so there is no backtest." in text
    assert f"Most popular {rr.evaluate({'ours': model}, model.ratings)['ndcg'].mean():.3f}" in text
    assert not re.search("sales|Revenue|Money", text)


def test_a_bundle_that_is_mostly_one_customers_is_not_worth_a_try(lines):
    wholesaler = lines.loc[lines["item_id"] == "tea", "user_id"].iloc[0]
    bulk = lines.assign(quantity=np.where(lines["user_id"] == wholesaler, 1000, 1)).drop(columns="timestamp")
    ratings = rr.Ratings.from_frame(bulk)
    assert rr.bundles(ratings)["titles"][0] == "jam + tea"
    text = text_of(summary_html(rr.Popular().fit(ratings), "shop.csv"))
    assert " + tent" in text
    assert "jam + tea" not in text


def test_business_rules_may_name_a_product_that_came_after_the_backtests_day(lines):
    launch = lines.nlargest(1, "timestamp").assign(item_id="novelty")
    items = pd.DataFrame({"item_id": ["novelty", "tea"], "shelf": ["new", "old"]})
    ratings = rr.Ratings.from_frame(pd.concat([lines, launch]), items)
    idle = [
        rr.BusinessRule("Launch", "suggest", ["novelty"]),
        rr.BusinessRule("Push", "boost", attribute="shelf", values=["new"], factor=2),
        rr.BusinessRule("After", "block", ["jam"], if_likes=["novelty"]),
    ]
    only = [rr.BusinessRule("Only", "only", ["novelty"])]
    models = {
        "plain": rr.Popular(),
        "idle": rr.Popular().with_rules(idle),
        "only": rr.Popular().with_rules(only),
    }
    hits = rr.backtest(models, ratings).set_index("model")["hits"]
    assert hits["idle"] == hits["plain"] > hits["only"] == 0
    assert "bought something new" in text_of(summary_html(models["idle"].fit(ratings), "shop.csv"))
    with pytest.raises(rr.UnknownItemError, match="novlety"):
        rr.backtest(
            {"typo": rr.Popular().with_rules([rr.BusinessRule("Typo", "block", ["novlety"])])}, ratings
        )


@pytest.mark.parametrize("step", [1, 1e19])
def test_times_that_are_no_dates_give_the_summary_no_period(lines, step):
    numbered = lines[["user_id", "item_id"]].assign(timestamp=np.arange(len(lines)) * step)
    text = text_of(summary_html(rr.Popular().fit(rr.Ratings.from_frame(numbered)), "log.csv"))
    assert "This data has no dates" in text
    assert "January" not in text
