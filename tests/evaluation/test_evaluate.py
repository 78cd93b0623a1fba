import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score, precision_score, recall_score

import rulerec as rr
from rulerec.core.csr import row
from rulerec.evaluation.protocols import long_tail
from rulerec.evaluation.splits import Split

TIMES = ["fit_seconds", "ms_per_user"]


def untimed(results):
    return results.drop(columns=TIMES).reset_index(drop=True)


def truth_of(fold):
    truth = np.zeros(fold.test.shape, bool)
    truth[fold.liked.tocoo().coords] = True
    return truth[fold.users]


@pytest.mark.parametrize("n", [3, 10])
@pytest.mark.parametrize("make", [rr.Random, rr.UserKNN, lambda: rr.NRR(rr.Apriori(0.5), 10, 5)])
def test_ranking_metrics_agree_with_scikit_learn(ratings, make, n):
    found = rr.evaluate({"model": make()}, ratings, n=n).iloc[2]
    fold = Split(ratings).fold(2)
    model, truth = make().fit(fold.train), truth_of(fold)
    # A short list is filled with items that nobody likes, as scikit-learn always ranks n.
    order = np.hstack([np.zeros(truth.shape), np.full((len(truth), n), 0.5)])
    for place, user in enumerate(fold.users):
        items = model.top(fold.train.profile_at(user), n)[0]
        order[place, items] = n - np.arange(len(items))
    listed, padded = order[:, :-n] > 0, np.pad(truth, [(0, 0), (0, n)])
    top_n = np.argsort(np.argsort(-order, axis=1), axis=1) < n

    assert found.ndcg == pytest.approx(ndcg_score(padded, order, k=n))
    assert found.precision == pytest.approx(precision_score(padded, top_n, average="samples"))
    assert found.recall == pytest.approx(recall_score(truth, listed, average="samples"))
    assert found.coverage == pytest.approx(listed.any(axis=0).mean())
    assert found.served == pytest.approx(listed.any(axis=1).mean())
    assert found.long_tail == pytest.approx(listed[:, long_tail(fold.train)].sum() / listed.sum())


@pytest.mark.parametrize("make", [rr.Popular, rr.UserKNN, rr.NRR])
def test_paper_metrics_agree_with_scikit_learn(ratings, make):
    found = rr.evaluate({"model": make()}, ratings, protocol="paper", density=0.7).iloc[0]
    fold = Split(ratings, density=0.7).fold(0)
    model, truth = make().fit(fold.train), truth_of(fold)
    listed = np.zeros_like(truth)
    for place, user in enumerate(fold.users):
        scores = model.scores(fold.train.profile_at(user)).round(12)
        scored = sorted((item for item in row(fold.test, user) if scores[item] > 0), key=lambda i: -scores[i])
        listed[place, scored[: truth[place].sum()]] = True
    served = listed.any(axis=1)
    precision = precision_score(truth[served], listed[served], average="samples")
    recall = recall_score(truth, listed, average="samples")

    expected = [precision, recall, 2 / (1 / precision + 1 / recall), served.mean(), len(truth)]
    assert found[["precision", "recall", "f1", "served", "users"]].tolist() == pytest.approx(expected)


def test_the_long_tail_starts_after_half_of_the_likes():
    counts = {"a": 4, "b": 3, "c": 3, "d": 1, "e": 1}
    rows = [(user, item) for item, count in counts.items() for user in range(count)]
    ratings = rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))
    assert long_tail(ratings).tolist() == [False, False, False, True, True]


@pytest.mark.parametrize("protocol", ["paper", "ranking"])
def test_a_model_that_recommends_nothing_scores_zero(ratings, protocol):
    results = rr.evaluate({"none": rr.GlobalRules(rr.Apriori(1.0))}, ratings, protocol=protocol)
    assert (results.drop(columns=["model", "fold", "users", *TIMES]) == 0).all(axis=None)


def test_the_seed_decides_the_result_and_threads_do_not(ratings):
    def run(**options):
        return untimed(rr.evaluate({"nrr": rr.NRR(), "random": rr.Random()}, ratings, **options))

    assert run(rng=3, n_jobs=1).equals(run(rng=3, n_jobs=2))
    assert not run(rng=3).equals(run(rng=4))
    assert run(rng=np.random.default_rng(1)).equals(run(rng=np.random.default_rng(1)))


def test_the_models_passed_in_stay_as_they_are(ratings):
    unfitted, fitted = rr.NRR(), rr.Popular().fit(ratings)
    rr.evaluate({"unfitted": unfitted, "fitted": fitted}, ratings)
    assert fitted.ratings is ratings
    with pytest.raises(rr.NotFittedError):
        unfitted.recommend(1)


def test_progress_counts_to_its_total_and_cancels_by_raising(ratings):
    models, reports = {"popular": rr.Popular(), "knn": rr.UserKNN()}, []
    rr.evaluate(models, ratings, progress=lambda *report: reports.append(report))
    assert reports == [(done, len(reports) - 1) for done in range(len(reports))]

    def cancel(done, total):
        reports.append(done)
        if done == 2:
            raise KeyboardInterrupt

    reports.clear()
    with pytest.raises(KeyboardInterrupt):
        rr.evaluate(models, ratings, progress=cancel)
    assert reports == [0, 1, 2]


def test_max_users_judges_a_sample(ratings):
    assert (rr.evaluate({"popular": rr.Popular()}, ratings, max_users=20)["users"] == 20).all()


def test_model_size_is_the_number_of_itemsets(ratings):
    results = rr.evaluate({"global": rr.GlobalRules(rr.Apriori(0.05)), "knn": rr.UserKNN()}, ratings)
    likes = Split(ratings).fold(0).train.likes
    baskets = [row(likes, user).tolist() for user in range(ratings.n_users)]
    assert results["itemsets"][0] == len(rr.mine(baskets, rr.Apriori(0.05)))
    assert results["itemsets"][results["model"] == "knn"].isna().all()


@pytest.mark.parametrize(
    ("over", "value", "variant", "density"),
    [
        ("density", 0.5, rr.NRR(), 0.5),
        ("n_learn", 10, rr.NRR(n_learn=10), 1.0),
        ("n_predict", 0, rr.NRR(n_predict=0), 1.0),
        ("least_support", 0.3, rr.NRR(rr.IMSApriori(0.3)), 1.0),
    ],
)
def test_a_sweep_is_an_evaluation_at_each_value(ratings, over, value, variant, density):
    other = 0.9 if isinstance(value, float) else 20
    swept = rr.sweep({"nrr": rr.NRR(), "popular": rr.Popular()}, ratings, over, [other, value], folds=2)
    alone = rr.evaluate({"nrr": variant, "popular": rr.Popular()}, ratings, density=density, folds=2)
    assert len(swept) == 8
    pd.testing.assert_frame_equal(untimed(swept[swept.pop(over) == value]), untimed(alone))


@pytest.mark.parametrize("protocol", ["paper", "ranking"])
def test_hits_and_misses_add_up_to_the_evaluation(frame, protocol):
    ratings = rr.Ratings.from_frame(frame[frame["user_id"] <= 25])
    recalls, outcomes = [], set()
    for user in ratings.user_ids:
        table = rr.hits_and_misses(rr.Popular(), ratings, user, protocol=protocol, fold=1)
        hits, missed = ((table["outcome"] == outcome).sum() for outcome in ("hit", "missed"))
        recalls += [hits / (hits + missed)] if hits + missed else []
        outcomes |= set(table["outcome"])
        assert table["rank"].isna().tolist() == (table["outcome"] == "missed").tolist()
        assert table["rating"].isna().tolist() == (table["outcome"] == "unknown").tolist()
    assert outcomes >= {"hit", "missed", "disliked"}
    results = rr.evaluate({"popular": rr.Popular()}, ratings, protocol=protocol)
    assert np.mean(recalls) == pytest.approx(results["recall"][1])


@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "other"},
        {"split": "other"},
        {"density": 70},
        {"density": [0.5]},
        {"density": 0},
        {"folds": 1},
        {"folds": 10**9},
        {"n": 0},
        {"max_users": 0},
        {"rng": "seed"},
        {"n_jobs": 0},
        {"models": {}},
        {"models": {"class": rr.NRR}},
        {"ratings": "ratings.csv"},
    ],
    ids=str,
)
def test_bad_options_are_refused(ratings, options):
    with pytest.raises(rr.RulerecError):
        rr.evaluate(**{"models": {"popular": rr.Popular()}, "ratings": ratings, **options})


@pytest.mark.parametrize(
    ("over", "values"),
    [("n_learn", None), ("alpha", None), ("density", []), ("density", 1), ("density", [[0.5]])],
)
def test_bad_sweeps_are_refused(ratings, over, values):
    with pytest.raises(rr.SettingError):
        rr.sweep({"popular": rr.Popular()}, ratings, over, values)


def test_evaluate_and_sweep_share_their_defaults():
    assert rr.evaluate.__kwdefaults__ == rr.sweep.__kwdefaults__ != {}


@pytest.mark.parametrize(("density", "way_out"), [(1.0, "Lower folds"), (0.5, "Raise density")])
def test_too_little_data_names_a_setting_that_can_still_move(density, way_out):
    single = rr.Ratings.from_frame(pd.DataFrame({"user_id": [1], "item_id": [1]}))
    with pytest.raises(rr.DataError, match=way_out):
        rr.evaluate({"popular": rr.Popular()}, single, density=density)
