"""The FIG, the EFIG, the walk over them, and the scorer that must agree with it."""

import random

import numpy as np
import oracle
import pytest

import rulerec as rr
from rulerec.mining.scorer import CANDIDATE, EXCLUDED, LIKED, best_rules

# Only c is rare, so abc is frequent though ab is not.
MISSING_SUBSET = [list(basket) for basket in 2 * ["abc"] + 4 * ["a", "b"]]
MISSING_POLICY = rr.ItemSupports({"c": 0.2}, default=0.5)


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize("max_length", [1, 2, 3, 4, None])
def test_graphs_equal_brute_force(policy, max_length):
    for seed, n_baskets in enumerate([6, 25, 25, 80]):
        baskets = [*oracle.random_baskets(seed, n_baskets, 7), {5, 7, 10}]
        itemsets = oracle.frequent(baskets, policy, max_length)
        minimums = oracle.minimum_counts(baskets, policy, max_length)
        nodes, edges = oracle.efig(baskets, itemsets)
        found = rr.mine(baskets, policy, max_length)
        efig, fig = found.efig(), found.fig()
        assert dict(efig.nodes(data="count")) == nodes
        assert set(efig.edges) == edges
        assert all(superset - subset == {item} for subset, superset, item in efig.edges(data="item"))
        for node, facts in efig.nodes(data=True):
            assert (facts["frequent"], facts["level"]) == (node in itemsets, len(node))
            assert facts["threshold"] == min(minimums[item] for item in node)
        assert set(fig) == set(itemsets)
        assert set(fig.edges) == {edge for edge in edges if set(edge) <= itemsets.keys()}


def test_the_textbook_example():
    """Liu's, from Web Data Mining: milk is not frequent, though two itemsets with it are."""
    lines = "beef bread,bread clothes,bread clothes milk,cheese boots,beef bread cheese shoes"
    lines += ",beef bread cheese milk,bread milk clothes"
    policy = rr.ItemSupports({"milk": 0.5, "bread": 0.7}, default=0.25)
    efig = rr.mine([line.split() for line in lines.split(",")], policy, None).efig()
    added = {node: facts["count"] for node, facts in efig.nodes(data=True) if not facts["frequent"]}
    assert added == {frozenset(["milk"]): 3, frozenset(["bread", "milk"]): 3}
    assert len(efig) - len(added) == 11


def test_the_example_of_spmf():
    minimums = dict(zip("12345678", [0.2, 0.4, 0.6, 0.6, 0.4, 0.6, 0.4, 0.2], strict=True))
    found = rr.mine(map(list, ["1346", "13567", "12368", "267", "23"]), rr.ItemSupports(minimums), None)
    added = {"".join(sorted(node)) for node, frequent in found.efig().nodes(data="frequent") if not frequent}
    assert len(found) == 48
    assert " ".join(sorted(added, key=int)) == "4 5 34 35 37 46 56 57 236 346 356 357 367 567 3567"


def test_the_plain_fig_loses_a_rule():
    found = rr.mine(MISSING_SUBSET, MISSING_POLICY)
    assert found.efig().nodes[frozenset("ab")]["count"] == 2
    assert frozenset("ab") not in found.fig()
    assert found.rules(1.0)["antecedents"].tolist().count(frozenset("ab")) == 1
    assert rr.walk(found.efig(), ["a", "b"]).to_numpy().tolist() == [["c", frozenset("ab"), 2, 2, 1.0]]
    assert rr.walk(found.fig(), ["a", "b"])["confidence"].tolist() == [2 / 6]


def test_the_plain_fig_loses_the_item_only_without_empty_left_sides():
    found = rr.mine(MISSING_SUBSET, rr.ItemSupports({"c": 0.2}, default=0.9))
    assert rr.walk(found.fig(), ["a"])["item_id"].tolist() == ["c"]
    assert rr.walk(found.fig(), ["a"], allow_empty=False).empty
    assert rr.walk(found.efig(), ["a"], allow_empty=False)["item_id"].tolist() == ["c"]


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize("max_length", [1, 2, 3, 4, None])
def test_the_walk_the_scorer_and_brute_force_agree(policy, max_length):
    for seed, n_baskets in enumerate([5, 12, 30, 63, 140]):
        baskets = [*oracle.random_baskets(seed, n_baskets), {5, 7, 10}]
        rules = oracle.rules(baskets, oracle.frequent(baskets, policy, max_length))
        ratings = oracle.as_ratings(
            {
                user: {item: int(item in basket) for item in range(5, 13)}
                for user, basket in enumerate(baskets)
            }
        )
        found = rr.mine(ratings, policy, max_length)
        efig, rng = found.efig(), random.Random(seed)
        for _ in range(6):
            roles = np.array(rng.choices([CANDIDATE, LIKED, EXCLUDED], [3, 5, 1], k=8), np.int8)
            likes, seen = set(ratings.item_ids[roles == LIKED]), set(ratings.item_ids[roles != CANDIDATE])
            expected = oracle.best_rules(rules, likes, seen)

            walked = rr.walk(efig, likes, exclude=seen)
            assert {row[0]: row[1:4] for row in walked.itertuples(index=False)} == expected

            best = best_rules([found.lattice.rule_set], roles, max_length)
            assert {
                ratings.item_ids[item]: (frozenset(ratings.item_ids[left[left >= 0]]), count, base)
                for item, count, base, left in zip(
                    best.items, best.counts, best.antecedent_counts, best.antecedents, strict=True
                )
                if count
            } == expected


def test_a_part_of_the_graph_holds_all_subsets_of_its_nodes():
    graph = rr.mine(oracle.random_baskets(0, 30), rr.MSApriori(0.1, 0.7)).graph
    longest_first = np.argsort(-graph.lengths, kind="stable")
    part = graph.to_networkx(graph.with_subsets(longest_first, 15))
    assert 7 <= len(part) <= 15
    assert all(subset in part for node in part for subset in oracle.subsets(node) if subset)
    for node in part:
        assert list(graph.to_networkx(np.array([graph.find(node)]))) == [node]
    assert graph.find([5, 999]) is None
