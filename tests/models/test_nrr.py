"""NRR's scores and winning rules, against brute force and the toy example."""

from collections import Counter
from dataclasses import replace

import oracle
import pytest

import rulerec as rr


def assert_equals_oracle(model, who, people, person, seen):
    terms = people.nrr_terms(person, seen, model)
    scores = Counter()
    for (_, item), (weight, _, count, base) in terms.items():
        scores[item] += weight * count / base
    listed = model.recommend(who, n=100)
    assert listed["item_id"].tolist() == oracle.ranking(scores)
    assert listed["score"].tolist() == pytest.approx([scores[item] for item in listed["item_id"]])
    winners = {
        ("own" if row.scope == "own" else row.user_id, item): (
            row.antecedents,
            row.count,
            row.antecedent_count,
        )
        for item in people.catalog
        for row in model.explain(who, item).rows
    }
    assert winners == {key: term[1:] for key, term in terms.items()}
    return len(listed)


@pytest.fixture(scope="module")
def crowd():
    table = oracle.random_table(0, 170)
    return oracle.as_ratings(table), oracle.People(table)


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize(
    ("n_learn", "max_length"), [(12, 1), (12, 2), (12, 3), (64, 4), (65, 3), (500, None)]
)
def test_scores_and_winning_rules_equal_brute_force(crowd, policy, n_learn, max_length):
    ratings, people = crowd
    model = rr.NRR(policy, n_learn=n_learn, n_predict=5, max_length=max_length).fit(ratings)
    assert len(people.neighbors(people.person(1), 500)) > 65
    listed = [
        assert_equals_oracle(model, user, people, people.person(user), people.table[user])
        for user in range(1, 6)
    ]
    assert sum(listed)


@pytest.mark.parametrize("similarity", ["pearson", "corated", "cosine"])
@pytest.mark.parametrize("scale", [(1, 2, 3, 4, 5), (0, 1), (1,)])
def test_every_user_under_every_similarity(similarity, scale):
    table = oracle.random_table(5, 22, scale=scale)
    people = oracle.People(table, similarity)
    model = rr.NRR(n_learn=8, n_predict=6, similarity=similarity).fit(oracle.as_ratings(table))
    for user, row in table.items():
        assert_equals_oracle(model, user, people, people.person(user), row)


def test_an_edited_user_keeps_the_threshold_and_everyone_else_stays(crowd):
    ratings, people = crowd
    model = rr.NRR(n_learn=15, n_predict=8).fit(ratings)
    for user in range(1, 7):
        stored, before = people.table[user], model.recommend(user)
        gone = min(people.likes[user])
        added = max(set(people.catalog) - {gone})
        row = {item: value for item, value in stored.items() if item != gone} | {added: 5}
        person = row, oracle.likes(row, oracle.mean(stored)), user
        profile = ratings.profile(user).without(gone).rate(added, 5)
        assert_equals_oracle(model, profile, people, person, {*row, gone})
        assert model.recommend(user).equals(before)


def test_a_visitor(crowd):
    ratings, people = crowd
    model = rr.NRR(n_learn=15, n_predict=8).fit(ratings)
    row = {5: 5, 6: 2, 9: 4}
    profile = ratings.profile().rate(9, 4).rate(5, 5).rate(6, 2)
    assert assert_equals_oracle(model, profile, people, (row, {5, 9}, None), row)


def test_a_users_itemsets_rules_and_graph_come_from_their_neighbors(crowd):
    ratings, people = crowd
    model = rr.NRR(n_learn=20).fit(ratings)
    baskets = [people.likes[user] for user, _, _ in people.neighbors(people.person(7), 20)]
    itemsets = oracle.frequent(baskets, model.policy, 3, min_count=2)
    assert dict(model.itemsets(7).to_frame()[["itemsets", "count"]].to_numpy()) == itemsets
    assert len(model.rules(7, include_empty=True)) == len(oracle.rules(baskets, itemsets))
    assert dict(model.efig(7).nodes(data="count")) == oracle.efig(baskets, itemsets)[0]


def test_the_toy_example():
    toy = rr.load_sample("toy")
    listed = rr.NRR(n_learn=3, n_predict=3).fit(toy).recommend("User1")
    assert listed["item_id"].tolist() == ["Item6", "Item8"]
    assert listed["score"].round(4).tolist() == [0.6667, 0.3849]
    assert rr.NRR().fit(toy).recommend("User1")["item_id"][0] == "Item8"
    everyones = rr.GlobalRules().fit(toy).recommend("User1", n=2)
    assert everyones[["item_id", "score"]].to_numpy().tolist() == [["Item8", 3 / 6], ["Item6", 2 / 6]]


def test_models_with_other_settings_do_not_share_results(crowd):
    ratings, people = crowd
    settings = [{}, {"n_learn": 10}, {"similarity": "cosine"}, {"max_length": 1}, {"policy": rr.Apriori(0.5)}]
    for options in settings:
        alone = rr.NRR(**options).fit(oracle.as_ratings(people.table))
        assert rr.NRR(**options).fit(ratings).recommend(1).equals(alone.recommend(1))


def test_a_setting_that_explodes_is_named():
    model = rr.NRR(rr.Apriori(0.05), max_length=None).fit(rr.load_sample("movies"))
    with pytest.raises(rr.BudgetError, match="max_length"):
        model.itemsets(15)


def test_rule_sets_learned_on_threads_give_the_same_list(monkeypatch):
    movies = rr.load_sample("movies")
    expected = rr.NRR().fit(replace(movies)).recommend(7)
    monkeypatch.setattr("rulerec.models.nrr.rule_models._SLOW_SEARCH_RATINGS", 0)
    monkeypatch.setattr("rulerec.core.parallel.n_threads", lambda size: 4)
    assert rr.NRR().fit(replace(movies)).recommend(7).equals(expected)
