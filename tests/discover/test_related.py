import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.data.taste import describe_item
from rulerec.discover import alike, pairs
from rulerec.discover.related import holders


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
        others = set("abcdefghi") - {item}
        assert set(found["item_id"]) == {x for x in others if count(item, x) * 80 > count(item) * count(x)}
        assert found["p_value"].is_monotonic_increasing  # none is real
        for row in found.to_dict("records"):
            both = count(item, row["item_id"])
            assert row["count"] == both == len(holders(ratings, [item, row["item_id"]]))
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


def test_real_pairs_go_by_their_least_lift_and_before_flukes():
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
    assert found.loc["urn", "lift_low"] > found.loc["jam", "lift_low"]
    assert (found["p_adjusted"] <= 0.05).tolist() == [True, True, False]


@pytest.mark.parametrize("reverse", [False, True])
def test_a_pair_that_hardly_any_of_its_holders_have_does_not_lead(reverse):
    baskets = [["milk"]] * 1700 + [["milk", "oats"]] * 300 + [["milk", "odd"]] * 80 + [["oats"]] * 900
    found = rr.related(ratings_of(baskets + [["soap"]] * 9000), "milk", reverse=reverse).set_index("item_id")
    assert found.index.tolist() == ["oats", "odd"]
    assert found.loc["odd", "lift_low"] > found.loc["oats", "lift_low"]
    assert (found["p_adjusted"] <= 0.05).all()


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
