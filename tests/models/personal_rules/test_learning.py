"""What `fit` learns: the likelihood against its definition, and the mix on data with a known cause."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from benchmarks.synthetic import niches
from rulerec.data.folds import split_at_random
from rulerec.data.times import DAY
from rulerec.models.personal_rules import learning
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.formula import Mix
from rulerec.models.personal_rules.model import SAMPLE_CHOICES


@pytest.fixture(scope="module")
def news():
    """Readers keep to one of five topics, and an article is read for a day or two."""
    random = np.random.default_rng(0)
    users = random.integers(400, size=12_000)
    days = random.uniform(5, 45, len(users))
    born = np.maximum(days - random.exponential(1.5, len(users)), 0).astype(int)
    items = 10 * born + 2 * (users % 5) + random.integers(2, size=len(users))
    frame = pd.DataFrame({"user_id": users, "item_id": items, "timestamp": 1_700_000_000 + DAY * days})
    return rr.Ratings.from_frame(frame)


@pytest.fixture(scope="module")
def validated(news):
    """A mix with every term, a fold, and its table of candidates."""
    mix = Mix(recency=0.5, sequence=1, trend=0.5, demand=0.05, repeat=0.5, familiar=0.5, neighbors=0.3)
    fold = learning._hold_out(news, True, Config())[0][0]
    validation = learning._Validation(fold, mix, 2, Config(validation_users=40))
    return mix, validation, validation.candidates([(50, mix)], repeats=True)[0]


def test_validation_scores_as_the_served_model_does(validated):
    mix, validation, table = validated
    time_mix = rr.TimeMix(mix.recency, mix.sequence, mix.trend, mix.demand, mix.repeat)
    chosen = {"mix": {"familiar": mix.familiar, "neighbors": mix.neighbors}}
    served = (
        rr.WeightedNRR(50, time_mix=time_mix)
        .fit(validation._profiles[0].ratings, chosen=chosen)
        .with_repeats()
    )
    scores = table.terms(mix).sum(axis=0)
    for number, profile in enumerate(validation._profiles):
        best = served.top(profile)[1]
        assert np.sort(scores[table.users == number])[::-1][:10] == pytest.approx(best)


def test_the_likelihood_and_its_slopes_are_those_of_the_definition(validated):
    mix, _, table = validated
    names = ["neighbors", "demand", "repeat", "familiar", "by_count", "by_days", "by_trend"]
    start = table.terms(mix).sum(axis=0)

    def loss(point):
        scores = table.terms(learning._moved(mix, names, point[:-1])).sum(axis=0)
        total = 0
        for user in set(table.users[table.is_hit]):
            own = table.users == user
            odds = (scores[own].clip(0) + 0.05 * np.sqrt(np.mean(start[own] ** 2))) ** point[-1]
            total -= table.is_hit[own].sum() ** 0.5 * np.log(
                np.sqrt(odds / odds.sum())[table.is_hit[own]].sum() ** 2
            )
        return total

    point = np.append(np.random.default_rng(0).normal(0, 0.2, len(names)), 1.5)
    found, slopes = learning._Likelihood(table, mix, names).loss(point[:-1], point[-1])
    assert found == pytest.approx(loss(point), rel=1e-4)
    steps = 1e-5 * np.eye(len(point))
    expected = [(loss(point + step) - loss(point - step)) / 2e-5 for step in steps]
    assert slopes == pytest.approx(expected, rel=1e-3, abs=1e-3)


def test_items_that_age_in_days_are_listed_while_they_are_fresh(news):
    models = {
        "ours": rr.WeightedNRR(),
        "trending": rr.Trending(2),
        "timeless": rr.WeightedNRR(time_mix=rr.TimeMix()),
    }
    ndcg = rr.backtest(models, news, days=2).set_index("model")["ndcg"]
    assert ndcg["ours"] > 1.5 * max(ndcg["trending"], ndcg["timeless"])


def test_people_who_only_come_back_for_brand_new_items_leave_a_model():
    lines = [(user, 3 * day + user % 3, 1_700_000_000 + DAY * day) for user in range(90) for day in range(20)]
    ratings = rr.Ratings.from_frame(pd.DataFrame(lines, columns=["user_id", "item_id", "timestamp"]))
    listed = rr.WeightedNRR().fit(ratings).recommend(ratings.profile().like(57))["item_id"]
    assert len(listed) > 0
    assert (listed % 3 == 0).all()


def test_niches_are_found_beside_best_sellers():
    fold = split_at_random(rr.Ratings.from_frame(niches(1800)))
    ours, knn = (model.fit(fold.train) for model in (rr.WeightedNRR(), rr.UserKNN()))
    users = fold.users[:400]
    hits = [
        sum(np.isin(model.top(fold.train.profile_at(user))[0], fold.liked_by(user)).sum() for user in users)
        for model in (ours, knn)
    ]
    assert hits[0] >= hits[1]


def test_the_neighbors_change_lists():
    movies, chosen = rr.load_sample("movies"), SAMPLE_CHOICES["movies"]
    without = chosen | {"mix": chosen["mix"] | {"neighbors": 0}}
    ours, plain = (
        rr.WeightedNRR().fit(movies, chosen=each).recommend_all(users=movies.user_ids[:100])
        for each in (chosen, without)
    )
    assert len(ours.merge(plain, on=["user_id", "item_id"])) < 0.95 * len(ours)


def test_settings_that_are_given_stay_and_the_rest_is_learned(news):
    time_mix = rr.TimeMix(recency=0.25, trend=0.5)
    model = rr.WeightedNRR(77, time_mix=time_mix).fit(news)
    assert (model.penalty_, model.time_mix_) == (77, time_mix)
    assert set(model.chosen) == {"mix"}
    assert set(model.chosen["mix"]) <= {"neighbors"}


def test_the_learned_penalty_gives_the_same_model_again():
    shop = rr.load_sample("shop")
    learned = rr.WeightedNRR().fit(shop)
    again = rr.WeightedNRR(learned.penalty_).fit(shop)
    pd.testing.assert_frame_equal(
        *(model.recommend_all(users=shop.user_ids[:50]) for model in (learned, again))
    )


def test_large_data_is_validated_on_a_sample(news, monkeypatch):
    monkeypatch.setattr(learning, "_MOST_RATINGS", news.n_ratings // 2)
    assert learning._sample(news).n_ratings == pytest.approx(news.n_ratings / 2, rel=0.1)
    assert rr.WeightedNRR().fit(replace(news)).time_mix_.trend > 0


@pytest.mark.parametrize("name", SAMPLE_CHOICES)
def test_the_samples_choices_are_what_fit_learns(name):
    learned, stored = rr.WeightedNRR().fit(rr.load_sample(name)).chosen, SAMPLE_CHOICES[name]
    assert learned["penalty"] == pytest.approx(stored["penalty"], rel=0.1)
    assert rr.TimeMix(**stored["time_mix"]).__dict__ == pytest.approx(learned["time_mix"], rel=0.15, abs=0.01)
    assert stored["mix"] == pytest.approx(learned["mix"], rel=0.15, abs=0.05)


def test_the_drivers_are_the_shares_of_the_listed_scores():
    toy = rr.load_sample("toy")
    model = rr.WeightedNRR(5).fit(toy)
    rules = [model.rules(user, n=10) for user in toy.user_ids]
    share = np.mean([own["from_neighbors"].sum() / own["contribution"].sum() for own in rules if len(own)])
    assert f"similar users ({share:.0%})" in model.describe_drivers()
