"""The data's "now", what is not to be offered, and the data by column, by attribute and by order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.data.ids import Axis

START = pd.Timestamp("2024-01-01")  # a Monday


def shop(days=200):
    """Ten orders a day. Tea is in each, and jam in a few; mugs end on day 100, and one vase sold on day 3."""
    rng = np.random.default_rng(0)
    lines = []
    for order in range(days * 10):
        day = order // 10
        items = ["tea"] + ["jam"] * (order % 300 == 0) + ["mug"] * (day < 100 and order % 9 == 0)
        items += ["vase"] * (order == 30) + ["POSTAGE"] * (order % 5 == 0)
        user, time = rng.integers(300), START + pd.Timedelta(days=day, hours=8 + order % 10)
        lines += [(user, order, item, time, 1, 2.5) for item in items]
    return pd.DataFrame(lines, columns=["user_id", "order_id", "item_id", "timestamp", "quantity", "price"])


def flagged(ratings, flags):
    return ratings.item_ids[flags].tolist()


@pytest.mark.parametrize("days_ahead", [[21], [5], [6500, 6500, 6501], [21, 300, 6500]])
def test_a_few_stray_dates_do_not_move_now(days_ahead):
    lines = shop()
    last = lines["timestamp"].max()
    strays = [
        (1000 + n, 9000 + n, item, last + pd.Timedelta(days=days), 1, 2.5)
        for n, days in enumerate(days_ahead)
        for item in ("tea", "jam", "mug")
    ]
    ratings = rr.Ratings.from_frame(pd.concat([lines, pd.DataFrame(strays, columns=lines.columns)]))
    assert ratings.now == last.timestamp() + 1
    assert flagged(ratings, ratings.stopped) == ["mug"]


def test_trade_after_a_holiday_is_no_stray():
    lines = shop()
    lines.loc[lines["order_id"] >= 1970, "timestamp"] += pd.Timedelta(days=20)
    assert rr.Ratings.from_frame(lines).now == lines["timestamp"].max().timestamp() + 1


def test_only_an_implausible_silence_means_that_an_item_has_stopped():
    ratings = rr.Ratings.from_frame(shop())
    for data in ratings, ratings.by_order():
        assert flagged(data, data.stopped) == ["mug"]
        assert flagged(data, data.fees) == ["POSTAGE"]
    assert not ratings.before("2024-04-12").stopped.any()


def test_nothing_stops_and_nothing_is_a_fee_among_ratings():
    ratings = rr.Ratings.from_frame(shop()[["user_id", "item_id", "timestamp"]].assign(rating=4))
    for data in ratings, ratings.by_order(), ratings.by_order().before("2024-07-01"):
        assert not data.stopped.any()
        assert not data.fees.any()


@pytest.fixture
def with_country():
    rows = rr.Ratings.from_frame(shop(40)).rows
    countries = pd.Series(np.array(["France", "Spain", None])[rows.users.codes % 3])
    return rr.Ratings.from_rows(replace(rows, columns={"Country": Axis.of(countries)}))


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("Country", ["france"], lambda rows, times: rows["Country"] == "France"),
        ("Country", "Spain", lambda rows, times: rows["Country"] == "Spain"),
        ("weekday", ["Saturday", 6], lambda rows, times: times.day_of_week >= 5),
        ("hour", range(12), lambda rows, times: times.hour < 12),
        ("month", [2], lambda rows, times: times.month == 2),
    ],
)
def test_where_keeps_the_rows_that_pandas_would(with_country, column, values, expected):
    rows = with_country.rows.to_frame()
    kept = rows[expected(rows, pd.to_datetime(rows["timestamp"], unit="s").dt)].reset_index(drop=True)
    pd.testing.assert_frame_equal(with_country.where(column, values).rows.to_frame(), kept)


def test_where_names_what_there_is(with_country):
    with pytest.raises(rr.SettingError, match="France and Spain"):
        with_country.where("Country", ["Peru"])
    with pytest.raises(rr.SettingError, match="Country, weekday, hour, month"):
        with_country.where("Store", [1])


def test_orders_remember_their_customers_and_columns_in_a_model_file_too(with_country, tmp_path):
    rr.save(rr.Popular().fit(with_country.by_order()), tmp_path / "orders.rulerec")
    orders = rr.load(tmp_path / "orders.rulerec").ratings.where("Country", ["France"])
    rows = with_country.rows.to_frame()
    customers = rows[rows["Country"] == "France"].groupby("order_id")["user_id"].first()
    assert orders.user_ids.tolist() == customers.index.tolist()
    assert orders.owners.tolist() == pd.factorize(customers)[0].tolist()


def test_by_attribute_keeps_the_sales_of_products_with_a_value():
    lines = shop(40)
    kinds = {"tea": "Drinks", "jam": "Food|Gifts", "mug": "gifts", "vase": None, "POSTAGE": "Service"}
    items = pd.DataFrame(kinds.items(), columns=["item_id", "category"])
    rows = rr.Ratings.from_frame(lines, items).by_attribute("category").rows.to_frame()
    n = lines["item_id"].value_counts()
    expected = {"Drinks": n["tea"], "Food": n["jam"] / 2, "Gifts": n["jam"] / 2 + n["mug"]}
    assert (rows.groupby("item_id")["price"].sum() / 2.5).to_dict() == expected


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["Action, Crime", "Crime", "Comedy, Action"], ["Action", "Crime", "Comedy"]),
        (["['Horror', 'Drama']", "['Drama']"], ["Horror", "Drama"]),
        (
            ["Bread, buns and rolls", "Milk|Eggs", "Pads/wipes"],
            ["Bread, buns and rolls", "Milk", "Eggs", "Pads/wipes"],
        ),
        ([100205, 110411], ["100205", "110411"]),
    ],
)
def test_a_cell_is_split_where_it_is_a_list(cells, names):
    items = pd.DataFrame({"item_id": range(len(cells)), "kind": cells})
    ratings = rr.Ratings.from_frame(items[["item_id"]].assign(user_id=1), items)
    assert ratings.attribute_values("kind").names.tolist() == names


@pytest.mark.parametrize(
    ("titles", "labels"),
    [
        (
            ["SET OF 3 CAKE TINS", "50'S A4 DVD RACK", "KID'S MUGS"],
            ["Set of 3 Cake Tins", "50's A4 DVD Rack", "Kid's Mugs"],
        ),
        (["JFK", "Alien", "Fargo"], ["JFK", "Alien", "Fargo"]),
        (["AB-1", "AB-2", "AXE"], ["AB-1", "AB-2", "AXE"]),
    ],
)
def test_a_catalog_in_capitals_is_shown_in_ordinary_case(titles, labels):
    items = pd.DataFrame({"item_id": range(3), "title": titles})
    ratings = rr.Ratings.from_frame(items[["item_id"]].assign(user_id=1), items)
    assert ratings.labels.tolist() == labels
    assert ratings.titles.tolist() == titles
