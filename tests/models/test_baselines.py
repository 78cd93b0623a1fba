"""GlobalRules, UserKNN and Popular, against brute force."""

from collections import Counter

import oracle
import pytest

import rulerec as rr

SCALES = [(1, 2, 3, 4, 5), (0, 1), (1,)]


def assert_list(listed, scores):
    assert listed["item_id"].tolist() == oracle.ranking(scores)
    assert listed["score"].tolist() == pytest.approx([scores[item] for item in listed["item_id"]])


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize("n_users", [30, 100])
def test_global_rules_score_by_the_best_confidence(policy, n_users):
    table = oracle.random_table(3, n_users)
    people = oracle.People(table)
    baskets = list(people.likes.values())
    rules = oracle.rules(baskets, oracle.frequent(baskets, policy, 3))
    model = rr.GlobalRules(policy).fit(oracle.as_ratings(table))
    for user in range(1, 16):
        best = oracle.best_rules(rules, people.likes[user], table[user])
        assert_list(model.recommend(user), {item: count / base for item, (_, count, base) in best.items()})


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("similarity", ["pearson", "corated", "cosine"])
def test_user_knn_averages_its_neighbors(scale, similarity):
    table = oracle.random_table(4, 30, scale=scale)
    people = oracle.People(table, similarity)
    model = rr.UserKNN(7, similarity=similarity).fit(oracle.as_ratings(table))
    for user in table:
        assert_list(model.recommend(user), people.knn_scores(people.person(user), 7))


@pytest.mark.parametrize("scale", SCALES)
def test_popular_counts_likes(scale):
    table = oracle.random_table(5, 30, scale=scale)
    likes = Counter(item for liked in oracle.People(table).likes.values() for item in liked)
    model = rr.Popular().fit(oracle.as_ratings(table))
    for user, row in table.items():
        assert_list(model.recommend(user), {item: count for item, count in likes.items() if item not in row})


def test_unknown_is_not_a_dislike():
    ratings = oracle.as_ratings({1: {"a": 1, "b": 1}, 2: {"a": 1, "b": 0}, 3: {"a": 1, "b": None}})
    model = rr.Popular().fit(ratings)
    assert model.recommend(3)["item_id"].tolist() == ["b"]
    assert model.recommend(2).empty
