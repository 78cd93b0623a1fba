"""WeightedNRR, its solver and its validation, against a twin that fits one regression per item."""

import numpy as np
import oracle
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import ndcg_score

import rulerec as rr
from rulerec.models import ridge, weighted
from rulerec.models.rule_weights import WeightLearner, _liked_together
from rulerec.models.validation import PENALTIES, Holdout, choose_penalty

SCALES = {"stars": (1, 2, 3, 4, 5), "thumbs": (0, 1), "purchases": (1,)}
NEIGHBORS = 8


def regress(inputs, penalties, says):
    """Each column on the others, by least squares with a row added for each penalty."""
    size = inputs.shape[1]
    stacked = np.vstack([inputs * np.sqrt(says)[:, None], np.diag(np.sqrt(penalties))])
    weights = np.zeros((size, size))
    for column in range(size):
        others = np.arange(size) != column
        target = np.append(stacked[: len(inputs), column], np.zeros(size))
        weights[others, column] = np.linalg.lstsq(stacked[:, others], target)[0]
    return weights


class Twin:
    """The formulas of docs/weighted.md, on dense float64 arrays."""

    def __init__(self, table, penalty, limit=None):
        self.people = people = oracle.People(table)
        by_raters = sorted(people.catalog, key=lambda item: -sum(item in row for row in table.values()))
        items = sorted(by_raters[:limit])
        rated = np.array([[item in row for item in items] for row in table.values()], float)
        liked = np.array([[item in people.likes[user] for item in items] for user in table], float)
        inputs = (rated + liked) / 2
        totals = inputs.sum(axis=1)
        says = (1 + totals) ** -0.6
        says /= np.average(says, weights=totals)
        sizes, raters = says @ inputs**2, rated.sum(axis=0)
        weights = regress(inputs, penalty * (sizes / np.average(sizes, weights=sizes)) ** 0.3, says)
        weights *= (raters / np.average(raters, weights=raters)) ** -0.15
        weights *= (liked.sum(axis=0) / inputs.sum(axis=0)) ** 0.25
        weights *= 1 + penalty * (sizes @ sizes) / (says @ (inputs @ sizes) ** 2)
        self.weights = {
            (items[x], items[y]): weights[x, y] for x, y in np.argwhere(liked.T @ liked > 0) if x != y
        }

    def scores(self, person):
        row, likes, _ = person
        neighbors = self.people.neighbors(person, NEIGHBORS)
        votes = {user: similarity**2 for user, similarity, _ in neighbors}
        return [
            0
            if y in row
            else sum(self.weights.get((x, y), 0) * (1 if x in likes else 0.5) for x in row)
            + sum(0.02 * vote / sum(votes.values()) for u, vote in votes.items() if y in self.people.likes[u])
            for y in self.people.catalog
        ]


def close(expected):
    return pytest.approx(expected, abs=2e-5)


def fitted(table, penalty=3):
    return rr.WeightedNRR(penalty, NEIGHBORS).fit(oracle.as_ratings(table))


@pytest.fixture(scope="module", params=SCALES)
def table(request):
    return oracle.random_table(3, 30, n_items=14, scale=SCALES[request.param])


@pytest.fixture(scope="module")
def shop():
    return rr.WeightedNRR(weighted.SAMPLE_PENALTIES["shop"]).fit(rr.load_sample("shop"))


@pytest.mark.parametrize("penalty", [0.5, 20, 5000])
@pytest.mark.parametrize("limit", [6, 4000])
def test_scores_are_the_twins(table, penalty, limit, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_ITEMS", limit)
    model, twin = fitted(table, penalty), Twin(table, penalty, limit)
    for user in table:
        assert model.scores(user) == close(twin.scores(twin.people.person(user)))


def test_visitors_and_edited_users_are_the_twins(table):
    model, twin = fitted(table), Twin(table, 3)
    top = model.ratings.scale[1]
    visitor = model.ratings.profile().like(6, 9).rate(7, 0)
    assert model.scores(visitor) == close(twin.scores(({6: top, 9: top, 7: 0}, {6, 9}, None)))
    row, likes, _ = twin.people.person(1)
    edited = model.ratings.profile(1).like(6)
    assert model.scores(edited) == close(twin.scores((row | {6: top}, likes | {6}, 1)))
    assert model.recommend(model.ratings.profile()).empty


@pytest.mark.parametrize("limit", [6, 4000])
def test_terms_add_up_and_their_people_are_real(table, limit, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_ITEMS", limit)
    model = fitted(table)
    for user in (1, 2, 3):
        for item in model.ratings.item_ids:
            why = model.explain(user, item)
            assert sum(row.contribution for row in why.rows) == pytest.approx(why.score, abs=1e-12)
            for place, row in enumerate(why.rows):
                people = why.people(place)
                assert (row.people, row.consequent_count) == (len(people), people["likes_item"].sum())
                assert row.antecedent_count == people["has_antecedents"].sum()
                assert row.count == (people["has_antecedents"] & people["likes_item"]).sum() > 0


def test_rules_are_all_that_lead_to_the_top_n(table):
    model, twin = fitted(table), Twin(table, 3)
    fans = twin.people.likes
    for user in (1, 2, 3):
        rules, top = model.rules(user, n=3), set(model.recommend(user, 3)["item_id"])
        pairs = [(*left, *right) for left, right in zip(rules.antecedents, rules.consequents, strict=True)]
        assert sorted(pairs) == sorted((x, y) for x, y in twin.weights if x in table[user] and y in top)
        assert rules["contribution"].is_monotonic_decreasing
        for (x, y), rule in zip(pairs, rules.to_dict("records"), strict=True):
            liked = x in fans[user]
            holders = [other for other in table if x in (fans if liked else table)[other]]
            count = sum(y in fans[other] for other in holders)
            assert rule["relation"] == ("liked" if liked else "rated")
            assert (rule["count"], rule["confidence"]) == (count, count / len(holders))
            assert rule["weight"] == close(twin.weights[x, y])
            assert rule["contribution"] == rule["weight"] * (1 if liked else 0.5)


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


def test_too_many_rules_are_refused_not_cut(shop, monkeypatch):
    monkeypatch.setattr(weighted, "_MAX_RULES", 20)
    with pytest.raises(rr.BudgetError, match="fewer items"):
        shop.rules(shop.ratings.user_ids[0])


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


def test_why_not_names_the_likes_with_the_heaviest_rules(table):
    model, twin = fitted(table), Twin(table, 3)
    item = model.ratings.item_ids[model.ratings.like_counts.argmax()]
    answer = model.why_not(model.ratings.profile(), item)
    towards = sorted((weight for (_, y), weight in twin.weights.items() if y == item), reverse=True)
    assert answer.cause == "missing_likes"
    assert [twin.weights[x, item] for x in answer.needs["item_id"]] == close(
        [w for w in towards[:5] if w > 0]
    )
    for x, _, count, fans in answer.needs.itertuples(index=False):
        baskets = [likes for likes in twin.people.likes.values() if x in likes]
        assert (count, fans) == (sum(item in likes for likes in baskets), len(baskets))


def test_why_not_owns_up_to_the_item_limit(monkeypatch):
    monkeypatch.setattr(ridge, "MAX_ITEMS", 2)
    model = fitted({1: {1: 1, 2: 1}, 2: {1: 1, 2: 1}, 3: {1: 1}, 4: {3: 1}})
    assert "the 2 most-rated items" in model.why_not(3, 3).reason


def test_a_counterfactual_takes_few_runs(shop):
    for user in shop.ratings.user_ids[:10]:
        item = shop.recommend(user)["item_id"][0]
        found = shop.counterfactual(user, item, budget=40)
        assert found.status == "found"
        assert item not in shop.recommend(found.edited)["item_id"].tolist()


@pytest.mark.parametrize("name", weighted.SAMPLE_PENALTIES)
def test_the_samples_penalties_are_what_fit_chooses(name):
    assert rr.WeightedNRR().fit(rr.load_sample(name)).penalty_ == weighted.SAMPLE_PENALTIES[name]


def test_the_chosen_penalty_gives_the_same_model_again(table):
    chosen = fitted(table, None)
    assert chosen.penalty is None
    pd.testing.assert_frame_equal(chosen.recommend_all(), fitted(table, chosen.penalty_).recommend_all())


@pytest.mark.parametrize("n_items", [1, 32, 33, 130])
def test_products_and_shared_likes_across_strips_and_words(n_items):
    random = np.random.default_rng(n_items)
    dense = random.integers(1, 6, (50, n_items)) * (random.random((50, n_items)) < 0.1)
    order = random.permutation(n_items)  # which leaves the entries of a row unsorted
    matrix, dense = sparse.csr_array(dense)[:, order], dense[:, order]
    assert np.array_equal(ridge.gram(matrix), dense.T @ dense)
    assert np.array_equal(_liked_together(matrix), dense.T @ dense > 0)


def test_the_solver_is_one_regression_per_item():
    inputs = (np.random.default_rng(0).random((90, 70)) < 0.3).astype(float)
    weights = ridge.solve(ridge.gram(sparse.csr_array(inputs)), 4)
    assert weights == close(regress(inputs, np.full(70, 4), np.ones(90)))


def test_a_holdout_hides_likes_judged_by_what_is_left(table):
    ratings = oracle.as_ratings(table)
    holdout = Holdout.split(ratings)
    assert 0.7 < holdout.train.n_ratings / ratings.n_ratings < 0.9
    for user in holdout.users:
        row, left = table[ratings.user_ids[user]], holdout.train.profile_at(user).to_frame()
        kept = dict(zip(left["item_id"], left["rating"], strict=True))
        expected = oracle.likes(row, oracle.threshold(table, kept)) - kept.keys()
        assert set(ratings.item_ids[holdout.hidden[[user]].indices]) == expected != set()


def test_validation_ndcg_is_scikit_learns(shop):
    holdout = Holdout.split(shop.ratings)
    learner = WeightLearner(holdout.train)
    scores = 9 + learner.strengths[holdout.users] @ learner.weights(50)
    scores += np.random.default_rng(0).random(scores.shape) / 1000
    unseen = holdout.train.matrix[holdout.users].toarray() == 0
    truth = holdout.hidden[holdout.users].toarray()
    assert holdout.ndcg(scores) == pytest.approx(ndcg_score(truth, scores * unseen, k=10))


@pytest.mark.parametrize("peak", PENALTIES)
def test_the_search_finds_a_peak_anywhere(peak):
    assert choose_penalty(lambda penalty: -abs(np.log(penalty / peak)), lambda *_: None) == (peak, 0)
