"""The page to hand over."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.evaluation.plans import usual_evaluation
from rulerec.viz.handouts.summary_page import summary_html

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


def summary_of(model, **window):
    return summary_html(model, usual_evaluation(model, **window), "shop.csv")


def test_the_summary_holds_the_backtest_lists_and_bundles_and_names_nobody(model, shop, lines):
    page = summary_of(model)
    text = text_of(page)
    backtest = rr.backtest({"ours": model}, shop).iloc[0]
    assert (
        f"Of {backtest['users']} customers, {backtest['hits']} bought something new from their list" in text
    )
    assert f"100 customers 36 products 600 orders {2.5 * len(lines):,.0f}" in re.sub(
        r"(customers|products|orders|in net sales) ([\d,]+)", r"\2 \1", text
    )
    assert "Customer B" in text
    assert "The settings are not the defaults." in text
    assert "tent" in re.search("<svg.*</svg>", page, re.S)[0]
    assert f"jam + tea {(lines['item_id'] == 'jam').sum()} " in text
    assert "no measure of extra sales" in text
    assert not re.search(r"person\d|example\.org|o\d+-\d|<script", page.split("</style>")[1])
    assert not set("$€£") & set(text)
    assert MARKED not in page


def test_without_dates_or_prices_the_summary_uses_a_random_split_and_leaves_out_money(lines):
    model = rr.Popular().fit(rr.Ratings.from_frame(lines[["user_id", "item_id"]]))
    text = text_of(summary_of(model))
    assert "This data has no dates, so there is no backtest." in text
    assert f"Most popular {rr.evaluate({'ours': model}, model.ratings)['ndcg'].mean():.3f}" in text
    assert not re.search("sales|Revenue|Money", text)


def test_a_bundle_that_is_mostly_one_customers_is_not_worth_a_try(lines):
    wholesaler = lines.loc[lines["item_id"] == "tea", "user_id"].iloc[0]
    bulk = lines.assign(quantity=np.where(lines["user_id"] == wholesaler, 1000, 1)).drop(columns="timestamp")
    ratings = rr.Ratings.from_frame(bulk)
    assert rr.bundles(ratings, by="revenue")["titles"][0] == "jam + tea"
    text = text_of(summary_of(rr.Popular().fit(ratings)))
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
    assert "bought something new" in text_of(summary_of(models["idle"].fit(ratings)))
    with pytest.raises(rr.UnknownItemError, match="novlety"):
        rr.backtest(
            {"typo": rr.Popular().with_rules([rr.BusinessRule("Typo", "block", ["novlety"])])}, ratings
        )


@pytest.mark.parametrize("step", [1, 1e19])
def test_times_that_are_no_dates_give_the_summary_no_period(lines, step):
    numbered = lines[["user_id", "item_id"]].assign(timestamp=np.arange(len(lines)) * step)
    text = text_of(summary_of(rr.Popular().fit(rr.Ratings.from_frame(numbered))))
    assert "This data has no dates" in text
    assert "January" not in text


def test_it_opens_with_what_to_do_in_three_sentences_without_intervals(model):
    evaluation = usual_evaluation(model)
    text = text_of(summary_html(model, evaluation, "shop.csv"))
    opening = text[text.index("What to do") : text.index("Does it beat")]
    assert opening == f"What to do {' '.join(evaluation.advice)} "
    assert opening.count(". ") == 3 and "interval" not in opening
    assert f"{evaluation.table['hits'][0]} customers bought something new" in opening


@pytest.mark.parametrize("has_dates", [True, False])
def test_the_summary_of_buy_again_is_about_buy_again(lines, has_dates):
    model = rr.BuyAgain().fit(rr.Ratings.from_frame(lines if has_dates else lines.drop(columns="timestamp")))
    evaluation = usual_evaluation(model)
    assert all("EASE" not in sentence for sentence in [*evaluation.advice, evaluation.verdict.headline])
    assert "Buy again" in evaluation.advice[1]
    assert ("Nor could Buy again be" in text_of(summary_html(model, evaluation, "shop.csv"))) != has_dates


def test_buy_again_gets_no_verdict_where_nobody_buys_twice(lines):
    once = rr.Ratings.from_frame(lines.drop_duplicates(["user_id", "item_id"]))
    assert usual_evaluation(rr.BuyAgain().fit(once)).advice[0].startswith("Do not choose Buy again")


def test_examples_differ_and_one_product_on_most_lists_is_named(model, shop):
    page = summary_of(model)
    in_the_mail = set(re.findall(r"<li><b>(.*?)</b>", page))
    beside_it = set(re.findall(r"<li>(.*?)</li>", re.search("<ol>.*?</ol>", page)[0]))
    assert in_the_mail and beside_it and not in_the_mail & beside_it

    popular = rr.Popular().fit(shop)
    lists_with = popular.recommend_all()["item_id"].value_counts()
    said = re.search(
        r"One product is on most lists: (.+?), on (\d+)% of the lists.", text_of(summary_of(popular))
    )
    assert lists_with[said[1]] == int(said[2]) == lists_with.max()


def test_data_too_small_to_test_says_so():
    model = rr.Popular().fit(
        rr.Ratings.from_frame(pd.DataFrame({"user_id": [1, 2], "item_id": ["tea", "jam"]}))
    )
    assert "nothing was measured" in text_of(summary_of(model))
