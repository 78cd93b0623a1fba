"""The one fold and its metric. The splitters' own tests are with `evaluate` and `backtest`."""

import numpy as np
import pytest
from order_lines import order_lines
from sklearn.metrics import ndcg_score

import rulerec as rr
from rulerec.data.folds import padded, split_at_date, split_at_random, top_lists
from rulerec.data.times import DAY


@pytest.fixture(scope="module")
def shop():
    return rr.Ratings.from_frame(order_lines(0))


def test_ndcg_of_top_lists_is_scikit_learns(shop):
    fold = split_at_random(shop)
    scores = np.random.default_rng(0).random((len(fold.users), shop.n_items)) + 0.1
    expected = ndcg_score(fold.liked[fold.users].toarray(), scores, k=10)
    assert fold.ndcg(fold.users, top_lists(scores, np.arange(shop.n_items))).mean() == pytest.approx(expected)


def test_an_empty_place_is_no_hit_of_the_user_before(shop):
    fold = split_at_random(shop)
    users = np.arange(shop.n_users)
    assert fold.liked[:-1, [shop.n_items - 1]].nnz, (
        "someone should like the last item, which -1 could stand for"
    )
    assert not fold.hits(users, padded([np.empty(0, int)] * len(users))).any()


def test_without_repeats_only_what_is_new_to_a_user_counts(shop):
    fold = split_at_date(shop, 90 * DAY, 30)
    n_users, n_items = fold.train.matrix.shape
    is_new = fold.liked.toarray() > 0
    is_new[:n_users, :n_items] &= fold.train.matrix.toarray() == 0
    assert 0 < is_new.sum() < fold.liked.nnz
    assert np.array_equal(fold.without_repeats.liked.toarray() > 0, is_new)
