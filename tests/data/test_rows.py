"""Order, time, quantity and price survive, checked against plain pandas."""

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.data.times import DAY

COLUMNS = ["user_id", "item_id", "order_id", "timestamp", "quantity", "price"]


def from_lines(*lines, columns=COLUMNS, **options):
    return rr.Ratings.from_frame(pd.DataFrame(lines, columns=columns), **options)


def random_lines(seed, n=400):
    rng = np.random.default_rng(seed)
    orders = rng.integers(120, size=n)
    users = np.array([None, *(f"u{user}" for user in range(15))])[rng.integers(16, size=120)]
    times = 1.6e9 + DAY * rng.integers(60, size=120)
    items = [f"i{item}" for item in rng.integers(20, size=n)]
    cells = (
        users[orders],
        items,
        orders,
        times[orders],
        rng.choice([-2, -1, 1, 1, 2], n),
        rng.integers(1, 9, n),
    )
    return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)))


def pairs(ratings):
    return set(ratings.to_frame()[["user_id", "item_id"]].itertuples(index=False, name=None))


def held(lines, by):
    totals = lines.groupby([by, "item_id"])["quantity"].sum()
    return set(totals.index[totals > 0])


@pytest.mark.parametrize("seed", range(5))
def test_customers_orders_and_the_past_hold_what_their_quantities_sum_to(seed):
    lines = random_lines(seed)
    ratings, cut = rr.Ratings.from_frame(lines), 1.6e9 + 30 * DAY
    earlier = lines[lines["timestamp"] < cut]
    assert pairs(ratings) == held(lines, "user_id")
    assert pairs(ratings.by_order()) == held(lines, "order_id")
    assert pairs(ratings.before(cut)) == held(earlier, "user_id")
    assert pairs(ratings.before(cut).by_order()) == held(earlier, "order_id")
    assert ratings.summary.total == ratings.before(cut).summary.total == len(lines)

    spend = (lines["quantity"] * lines["price"]).groupby([lines["user_id"], lines["item_id"]]).sum()
    entries = pd.MultiIndex.from_frame(ratings.to_frame()[["user_id", "item_id"]])
    assert ratings.spend.tolist() == spend[entries].tolist()


def test_each_users_orders_are_in_the_order_of_time():
    lines = random_lines(0).query("quantity > 0")
    ratings = rr.Ratings.from_frame(lines)
    for user, own in lines.groupby("user_id"):
        expected = [set(order["item_id"]) for _, order in own.groupby(["timestamp", "order_id"])]
        found = ratings.orders.of_user(ratings.user_index(user)).toarray()
        assert [set(ratings.item_ids[order > 0]) for order in found] == expected


def test_a_guests_line_counts_in_its_order_with_its_title():
    titles = pd.DataFrame({"item_id": ["tea", "jam"], "title": ["Tea", "Jam"]})
    ratings = from_lines(("ann", "tea", 1, 0, 1, 2), (None, "jam", 2, 0, 1, 3), items=titles)
    assert (ratings.user_ids.tolist(), ratings.titles.tolist()) == (["ann"], ["Tea"])
    baskets = ratings.by_order()
    assert (baskets.user_ids.tolist(), baskets.titles.tolist()) == ([1, 2], ["Jam", "Tea"])
    assert (ratings.words.liked, baskets.words.liked, baskets.has_users) == ("bought", "hold", False)


def test_without_an_order_column_a_users_day_is_an_order():
    lines = [("ann", "tea", 10), ("ann", "jam", DAY - 1), ("ann", "tea", DAY), ("bob", "tea", 10)]
    baskets = from_lines(*lines, columns=["user_id", "item_id", "timestamp"]).by_order()
    assert {order: baskets.profile(order).likes for order in baskets.user_ids} == {
        "ann 1970-01-01": ["jam", "tea"],
        "ann 1970-01-02": ["tea"],
        "bob 1970-01-01": ["tea"],
    }


def test_orders_that_are_numbered_for_each_user_stay_apart():
    lines = [("ann", "tea", 1), ("ann", "jam", 2), ("bob", "egg", 1), ("bob", "ham", 1)]
    baskets = from_lines(*lines, columns=COLUMNS[:3]).by_order()
    assert {order: baskets.profile(order).likes for order in baskets.user_ids} == {
        "ann 1": ["tea"],
        "ann 2": ["jam"],
        "bob 1": ["egg", "ham"],
    }


def test_a_refund_lowers_the_spend_whichever_sign_its_price_has():
    lines = [("ann", "tea", 1, 0, 5, 2.0), ("ann", "tea", 2, 1, -1, 2.0), ("ann", "tea", 3, 2, -1, -2.0)]
    rows = from_lines(*[(*line[:5], 2.0) for line in lines]).rows
    rows.numbers["price"] = np.array([line[5] for line in lines])
    assert rows.spend.tolist() == [10, -2, -2]


def test_columns_that_nobody_filled_in_are_as_good_as_none():
    ratings = from_lines(("ann", "tea", None, None, 1, None))
    assert (ratings.timestamps, ratings.has_prices, ratings.has_orders) == (None, False, False)


def test_before_is_strict_drops_undated_rows_and_brings_back_an_earlier_rating():
    lines = [(1, "a", 5, 0), (1, "a", 1, DAY), (1, "b", 3, None), (2, "c", 4, DAY)]
    ratings = from_lines(*lines, columns=["user_id", "item_id", "rating", "timestamp"])
    past = ratings.before("1970-01-02")
    assert past.to_frame()[["user_id", "item_id", "rating"]].to_numpy().tolist() == [[1, "a", 5]]
    assert (past.n_users, past.n_items, len(past.summary.dropped["no date"])) == (1, 1, 1)
    assert ratings.before("1970-01-02T01:00+01:00").n_ratings == 1
    with pytest.raises(rr.DataError, match="starts on 1970-01-01"):
        ratings.before("1970-01-01")
    with pytest.raises(rr.SettingError, match="date must be a date"):
        ratings.before("01/02/1970")
    with pytest.raises(rr.DataError, match="no dates"):
        ratings.without_times().before("1970-01-02")


def test_plain_ratings_keep_no_second_copy():
    assert rr.load_sample("toy").kept_rows is None


def test_a_subset_keeps_only_the_rows_of_its_entries():
    ratings = rr.Ratings.from_frame(random_lines(1))
    part = ratings.subset(np.arange(ratings.n_ratings) % 2 == 0)
    rows = part.rows.to_frame()
    assert set(zip(rows["user_id"], rows["item_id"], strict=True)) == pairs(part)
    assert part.spend.tolist() == ratings.spend[::2].tolist()


def test_likes_added_by_hand_are_the_newest_and_equally_new():
    ratings = from_lines(("ann", "a", 1, 5, 1, 1), ("ann", "b", 2, 7, 1, 1), ("bob", "c", 3, 9, 1, 1))
    ann = ratings.profile("ann")
    assert ann.times.tolist() == [5, 7]
    assert ann.like("c", "a").times.tolist() == [10, 7, 10]
    assert ann.without("a").times.tolist() == [7]
    assert ratings.profile().like("b", "a").key == ratings.profile().like("a", "b").key
    assert ratings.without_times().profile("ann").times is None
