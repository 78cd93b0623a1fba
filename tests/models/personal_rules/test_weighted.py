"""WeightedNRR, and its solver, against a twin that fits one regression per item."""

from collections import Counter

import numpy as np
import oracle
import pandas as pd
import pytest
from scipy import sparse
from weighted_twin import MIX, Twin, regress

import rulerec as rr
from rulerec.models import ridge
from rulerec.models.personal_rules import tail
from rulerec.models.personal_rules.config import Config
from rulerec.models.reference import PENALTIES, choose_penalty

SCALES = {"stars": (1, 2, 3, 4, 5), "thumbs": (0, 1), "purchases": (1,)}
NEIGHBORS = 12


def close(expected):
    return pytest.approx(expected, abs=2e-5)


def fitted(table, penalty=3, n_neighbors=NEIGHBORS, min_count=2):
    return rr.WeightedNRR(penalty, n_neighbors, min_count).fit(oracle.as_ratings(table), chosen={"mix": MIX})


def pairs_of(rules):
    return [(*left, *right) for left, right in zip(rules.antecedents, rules.consequents, strict=True)]


@pytest.fixture(scope="module", params=SCALES)
def table(request):
    return oracle.random_table(3, 50, n_items=14, scale=SCALES[request.param])


@pytest.fixture(scope="module")
def model(table):
    return fitted(table)


@pytest.fixture(scope="module")
def twin(table):
    return Twin(table, 3, NEIGHBORS)


@pytest.fixture(scope="module")
def shop():
    return rr.WeightedNRR(80).fit(rr.load_sample("shop"))


@pytest.mark.parametrize(("penalty", "min_count"), [(0.5, 2), (20, 1), (5000, 3)])
@pytest.mark.parametrize(("head", "companions", "kept"), [(1200, 48, 200), (6, 48, 200), (6, 3, 2)])
def test_scores_are_the_twins(table, penalty, min_count, head, companions, kept, monkeypatch):
    config = Config(head_items=head, rules_per_item=kept, companions=companions)
    monkeypatch.setattr(rr.WeightedNRR, "_config", config)
    monkeypatch.setattr(tail, "_ITEMS_AT_ONCE", 5)
    model = fitted(table, penalty, min_count=min_count)
    twin = Twin(table, penalty, NEIGHBORS, min_count, head, companions, kept)
    expected = [twin.scores(twin.people.person(user)) for user in table]
    assert np.any(expected)
    assert np.array([model.scores(user) for user in table]) == close(np.array(expected))


def test_neighbors_past_the_first_256_witness_too():
    table = oracle.random_table(5, 400, n_items=14, scale=(1,))
    model, twin = fitted(table, 3, 330, min_count=25), Twin(table, 3, 330, min_count=25)
    user = max(table, key=lambda user: len(twin.neighbors(twin.people.person(user))))
    assert len(model.neighbors(user)) > 300
    assert model.scores(user) == close(twin.scores(twin.people.person(user)))
    assert model.scores(user) != close(fitted(table, 3, 256, min_count=25).scores(user))


def test_visitors_and_edited_users_are_the_twins(model, twin):
    top = model.ratings.scale[1]
    visitor = model.ratings.profile().like(6, 9).rate(7, 0)
    assert model.scores(visitor) == close(twin.scores(({6: top, 9: top, 7: 0}, {6, 9}, None)))
    row, likes, _ = twin.people.person(1)
    edited = model.ratings.profile(1).like(6)
    assert model.scores(edited) == close(twin.scores((row | {6: top}, likes | {6}, 1)))
    assert model.recommend(model.ratings.profile()).empty


def test_terms_add_up_and_their_people_are_real(model):
    for user in (1, 2, 3):
        for item in model.ratings.item_ids:
            why = model.explain(user, item)
            assert sum(row.contribution for row in why.rows) == pytest.approx(why.score, abs=1e-12)
            for place, row in enumerate(why.rows):
                people = why.people(place)
                assert (row.people, row.consequent_count) == (len(people), people["likes_item"].sum())
                assert row.antecedent_count == people["has_antecedents"].sum()
                assert row.count == (people["has_antecedents"] & people["likes_item"]).sum() > 0


def test_each_witness_gets_an_equal_share_of_a_rule(table, model, twin):
    for user in (1, 2, 3):
        fired = twin.fired(twin.people.person(user))
        for item in set(twin.people.catalog) - table[user].keys():
            expected = Counter()
            for (_, y), (contribution, witnesses, _) in fired.items():
                if y == item:
                    expected.update(dict.fromkeys(witnesses, contribution / len(witnesses)))
            assert model.votes(user, item).to_dict() == close(dict(expected))


def test_rules_are_all_that_fire_towards_the_top_n(table, model, twin):
    likes = twin.people.likes
    for user in range(1, 9):
        person = twin.people.person(user)
        fired, neighbors = twin.fired(person), twin.neighbors(person)
        rules, top = model.rules(user, n=3), set(model.recommend(user, 3)["item_id"])
        assert sorted(pairs_of(rules)) == sorted((x, y) for x, y in fired if y in top)
        assert rules["contribution"].is_monotonic_decreasing
        for (x, y), rule in zip(pairs_of(rules), rules.to_dict("records"), strict=True):
            fans = [other for other in table if x in likes[other]]
            count = sum(y in likes[other] for other in fans)
            assert rule["relation"] == ("liked" if x in likes[user] else "rated")
            assert (rule["count"], rule["confidence"]) == (count, count / len(fans))
            assert rule["neighbor_count"] == len(fired[x, y][1])
            assert rule["neighbor_antecedent_count"] == sum(x in likes[other] for other in neighbors)
            assert rule["neighbor_consequent_count"] == sum(y in likes[other] for other in neighbors)
            assert rule["weight"] == close(twin.weights[x, y]) == model.weights([x], y)[0]
            assert rule["from_neighbors"] == close(fired[x, y][2])
            strength = 1 if x in likes[user] else 0.5
            assert rule["contribution"] == rule["weight"] * strength + rule["from_neighbors"]


def test_itemsets_are_those_that_the_neighbors_have(model, twin):
    for user in (1, 2, 3):
        baskets = [twin.people.likes[other] for other in twin.neighbors(twin.people.person(user))]
        catalog = twin.people.catalog
        itemsets = {frozenset([x, y]) for x in catalog for y in catalog}
        counts = {itemset: sum(itemset <= basket for basket in baskets) for itemset in itemsets}
        found = model.itemsets(user).to_frame().set_index("itemsets")["count"].to_dict()
        assert found == {itemset: count for itemset, count in counts.items() if count >= 2}
        assert dict(model.efig(user).nodes(data="count")).items() <= found.items()


@pytest.mark.parametrize("repeats", [False, True])
def test_every_rule_of_an_explanation_is_an_edge_of_the_users_graph(shop, repeats):
    model, n_rules = shop.with_repeats(repeats), 0
    for user in model.ratings.user_ids[:8]:
        graph = model.efig(user)
        for item in model.recommend(user, 30)["item_id"]:
            rows = model.explain(user, item).rows
            for row in rows:
                pair = row.antecedents | {item}
                assert graph.edges[row.antecedents, pair]["item"] == item
                assert graph.nodes[pair]["count"] == row.neighbor_count >= 2
                assert graph.nodes[row.antecedents]["count"] == row.neighbor_antecedent_count
            n_rules += len(rows)
        assert len(model.itemsets(user, items=[item])) == 2 * len(rows) + 1
    assert n_rules > 500


def test_too_many_itemsets_are_refused_not_cut(shop):
    with pytest.raises(rr.BudgetError, match="raise min_count"):
        shop.itemsets(shop.ratings.user_ids[0], budget=20)


def test_people_with_nothing_new_do_not_crowd_out_the_others():
    table = {user: {1: 1} for user in range(300)} | {user: {1: 1, 2: 1} for user in (300, 301)}
    model = fitted(table)
    assert model.recommend(model.ratings.profile().like(1))["item_id"].tolist() == [2]


def test_people_who_like_everything_are_neighbors():
    everything = {1: 1, 2: 1, 3: 1}
    assert fitted({1: everything, 2: everything, 3: {1: 1, 2: 1}}, None).recommend(3)["item_id"].tolist() == [
        3
    ]


def test_data_without_a_pair_gives_no_list():
    assert fitted({1: {1: 1}, 2: {2: 1}}, None).recommend_all(reasons=True).empty


def test_rules_can_be_narrowed(shop):
    user = shop.ratings.user_ids[0]
    rules, best = shop.rules(user), shop.recommend(user)["item_id"][0]
    confident = shop.rules(user, 0.3)
    assert 0 < len(confident) < len(rules)
    pd.testing.assert_frame_equal(confident, rules.query("confidence >= 0.3").reset_index(drop=True))
    owned = shop.profile(user).likes[0]
    pd.testing.assert_frame_equal(shop.rules(user, items=[best, owned]), shop.rules(user, n=1))
    for empty in (shop.rules(user, items=[]), shop.rules(shop.ratings.profile())):
        assert empty.empty
        assert empty.dtypes.equals(rules.dtypes)


@pytest.mark.parametrize("penalty", [0, -1, float("nan"), float("inf"), "10", True])
def test_a_bad_penalty_is_refused(penalty):
    with pytest.raises(rr.SettingError, match="penalty"):
        rr.WeightedNRR(penalty)


@pytest.mark.parametrize("penalty", [1e-30, 1e12])
def test_identical_items_survive_extreme_penalties(penalty):
    model = fitted({user: {1: 1, 2: 1, 3: 1} for user in range(500)} | {500: {1: 1}}, penalty)
    assert sorted(model.recommend(500)["item_id"]) == [2, 3]


def test_why_not_names_the_rule_that_counts_most_against(shop):
    user = shop.ratings.user_ids[0]
    item = shop.ratings.item_ids[shop.scores(user).argmin()]
    answer, rules = shop.why_not(user, item), shop.rules(user, items=[item])
    assert answer.cause == "counted_against"
    assert shop.ratings.join_labels(rules["antecedents"].iloc[-1]) in answer.reason
    assert answer.numbers["against"] == pytest.approx(-rules["contribution"].clip(upper=0).sum())


def test_why_not_names_likes_that_would_really_help(model, twin):
    item = model.ratings.item_ids[model.ratings.like_counts.argmax()]
    answer = model.why_not(model.ratings.profile(), item)
    assert answer.cause == "missing_likes"
    weights = [twin.weights[x, item] for x in answer.needs["item_id"]]
    assert weights == sorted(weights, reverse=True)
    for x, _, count, fans in answer.needs.itertuples(index=False):
        baskets = [likes for likes in twin.people.likes.values() if x in likes]
        assert (count, fans) == (sum(item in likes for likes in baskets), len(baskets))
        assert model.explain(model.ratings.profile().like(x), item).score > 0


def test_why_not_says_when_a_rule_lacks_witnesses():
    near = {user: {1: 1, 2: 1} for user in (1, 2, 3)}
    far = {user: {1: 1, 3: 1, 4: 1, 5: 1} for user in (4, 5, 6)}
    answer = fitted({0: {1: 1}} | near | far, n_neighbors=4).why_not(0, 3)
    assert answer.cause == "below_support"
    assert answer.numbers == {"count": 1, "minimum": 2, "short": 1, "people": 4}


def test_why_not_says_when_an_item_has_too_few_fans_for_any_rule():
    answer = fitted({0: {1: 1}, 1: {1: 1, 2: 1}, 2: {1: 1, 2: 1, 3: 1}}).why_not(0, 3)
    assert answer.cause == "below_support"
    assert answer.numbers == {"count": 1, "minimum": 2, "short": 1, "people": 3}


def test_a_bad_call_names_its_cause(shop):
    with pytest.raises(rr.SettingError, match=r"^item_ids must be a list"):
        shop.witnesses("1", "P005")
    with pytest.raises(rr.SettingError, match=r"^antecedent_ids must be a list"):
        shop.weights("P001", "P005")
    with pytest.raises(rr.NotFittedError):
        rr.WeightedNRR().weights(["P001"], "P005")


def test_a_counterfactual_takes_few_runs(shop):
    for user in shop.ratings.user_ids[:10]:
        item = shop.recommend(user)["item_id"][2]
        found = shop.counterfactual(user, item, budget=40)
        assert found.status == "found"
        assert item not in shop.recommend(found.edited)["item_id"].tolist()


@pytest.mark.parametrize("n_items", [1, 32, 33, 130])
def test_products_across_strips(n_items):
    random = np.random.default_rng(n_items)
    dense = random.integers(1, 6, (50, n_items)) * (random.random((50, n_items)) < 0.1)
    order = random.permutation(n_items)  # which leaves the entries of a row unsorted
    matrix, dense = sparse.csr_array(dense)[:, order], dense[:, order]
    assert np.array_equal(ridge.gram(matrix), dense.T @ dense)


def test_the_solver_is_one_regression_per_item():
    inputs = (np.random.default_rng(0).random((90, 70)) < 0.3).astype(float)
    weights = ridge.solve(ridge.gram(sparse.csr_array(inputs)), 4)
    for item in range(70):
        expected = regress(np.delete(inputs, item, axis=1), inputs[:, item], np.full(69, 4), np.ones(90))
        assert weights[:, item] == close(np.insert(expected, item, 0))


@pytest.mark.parametrize("peak", PENALTIES)
def test_eases_search_finds_a_peak_anywhere(peak):
    assert choose_penalty(lambda penalty: -abs(np.log(penalty / peak)), lambda *_: None) == (peak, 0)
