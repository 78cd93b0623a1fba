import numpy as np
import pytest
from sklearn.linear_model import Ridge

import rulerec as rr


@pytest.mark.parametrize("on", ["likes", "ratings"])
def test_ease_is_a_ridge_regression_of_each_item_on_the_others(ratings, on):
    model = rr.EASE(penalty=20, on=on).fit(ratings)
    held = ((ratings.likes if on == "likes" else ratings.matrix).toarray() > 0).astype(float)
    scores = np.array([model.scores(user) for user in ratings.user_ids])
    for item in (0, 50, 100):
        others, unrated = np.delete(held, item, axis=1), ratings.matrix.toarray()[:, item] == 0
        expected = Ridge(20, fit_intercept=False).fit(others, held[:, item]).predict(others)
        np.testing.assert_allclose(scores[unrated, item], expected[unrated], atol=1e-5)


def test_ease_chooses_what_is_left_open(ratings):
    chosen = rr.EASE().fit(ratings)
    assert (chosen.penalty, chosen.on) == (None, None)
    assert chosen.recommend(1).equals(rr.EASE(chosen.penalty_, chosen.on_).fit(ratings).recommend(1))
    means = rr.evaluate({"chosen": rr.EASE(), "poor": rr.EASE(0.01)}, ratings).groupby("model")["ndcg"].mean()
    assert means["chosen"] > 1.2 * means["poor"]


def test_ease_scores_only_the_most_liked_items(ratings):
    listed = rr.EASE(20, "likes", max_items=15).fit(ratings).recommend_all()["item_id"].unique()
    assert len(listed) > 5
    assert (
        min(ratings.like_counts[ratings.item_index(item)] for item in listed)
        >= np.sort(ratings.like_counts)[-15]
    )


@pytest.mark.parametrize("model", [rr.EASE(20, "likes"), rr.EASE(20, "ratings"), rr.Random()], ids=repr)
def test_explanations_add_up_and_count_real_people(ratings, model):
    best = model.fit(ratings).recommend(3).iloc[0]
    why = model.explain(3, best.item_id)
    assert why.evidence["contribution"].sum() == pytest.approx(best.score)
    if isinstance(model, rr.EASE):
        people = why.people(0).query("has_antecedents")
        assert (len(people), people["likes_item"].sum()) == (why.rows[0].antecedent_count, why.rows[0].count)


def test_random_is_seeded_and_differs_by_user(ratings):
    def listed(seed, user):
        return rr.Random(seed).fit(ratings).recommend(user)["item_id"].tolist()

    assert listed(0, 1) == listed(0, 1)
    assert listed(1, 1) != listed(0, 1) != listed(0, 2)
    assert (
        rr.Random().fit(ratings).recommend(1, reasons=True)["reason"].str.startswith("Drawn at random").all()
    )


@pytest.mark.parametrize("options", [{"penalty": 0}, {"on": "views"}, {"max_items": 10**6}], ids=str)
def test_bad_settings_are_refused(options):
    with pytest.raises(rr.SettingError):
        rr.EASE(**options)


def test_a_cancelled_fit_leaves_ease_as_it_was(ratings):
    def cancel(done, total):
        raise InterruptedError

    model = rr.EASE().fit(ratings, chosen={"on": "ratings", "penalty": 20})
    before = model.scores(3)
    with pytest.raises(InterruptedError):
        model.fit(ratings, progress=cancel)
    np.testing.assert_array_equal(model.scores(3), before)


@pytest.mark.parametrize("chosen", [{"penalty": "high"}, {"penalty": -1}, {"on": "views"}], ids=str)
def test_bad_choices_are_refused(ratings, chosen):
    with pytest.raises(rr.SettingError, match=next(iter(chosen))):
        rr.EASE().fit(ratings, chosen=chosen)
