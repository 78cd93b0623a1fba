"""One user's report."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.models import registry
from rulerec.viz.handouts.report import report_html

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
    assert "The itemset graph (EFIG) around" in text


def test_a_report_on_a_fallback_speaks_of_the_popular_items_that_are_shown(shop):
    model = rr.NRR(rr.Apriori(1)).fit(shop)
    offered = rr.offer(model, ANN, reasons=True)
    text = text_of(report_html(model, ANN))
    assert not offered.personal
    assert offered.note in text
    assert offered.items["reason"][0] in text
    assert "None are consulted" in text
