"""What every recommender promises, on every kind of data."""

import dataclasses
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracle
import pandas as pd
import pytest

import rulerec as rr
from rulerec.models.capabilities import lists_repeats

MODELS = {
    "nrr": rr.NRR(n_learn=10, n_predict=8),
    "nrr-adaptive": rr.NRR(rr.AdaptiveSupport(10, 60), n_learn=10, n_predict=8, similarity="cosine"),
    "weighted": rr.WeightedNRR(),
    "global": rr.GlobalRules(),
    "knn": rr.UserKNN(10),
    "popular": rr.Popular(),
    "trending": rr.Trending(),
    "ease": rr.EASE(),
    "random": rr.Random(),
}
SCALES = {"stars": (1, 2, 3, 4, 5), "thumbs": (0, 1), "purchases": (1,)}
COLUMNS = ["item_id", "title", "score", "rank"]
USERS = range(1, 41, 5)


@pytest.fixture(scope="module", params=SCALES)
def table(request):
    return oracle.random_table(7, 40, n_items=16, scale=SCALES[request.param])


@pytest.fixture(scope="module", params=MODELS)
def settings(request):
    return MODELS[request.param]


def fitted(settings, table):
    return dataclasses.replace(settings).fit(oracle.as_ratings(table))


@pytest.fixture(scope="module")
def model(settings, table):
    return fitted(settings, table)


def test_the_suite_covers_every_model():
    public = {getattr(rr, name) for name in rr.__all__}
    models = {kind for kind in public if isinstance(kind, type) and issubclass(kind, rr.Recommender)}
    models.remove(rr.BuyAgain)  # it lists nothing new, and has tests of its own
    assert models - {rr.Recommender} == {type(model) for model in MODELS.values()}


def test_a_list_is_ranked_positive_and_new_to_the_user(model, table):
    for user in USERS:
        listed = model.recommend(user, n=1000)
        scores = dict(zip(model.ratings.item_ids, model.scores(user), strict=True))
        assert list(listed) == COLUMNS
        assert listed["score"].dtype == np.float64
        assert listed["item_id"].tolist() == oracle.ranking(scores)
        assert listed["rank"].tolist() == list(range(1, len(listed) + 1))
        assert not set(listed["item_id"]) & set(table[user])
        pd.testing.assert_frame_equal(model.recommend(user, n=2), listed.head(2))


def test_recommend_all_is_each_users_list(model, table):
    everyone = model.recommend_all(n=3)
    assert list(everyone) == ["user_id", *COLUMNS]
    assert everyone["user_id"].nunique() > len(table) / 2
    for user in table:
        own = everyone[everyone["user_id"] == user].drop(columns="user_id").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, model.recommend(user, n=3))
    assert list(model.recommend_all(users=[])) == list(everyone)


def test_every_view_of_an_explanation_adds_up_to_the_score(model):
    for user in USERS[:3]:
        for item, _, score, _, reason in model.recommend(user, n=2, reasons=True).itertuples(index=False):
            why = model.explain(user, item)
            assert why.score == score
            assert reason and reason in str(why)
            for view in (why.evidence, why.by_item(), why.by_rule(), why.by_neighbor(), why.flows()):
                assert view["contribution"].sum() == pytest.approx(score)


def test_any_item_can_be_explained(model, table):
    for item in model.ratings.item_ids:
        why = model.explain(1, item)
        assert why.evidence["contribution"].sum() == pytest.approx(why.score, abs=1e-12)
        assert str(why)
        assert item not in table[1] or why.score == 0


def test_why_not_answers_for_any_item(model):
    for item in model.ratings.item_ids:
        assert str(model.why_not(1, item))


def test_the_counts_of_a_rule_are_those_of_real_people(model, table):
    likes = oracle.People(table).likes
    for item in model.recommend(1, n=2)["item_id"]:
        why = model.explain(1, item)
        for place, row in enumerate(why.rows[:4]):
            if row.kind in ("rule", "weighted"):
                holders = [user for user in why.people(place)["user_id"] if row.antecedents <= likes[user]]
                assert row.antecedents <= set(likes[1] if row.relation == "liked" else table[1])
                assert row.antecedent_count == len(holders)
                assert row.count == sum(item in likes[user] for user in holders)


def test_ids_are_found_by_their_text(model):
    pd.testing.assert_frame_equal(model.recommend("6"), model.recommend(6))
    assert model.explain("6", "12").score == model.explain(6, 12).score


def test_what_is_unknown_or_out_of_range_is_named(model, table):
    with pytest.raises(rr.UnknownUserError, match="99"):
        model.recommend(99)
    with pytest.raises(rr.UnknownUserError, match="99"):
        model.recommend_all(users=[1, 99])
    with pytest.raises(rr.UnknownItemError, match="99"):
        model.explain(1, 99)
    with pytest.raises(rr.SettingError, match="n must"):
        model.recommend(1, n=0)
    with pytest.raises(rr.SettingError, match="other data"):
        model.recommend(oracle.as_ratings(table).profile(1))


def test_fit_comes_first_and_takes_ratings(settings):
    with pytest.raises(rr.NotFittedError, match="fit"):
        dataclasses.replace(settings).recommend(1)
    with pytest.raises(rr.RulerecError, match="Ratings"):
        dataclasses.replace(settings).fit(pd.DataFrame({"user_id": [1], "item_id": [1]}))


def test_profiles_are_served_and_change_nothing(model):
    before, ratings = model.recommend_all(), model.ratings
    pd.testing.assert_frame_equal(model.recommend(ratings.profile(1)), model.recommend(1))
    assert list(model.recommend(ratings.profile())) == COLUMNS
    taken_back = ratings.profile(1).likes[0]
    for profile, never in [
        (ratings.profile(1).without(taken_back), taken_back),
        (ratings.profile().like(5), 5),
    ]:
        listed = model.recommend(profile, n=100)
        assert never not in listed["item_id"].tolist()
        for item, score in zip(listed["item_id"][:2], listed["score"], strict=False):
            assert model.explain(profile, item).evidence["contribution"].sum() == pytest.approx(score)
    pd.testing.assert_frame_equal(model.recommend_all(), before)


def test_repeats_are_likes_and_every_answer_follows(model):
    profile = model.profile(1).without(model.profile(1).likes[0])
    listed = model.recommend(profile, 100, reasons=True, repeats=True)
    again = listed["item_id"].isin(profile.likes)
    assert listed["new_or_again"].tolist() == np.where(again, "again", "new").tolist()
    assert again.any() == lists_repeats(model)
    assert listed["item_id"][~again].tolist() == model.recommend(profile, 100)["item_id"].tolist()
    for item, _, score, rank, reason, _ in listed[again].head(2).itertuples(index=False):
        why = model.explain(profile, item, repeats=True)
        assert (why.reason, why.by_item()["contribution"].sum()) == (reason, pytest.approx(score))
        assert model.why_not(profile, item, repeats=True).numbers["rank"] == rank
        assert model.why_not(profile, item).cause == "rated"
        assert model.counterfactual(profile, item, rank, repeats=True).remove


def test_settings_never_change_and_are_a_key(model, settings):
    for field in dataclasses.fields(model):
        with pytest.raises(dataclasses.FrozenInstanceError, match=field.name):
            setattr(model, field.name, None)
    steered = model.with_rules([rr.BusinessRule("No", "block", 5)])
    assert len({settings.settings, model.settings, steered.settings}) == 1
    assert sum(other.settings == model.settings for other in MODELS.values()) == 1


def test_what_fit_chose_can_be_given_back(model, settings):
    again = dataclasses.replace(settings).fit(model.ratings, chosen=json.loads(json.dumps(model.chosen)))
    assert (again.settings, again.chosen) == (model.settings, model.chosen)


def test_a_second_fit_forgets_the_first(model, settings):
    again = fitted(settings, oracle.random_table(8, 25))
    again.recommend_all()
    pd.testing.assert_frame_equal(again.fit(model.ratings).recommend_all(), model.recommend_all())


def test_threads_may_share_a_fresh_model(model, settings, table):
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(fitted(settings, table).scores, table))
    np.testing.assert_array_equal(scores, [model.scores(user) for user in table])


def test_a_saved_model_comes_back_the_same(model, tmp_path):
    rr.save(model, tmp_path / "model.rulerec")
    loaded = rr.load(tmp_path / "model.rulerec")
    assert repr(loaded) == repr(model)
    pd.testing.assert_frame_equal(loaded.recommend_all(reasons=True), model.recommend_all(reasons=True))


def test_a_copy_for_a_worker_gives_the_same_lists(model):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).recommend_all(), model.recommend_all())


@pytest.mark.parametrize(
    "tiny",
    [
        {1: {"a": 5}},
        {1: {"a": 1}, 2: {"b": 1}},
        {1: {"a": 3, "b": 3}, 2: {"a": 3, "b": 3}},
        {1: {"a": 0}, 2: {"b": 0}},
    ],
    ids=["one rating", "strangers", "constant", "no likes"],
)
@pytest.mark.filterwarnings("error")
def test_data_with_nothing_to_learn(settings, tiny):
    model = fitted(settings, tiny)
    assert list(model.recommend(1)) == COLUMNS
    assert np.isfinite(model.scores(1)).all()
    assert str(model.explain(1, model.ratings.item_ids[-1]))


def test_a_dislike_is_never_recommended(settings):
    model = fitted(
        settings, {user: {"a": 1, "b": int(user != 2), "c": int(user == 9)} for user in range(1, 10)}
    )
    assert model.recommend(2).empty


def test_the_library_loads_nothing_that_draws():
    script = """
import sys
import rulerec as rr
assert "numba" not in sys.modules
model = rr.NRR().fit(rr.load_sample("toy"))
str(model.explain("User1", "Item6")), model.recommend_all(), model.rules("User1"), model.efig("User1")
rr.evaluate({"popular": rr.Popular()}, model.ratings)
print(sorted({"streamlit", "plotly", "pyvis"} & set(sys.modules)))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "[]"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend_all(users="12"), "list of ids"),
        (lambda model: model.recommend_all(users=12), "list of ids"),
        (lambda model: model.recommend_all(progress=True), "function of"),
        (lambda model: rr.evaluate({"one": model}, model.ratings, progress=True), "function of"),
        (lambda model: rr.starters(model.ratings), "takes a profile"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, message):
    with pytest.raises(rr.SettingError, match=message):
        call(rr.Popular().fit(rr.load_sample("shop")))


@pytest.mark.parametrize("unfitted", [*MODELS.values(), rr.BuyAgain()], ids=[*MODELS, "again"])
def test_postage_is_never_recommended_unless_a_rule_suggests_it(unfitted):
    bought = [(user, item) for user in range(12) for item in ["POSTAGE", "tea", f"cup {user % 3}"]]
    ratings = rr.Ratings.from_frame(pd.DataFrame([*bought, (12, "tea")], columns=["user_id", "item_id"]))
    model = dataclasses.replace(unfitted).fit(ratings).with_fallback()
    for who, repeats in [(12, False), (0, True), (ratings.profile(), False)]:
        listed = model.recommend(who, 1, repeats=repeats)["item_id"].tolist()
        assert len(listed) == 1
        assert listed != ["POSTAGE"]
    assert "POSTAGE" not in rr.starters(ratings.profile())["item_id"].tolist()
    why = model.explain(12, "POSTAGE")
    assert (why.score, why.rows, model.why_not(12, "POSTAGE").cause) == (0, [], "fee")

    steered = model.with_rules([rr.BusinessRule("Ours", "suggest", ["POSTAGE"])])
    first, why = steered.recommend(12, reasons=True).iloc[0], steered.explain(12, "POSTAGE")
    assert (first["item_id"], first["reason"]) == ("POSTAGE", why.reason)
    assert [(row.kind, row.contribution) for row in why.rows] == [("business", first["score"])]
