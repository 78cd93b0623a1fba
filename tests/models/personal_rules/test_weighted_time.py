"""WeightedNRR's uses of time: each against its formula, and what is learned on data with a known cause."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core.csr import with_values
from rulerec.models.personal_rules import learning
from rulerec.models.personal_rules.sequence import followings
from rulerec.models.personal_rules.time_mix import TimeMix

DAY = 86_400
START = 1_700_000_000
EVERYTHING = TimeMix(recency=0.6, sequence=1, trend=0.5, demand=0.05, repeat=0.5)


def as_ratings(lines):
    frame = pd.DataFrame(lines, columns=["user_id", "order_id", "item_id", "day"])
    return rr.Ratings.from_frame(frame.assign(timestamp=START + DAY * frame["day"]).drop(columns="day"))


@pytest.fixture(scope="module")
def lines():
    """Customers keep to three staples of their own, and each order adds two items that are in season."""
    random = np.random.default_rng(0)
    lines = []
    for user in range(300):
        staples = random.choice(40, 3, replace=False)
        for day in random.choice(200, random.integers(2, 9), replace=False).tolist():
            in_season = 40 + day // 4 + random.integers(25, size=2)
            items = {*staples[random.random(3) < 0.8].tolist(), *in_season.tolist()}
            lines += [(user, 1000 * user + day, item, day) for item in items]
    return lines


@pytest.fixture(scope="module")
def shop(lines):
    return as_ratings(lines)


def fitted(ratings, time_mix, **mix):
    return rr.WeightedNRR(20, time_mix=time_mix).fit(ratings, chosen={"mix": mix})


def test_recency_counts_a_like_by_the_later_ones(lines, shop):
    plain, model = fitted(shop, TimeMix()), fitted(shop, TimeMix(recency=0.6), neighbors=0)
    latest = {}
    for user, _, item, day in lines:
        if user == 7:
            latest[item] = max(day, latest.get(item, 0))
    rules = model.rules(7, items=shop.item_ids)
    assert len(rules) == len(plain.rules(7, items=shop.item_ids)) > 0
    for (left,), (right,), contribution in rules[["antecedents", "consequents", "contribution"]].to_numpy():
        later = sum(day > latest[left] for day in latest.values())
        assert contribution == pytest.approx(plain.weights([left], right)[0] * (1 + later) ** -0.6)


def test_a_trend_scales_the_weights_towards_an_item(lines, shop):
    plain, model = fitted(shop, TimeMix()), fitted(shop, TimeMix(trend=0.5))
    ever = Counter(item for _, _, item, _ in lines)
    for item in (3, 50, 100):
        trend = model.trend(item)
        expected = plain.weights(shop.item_ids, item) * trend.factor
        assert expected.any()
        assert model.weights(shop.item_ids, item) == pytest.approx(expected, rel=1e-4)
        assert trend.overall_count == ever[item]
        assert plain.trend(item) is None
    assert model.trend(50).factor < 0.5 < 1.5 < model.trend(100).factor  # out of season, and in it


def term(model, user, item, kind):
    return next((row for row in model.explain(user, item).rows if row.kind == kind), None)


def test_demand_is_a_named_term_with_true_counts(lines, shop):
    model = fitted(shop, TimeMix(demand=0.05))
    days = model._demand.days
    recent = [(order, item) for _, order, item, day in lines if day > 199 - days]
    assert 0.1 <= len(recent) / len(lines) < 0.11
    in_demand, own = Counter(item for _, item in recent), shop.profile(7).likes
    for item in set(shop.item_ids[~shop.stopped]) - set(own):
        row = term(model, 7, item, "trend")
        assert bool(row) == (item in in_demand)
        if row:
            assert (row.recent, row.recent_total, row.days) == (in_demand[item], len(dict(recent)), days)
            assert 0 < row.contribution <= 0.05 * len(own) ** 0.5 + 1e-12


@pytest.mark.parametrize("repeats", [False, True])
def test_an_item_is_called_popular_if_only_its_demand_speaks_for_it(shop, repeats):
    model = fitted(shop, EVERYTHING).with_fallback().with_repeats(repeats)
    listed = model.recommend(7, 100)
    assert set(listed["source"]) == {"personal", "popular"}
    for item, source in zip(listed["item_id"], listed["source"], strict=True):
        in_favor = {row.kind for row in model.explain(7, item).rows if row.contribution > 0}
        assert (source == "popular") == (in_favor == {"trend"})


def test_a_repeat_is_a_named_term_with_true_counts(lines, shop):
    model = fitted(shop, TimeMix(repeat=0.5)).with_repeats(True)
    frame = pd.DataFrame(lines, columns=["user", "order", "item", "day"])
    own = frame[frame["user"] == 7]
    weights = {day: 0.95**age for age, day in enumerate(sorted(set(own["day"]), reverse=True))}
    for item, days in own[own["item"].isin(shop.item_ids[~shop.stopped])].groupby("item")["day"]:
        row, buyers = term(model, 7, item, "repeat"), frame.loc[frame["item"] == item, "user"]
        rebuy_rate = (buyers.duplicated().sum() + 2) / (len(buyers) + 10)
        share = days.map(weights).sum() / sum(weights.values())
        assert (row.count, row.antecedent_count) == (len(days), len(weights))
        assert row.contribution == pytest.approx(
            0.5 * (own["item"].nunique() * rebuy_rate) ** 0.5 * share**0.7
        )


def test_followings_count_only_strictly_later_likes():
    random = np.random.default_rng(0)
    columns = {"user_id": 12, "item_id": 15, "rating": 5, "timestamp": 6}
    frame = pd.DataFrame({name: 1 + random.integers(size, size=150) for name, size in columns.items()})
    frame["timestamp"] = START + DAY * frame["timestamp"]
    ratings = rr.Ratings.from_frame(frame.drop_duplicates(["user_id", "item_id"]))
    expected = np.zeros((16, 16))
    for _, own in ratings.to_frame().sort_values("timestamp", kind="stable").groupby("user_id"):
        for earlier in own.itertuples():
            for gap, later in enumerate(own[own["timestamp"] > earlier.timestamp][:4].itertuples()):
                expected[earlier.item_id, later.item_id] += (
                    earlier.rating * later.rating * later.liked * (1 - gap / 4)
                )
    inputs = with_values(ratings.matrix, ratings.matrix.data.astype(np.float32))
    items = np.arange(2, 12)
    found = followings(ratings, inputs, items, reach=4)
    assert found == pytest.approx(expected[np.ix_(items + 1, items + 1)])


def test_sequence_favors_the_rule_that_points_forward():
    ratings = as_ratings(
        [(user, 2 * user + day, f"part {day + 1}", day) for user in range(9) for day in (0, 1)]
    )
    plain, model = fitted(ratings, TimeMix()), fitted(ratings, TimeMix(sequence=1))
    assert plain.weights(["part 1"], "part 2") == pytest.approx(plain.weights(["part 2"], "part 1"))
    assert model.weights(["part 1"], "part 2") > 1.5 * model.weights(["part 2"], "part 1") > 0


@pytest.mark.parametrize("repeats", [False, True])
def test_every_view_still_adds_up(shop, repeats):
    model = fitted(shop, EVERYTHING, familiar=0.5, by_count=1, by_days=-0.1).with_repeats(repeats)
    for who in (3, shop.profile(4).like(5).without(shop.profile(4).likes[0]), shop.profile().like(1, 100)):
        listed = model.recommend(who, 5, reasons=True)
        assert len(listed) == 5
        for item, score, reason in listed[["item_id", "score", "reason"]].itertuples(index=False):
            why = model.explain(who, item)
            assert why.reason == reason
            for view in (why.evidence, why.by_item(), why.by_rule(), why.by_neighbor()):
                assert view["contribution"].sum() == pytest.approx(score, abs=1e-12)


def test_a_counterfactual_holds_with_time_terms(shop):
    model = fitted(shop, replace(EVERYTHING, demand=0.005))
    for user in range(5):
        item = model.recommend(user)["item_id"].iloc[-1]
        found = model.counterfactual(user, item)
        assert found.status == "found"
        assert item not in model.recommend(found.edited)["item_id"].tolist()


def test_a_visitors_picks_count_alike_in_any_order(shop):
    model = fitted(shop, EVERYTHING)
    visitor = shop.profile().like(1, 60, 100)
    assert np.array_equal(model.scores(visitor), model.scores(shop.profile().like(100).like(1).like(60)))
    assert set(model.rules(visitor)["recency"]) == {1}


def test_without_times_the_mix_does_nothing(shop):
    timeless = fitted(shop.without_times(), EVERYTHING)
    assert timeless.time_mix_ == TimeMix()
    pd.testing.assert_frame_equal(timeless.recommend_all(), fitted(shop, TimeMix()).recommend_all())


def test_learning_finds_seasons_and_habits(shop):
    models = {"with": rr.WeightedNRR(), "without": rr.WeightedNRR(time_mix=TimeMix())}
    results = rr.backtest(models, shop, repeats=[False, True]).pivot_table("ndcg", "repeats", "model")
    assert (results["with"] > 1.2 * results["without"]).all()


def test_learning_finds_seasons_in_ratings_where_people_come_back(shop):
    frame = shop.to_frame().drop(columns="liked")
    frame["rating"] = np.random.default_rng(0).choice([2, 5, 5], len(frame))
    mix = rr.WeightedNRR().fit(rr.Ratings.from_frame(frame)).time_mix_
    assert mix.trend + mix.demand > 0.25


@pytest.mark.parametrize("day", [221, 9000])
def test_one_late_row_does_not_switch_the_trend_off(lines, shop, day):
    usual = rr.WeightedNRR().fit(shop).recommend_all(users=range(100))
    late = rr.WeightedNRR().fit(as_ratings([*lines, (299, -1, 3, day)])).recommend_all(users=range(100))
    assert len(usual.merge(late, on=["user_id", "item_id"])) > 0.9 * len(usual)


def test_a_product_that_stopped_selling_is_not_listed(shop):
    stopped = set(shop.item_ids[shop.stopped])
    assert stopped & set(rr.EASE(20).fit(shop).recommend_all()["item_id"])
    assert not stopped & set(fitted(shop, EVERYTHING).recommend_all(30, repeats=True)["item_id"])


def test_repeats_are_not_listed_where_nothing_is_bought_twice(lines, shop):
    once_each = as_ratings(list({(line[0], line[2]): line for line in lines}.values()))
    model = fitted(once_each, EVERYTHING)
    assert model.recommend(7, repeats=True)["item_id"].tolist() == model.recommend(7)["item_id"].tolist()
    assert set(fitted(shop, EVERYTHING).recommend(7, repeats=True)["item_id"]) & set(shop.profile(7).likes)


def test_what_was_chosen_spares_the_search(shop, monkeypatch):
    model = rr.WeightedNRR().fit(shop)
    monkeypatch.delattr(learning, "learn")
    again = rr.WeightedNRR().fit(replace(shop), chosen=model.chosen)
    assert again.time_mix_ == model.time_mix_ != TimeMix()
    pd.testing.assert_frame_equal(again.recommend_all(repeats=True), model.recommend_all(repeats=True))


@pytest.mark.parametrize("kind", ["one moment", "half undated", "one stray date", "no pairs"])
@pytest.mark.parametrize("time_mix", [None, EVERYTHING])
def test_odd_times_still_give_a_model(lines, kind, time_mix):
    change = {
        "one moment": lambda user, item, day: (item, 0),
        "half undated": lambda user, item, day: (item, day if day % 2 else np.nan),
        "one stray date": lambda user, item, day: (item, day if user else 9000),
        "no pairs": lambda user, item, day: (1000 * user + item, day),
    }[kind]
    ratings = as_ratings([(user, order, *change(user, item, day)) for user, order, item, day in lines])
    model = rr.WeightedNRR(time_mix=time_mix).fit(ratings)
    lists = model.recommend_all(repeats=True, reasons=True, users=range(20))
    assert np.isfinite(lists["score"]).all()
    assert lists["user_id"].nunique() == 20


@pytest.mark.parametrize(
    "wrong", [{"recency": -1}, {"sequence": 2}, {"trend": float("nan")}, {"repeat": "1"}]
)
def test_a_bad_mix_is_refused(wrong, shop):
    with pytest.raises(rr.SettingError, match=next(iter(wrong))):
        TimeMix(**wrong)
    with pytest.raises(rr.SettingError, match="time_mix"):
        rr.WeightedNRR(time_mix=wrong)
    with pytest.raises(rr.SettingError, match="time_mix"):
        rr.WeightedNRR().fit(shop, chosen={"time_mix": {"mood": 1}})
    with pytest.raises(rr.SettingError, match="mix"):
        fitted(shop, EVERYTHING, neighbors=float("nan"))
