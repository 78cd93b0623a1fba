"""`contrast` and `sides`, on orders with planted differences and with none."""

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from benchmarks.real_rules import halves
from rulerec.discover.sides import ways_to_compare


def orders_of(held, customers=None, first_order=0):
    orders, items = np.nonzero(held)
    users = orders if customers is None else customers[orders]
    lines = pd.DataFrame({"user_id": users, "order_id": orders + first_order, "item_id": items})
    return rr.Ratings.from_frame(lines).by_order()


def noise(seed, share=0.15):
    return np.random.default_rng(seed).random((3000, 30)) < share


def solid(table):
    return dict(table.loc[table["verdict"] == "solid", ["items", "higher_in"]].to_numpy().tolist())


def test_it_finds_the_item_and_the_pair_that_differ_with_their_counts():
    first, second = noise(0), noise(1)
    first[:, 0] |= noise(2)[:, 0]
    second[:, 1] = np.where(noise(3, 0.6)[:, 0], second[:, 2], second[:, 1])
    # A pair that is as strong in both does not differ.
    first[:, 3], second[:, 3] = first[:, 4], second[:, 4]
    a, b = orders_of(first), orders_of(second)
    table = rr.contrast(a, b)
    assert solid(table) == {frozenset({0}): "a", frozenset({1, 2}): "b"}
    assert set(table["verdict"][:2]) == {"solid"} and len(rr.contrast(a, b, 1)) == 1
    for row in table.to_dict("records"):
        counts = [held[:, list(row["items"])].all(axis=1).sum() for held in (first, second)]
        assert [row["count_a"], row["count_b"]] == counts
        assert [row["share_a"], row["share_b"]] == [counts[0] / a.n_users, counts[1] / b.n_users]
    assert solid(rr.contrast(b, a)) == {frozenset({0}): "b", frozenset({1, 2}): "a"}


def test_larger_baskets_alone_are_no_difference():
    assert solid(rr.contrast(orders_of(noise(0, 0.1)), orders_of(noise(1, 0.25)))) == {}


def test_an_item_that_one_group_lacks_differs():
    table = rr.contrast(orders_of(noise(0)[:, :29]), orders_of(noise(1)))
    assert solid(table) == {frozenset({29}): "b"} and table["count_a"][0] == 0


def test_random_halves_of_customers_with_habits_do_not_differ():
    rng = np.random.default_rng(0)
    customers = rng.zipf(1.3, 4000) % 150
    habits = rng.beta(0.3, 2, (150, 30))
    orders = orders_of(rng.random((4000, 30)) < habits[customers], customers)
    assert sum(bool(solid(rr.contrast(*halves(orders, rng)))) for _ in range(20)) <= 1


def test_marshmallows_go_with_graham_crackers_outside_the_holidays():
    sides = rr.sides(rr.load_sample("supermarket").by_order(), "month", ["November", "December"])
    found = rr.contrast(sides.a, sides.b).set_index("titles").loc["Marshmallows + Graham crackers"]
    assert (found["verdict"], found["higher_in"]) == ("solid", "b")


def test_a_few_huge_orders_in_one_group_make_no_pair_differ():
    held = np.random.default_rng(0).random((6000, 300)) < 0.01
    held[::60, :2] = True
    held[:12] = np.random.default_rng(1).random((12, 300)) < 0.7
    assert frozenset({0, 1}) not in solid(rr.contrast(orders_of(held[:3000]), orders_of(held[3000:])))


@pytest.fixture(scope="module")
def shop():
    times = ["2024-01-05 09:00", "2024-01-06 13:00", "2024-02-07 18:00", "2024-03-08 11:59"]
    lines = pd.DataFrame(
        {"user_id": list("abcd"), "order_id": range(4), "item_id": ["tea", "jam", "urn", "pot"]}
    )
    return rr.Ratings.from_frame(lines.assign(timestamp=pd.to_datetime(times)))


@pytest.mark.parametrize(
    ("by", "values", "first", "names"),
    [
        ("weekend", None, {"jam"}, ("Weekend", "Weekdays")),
        ("Time of day", None, {"tea", "pot"}, ("Morning", "Other times")),
        ("month", ["march", "January"], {"tea", "jam", "pot"}, ("January and March", "February")),
        ("date", "2024-02-07", {"tea", "jam"}, ("Before 2024-02-07", "From 2024-02-07")),
    ],
)
def test_a_choice_becomes_two_sides(shop, by, values, first, names):
    sides = rr.sides(shop.by_order(), by, values)
    assert (set(sides.a.item_ids), set(sides.b.item_ids)) == (first, set(shop.item_ids) - first)
    assert (sides.name_a, sides.name_b) == names


def test_a_column_is_compared_by_its_commonest_value_and_blanks_are_in_neither_side():
    countries = 3 * ["UK"] + 2 * ["France"] + ["Spain", None]
    lines = pd.DataFrame({"user_id": range(70), "item_id": 35 * ["tea", "jam"], "Country": 10 * countries})
    ratings = rr.Ratings.from_frame(lines)
    assert ways_to_compare(ratings) == {"Country": ["UK", "France", "Spain"]}
    a, b, *names = rr.sides(ratings, "Country")
    assert (a.n_users, b.n_users, names) == (30, 30, ["UK", "All others"])


@pytest.mark.parametrize(
    ("by", "values", "message"),
    [
        ("Country", None, "Use one of: weekend, time of day, month, date"),
        ("month", "May", "January, February and March"),
        ("date", "2030-01-01", "nothing to compare with"),
    ],
)
def test_a_choice_that_gives_no_two_sides_says_why(shop, by, values, message):
    with pytest.raises(rr.RulerecError, match=message):
        rr.sides(shop, by, values)
