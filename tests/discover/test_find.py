"""`find_rules`, against brute force, on planted rules and on none."""

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.discover import find, pairs
from rulerec.discover.chance import with_tests
from rulerec.discover.thresholds import fitting_policy, round_share
from rulerec.mining.baskets import as_transactions
from rulerec.mining.policies import count_of


def noise(seed, n_baskets=1500, n_items=30):
    rng = np.random.default_rng(seed)
    return rng.random((n_baskets, n_items)) < rng.uniform(0.02, 0.3, n_items)


def groups(seed, n_baskets=3000):
    """Three groups of five items that come together, and one item that two others bring, among 12 that come alone."""
    rng = np.random.default_rng(seed)
    held = noise(seed, n_baskets)
    held[:, 15:18] = rng.random((n_baskets, 3)) < 0.2
    for start in (0, 5, 10):
        held[:, start : start + 5] |= (rng.random((n_baskets, 1)) < 0.15) & (rng.random((n_baskets, 5)) < 0.7)
    held[:, 15] |= held[:, 16] & held[:, 17]
    return held


def sides(rules):
    return [
        (tuple(sorted(left)), *right)
        for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]


def real(rules):
    return rules[rules["p_adjusted"] <= 0.05]


def by_brute_force(held):
    """Every rule of two or three items that rests on enough baskets, with its test."""
    least = find.least_count(as_transactions(held))
    rules = with_tests(rr.mine(held, rr.Apriori(4.5 / len(held)), 3).rule_table, held).to_frame()
    confidences = dict(zip(sides(rules), rules["confidence"], strict=True))
    gains = [
        min(confidences[left, right] / confidences[(item,), right] for item in left)
        for left, right in sides(rules)
    ]
    is_pair = rules["antecedents"].map(len) == 1
    return rules[is_pair | ((rules["count"] >= 2 * least) & (np.array(gains) >= 1.1))], least


@pytest.mark.parametrize("seed", [0, 1])
def test_the_search_finds_what_brute_force_does(seed, monkeypatch):
    monkeypatch.setattr(pairs, "_PAIRS_PER_BLOCK", 100)
    held = groups(seed)
    everything, least = by_brute_force(held)
    found = rr.find_rules(held, 10_000)
    assert sorted(sides(found)) == sorted(sides(real(everything[everything["count"] >= least])))
    assert {len(left) for left in found["antecedents"]} == {1, 2}
    assert found["excess_low"].is_monotonic_decreasing

    holding = everything[everything["verdict"].isin(["solid", "likely"])]
    for items in ([3], [15], [16, 17], [2, 3, 15]):
        some = rr.find_rules(held, 10_000, items=items)
        expected = [rule for rule in sides(holding) if {*items} & {*rule[0], rule[1]}]
        assert sorted(sides(some[some["verdict"] != "could be chance"])) == sorted(expected)


def test_the_counts_are_right():
    held = groups(1)
    rules = rr.find_rules(held)
    assert rules.attrs == {"is_complete": True}
    tests = ["expected", "excess", "excess_low", "p_value", "p_adjusted", "verdict", "lift_low"]
    assert list(rules) == [*rr.mine(held, rr.Apriori(0.5)).rules(), *tests]
    for (items, item), rule in zip(sides(rules), rules.to_dict("records"), strict=True):
        left, right = held[:, items].all(axis=1), held[:, item]
        counts = rule["count"], rule["antecedent_count"], rule["consequent_count"]
        assert counts == ((left & right).sum(), left.sum(), right.sum())
        assert 1 < rule["excess_low"] < rule["excess"] == rule["count"] / rule["expected"]


def test_noise_gives_no_real_rule_and_twenty_others():
    runs = [rr.find_rules(noise(seed)) for seed in range(20)]
    assert sum(len(real(rules)) > 0 for rules in runs) <= 1
    assert {len(rules) for rules in runs} == {20}


def test_an_item_that_rides_along_earns_nothing_and_one_that_matters_does():
    held = noise(2, 4000, 12)
    rng = np.random.default_rng(0)
    held[:, :4] = rng.random((4000, 4)) < 0.3
    held[:, 4] |= held[:, 0] & (rng.random(4000) < 0.8)
    held[:, 5] |= held[:, 1] & held[:, 2]
    longer = {rule for rule in sides(real(rr.find_rules(held))) if len(rule[0]) == 2}
    assert ((1, 2), 5) in longer
    assert all({*left, right} == {1, 2, 5} for left, right in longer)


def test_real_rules_come_first_and_each_kind_by_its_bound():
    held = noise(3)
    held[:, 0] |= held[:, 1]
    held[:, 2:4] = (np.arange(1500) < 8)[:, None]  # too rare for the usual threshold, but there is room
    rules = rr.find_rules(held)
    assert len(rules) == 20
    assert [{*left, right} for left, right in sides(real(rules))] == [{2, 3}, {2, 3}, {0, 1}, {0, 1}]
    assert list(real(rules).index) == [0, 1, 2, 3]
    assert rules[rules["verdict"] == "could be chance"]["excess_low"].is_monotonic_decreasing


@pytest.mark.parametrize("n", [1, 2, 7, 30])
def test_a_short_list_opens_the_long_one_and_parts_no_pair(n):
    everything, some = sides(rr.find_rules(groups(0))), sides(rr.find_rules(groups(0), n))
    assert max(n - 1, 1) <= len(some) <= n
    assert some == everything[: len(some)]
    assert n == 1 or all(((right,), left[0]) in some for left, right in some if len(left) == 1)


@pytest.mark.parametrize("by", ["support", "confidence", "lift_low"])
def test_the_order_and_a_least_count_change_nothing_else(by):
    everything = rr.find_rules(groups(0))
    assert sorted(sides(rr.find_rules(groups(0), by=by))) == sorted(sides(everything))
    assert rr.find_rules(groups(0), 6, by=by)[by][0] == everything[by].max()
    common = rr.find_rules(groups(0), by=by, min_count=150)
    assert sorted(sides(common)) == sorted(sides(everything[everything["count"] >= 150]))


@pytest.mark.parametrize("held", [groups(0), noise(0)])
def test_a_narrower_search_holds_all_that_a_wider_one_does_even_where_the_work_is_bounded(held, monkeypatch):
    monkeypatch.setattr(find, "_TRIPLE_STEPS", 50_000)
    monkeypatch.setattr(find, "_ITEM_STEPS", 10_000)
    assert rr.find_rules(held).attrs == {"is_complete": False}
    everything = sides(rr.find_rules(held))
    for item in range(0, 30, 3):
        some = sides(rr.find_rules(held, items=[str(item)]))
        assert all(item in {*left, right} for left, right in some)
        assert set(some) >= {rule for rule in everything if item in {*rule[0], rule[1]}}


def test_an_unknown_item_is_named():
    with pytest.raises(rr.UnknownItemError, match="'99'"):
        rr.find_rules(groups(0), items=[99])


def test_huge_baskets_are_counted_but_not_searched():
    found = find.search_rules(2 * [list(range(30_000))] + 30 * [[0, 1], [2], [3], [4]])
    assert not found.is_complete
    assert found.rules.counts.tolist() == [32, 32]


def test_lists_give_what_the_matrix_gives_even_with_items_twice():
    held = groups(4)
    lists = [2 * np.flatnonzero(row).tolist() for row in held[::-1]]
    pd.testing.assert_frame_equal(rr.find_rules(lists), rr.find_rules(held))


@pytest.mark.parametrize("baskets", [[], [[]], [["a"], ["b"]], [["a", "b"]], 3 * [["a"]]])
def test_no_pair_twice_gives_an_empty_frame_with_its_columns(baskets):
    rules = rr.find_rules(baskets)
    assert rules.empty
    assert {"antecedents", "lift_low", "p_adjusted"} <= set(rules)


def test_the_shop_opens_on_its_rare_pairs():
    shop = rr.load_sample("shop")
    best = [{shop.label(item) for item in (*left, right)} for left, right in sides(rr.find_rules(shop, 10))]
    assert {"Caviar", "Blinis"} in best


@pytest.mark.parametrize("sample", ["toy", "shop", "movies"])
def test_the_fitting_policy_gives_rules_but_not_a_flood(sample):
    ratings = rr.load_sample(sample)
    table = rr.mine(ratings, fitting_policy(ratings)).rule_table
    assert 0 < len(table) <= 20_000
    assert table.counts.min() >= (2 if sample == "toy" else 10)


def test_a_round_share_asks_for_the_count():
    for total in (3, 7, 100, 671, 20_136):
        for count in range(1, min(total, 300) + 1):
            assert count_of(round_share(count, total), total) == count
    assert round_share(11, 1200) == 0.009
