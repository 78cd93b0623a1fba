"""The kernel and its thresholds, against brute force, mlxtend and worked examples."""

import math
import random
import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import oracle
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from scipy import sparse

import rulerec as rr


def counts(found):
    frame = found.to_frame()
    assert len(frame) == len(found) == frame["itemsets"].nunique()
    return dict(zip(frame["itemsets"], frame["count"], strict=True))


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize("n_baskets", [1, 7, 63, 64, 65, 200])
def test_itemsets_equal_brute_force(policy, n_baskets):
    for seed, max_length in enumerate([1, 2, 3, 4, 5, None]):
        baskets = oracle.random_baskets(seed + n_baskets, n_baskets)
        baskets[0] |= {5, 7, 10}
        min_count = 1 + seed % 2
        found = rr.mine(baskets, policy, max_length, min_count=min_count)
        assert counts(found) == oracle.frequent(baskets, policy, max_length, min_count)


@pytest.mark.parametrize("policy", [rr.Apriori(0.0005), rr.MSApriori(0.0003, 0.1)], ids=repr)
@pytest.mark.parametrize("max_length", [2, 3, None])
def test_sparse_baskets_with_a_long_tail(policy, max_length):
    rng = random.Random(0)
    weights = [1 / (rank + 1) for rank in range(600)]
    lists = [rng.choices(range(600), weights, k=rng.randrange(8)) for _ in range(9000)]
    baskets, found = list(map(set, lists)), rr.mine(lists, policy, max_length)
    assert counts(found) == oracle.frequent(baskets, policy, max_length)
    for node, count in list(found.efig().nodes(data="count"))[-20:]:
        assert count == oracle.count(baskets, node)


@pytest.mark.parametrize("n_baskets", [40, 700])
def test_more_itemsets_than_the_first_buffer_holds(n_baskets):
    rng = np.random.default_rng(0)
    held = rng.random((n_baskets, 110)) < 0.6
    found = rr.mine([np.flatnonzero(row).tolist() for row in held], rr.Apriori(0.2))
    ones = held.astype(int)
    triples = np.einsum("ta,tb,tc->abc", ones, ones, ones, optimize=True)
    expected = {
        frozenset(itemset): triples[itemset[0], itemset[-1], itemset[length // 2]]
        for length in (1, 2, 3)
        for itemset in combinations(range(110), length)
    }
    assert len(found) > 100_000
    assert counts(found) == {itemset: c for itemset, c in expected.items() if c >= n_baskets // 5}


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize("max_length", [2, 3, None])
def test_closed_and_maximal(policy, max_length):
    for seed in range(4):
        baskets = [*oracle.random_baskets(seed, 20), {5, 7, 10}]
        expected = oracle.frequent(baskets, policy, max_length)
        frame = rr.mine(baskets, policy, max_length).to_frame(marks=True)
        assert frame["itemsets"].map(len).is_monotonic_increasing
        for itemset, count, support, closed, maximal in frame.itertuples(index=False):
            above = [c for other, c in expected.items() if itemset < other]
            assert (support, closed, maximal) == (count / 21, count not in above, not above)


@pytest.mark.parametrize("n_baskets", [32, 256])
def test_mlxtend_agrees(n_baskets):
    baskets = oracle.random_baskets(3, n_baskets, n_items=11)
    table = pd.DataFrame([{item: item in basket for item in range(5, 16)} for basket in baskets])
    theirs = apriori(table.rename(columns=str), 0.125, use_colnames=True)
    found = rr.mine([list(map(str, basket)) for basket in baskets], rr.Apriori(0.125), None)
    assert counts(found) == dict(zip(theirs["itemsets"], theirs["support"] * n_baskets, strict=True))

    their_rules = association_rules(theirs, n_baskets, min_threshold=0.5)
    their_rules = their_rules[their_rules["consequents"].map(len) == 1]
    both = found.rules(0.5).merge(their_rules, how="outer", on=["antecedents", "consequents"], sort=False)
    assert len(both) == len(their_rules) > 50
    for name in ["antecedent support", "support", "confidence", "lift", "leverage", "conviction"]:
        np.testing.assert_allclose(both[f"{name}_x"], both[f"{name}_y"], atol=1e-12)


def test_a_share_becomes_a_count_without_rounding():
    baskets = 7 * [["a", "b"]] + 93 * [["c"]]
    for policy in [rr.Apriori(0.07), rr.MSApriori(0.07, 0), rr.ItemSupports({}, default=np.float64(0.07))]:
        assert counts(rr.mine(baskets, policy))[frozenset("ab")] == 7
    assert counts(rr.mine(baskets, rr.Apriori(0.0701))) == {frozenset("c"): 93}


@pytest.mark.parametrize("copies", [2, 100])
def test_an_explosion_is_refused_and_names_the_setting(copies):
    baskets = copies * [list(range(30))]
    assert len(rr.mine(baskets, rr.Apriori(0.5))) == 4525
    with pytest.raises(rr.BudgetError, match=r"max_length.*min_support"):
        rr.mine(baskets, rr.Apriori(0.5), None)
    with pytest.raises(rr.BudgetError, match=r"max_length.*least_support"):
        rr.mine(copies * [list(range(3000))], rr.IMSApriori(0.5), None)


@pytest.mark.parametrize("copies", [2, 100])
@pytest.mark.parametrize(("n_items", "max_length"), [(5, 1), (30, 3), (400, 2), (17, None)])
def test_the_budget_is_exact(copies, n_items, max_length):
    baskets = copies * [list(range(n_items))]
    total = sum(math.comb(n_items, length + 1) for length in range(max_length or n_items))
    assert len(rr.mine(baskets, rr.Apriori(1), max_length, budget=total)) == total
    with pytest.raises(rr.BudgetError):
        rr.mine(baskets, rr.Apriori(1), max_length, budget=total - 1)


def test_the_default_budget_allows_five_million():
    assert len(rr.mine([list(range(312))], rr.Apriori(1))) > 5_000_000


@pytest.mark.parametrize("baskets", [[], [[]], [["a"], ["b"], ["c"]], 70 * [[]]])
@pytest.mark.parametrize("policy", [rr.Apriori(0.5), rr.IMSApriori(0.5)], ids=repr)
def test_an_empty_result_keeps_its_shape(baskets, policy):
    found = rr.mine(baskets, policy)
    assert len(found) == len(found.efig()) == len(found.fig()) == len(found.rules(include_empty=True)) == 0
    assert list(found.to_frame(marks=True)) == ["itemsets", "count", "support", "closed", "maximal"]
    assert {"antecedents", "consequents", "lift"} <= set(found.rules(0.5))


@pytest.mark.parametrize("copies", [1, 50])
def test_an_item_twice_in_a_basket_counts_once(copies):
    found = rr.mine(copies * [["a", "b", "b"], ["a"]], rr.Apriori(0.1))
    assert counts(found) == {frozenset("a"): 2 * copies, frozenset("b"): copies, frozenset("ab"): copies}


@pytest.mark.parametrize(
    "items", [["007", "7", "07"], [-5, 0, 2**70], [3, 10**12, 7], [("a", 1), ("a", 2), "a"], [1.5, 2, "x"]]
)
def test_items_keep_their_form(items):
    found = counts(rr.mine([items, items[:2]], rr.Apriori(0.1), 1))
    assert found == {frozenset([item]): 2 - place // 2 for place, item in enumerate(items)}
    assert {type(item) for (item,) in found} == set(map(type, items))


def test_baskets_come_in_any_collection_and_blanks_are_no_items():
    expected = {frozenset([1]): 3, frozenset([2]): 2, frozenset([1, 2]): 2}
    for baskets in (
        iter([(1, 2), {1, 2}, [1]]),
        [[1, 2, None], [None, 1, 2], [1, float("nan"), pd.NA]],
        [[1, 2, ""], [" ", 1, 2], [1, "", ""]],
        np.array([[1, 2], [2, 1], [1, None]]),
        pd.Series([[1, 2], [1, 2], [1]]),
        [np.array([1, 2]), range(1, 3), np.array([1])],
    ):
        assert counts(rr.mine(baskets, rr.Apriori(0.1))) == expected


ONE_HOT = np.random.default_rng(0).random((40, 5)) < 0.35


@pytest.mark.parametrize(
    "table",
    [
        ONE_HOT,
        ONE_HOT.astype(int),
        ONE_HOT.tolist(),
        np.where(ONE_HOT, 1, np.nan),
        sparse.csr_matrix(ONE_HOT),
        sparse.coo_array(3 * ONE_HOT),
        pd.DataFrame(ONE_HOT),
        pd.DataFrame(ONE_HOT).astype("boolean").where(ONE_HOT),
        pd.DataFrame(ONE_HOT).astype(float),
        pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(bool, False)),
    ],
    ids=lambda table: type(table).__name__,
)
def test_a_one_hot_table_is_mined_by_its_columns_with_its_empty_rows(table):
    baskets = [set(np.flatnonzero(row).tolist()) for row in ONE_HOT]
    found = rr.mine(table, rr.Apriori(0.1))
    assert set() in baskets
    assert found.n_transactions == 40
    assert counts(found) == oracle.frequent(baskets, rr.Apriori(0.1), 3)


def test_any_other_frame_is_read_as_data():
    lines = pd.DataFrame({"user_id": [1, 1, 2], "item_id": ["tea", "jam", "tea"]})
    assert counts(rr.mine(lines, rr.Apriori(1))) == {frozenset(["tea"]): 2}


def test_a_graph_too_large_for_networkx_is_refused_before_it_is_built():
    found = rr.mine([list(range(22))], rr.Apriori(1), None)
    tracemalloc.start()
    for build in (found.fig, found.efig):
        with pytest.raises(rr.BudgetError, match=r"4,194,303 nodes.*max_length"):
            build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


def test_baskets_of_very_different_sizes():
    baskets = [[], list(range(9000)), [], list(range(4000, 8096)), [4000], [], list(range(3288)), [4000]]
    expected = Counter(frozenset([item]) for basket in baskets for item in basket)
    assert counts(rr.mine(baskets, rr.Apriori(0), 1)) == expected


def test_ratings_are_mined_by_their_likes():
    table = oracle.random_table(0, 40)
    expected = oracle.frequent(list(oracle.People(table).likes.values()), rr.IMSApriori(0.1), 3)
    assert counts(rr.mine(oracle.as_ratings(table), rr.IMSApriori(0.1))) == expected


def test_only_multiple_supports_find_the_shops_rare_pairs():
    shop = rr.load_sample("shop")
    rare = {frozenset(pair) for pair in [("Caviar", "Blinis"), ("Matcha", "Bamboo whisk")]}

    def pairs(policy):
        return {frozenset(map(shop.label, itemset)) for itemset in counts(rr.mine(shop, policy, 2))}

    multiple = pairs(rr.MSApriori(0.01, beta=0.5))
    assert rare <= multiple
    assert not rare & pairs(rr.Apriori(0.03))
    assert len(pairs(rr.Apriori(0.01))) > 5 * len(multiple)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: rr.Apriori(5), "min_support"),
        (lambda: rr.Apriori(float("nan")), "min_support"),
        (lambda: rr.MSApriori(0.1, "high"), "beta"),
        (lambda: rr.IMSApriori(0.1, statistic="sum"), "statistic"),
        (lambda: rr.ItemSupports({"a": 2}), "'a'"),
        (lambda: rr.AdaptiveSupport(10, 5), "max_rules"),
        (lambda: rr.mine([["a"]], 0.1), "policy"),
        (lambda: rr.mine([["a"]], rr.Apriori(0.1), 0), "max_length"),
        (lambda: rr.mine([["a"]], rr.Apriori(0.1), budget=0), "budget"),
        (lambda: rr.mine([["a"]], rr.Apriori(0.1)).rules(50), "min_confidence"),
        (lambda: rr.mine([["a", "b"]], rr.ItemSupports({"a": 0.1})), "'b'"),
        (lambda: rr.mine([["a"]], rr.ItemSupports({"z": 0.1}, default=0.1)), "'z'"),
        (lambda: rr.mine(["tea", "milk"], rr.Apriori(0.1)), "lists of items"),
        (lambda: rr.mine([1, 2], rr.Apriori(0.1)), "lists of items"),
        (lambda: rr.mine([[["a"]]], rr.Apriori(0.1)), "lists of items"),
        (lambda: rr.mine(None, rr.Apriori(0.1)), "lists of items"),
        (lambda: rr.mine([[True], [True, False]], rr.Apriori(0.1)), "same length"),
        (lambda: rr.mine(pd.DataFrame([[1, 0]], columns=["a", "a"]), rr.Apriori(0.1)), "'a'"),
    ],
)
def test_bad_input_is_named(call, named):
    with pytest.raises(rr.RulerecError, match=named):
        call()


def test_a_basket_of_amounts_holds_what_it_has_some_of():
    found = rr.mine([{"tea": 2, "jam": 0}, {"tea": True, "jam": None}, ["tea"]], rr.Apriori(0.1))
    assert found.to_frame()[["itemsets", "count"]].to_numpy().tolist() == [[frozenset({"tea"}), 3]]
