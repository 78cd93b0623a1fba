from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core.csr import row
from rulerec.evaluation.splits import Split


def pairs(matrix):
    return set(zip(*(axis.tolist() for axis in matrix.tocoo().coords), strict=True))


@pytest.mark.parametrize("density", [0.3, 1.0])
def test_each_kept_rating_is_held_out_once(ratings, density):
    folds = [Split(ratings, density=density).fold(number) for number in range(4)]
    kept = set().union(*(pairs(fold.test) for fold in folds))
    assert len(kept) == round(density * ratings.n_ratings)
    for fold in folds:
        assert fold.test.nnz == len(kept) // 4
        assert pairs(fold.train.matrix) == kept - pairs(fold.test)


def test_a_lower_density_keeps_part_of_a_higher_one(ratings):
    thin, thick = (Split(ratings, density=density).fold(0) for density in (0.3, 0.6))
    assert pairs(thin.train.matrix) < pairs(thick.train.matrix)
    assert pairs(thin.test) < pairs(thick.test)


@pytest.mark.parametrize("split", ["random", "time"])
@pytest.mark.parametrize(
    "model", [rr.NRR(), rr.WeightedNRR(), rr.EASE(), rr.UserKNN(), rr.GlobalRules()], ids=type
)
def test_held_out_ratings_change_nothing_that_is_learned(ratings, split, model):
    fold = Split(ratings, split).fold(0)
    held_out, entries = pairs(fold.test), ratings.matrix.tocoo()
    matrix = ratings.matrix.copy()
    matrix.data[[pair in held_out for pair in zip(entries.row, entries.col, strict=True)]] = 1000
    poisoned = Split(replace(ratings, matrix=matrix), split).fold(0)

    assert (poisoned.test.data == 1000).all()
    np.testing.assert_array_equal(poisoned.train.thresholds, fold.train.thresholds)
    lists = [replace(model).fit(part.train).recommend_all(n_jobs=1) for part in (fold, poisoned)]
    assert len(lists[0])
    pd.testing.assert_frame_equal(*lists, check_exact=True)


def test_evaluate_shows_a_model_its_training_fold_alone(ratings):
    seen = []

    @dataclass(eq=False)
    class Spy(rr.Popular):
        number: int = 0

        def _fit(self, train, progress):
            seen.append(train)

    rr.evaluate({"one": Spy(), "other": Spy(1)}, ratings, rng=5)
    assert len(seen) == 8
    for number in range(4):
        assert seen[2 * number] is seen[2 * number + 1]
        held_out = pairs(Split(ratings, seed=5).fold(number).test)
        assert pairs(seen[2 * number].matrix) == pairs(ratings.matrix) - held_out


def test_a_random_split_withholds_the_times(ratings):
    assert Split(ratings, "random").fold(0).train.timestamps is None
    assert Split(ratings, "time").fold(0).train.timestamps is not None


def test_held_out_likes_are_judged_by_the_training_mean(ratings):
    fold = Split(ratings, density=0.3).fold(1)
    train, test = fold.train.matrix.toarray(), fold.test.toarray()
    expected = set()
    for user in np.flatnonzero(train.any(axis=1)):
        mean = train[user][train[user] > 0].mean()
        expected |= {(user, item) for item in np.flatnonzero(test[user] >= mean)}
    assert pairs(fold.liked) == expected
    assert (test.any(axis=1) & ~train.any(axis=1)).any(), "some user should have no mean to be judged by"
    assert expected != pairs(fold.test) & pairs(ratings.likes), "the mean of all ratings should differ"


def test_a_time_split_holds_out_what_came_strictly_later(ratings):
    times = ratings.matrix.copy()
    times.data = ratings.timestamps.copy()
    times, tested = times.toarray(), []
    for number in range(4):
        fold = Split(ratings, "time").fold(number)
        for user in np.flatnonzero(np.diff(fold.test.indptr)):
            before, after = row(fold.train.matrix, user), row(fold.test, user)
            assert times[user, before].max() < times[user, after].min()
            assert len(after) <= np.ceil((len(before) + len(after)) / 4)
            tested.append(user)
    assert len(tested) == len(set(tested)) > 0.9 * ratings.n_users


def test_ratings_without_a_time_stay_in_training(ratings):
    timestamps = np.where(ratings.matrix.indices % 2, np.nan, ratings.timestamps)
    fold = Split(replace(ratings, timestamps=timestamps), "time", folds=1).fold(0)
    assert fold.test.nnz and not (fold.test.indices % 2).any()


def test_a_time_split_needs_times_that_differ(frame):
    models = {"popular": rr.Popular()}
    with pytest.raises(rr.DataError, match="no timestamps"):
        rr.evaluate(models, rr.Ratings.from_frame(frame.drop(columns="timestamp")), split="time")
    with pytest.raises(rr.DataError, match="later than"):
        rr.evaluate(models, rr.Ratings.from_frame(frame.assign(timestamp=1.0)), split="time")
