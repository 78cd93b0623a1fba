from collections import Counter

import oracle
import pytest

import rulerec as rr

MODELS = {
    "nrr": lambda: rr.NRR(n_learn=6, n_predict=4),
    "global": lambda: rr.GlobalRules(rr.Apriori(0.1)),
    "weighted": lambda: rr.WeightedNRR(penalty=5),
    "knn": lambda: rr.UserKNN(5),
}
STEERED = [
    rr.BusinessRule("Cross-sell", "suggest", 12, if_likes=5),
    rr.BusinessRule("Margin", "boost", 9, factor=1.5),
]


def stays(model, profile, gone, item, n):
    return item in rr.offer(model, profile.without(*gone), n).items["item_id"].tolist()


def check(model, profile, item, n, **options):
    answer = model.counterfactual(profile, item, n, **options)
    if answer.status == "found":
        assert answer.remove
        assert set(answer.remove) < set(profile.likes)
        assert not stays(model, profile, answer.remove, item, n)
        assert all(stays(model, profile, set(answer.remove) - {kept}, item, n) for kept in answer.remove)
        assert model.with_fallback().why_not(answer.edited, item, n).numbers.get("rank") == answer.rank_after
    elif answer.status == "impossible":
        some = [gone for gone in oracle.subsets(profile.likes) if 0 < len(gone) < len(profile.likes)]
        assert all(stays(model, profile, gone, item, n) for gone in some)
    return answer


@pytest.mark.parametrize("rules", [None, STEERED[1:], STEERED])
@pytest.mark.parametrize("name", MODELS)
def test_with_few_likes_it_is_found_exactly_when_one_exists(name, rules):
    statuses = Counter()
    for seed in range(3):
        ratings = oracle.as_ratings(oracle.random_table(seed, 25, 11))
        model = MODELS[name]().fit(ratings).with_rules(rules)
        visitor = ratings.profile().rate(5, 5).rate(6, 4).rate(7, 3).rate(8, 1)  # whose mean moves
        for profile in [visitor, *map(ratings.profile, range(1, 8))]:
            for item in model.recommend(profile, 2)["item_id"]:
                statuses[check(model, profile, item, 2).status] += 1
    assert statuses.keys() == {"found", "impossible"}


@pytest.mark.parametrize("name", MODELS)
def test_answers_hold_for_many_likes_and_keep_the_budget(name):
    ratings = oracle.as_ratings(oracle.random_table(1, 60, 40))
    model = MODELS[name]().fit(ratings)
    answers = [
        check(model, ratings.profile(user), model.recommend(user, 3)["item_id"].iloc[-1], 3, budget=40)
        for user in range(1, 11)
    ]
    assert all(answer.runs <= 40 for answer in answers)
    assert sum(answer.status == "found" for answer in answers) >= 7


def test_a_spent_budget_proves_nothing():
    shop = rr.load_sample("shop")
    model = rr.NRR().fit(shop)
    answers = (model.counterfactual(user, model.recommend(user)["item_id"][0]) for user in shop.user_ids)
    hard = next(answer for answer in answers if len(answer.remove) > 2)
    assert "Keep any one of these, and it stays." in str(hard)
    reports = []
    short = model.counterfactual(
        hard.profile, hard.item_id, budget=2, progress=lambda *at: reports.append(at)
    )
    assert reports == [(0, 2), (1, 2)]
    assert (short.status, short.remove) == ("not_found", [])
    assert "may still be one" in str(short)


def test_proofs_need_no_runs():
    toy = rr.load_sample("toy")
    popular = rr.Popular().fit(toy).counterfactual("User1", "Item6", n=2)
    pushed = rr.NRR().fit(toy).with_rules([rr.BusinessRule("Ours", "suggest", "Item7")])
    pinned = pushed.counterfactual("User1", "Item7", n=1)
    assert [(answer.status, answer.runs) for answer in (popular, pinned)] == [("impossible", 0)] * 2
    assert "rank 2 or better" in str(popular)
    assert "“Ours”" in str(pinned)


def test_an_item_off_the_list_needs_nothing_removed():
    answer = rr.NRR().fit(rr.load_sample("toy")).counterfactual("User1", "Item1")
    assert (answer.status, answer.remove) == ("found", [])
    assert "nothing to take back" in str(answer)
