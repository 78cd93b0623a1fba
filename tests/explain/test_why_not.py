"""Each cause, held against rule sets that are mined by brute force."""

from collections import Counter
from fractions import Fraction

import oracle
import pytest

import rulerec as rr


def consulted_baskets(people, user, model):
    if isinstance(model, rr.GlobalRules):
        return [list(people.likes.values())]
    owners = [user, *(other for other, _, _ in people.neighbors(people.person(user), model.n_predict))]
    groups = [people.neighbors(people.person(owner), model.n_learn) for owner in owners]
    return [[people.likes[member] for member, _, _ in group] for group in groups]


def check_user(people, user, model):
    """Yields the cause for each item that the user has not rated, having checked it."""
    groups = consulted_baskets(people, user, model)
    settings = model.policy, model.max_length, model.min_count
    rule_sets = [oracle.rules(baskets, oracle.frequent(baskets, *settings)) for baskets in groups]
    ranking = model.recommend(user, 100)
    for item in set(people.catalog) - people.table[user].keys():
        answer = model.why_not(user, item, n=2)
        sides = {left for rules in rule_sets for left, right in rules if right == item}
        shortfalls = [
            oracle.minimum_counts(baskets, *settings)[item] - fans
            for baskets in groups
            if (fans := oracle.count(baskets, {item}))
        ]
        if any(left <= people.likes[user] for left in sides):
            listed = ranking.set_index("item_id").loc[item]
            assert answer.cause == ("listed" if listed["rank"] <= 2 else "outranked")
            assert answer.numbers["rank"] == listed["rank"]
            if answer.cause == "outranked":
                assert answer.numbers["gap"] == pytest.approx(ranking["score"][1] - listed["score"], abs=1e-9)
                stronger = {
                    like
                    for rules in rule_sets
                    for best in [oracle.best_rules(rules, people.likes[user], set()).get(item, (0, 0, 1))]
                    for like in set(people.catalog) - people.table[user].keys()
                    if Fraction(*rules.get((frozenset([like]), item), (0, 1))) > Fraction(*best[1:])
                }
                assert set(answer.needs["item_id"]) == stronger
        elif sides:
            assert answer.cause == "missing_likes"
            assert set(answer.needs["item_id"]) == {like for left in sides if len(left) == 1 for like in left}
            for like, _, *counts in answer.needs.itertuples(index=False):
                assert any(rules.get((frozenset([like]), item)) == tuple(counts) for rules in rule_sets)
        elif shortfalls:
            assert answer.cause == "below_support"
            assert answer.numbers["short"] == min(shortfalls) > 0
            assert answer.numbers["minimum"] - answer.numbers["count"] == answer.numbers["short"]
        else:
            assert answer.cause == ("nobody_likes" if any(groups) else "no_neighbors")
        yield answer.cause


@pytest.mark.parametrize("kind", [rr.NRR, rr.GlobalRules])
def test_causes_match_brute_force(kind):
    causes = Counter()
    for seed, policy in enumerate([*oracle.POLICIES, *[rr.ItemSupports({5: 0.05}, default=0.7)] * 3]):
        table = oracle.random_table(seed, 16)
        table[17] = {5: 5, 99: 1}  # an item that nobody likes
        people = oracle.People(table)
        model = rr.NRR(policy, n_learn=6, n_predict=2) if kind is rr.NRR else kind(policy)
        model.fit(oracle.as_ratings(table))
        for user in range(1, 9):
            causes.update(check_user(people, user, model))
    assert causes.keys() >= {"listed", "outranked", "missing_likes", "below_support", "nobody_likes"}


def test_the_neighbors_votes_explain_user_knn():
    table = oracle.random_table(3, 20)
    people, model = oracle.People(table), rr.UserKNN(3).fit(oracle.as_ratings(table))
    causes = set()
    for user in table:
        scores = people.knn_scores(people.person(user), 3)
        neighbors = [other for other, _, _ in people.neighbors(people.person(user), 3)]
        for item in set(people.catalog) - table[user].keys():
            answer = model.why_not(user, item, n=100)
            causes.add(answer.cause)
            assert (answer.cause == "listed") == (item in oracle.ranking(scores))
            if answer.cause == "counted_against":
                assert answer.numbers["in_favor"] - answer.numbers["against"] == pytest.approx(scores[item])
            if neighbors:
                liked = any(item in people.likes[other] for other in neighbors)
                assert (answer.cause == "nobody_likes") != liked
    assert causes >= {"listed", "counted_against", "nobody_likes"}


@pytest.mark.parametrize("kind", [rr.NRR, rr.GlobalRules, rr.WeightedNRR, rr.UserKNN, rr.Popular])
def test_rated_taken_back_and_blocked(kind):
    toy = rr.load_sample("toy")
    model = kind().fit(toy).with_rules([rr.BusinessRule("Recalled", "block", "Item8")])
    rated = model.why_not("User1", "Item2")
    assert (rated.cause, rated.numbers) == ("rated", {"rating": 0, "liked": False})
    assert model.why_not(toy.profile("User1").without("Item1"), "Item1").cause == "taken_back"
    blocked = model.why_not("User1", "Item8")
    assert (blocked.cause, blocked.numbers["rules"]) == ("blocked", ["Recalled"])
    assert str(blocked) == "Item8: It is kept off the list by the business rule “Recalled”."
    with pytest.raises(rr.UnknownItemError):
        model.why_not("User1", "Item9")


def test_sentences_carry_the_numbers():
    toy = rr.load_sample("toy")
    rare = rr.GlobalRules(rr.Apriori(0.5)).fit(toy).why_not("User1", "Item6")
    assert "2 of 6 users liked it, and it takes 3: 1 short" in str(rare)
    assert "ties with the last one in your top 3" in str(rr.Popular().fit(toy).why_not("User1", "Item7", n=3))
    assert rr.NRR().fit(toy).why_not(toy.profile(), "Item6").cause == "no_neighbors"
