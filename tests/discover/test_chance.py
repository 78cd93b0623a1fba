"""The test of a rule, against baskets whose items are swapped at random, and against SciPy."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import rulerec as rr
from benchmarks.real_rules import false_alarms, swapped, with_wholesaler
from rulerec.discover.chance import Chance, with_tests


def orders_of_all_sizes(seed, n_orders=1500, n_items=25):
    """Nothing goes with anything, but most orders are small and some are huge."""
    rng = np.random.default_rng(seed)
    appetite = rng.lognormal(0, 0.9, (n_orders, 1))
    return rng.random((n_orders, n_items)) < 1 - np.exp(-appetite * rng.uniform(0.02, 0.3, n_items))


def as_lines(held):
    orders, items = np.nonzero(held)
    return pd.DataFrame({"user_id": orders, "order_id": orders, "item_id": items})


def as_orders(lines):
    return rr.Ratings.from_frame(lines).by_order()


def test_the_expected_count_is_the_mean_of_swapped_baskets_where_lift_is_far_off():
    rng = np.random.default_rng(0)
    orders = as_orders(as_lines(orders_of_all_sizes(0)))
    lefts, rights = np.triu_indices(orders.n_items, 1)
    runs = [as_orders(swapped(orders, rng)) for _ in range(20)]
    counts = np.mean([(run.likes.T @ run.likes).toarray()[lefts, rights] for run in runs], axis=0)
    expected = np.mean([Chance.of(run).pairs(lefts, rights).expected for run in runs], axis=0)
    assert expected.sum() == pytest.approx(counts.sum(), rel=0.01)
    assert np.abs(expected - counts).max() < 1.1 * np.sqrt(counts.max() / 5)
    assert (counts * orders.n_users / orders.like_counts[lefts] / orders.like_counts[rights]).mean() > 1.5


@pytest.mark.parametrize("n_items", [8, 40])
def test_swapped_baskets_give_no_finding(n_items):
    orders = as_orders(as_lines(orders_of_all_sizes(1, n_items=n_items)))
    rng = np.random.default_rng(0)
    alarms = pd.DataFrame([false_alarms(orders, rng) for _ in range(8)])
    assert alarms.sum(axis=None) <= 1


def test_the_p_value_is_the_binomial_tail_over_the_rarer_items_baskets():
    held = orders_of_all_sizes(2)
    held[:, 0] |= held[:, 1] & (np.arange(1500) % 2 == 0)
    lefts, rights = np.array(list(combinations(range(25), 2))).T
    found = Chance.of(held).pairs(lefts, rights)
    counts, trials = (
        (held[:, lefts] & held[:, rights]).sum(axis=0),
        np.minimum(*held.sum(axis=0)[[lefts, rights]]),
    )
    np.testing.assert_array_equal(found.count, counts)
    np.testing.assert_allclose(found.p_value, stats.binom.sf(counts - 1, trials, found.expected / trials))
    np.testing.assert_allclose(found.p_adjusted, np.minimum(found.p_value * 2 * math.comb(25, 2), 1))
    low = stats.binomtest(counts[0], trials[0]).proportion_ci(method="wilson").low
    assert found.excess_low[0] == pytest.approx(low * trials[0] / found.expected[0])
    assert found.verdict[0] == "solid" and "solid" not in found.verdict[1:]


def test_a_mined_rule_gets_the_same_test_as_a_found_one_and_keeps_its_lift():
    held = orders_of_all_sizes(3, 6000)
    held[:, 0] |= held[:, 1] & held[:, 2]
    found = rr.find_rules(held)
    mined = with_tests(rr.mine(held, rr.Apriori(0.001), 3).rule_table, held).to_frame()
    both = found.merge(mined, on=["antecedents", "consequents"], sort=False)
    assert len(both) == len(found) and frozenset({1, 2}) in set(both["antecedents"])
    for name in ("lift", "expected", "excess_low", "p_adjusted", "verdict"):
        pd.testing.assert_series_equal(both[f"{name}_x"], both[f"{name}_y"], check_names=False)


def test_two_items_that_only_huge_baskets_hold_are_chance_whatever_their_lift():
    rng = np.random.default_rng(0)
    held = rng.random((2000, 200)) < 0.015
    held[:, :2] = False
    held[:60] = rng.random((60, 200)) < 0.6
    found = Chance.of(sparse.csr_array(held)).pairs([0], [1])
    assert found.count[0] * 2000 / held[:, 0].sum() / held[:, 1].sum() > 20
    assert (found.verdict[0], found.excess[0]) == ("could be chance", pytest.approx(1, abs=0.25))


@pytest.mark.parametrize("varies", [False, True])
def test_a_wholesaler_makes_no_rule_or_bundle(varies):
    rng = np.random.default_rng(0)
    lines = with_wholesaler(as_lines(orders_of_all_sizes(4, 600, 12)), rng)
    orders = as_orders(lines[rng.random(len(lines)) < 0.7] if varies else lines)
    for table in (rr.find_rules(orders), rr.bundles(orders), rr.related(orders)):
        assert "solid" not in set(table["verdict"])
    assert "avoid each other" not in set(rr.related(orders, instead=True)["verdict"])


def test_a_wholesaler_hides_no_rule_and_is_given_away_by_none():
    held = orders_of_all_sizes(5)
    held[:, 0] |= held[:, 1]
    standing = [(-1, -order, item) for order in range(1, 201) for item in (0, 1, 90, 91)]
    lines = as_lines(held)
    orders = as_orders(pd.concat([lines, pd.DataFrame(standing, columns=lines.columns)]))
    assert rr.related(orders, 0)[["item_id", "verdict"]].iloc[0].tolist() == [1, "solid"]
    assert rr.related(orders, 90).empty


def test_each_verdict_has_its_case():
    held = orders_of_all_sizes(6, 3000)
    held[:, :8] = np.random.default_rng(0).random((3000, 8)) < 0.15
    held[:, 0] |= held[:, 1]
    held[:, 2] &= ~held[:, 3]
    held[:, 4] |= held[:, 5] & (np.arange(3000) % 9 == 0) & (np.arange(3000) < 2400)
    handful = np.tile((np.arange(3000) < 4)[:, None], 2)
    found = Chance.of(np.hstack([held, handful])).pairs([0, 2, 4, 6, 25], [1, 3, 5, 7, 26])
    assert found.verdict.tolist() == ["solid", "avoid each other", "likely", *2 * ["could be chance"]]
    assert found.holds.tolist() == [True, False, True, False, False]


def test_a_set_that_is_all_baskets_of_its_size_is_still_found():
    rules = rr.find_rules(60 * [["tea", "jam"]] + 200 * [["soap"], ["rice"]])
    assert rules["verdict"].tolist() == ["solid", "solid"]
