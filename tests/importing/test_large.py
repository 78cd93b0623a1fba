"""Data long enough for blocks and threads gives what pandas and SciPy give in one pass."""

import os

import numpy as np
import pandas as pd
import pytest
from data.uploads import read
from scipy import sparse

import rulerec as rr
from rulerec.models.neighbors.search import NeighborSearch


@pytest.fixture(scope="module")
def frame():
    rng, size = np.random.default_rng(0), 1_800_000
    users = np.where(rng.random(size) < 0.2, 77, 3 * rng.integers(1, 2000, size))  # one fills a whole block
    items = np.where(users == 77, rng.integers(300_000, size=size), rng.integers(4000, size=size))
    return pd.DataFrame({"user_id": users, "item_id": items, "rating": rng.integers(1, 6, size)})


@pytest.fixture(autouse=True)
def several_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 4)


def test_ratings_and_likes(frame):
    ratings = read(frame.to_csv(index=False))
    pair = ["user_id", "item_id"]
    expected = frame.drop_duplicates(pair, keep="last").sort_values(pair)
    liked = (expected["rating"] >= expected.groupby("user_id")["rating"].transform("mean")).to_numpy()
    user_ids, item_ids = ratings.user_ids.astype(int), ratings.item_ids.astype(int)
    for matrix, rows in [(ratings.matrix, expected), (ratings.likes, expected[liked].assign(rating=1))]:
        found = matrix.tocoo()
        assert np.array_equal(np.c_[user_ids[found.row], item_ids[found.col], found.data], rows)
    assert np.array_equal(ratings.summary.merged, np.flatnonzero(frame.duplicated(pair, keep="last")) + 2)


@pytest.mark.parametrize("step", [0.5, 0.3])
def test_similarities(frame, step):
    ratings = rr.Ratings.from_frame(frame.assign(rating=frame["rating"] * step))
    ratings = ratings.subset(np.repeat(np.arange(ratings.n_users) % 50 > 0, np.diff(ratings.matrix.indptr)))
    matrix, own = ratings.matrix, ratings.matrix[[1]].toarray()[0]
    rated = sparse.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
    for measure, held in [("pearson", np.ones_like(own)), ("corated", 1.0 * (own > 0))]:
        n, x, xx = (v.sum() if measure == "pearson" else rated @ v for v in (held, own, own**2))
        y, yy, xy = matrix @ held, matrix.power(2) @ held, matrix @ own
        with np.errstate(invalid="ignore"):
            expected = np.nan_to_num((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)))
        expected[1] = 0
        found = NeighborSearch(ratings, measure).similarity.to_everyone(ratings.profile_at(1))
        np.testing.assert_allclose(found, expected, atol=1e-12)
