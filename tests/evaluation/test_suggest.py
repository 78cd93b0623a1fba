import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.evaluation import suggest


def purchases(users, items):
    return rr.Ratings.from_frame(pd.DataFrame({"user_id": users, "item_id": items}))


def test_suggested_settings_beat_the_papers_in_a_shop():
    shop, reports = rr.load_sample("shop"), []
    suggestion = rr.suggest_settings(shop, progress=lambda *report: reports.append(report))
    results = rr.evaluate({"suggested": suggestion.model, "paper": rr.NRR()}, shop, max_users=300, rng=7)
    means = results.groupby("model")["ndcg"].mean()
    assert means["suggested"] > means["paper"]
    assert suggestion.usable and f"{suggestion.model.n_learn} neighbors" in suggestion.sentence
    assert reports == sorted(reports) and reports[-1][0] == reports[-1][1]


@pytest.mark.parametrize("most_users", [4000, 60])
def test_the_share_served_is_measured_on_all_the_data(frame, monkeypatch, most_users):
    monkeypatch.setattr(suggest, "_MOST_USERS", most_users)
    monkeypatch.setattr(suggest, "_SERVED_SECONDS", 60)
    loners = pd.DataFrame(
        {"user_id": 1000 + np.arange(40) // 2, "item_id": 1000 + np.arange(40), "rating": 5}
    )
    ratings = rr.Ratings.from_frame(pd.concat([frame.drop(columns="timestamp"), loners]))
    suggestion = rr.suggest_settings(ratings)
    likes = ratings.to_frame().groupby("user_id")["liked"].sum()
    served = likes.index[likes >= 2].isin(suggestion.model.fit(ratings).recommend_all()["user_id"])
    assert suggestion.served == pytest.approx(served.mean()) and served.mean() < 0.9
    assert ("in a sample of 60" in suggestion.sentence) == (most_users == 60)


@pytest.mark.parametrize(
    ("ratings", "cause"),
    [
        (purchases(range(50), np.arange(50) % 5), "nobody likes more than one"),
        (purchases(np.arange(200) // 4, range(200)), "too little in common"),
        (purchases(np.arange(200) // 4, np.arange(200) % 4), "already rated every item"),
        (purchases([1, 1, 2], [1, 2, 3]), "two people besides"),
        (purchases(np.arange(2400) // 2, np.arange(2400) % 4), "do not have already"),
    ],
)
def test_data_that_cannot_be_served_gets_its_cause(ratings, cause):
    suggestion = rr.suggest_settings(ratings)
    assert not suggestion.usable and cause in suggestion.sentence


def test_very_dense_data_gets_settings_that_can_be_listed():
    ratings = purchases(*np.nonzero(np.random.default_rng(0).random((60, 200)) < 0.9))
    suggestion = rr.suggest_settings(ratings)
    assert suggestion.usable and len(suggestion.model.fit(ratings).itemsets(0)) < 50_000
    assert "too many" in suggestion.sentence
