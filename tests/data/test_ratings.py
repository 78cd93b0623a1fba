"""The like rule, ids and profiles."""

import pickle

import numpy as np
import oracle
import pandas as pd
import pytest

import rulerec as rr


def from_rows(rows, items=None, **options):
    columns = ["user_id", "item_id", "rating", "timestamp"][: len(rows[0])]
    return rr.Ratings.from_frame(pd.DataFrame(rows, columns=columns), items, **options)


@pytest.mark.parametrize("scale", [(1, 2, 3, 4, 5), (0.1, 0.2, 0.3), (-1.1, 0, 1.1), (0, 1), (1,), (0, 5)])
def test_likes_equal_exact_fractions(scale):
    table = oracle.random_table(0, 200, n_items=6, scale=scale)
    ratings, expected = oracle.as_ratings(table), oracle.People(table).likes
    assert {user: set(ratings.profile(user).likes) for user in table} == expected
    frame = ratings.to_frame()
    assert frame["liked"].tolist() == [item in expected[user] for user, item in frame.iloc[:, :2].to_numpy()]
    assert (ratings.n_users, ratings.n_ratings) == (200, sum(map(len, table.values())))
    assert ratings.like_counts.sum() == ratings.likes.nnz == sum(map(len, expected.values()))


def test_the_like_rule_by_kind_of_data():
    constant = from_rows([(1, item, 0.1) for item in "abc"])
    assert constant.profile(1).likes == ["a", "b", "c"]
    assert from_rows([(1, "a"), (1, "b")]).profile(1).likes == ["a", "b"]
    assert from_rows([(1, "a", 0), (2, "a", 1)]).profile(1).likes == []
    fixed = from_rows([(1, "a", 5), (1, "b", 4), (2, "a", 3)], like_threshold=4)
    assert (fixed.profile(1).likes, fixed.profile(2).likes) == (["a", "b"], [])


def test_like_dislike_and_unknown_stay_distinct():
    ratings = from_rows([(1, "b", 1), (2, "b", 0), (3, "b", None), (3, "a", 1)])
    assert ratings.profile(2).to_frame()[["item_id", "liked"]].to_numpy().tolist() == [["b", False]]
    assert ratings.profile(3).to_frame()["item_id"].tolist() == ["a"]


def test_the_latest_of_two_ratings_stands_and_the_merge_is_reported():
    by_row, by_time = from_rows([(1, "a", 5), (1, "a", 2)]), from_rows([(1, "a", 5, 20), (1, "a", 2, 10)])
    assert (by_row.to_frame()["rating"].tolist(), by_time.to_frame()["rating"].tolist()) == ([2], [5])
    assert len(by_row.summary.merged) == len(by_time.summary.merged) == 1


def test_ids_keep_their_form():
    ratings = from_rows([("NA", "007"), ("10", "7"), ("9", "07")])
    assert ratings.user_ids.tolist() == ["9", "10", "NA"]
    assert sorted(ratings.item_ids) == ["007", "07", "7"]
    assert ratings.profile(10).likes == ["7"]
    with_blank = from_rows([(17850, "a"), (None, "a")])
    assert [str(user) for user in with_blank.user_ids] == ["17850"]


def test_an_unknown_id_is_an_error_that_says_so():
    ratings = from_rows([("1", "a"), ("2", "a")])
    assert ratings.profile(1).user_id == "1"
    with pytest.raises(rr.UnknownUserError, match="no user 99"):
        ratings.profile(99)
    with pytest.raises(rr.UnknownItemError, match="no item 'z'"):
        ratings.profile(1).rate("z", 1)


def test_titles_fall_back_to_ids_and_labels_tell_them_apart():
    items = pd.DataFrame({"item_id": ["1", "2", "3", "8"], "title": ["Hamlet", "Hamlet", None, "Unrated"]})
    ratings = from_rows([(1, item) for item in (1, 2, 3, 4)], items)
    assert ratings.titles.tolist() == ["Hamlet", "Hamlet", "3", "4"]
    assert ratings.labels.tolist() == ["Hamlet [1]", "Hamlet [2]", "3", "4"]


def test_all_rows_of_an_item_count_in_its_attributes():
    rows = [(1, "Alien", "Horror", 1979), (1, "Alien (1979)", "Sci-Fi", 1979), (1, None, "Horror", None)]
    items = pd.DataFrame([*rows, (2, "Up", "Comedy", 2009)], columns=["item_id", "title", "genre", "year"])
    table = from_rows([(1, 1), (1, 2)], items).items
    assert table.to_numpy().tolist() == [["Alien (1979)", "Horror|Sci-Fi", 1979], ["Up", "Comedy", 2009]]


def test_one_edit_changes_one_like():
    ratings = from_rows([(1, "a", 5), (1, "b", 3), (1, "c", 2), (2, "d", 4)])
    stored = ratings.profile(1)
    assert stored.without("a").likes == []
    assert stored.rate("d", 100).likes == ["a", "d"]
    assert stored.rate("a", 1).like("c").likes == ["c"]
    assert stored.likes == ratings.profile(1).likes == ["a"]


def test_an_item_taken_back_stays_seen():
    ratings = from_rows([(1, "a", 5), (1, "b", 3), (2, "c", 4)])
    edited = ratings.profile(1).without("a")
    assert ratings.item_ids[edited.seen].tolist() == ["a", "b"]
    assert len({edited.key, ratings.profile(1).key, edited.rate("a", 4).key}) == 3
    assert edited.without("c").key == edited.key  # an unrated item has no rating to take back


def test_a_visitor_is_judged_by_their_own_mean():
    visitor = from_rows([(1, "a", 5), (1, "b", 1)]).profile()
    assert (visitor.user_id, visitor.likes) == (None, [])
    assert visitor.rate("a", 2).likes == ["a"]
    assert visitor.rate("a", 2).rate("b", 3).likes == ["b"]


def test_a_subset_keeps_the_axes_and_takes_its_own_means():
    ratings = from_rows([(1, "a", 5), (1, "b", 3), (1, "c", 2), (2, "a", 4)])
    part = ratings.subset(np.array([False, True, True, False]))
    assert (part.n_users, part.n_items, part.n_ratings) == (2, 3, 2)
    assert (part.profile(1).likes, part.profile(2).likes) == (["b"], [])


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: rr.Ratings.from_frame(pd.DataFrame({"who": [1]})), "user and item"),
        (lambda: rr.Ratings.from_frame(pd.DataFrame(columns=["user_id", "item_id"])), "no rows"),
        (lambda: from_rows([(1, "a", "tasty")]), "'tasty'"),
        (lambda: from_rows([(1, "a", np.inf)]), "finite"),
        (lambda: from_rows([(1, "a", 4)], like_threshold="high"), "like_threshold"),
        (lambda: from_rows([(1, "a", 4)], pd.DataFrame({"title": ["A"]})), "item_id"),
        (lambda: from_rows([(1, "a", 4)]).profile(1).rate("a", np.nan), "finite"),
    ],
)
def test_bad_input_is_named(call, named):
    with pytest.raises(rr.RulerecError, match=named):
        call()


def test_what_is_cached_does_not_travel_with_the_data():
    toy = rr.load_sample("toy")
    bare = pickle.dumps(toy)
    assert toy.fans.nnz == pickle.loads(bare).fans.nnz
    assert pickle.dumps(toy) == bare
