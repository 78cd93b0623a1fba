import numpy as np
import pandas as pd
import pytest

import rulerec as rr


@pytest.fixture(scope="module")
def lines():
    """Orders with two planted sets among noise. Every fifth is a guest's."""
    rng = np.random.default_rng(0)
    prices = {"tent": 90.0, "pegs": 4.0, "mallet": 9.0, "tea": 3.0, "jam": 2.0} | dict.fromkeys("uvwxyz", 1.0)
    rows = []
    for order in range(600):
        planted = [["tent", "pegs", "mallet"], ["tea", "jam"], [], []][order % 4]
        items = {item for item in planted if rng.random() < 0.8} | {str(rng.choice(list("uvwxyz")))}
        customer = None if order % 5 == 0 else f"c{order % 37}"
        rows += [(customer, order, item, int(rng.integers(1, 4)), prices[item]) for item in sorted(items)]
    return pd.DataFrame(rows, columns=["user_id", "order_id", "item_id", "quantity", "price"])


def test_each_set_comes_once_with_the_figures_of_its_orders(lines):
    found = rr.bundles(rr.Ratings.from_frame(lines), overlap=True)
    assert found["items"].is_unique
    real = found[found["p_adjusted"] <= 0.05]
    assert set(real["titles"]) == {
        "mallet + pegs + tent",
        "pegs + tent",
        "mallet + tent",
        "mallet + pegs",
        "jam + tea",
    }
    assert real.index.tolist() == list(range(len(real)))
    assert real["excess_low"].is_monotonic_decreasing
    for bundle in found.to_dict("records"):
        own = lines[lines["item_id"].isin(bundle["items"])]
        is_whole = own.groupby("order_id")["item_id"].transform("size") == len(bundle["items"])
        assert bundle["orders"] == own[is_whole]["order_id"].nunique()
        assert bundle["partial_orders"] == own[~is_whole]["order_id"].nunique()
        assert bundle["revenue"] == pytest.approx((own["quantity"] * own["price"])[is_whole].sum())
        assert bundle["attach_rate"] == pytest.approx(bundle["orders"] / own["item_id"].value_counts().max())


def test_no_item_is_listed_twice_and_a_pair_gives_way_to_the_set_that_it_mostly_comes_in(lines):
    ratings = rr.Ratings.from_frame(lines)
    assert rr.bundles(ratings, by="revenue", overlap=True)["titles"][0] == "mallet + tent"
    found = rr.bundles(ratings, by="revenue")
    assert found["titles"][:2].tolist() == ["mallet + pegs + tent", "jam + tea"]
    assert found["items"].explode().is_unique


def test_a_pair_that_mostly_comes_alone_keeps_its_place():
    orders = [["tea", "jam"]] * 60 + [["tea", "jam", "urn"]] * 40 + [["soap"]] * 400
    lines = pd.DataFrame({"user_id": range(500), "item_id": orders}).explode("item_id")
    ratings = rr.Ratings.from_frame(lines)
    assert "jam + tea + urn" in set(rr.bundles(ratings, overlap=True)["titles"])
    assert rr.bundles(ratings, by="orders")["titles"].tolist() == ["jam + tea"]


def test_without_prices_there_is_no_revenue(lines):
    ratings = rr.Ratings.from_frame(lines.drop(columns="price"))
    with pytest.raises(rr.SettingError, match="orders"):
        rr.bundles(ratings, by="revenue")
    found = rr.bundles(ratings, n=2, by="orders")
    assert "revenue" not in found
    assert len(found) == 2
    assert found["orders"].is_monotonic_decreasing


def test_orders_of_one_item_make_no_bundle(lines):
    found = rr.bundles(rr.Ratings.from_frame(lines.drop_duplicates("order_id")))
    assert found.empty
    assert {"items", "orders", "revenue"} <= set(found)


def test_postage_is_in_no_bundle(lines):
    found = rr.bundles(rr.Ratings.from_frame(lines.replace({"item_id": {"mallet": "POSTAGE"}})), by="revenue")
    assert found["titles"][0] == "pegs + tent"
    assert not found["titles"].str.contains("POSTAGE").any()


@pytest.mark.parametrize("priced", [True, False])
def test_a_set_says_how_much_of_it_is_one_customers(lines, priced):
    lines = lines.assign(quantity=lines["quantity"].mask(lines["user_id"] == "c1", 500))
    found = rr.bundles(rr.Ratings.from_frame(lines if priced else lines.drop(columns="price")), overlap=True)
    lines["buyer"] = lines["user_id"].fillna(lines["order_id"].astype(str))
    lines["worth"] = lines["quantity"] * lines["price"] if priced else 1
    for bundle in found.to_dict("records"):
        own = lines[lines["item_id"].isin(bundle["items"])]
        whole = own[own.groupby("order_id")["item_id"].transform("size") == len(bundle["items"])]
        by_buyer = whole.groupby("buyer")["worth"].sum()
        assert bundle["top_buyer_share"] == pytest.approx(by_buyer.max() / by_buyer.sum())
    assert (found.set_index("titles")["top_buyer_share"]["mallet + tent"] > 0.5) == priced


def test_dislikes_make_no_bundle():
    dislikes = pd.DataFrame({"user_id": [1, 1, 2, 2], "item_id": ["a", "b"] * 2, "rating": 0})
    assert rr.bundles(rr.Ratings.from_frame(dislikes)).empty


def test_revenue_is_net_of_returns_which_cancel_the_latest_purchase_before_them():
    rows = [(order, order, item, 2, 5.0, 1) for order in range(30) for item in ("tea", "jam")]
    rows += [(order, order, "soap", 1, 1.0, 1) for order in range(30, 130)]
    rows += [(0, 200, "tea", -2, 5.0, 2), (0, 200, "jam", -2, 5.0, 2), (1, 201, "tea", -1, 5.0, 2)]
    rows += [(2, 202, "tea", 100, 5.0, 2), (2, 203, "tea", -100, 5.0, 3)]  # not the tea of the set
    rows += [(3, 204, "tea", -2, 5.0, 0)]  # of a purchase before the data starts
    rows += [(4, 4, "tea", -1, 5.0, 1)]  # within the order
    lines = pd.DataFrame(rows, columns=["user_id", "order_id", "item_id", "quantity", "price", "timestamp"])
    lines["timestamp"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(lines["timestamp"], "D")
    assert rr.bundles(rr.Ratings.from_frame(lines))["revenue"].tolist() == [600 - 20 - 5 - 5]


def test_two_huge_orders_take_no_time_and_make_no_bundle():
    lines = pd.DataFrame({"user_id": np.repeat([1, 2], 30_000), "item_id": np.tile(np.arange(30_000), 2)})
    assert rr.bundles(rr.Ratings.from_frame(lines)).empty
