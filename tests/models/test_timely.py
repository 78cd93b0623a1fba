"""Trending and BuyAgain, against sums worked out by hand."""

import pandas as pd
import pytest

import rulerec as rr
from rulerec.data.times import DAY


def shop(*orders):
    """Each order is a user, a day, and its items as letters."""
    lines = [(user, item, day * DAY) for user, day, items in orders for item in items]
    return rr.Ratings.from_frame(pd.DataFrame(lines, columns=["user_id", "item_id", "timestamp"]))


def scores(model, who, **options):
    return model.recommend(who, **options).set_index("item_id")["score"].to_dict()


def test_trending_counts_the_orders_of_the_last_days():
    old = [(user, 0, "a") for user in range(100)]
    recent = [(user, day, "bc" if user < 10 else "b") for user in range(60) for day in (87, 100)]
    model = rr.Trending().fit(shop(*old, (99, 86, "d"), *recent))
    assert scores(model, 99) == {"b": 120, "c": 20}
    assert (scores(model, 0), scores(model, 0, repeats=True)) == ({}, {"b": 120, "c": 20})
    (row,) = model.explain(99, "c").rows
    assert (row.kind, row.count, row.antecedent_count, row.days, row.people) == ("trend", 20, 120, 14, 221)


def test_trending_looks_further_back_until_enough_people_were_active():
    orders = [(user, 0, "a") for user in range(200)] + [(user, 60, "b") for user in range(60)]
    model = rr.Trending().fit(shop(*orders, ("late", 100, "c")))
    assert (model.days_, scores(model, model.ratings.profile())) == (56, {"b": 60, "c": 1})


def test_without_dates_trending_is_popular():
    toy = rr.load_sample("toy")
    expected = rr.Popular().fit(toy).recommend_all(reasons=True)
    pd.testing.assert_frame_equal(rr.Trending().fit(toy).recommend_all(reasons=True), expected)


@pytest.fixture(scope="module")
def again():
    return rr.BuyAgain().fit(shop(("ann", 0, "ab"), ("ann", 1, "a"), ("ann", 2, "acd"), ("bob", 0, "de")))


def test_buy_again_is_the_share_of_orders_with_older_ones_counting_less(again):
    total = 1 + 0.95 + 0.95**2
    found = scores(again, "ann")
    assert list(found) == ["a", "d", "c", "b"]  # d is more popular than c
    assert found == pytest.approx({"a": 1, "b": 0.95**2 / total, "c": 1 / total, "d": 1 / total}, rel=1e-5)
    assert scores(again, "ann", repeats=False) == {}
    (row,) = again.explain("ann", "b").rows
    assert (row.kind, row.count, row.antecedent_count, row.contribution) == ("repeat", 1, 3, found["b"])


def test_buy_again_follows_edits(again):
    edited = again.ratings.profile("ann").without("a").like("e", "b")
    assert list(scores(again, edited)) == ["b", "e", "d", "c"]
    assert scores(again, again.ratings.profile().like("c", "a")) == pytest.approx({"a": 1, "c": 1})
    assert scores(again, again.ratings.profile()) == {}
