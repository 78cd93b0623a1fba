import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.data.taste import describe_item
from rulerec.discover import alike, pairs
from rulerec.discover.chance import Chance
from rulerec.discover.pairs import users_holding


def ratings_of(baskets, items=None):
    lines = pd.DataFrame({"user_id": range(len(baskets)), "item_id": baskets}).explode("item_id").dropna()
    return rr.Ratings.from_frame(lines, items)


@pytest.fixture(scope="module")
def baskets():
    rng = np.random.default_rng(0)
    return [sorted({"a", *rng.choice(list("bcdefghi"), rng.integers(1, 5))}) for _ in range(80)]


@pytest.mark.parametrize("reverse", [False, True])
def test_it_lists_every_pair_above_chance_with_the_counts_of_the_baskets(baskets, reverse):
    ratings = ratings_of(baskets)

    def count(*items):
        return sum(set(items) <= set(basket) for basket in baskets)

    for item in "abcdefghi":
        found = rr.related(ratings, item, 20, reverse=reverse)
        others = np.delete(np.arange(9), ratings.item_index(item))
        tested = Chance.of(ratings).pairs(np.full(8, ratings.item_index(item)), others)
        is_above = (tested.count > tested.expected) & (tested.count >= 2)
        assert set(found["item_id"]) == set(ratings.item_ids[others[is_above]])
        assert found["p_value"].is_monotonic_increasing  # none is real
        for row in found.to_dict("records"):
            both = count(item, row["item_id"])
            assert (
                row["count"]
                == both
                == len(users_holding(ratings, map(ratings.item_index, [item, row["item_id"]])))
            )
            assert row["confidence"] == pytest.approx(both / count(row["item_id"] if reverse else item))
            assert row["lift"] == pytest.approx(both * 80 / count(item) / count(row["item_id"]))
            assert row["lift_low"] < row["lift"]


def test_the_whole_catalog_is_each_items_list_in_turn(baskets, monkeypatch):
    ratings = ratings_of(baskets)
    monkeypatch.setattr(pairs, "_PAIRS_PER_BLOCK", 20)
    whole = rr.related(ratings, n=2)
    assert whole["rank"].max() == 2
    for item in ratings.item_ids:
        rows = whole[whole["source_id"] == item].iloc[:, 3:].reset_index(drop=True)
        assert_frame_equal(rows, rr.related(ratings, item, 20).head(2))


@pytest.mark.parametrize("n", [1, 3])
def test_a_short_list_is_the_start_of_the_full_one_where_many_pairs_have_equal_counts(n):
    rng = np.random.default_rng(0)
    held = rng.random((400, 80)) < rng.uniform(0.01, 0.1, 80)
    held[:60, :20] |= rng.random((60, 20)) < 0.5
    ratings = rr.Ratings.from_frame(held)
    full = rr.related(ratings, n=80)
    assert_frame_equal(rr.related(ratings, n=n), full[full["rank"] <= n].reset_index(drop=True))


def test_much_evidence_beats_a_higher_lift_on_little_and_one_person_is_no_pair():
    baskets = (
        [["tea", "jam"]] * 40 + [["tea", "urn"]] * 2 + [["tea", "gong"]] + [["jam"]] * 5 + [["soap"]] * 100
    )
    found = rr.related(ratings_of(baskets), "tea")
    assert found["item_id"].tolist() == ["jam", "urn"]
    assert found["lift"].is_monotonic_increasing


def test_real_pairs_go_by_their_least_excess_and_before_flukes():
    baskets = (
        [["tea", "jam"]] * 60
        + [["tea", "pot"]] * 25
        + [["tea", "urn"]] * 2
        + [["urn"]]
        + [["jam"]] * 400
        + [[f"soap {n % 20}"] for n in range(2000)]
    )
    found = rr.related(ratings_of(baskets), "tea").set_index("item_id")
    assert found.index.tolist() == ["pot", "jam", "urn"]
    assert found.loc["urn", "excess_low"] > found.loc["jam", "excess_low"]
    assert (found["p_adjusted"] <= 0.05).tolist() == [True, True, False]


def dated_orders(held, names):
    orders, items = np.nonzero(held)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(orders // 10, "D")
    lines = {"user_id": orders, "order_id": orders, "item_id": np.array(names)[items], "timestamp": days}
    return rr.Ratings.from_frame(pd.DataFrame(lines)).by_order()


def test_what_is_taken_instead_was_on_offer_at_the_same_time():
    held = np.random.default_rng(0).random((2000, 14)) < 0.2
    held[:, 1] &= ~held[:, 0]
    held[:1000, 2] = held[1000:, 3] = False
    orders = dated_orders(held, ["large eggs", "small eggs", "new tin", "old tin", *"abcdefghij"])
    first = rr.related(orders, "large eggs", instead=True).iloc[0]
    assert first[["item_id", "count", "verdict"]].tolist() == ["small eggs", 0, "avoid each other"]
    assert first["p_adjusted"] <= 0.05 and first["excess"] == 0
    found = rr.related(orders, instead=True, stopped=True)
    assert set(found.loc[found["verdict"] == "avoid each other", "item_id"]) == {"large eggs", "small eggs"}
    assert (found["excess"] < 1).all()


@pytest.fixture(scope="module")
def tea_shop():
    held = np.random.default_rng(0).random((2000, 25)) < 0.1
    held[:, 1:5] |= held[:, :1]
    held[1000:, 2] = False
    return dated_orders(held, ["tea", "jam", "old pot", "POSTAGE", "honey", *map(str, range(20))])


def listed(table):
    return set(table.loc[table["verdict"] == "solid", "item_id"])


def test_fees_are_never_listed_and_stopped_products_only_on_request(tea_shop):
    assert listed(rr.related(tea_shop, "tea")) == {"jam", "honey"}
    assert listed(rr.related(tea_shop, "tea", stopped=True)) == {"jam", "honey", "old pot"}
    assert "POSTAGE" not in set(rr.related(tea_shop)[["source_id", "item_id"]].to_numpy().flat)


def test_it_obeys_business_rules_and_fills_the_places_that_they_free(tea_shop):
    def under(item, n=10, **rule):
        rules = rr.BusinessRules([rr.BusinessRule("A rule", **rule)])
        return listed(rr.related(tea_shop, item, n, rules=rules))

    assert under("tea", 1, action="block", items=["jam"]) == {"honey"}
    assert under("tea", 1, action="block", items=["honey"]) == {"jam"}
    assert under("tea", action="only", items=["jam"]) == {"jam"}
    assert under("tea", action="block", items=["jam"], if_likes=["tea"]) == {"honey"}
    assert "jam" in under("honey", action="block", items=["jam"], if_likes=["tea"])
    with pytest.raises(rr.SettingError, match="BusinessRules"):
        rr.related(tea_shop, rules="rules.yaml")


def test_its_own_category_and_its_colors_can_be_left_out():
    titles = ["RED LUNCH BAG", "LUNCH BAG, BLUE", "LUNCH BAG", "RED FLASK", "Soap", "Towel"]
    items = pd.DataFrame({"item_id": range(6), "title": titles, "category": ["Bags"] * 3 + ["Home"] * 3})
    ratings = ratings_of([[0, 1, 2, 3]] * 5 + [[4, 5]] * 5, items)
    assert (alike.has_categories(ratings), alike.has_variants(ratings)) == (True, True)
    assert rr.related(ratings, 0)["item_id"].tolist() == [1, 2, 3]
    assert rr.related(ratings, 0, variants=False)["item_id"].tolist() == [2, 3]
    assert rr.related(ratings, 0, 1, same_category=False)["item_id"].tolist() == [3]
    plain = ratings_of([["tea", "jam"]] * 2 + [["soap"]])
    assert (alike.has_categories(plain), alike.has_variants(plain)) == (False, False)
    assert rr.related(plain, "tea", same_category=False)["item_id"].tolist() == ["jam"]


def test_its_category_is_the_finest_that_the_data_has():
    columns = {
        "item_id": range(8),
        "title": list("abcdefgh"),
        "department": ["Food"] * 4 + ["Home"] * 4,
        "brand": list("WXYZWXYZ"),
        "Category": ["Tea", "Tea", "Jam", None, "Soap", "Soap", "Soap", "Soap"],
    }
    ratings = ratings_of([[0, 1, 2, 3, 4]] * 5 + [[5, 6, 7]] * 5, pd.DataFrame(columns))
    assert set(rr.related(ratings, 0, same_category=False)["item_id"]) == {2, 3, 4}
    assert [describe_item(ratings, item) for item in (0, 3)] == ["Tea", ""]


def test_an_unknown_item_is_named(baskets):
    with pytest.raises(rr.UnknownItemError, match="'z'"):
        rr.related(ratings_of(baskets), "z")
