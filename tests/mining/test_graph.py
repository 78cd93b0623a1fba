"""The FIG, the EFIG, the walk over them, and the scorer that must agree with it."""

import random

import numpy as np
import oracle
import pytest

import rulerec as rr
from rulerec.core.ranking import top_positive
from rulerec.mining.rule_search import CANDIDATE, EXCLUDED, LIKED
from rulerec.mining.scorer import BestRules

# Only c is rare, so abc is frequent though ab is not.
MISSING_SUBSET = [list(basket) for basket in 2 * ["abc"] + 4 * ["a", "b"]]
MISSING_POLICY = rr.ItemSupports({"c": 0.2}, default=0.5)


def best_rules(rule_sets, roles, max_length):
    best = BestRules(rule_sets, roles, max_length)
    best.search()
    return best


def as_rules(best, ids):
    rows = zip(best.items, best.antecedents, best.counts, best.antecedent_counts, strict=True)
    return {
        ids[item]: (frozenset(ids[left[left >= 0]]), count, base) for item, left, count, base in rows if count
    }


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
            assert as_rules(best, ratings.item_ids) == expected


def test_a_part_of_the_graph_holds_all_subsets_of_its_nodes():
    graph = rr.mine(oracle.random_baskets(0, 30), rr.MSApriori(0.1, 0.7)).graph
    longest_first = np.argsort(-graph.lengths, kind="stable")
    part = graph.to_networkx(graph.with_subsets(longest_first, 15))
    assert 7 <= len(part) <= 15
    assert all(subset in part for node in part for subset in oracle.subsets(node) if subset)
    for node in part:
        assert list(graph.to_networkx(np.array([graph.find(node)]))) == [node]
    assert graph.find([5, 999]) is None


@pytest.mark.parametrize("n_baskets", [40, 90])
def test_the_scorer_with_more_likes_than_one_block(n_baskets):
    rng = random.Random(n_baskets)
    baskets = [{item for item in range(84) if rng.random() < 0.35} for _ in range(n_baskets)]
    policy, likes = rr.MSApriori(0.1, 0.3), set(range(6, 84))
    itemsets = {s: c for s, c in oracle.frequent(baskets, policy, 3).items() if len(s - likes) == 1}
    ratings = oracle.as_ratings({user: dict.fromkeys(basket, 1) for user, basket in enumerate(baskets)})
    rule_set = rr.mine(ratings, policy).lattice.rule_set
    ids = rule_set.source.item_ids
    best = best_rules([rule_set], np.array([LIKED if i in likes else CANDIDATE for i in ids], np.int8), 3)
    assert as_rules(best, ids) == oracle.best_rules(oracle.rules(baskets, itemsets), likes, likes)


@pytest.mark.parametrize("n", [1, 3, 10, 5000])
@pytest.mark.parametrize("sample", ["shop", "toy"])
def test_leading_scores_are_exact_wherever_they_matter(sample, n):
    model = rr.NRR(n_predict=20).fit(rr.load_sample(sample))
    for user in model.ratings.user_ids[:60]:
        profile, consulted, full = model.profile(user), model.consulted(user), model.scores(user)
        roles = np.full(len(full), CANDIDATE, np.int8)
        roles[profile.seen], roles[profile.liked] = EXCLUDED, LIKED
        leading = BestRules(consulted.rule_sets, roles, 3).leading_scores(consulted.weights, n)
        assert top_positive(leading, n).tolist() == top_positive(full, n).tolist()
        assert ((leading == full) | (leading == 0)).all()


def test_a_search_that_does_not_end_is_refused():
    """Each of 40 people lacks one like, and only all 40 likes together make the rule certain."""
    baskets = [set(range(40)) - {item} for item in range(40)] + 10 * [{*range(40), "y"}]
    rule_set = rr.mine(baskets, rr.Apriori(0.1), 1).lattice.rule_set
    roles = np.array([CANDIDATE if item == "y" else LIKED for item in rule_set.source.item_ids], np.int8)
    with pytest.raises(rr.BudgetError, match="max_length"):
        best_rules([rule_set], roles, None)
