"""`find_rules`, against SciPy and brute force, on planted rules and on none."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulerec as rr
from rulerec.discover import find
from rulerec.discover.chance import lift_from_sizes, with_p_adjusted
from rulerec.discover.thresholds import fitting_policy, round_share
from rulerec.mining.baskets import as_transactions
from rulerec.mining.policies import count_of


def noise(seed, n_baskets=1500, n_items=30):
    rng = np.random.default_rng(seed)
    return rng.random((n_baskets, n_items)) < rng.uniform(0.02, 0.3, n_items)


def groups(seed, n_baskets=1500):
    """Three groups of five items that come together, among 15 that come alone."""
    rng = np.random.default_rng(seed)
    held = noise(seed, n_baskets)
    for start in (0, 5, 10):
        held[:, start : start + 5] |= (rng.random((n_baskets, 1)) < 0.15) & (rng.random((n_baskets, 5)) < 0.7)
    return held


def sides(rules):
    return [
        (tuple(sorted(left)), *right)
        for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]


def real(rules):
    return rules[rules["p_adjusted"] <= 0.05]


def fisher(left, right):
    table = [[(left & right).sum(), (left & ~right).sum()], [(~left & right).sum(), (~left & ~right).sum()]]
    return stats.fisher_exact(table, alternative="greater").pvalue


def test_the_real_pairs_are_those_that_brute_force_finds():
    held = groups(0)
    expected = {
        (a, b)
        for a, b in combinations(range(30), 2)
        if fisher(held[:, a], held[:, b]) * math.comb(30, 2) * 2 <= 0.05
    }
    found = {(left[0], right) for left, right in sides(real(rr.find_rules(held))) if len(left) == 1}
    assert len(expected) > 20
    assert found == expected | {(b, a) for a, b in expected}


def test_the_counts_and_p_values_are_right():
    held = groups(1)
    rules = rr.find_rules(held)
    assert list(rules) == [*rr.mine(held, rr.Apriori(0.5)).rules(), "p_value", "p_adjusted", "lift_low"]
    assert {len(left) for left in rules["antecedents"]} == {1, 2}
    for (items, item), rule in zip(sides(rules), rules.to_dict("records"), strict=True):
        left, right = held[:, items].all(axis=1), held[:, item]
        counts = rule["count"], rule["antecedent_count"], rule["consequent_count"]
        assert counts == ((left & right).sum(), left.sum(), right.sum())
        assert rule["p_value"] == pytest.approx(fisher(left, right), rel=1e-8, abs=0)
        assert 1 < rule["lift_low"] < rule["lift"]
        if len(items) == 2:
            within_each = [fisher(left[held[:, kept]], right[held[:, kept]]) for kept in items]
            worst = max(rule["p_value"], *within_each)
            assert rule["p_adjusted"] == pytest.approx(worst * 3 * math.comb(30, 3) * 4, rel=1e-8, abs=0)


def test_mined_rules_are_tested_in_the_same_way():
    held = groups(1)
    found = rr.find_rules(held)
    mined = with_p_adjusted(rr.mine(held, rr.Apriori(0.01)).rule_table).to_frame()
    both = found.merge(mined, on=["antecedents", "consequents"], sort=False)
    assert len(both) == len(found)
    np.testing.assert_allclose(both["p_adjusted_x"], both["p_adjusted_y"])


def test_noise_gives_no_real_rule_and_twenty_others():
    runs = [rr.find_rules(noise(seed)) for seed in range(40)]
    assert sum(len(real(rules)) > 0 for rules in runs) <= 2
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
    assert rules["lift_low"][4:].is_monotonic_decreasing


@pytest.mark.parametrize("n", [1, 2, 7, 30])
def test_a_short_list_opens_the_long_one_and_parts_no_pair(n):
    everything, some = sides(rr.find_rules(groups(0))), sides(rr.find_rules(groups(0), n))
    assert max(n - 1, 1) <= len(some) <= n
    assert some == everything[: len(some)]
    assert n == 1 or all(((right,), left[0]) in some for left, right in some if len(left) == 1)


def test_keeping_only_the_best_on_the_way_loses_none(monkeypatch):
    everything = [rule for rule in sides(rr.find_rules(groups(0))) if len(rule[0]) == 1]
    monkeypatch.setattr(find, "_STRONG_SIDES", 1)
    monkeypatch.setattr(find, "_BLOCK_SIDES", 2)
    pairs = [rule for rule in sides(rr.find_rules(groups(0), 12)) if len(rule[0]) == 1]
    assert pairs == everything[: len(pairs)] != []


@pytest.mark.parametrize("by", ["support", "confidence", "leverage"])
def test_another_measure_chooses_among_all_real_rules(monkeypatch, by):
    everything = rr.find_rules(groups(0), min_count=60)
    monkeypatch.setattr(find, "_STRONG_SIDES", 1)
    monkeypatch.setattr(find, "_BLOCK_SIDES", 2)
    best = rr.find_rules(groups(0), 6, by=by, min_count=60)
    assert everything["count"].min() >= 60
    assert best[by][0] == everything[by].max()
    assert set(sides(best)) <= set(sides(real(everything)))


def test_rules_can_be_asked_for_by_item():
    held = groups(0)
    everything, some = real(rr.find_rules(held)), rr.find_rules(held, items=[3, "7"])
    assert all({3, 7} & {*left, right} for left, right in sides(some))
    assert set(sides(real(some))) == {rule for rule in sides(everything) if {3, 7} & {*rule[0], rule[1]}}
    with pytest.raises(rr.UnknownItemError, match="'99'"):
        rr.find_rules(held, items=[99])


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


def test_the_lift_that_sizes_alone_give():
    rng = np.random.default_rng(0)
    chances = rng.choice([0.02, 0.3], (20_000, 1), p=[0.8, 0.2])
    held = rng.random((20_000, 30)) < chances
    lifts = rr.mine(held, rr.Apriori(0), 2).rules()["lift"]
    assert lift_from_sizes(as_transactions(held)) == pytest.approx(lifts.mean(), rel=0.01)
    assert lift_from_sizes(as_transactions(noise(0))) == pytest.approx(1, abs=0.02)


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
