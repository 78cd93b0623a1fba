import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rulerec as rr
from rulerec.core.wording import percent

FOLDS = np.array([0.2, 0.3, 0.4, 0.5])


def results(**scores):
    rows = [(name, fold, score) for name, values in scores.items() for fold, score in enumerate(values)]
    return pd.DataFrame(rows, columns=["model", "fold", "ndcg"])


def test_intervals_are_t_intervals_of_the_mean():
    found = rr.summarize(results(a=FOLDS)).iloc[0]
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(FOLDS, 0).confidence_interval())


def test_a_steady_lead_wins_though_the_intervals_overlap():
    sentence = rr.verdict(results(a=FOLDS, b=FOLDS + np.array([0.01, 0.012, 0.008, 0.01])))
    assert sentence.startswith("The winner on accuracy is b: 0.360 against 0.350 for a.")


def test_the_verdict_is_a_paired_t_test():
    outcomes = set()
    for a, b in np.random.default_rng(0).normal([[0.33], [0.3]], 0.015, (60, 2, 4)):
        outcomes.add(wins := "winner" in rr.verdict(results(a=a, b=b)))
        assert wins == (stats.ttest_rel(a, b).pvalue < 0.05)
    assert outcomes == {True, False}


def test_equal_models_are_within_noise():
    assert rr.verdict(results(a=FOLDS, b=FOLDS, c=FOLDS / 2)) == (
        "a and b lead on accuracy with 0.350 and 0.350. The difference is within noise."
    )


def test_the_lead_is_the_difference_of_the_figures_shown():
    sentence = rr.verdict(results(a=np.full(4, 0.1364), b=np.array([0.1525, 0.1527, 0.1525, 0.1527])))
    assert "0.153 against 0.136 for a. The lead of 0.017 ±" in sentence


def test_without_a_winner_the_sentence_still_says_who_is_good():
    assert "all 3 methods are within noise" in rr.verdict(results(a=FOLDS, b=FOLDS, c=FOLDS))
    thin, thick = results(a=FOLDS, b=FOLDS, c=FOLDS / 2), results(a=FOLDS, b=FOLDS / 2, c=FOLDS)
    assert rr.verdict(pd.concat([thin.assign(density=0.1), thick.assign(density=0.9)])) == (
        "On accuracy, the lead is within noise at every density. Always among the best: a."
    )


def test_one_fold_or_one_model_names_no_winner():
    assert "cannot tell" in rr.verdict(results(a=[0.1], b=[0.9]))
    assert "second method" in rr.verdict(results(a=FOLDS))
    assert rr.summarize(results(a=[0.1]))["low"].isna().all()


def test_a_sweep_says_who_wins_where():
    leads = {0.1: 0.1, 0.2: 0.1, 0.3: 0.1, 0.4: 0, 0.5: -0.1}
    swept = pd.concat(results(a=FOLDS + lead, b=FOLDS).assign(density=at) for at, lead in leads.items())
    assert rr.verdict(swept) == (
        "The winner on accuracy is a at density 10% to 30%, and b at density 50%. At 40% the lead is within noise."
    )
    assert rr.verdict(swept[swept["model"] == "a"]) == (
        "For a, accuracy is highest at density 10% (0.450); the difference from 20% and 30% is within noise."
    )
    by_size = swept.assign(n_learn=(100 * swept.pop("density")).round())
    assert rr.verdict(by_size).startswith("For a, accuracy is highest at n_learn 10 (0.450)")


def test_other_tables_and_metrics_are_refused():
    with pytest.raises(rr.SettingError, match="evaluate"):
        rr.summarize(pd.DataFrame({"a": [1]}))
    with pytest.raises(rr.SettingError, match="ndcg"):
        rr.verdict(results(a=FOLDS), "f1")
    with pytest.raises(rr.SettingError, match="evaluate"):
        rr.verdict(results(a=FOLDS).drop(columns="ndcg"))
    with pytest.raises(rr.SettingError, match="backtest returned"):
        rr.verdict(pd.DataFrame({"model": ["a"], "hit_rate": [0.5]}))


def test_a_win_by_serving_more_users_says_so_and_the_fallback_undoes_it():
    baskets = [["coffee"]] * 60 + [["tea", "jam"]] * 20
    lines = pd.DataFrame({"user_id": range(80), "item_id": baskets}).explode("item_id")
    ratings, models = rr.Ratings.from_frame(lines), {"popular": rr.Popular(), "nrr": rr.NRR()}
    plain = rr.evaluate(models, ratings)
    unserved = 1 - plain.loc[plain["model"] == "nrr", "served"].mean()
    assert rr.verdict(plain).startswith("The winner on accuracy is popular")
    assert rr.verdict(plain).endswith(f"popular items: {percent(unserved)} under nrr.")
    as_shown = rr.evaluate(models, ratings, fallback=True)
    assert (as_shown["served"] == 1).all()
    assert rr.verdict(as_shown).startswith("The winner on accuracy is nrr")


def test_nobody_is_best_where_all_find_nothing():
    assert rr.verdict(results(a=FOLDS * 0, b=FOLDS * 0)).startswith("Every method scores 0 on accuracy")
