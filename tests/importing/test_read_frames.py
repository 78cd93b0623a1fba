"""A DataFrame is read as its file would be, but its ids keep their types."""

import numpy as np
import pandas as pd
import pytest
from data.uploads import cells, read
from scipy import sparse

import rulerec as rr

from_frame = rr.Ratings.from_frame


@pytest.mark.parametrize(
    "columns",
    [
        {"user_id": [1, 1, 2], "item_id": [7, 8, 7], "Rating": [5, 1, 4]},
        {"user_id": [1, 1, 2], "item_id": [7, 8, 7], "stars": [5, 1, 4]},
        {"Customer ID": [1.0, None, 2.0], "SKU": ["tea ", "jam", "tea"], "Qty": [1, 2, 3]},
        {"user": ["ann", "bo"], "tea": [True, False], "jam": [True, True]},
        {"user": ["ann", "bo"], "Alien": [5, None], "Jaws": [1, 2.5], "Up": [None, 3]},
        {"Item 1": ["tea", "rice"], "Item 2": ["jam", None]},
    ],
)
def test_a_frame_gives_what_its_file_gives(columns):
    frame = pd.DataFrame(columns)
    frame.index += 1
    ours, filed = from_frame(frame), read(frame.to_csv(index=False))
    assert (cells(ours), ours.is_like.tolist()) == (cells(filed), filed.is_like.tolist())


def test_ids_keep_their_types_in_every_shape():
    long = pd.DataFrame({"user_id": [1, 1, 2, 2], "item_id": [7, 8, 7, 9], "rating": [5, 1, 4, 2]})
    for frame in (
        long,
        long.set_index(["user_id", "item_id"]),
        long.pivot(index="user_id", columns="item_id", values="rating"),
        pd.DataFrame({"user_id": [1, 2], "item_id": [[7, 8], np.array([7, 9])]}),
    ):
        ratings = from_frame(frame)
        assert (list(ratings.user_ids), list(ratings.item_ids), ratings.n_ratings) == ([1, 2], [7, 8, 9], 4)


def test_an_unused_column_without_a_name_goes_by_its_own_number():
    frame = pd.DataFrame({"user_id": [1, 2], "item_id": ["a", "b"]}, index=["x", "y"])
    assert "Not used: 'column 1'." in str(from_frame(frame).summary)


def test_the_plain_names_are_never_asked_about():
    users = ["Guest"] * 30 + ["NULL", " ann", "Total"]
    frame = pd.DataFrame({"user_id": users, "item_id": [f"a|{n}" for n in range(33)], "timestamp": 30_000})
    for more in (
        {"rating": [0] * 20 + [99] * 12 + [500]},
        {"quantity": 1.125, "price": 2, "order_id": range(33)},
    ):
        ratings = from_frame(frame.assign(**more))
        assert (set(ratings.user_ids), ratings.n_ratings, ratings.time_span) == (
            set(users),
            33,
            (30_000, 30_000),
        )


def test_a_frame_takes_the_options_and_can_be_asked_about():
    frame = pd.DataFrame({"who": ["ann", "bo"], "item": ["tea", "jam"], "liking": [5, 1]})
    with pytest.raises(rr.AmbiguousFileError, match="rating='liking'"):
        from_frame(frame, user="who")
    assert cells(from_frame(frame, user="who", rating="liking")) == {("ann", "tea"): 5, ("bo", "jam"): 1}


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.csc_matrix])
def test_an_array_has_no_entry_where_it_is_zero(kind):
    assert cells(from_frame(kind([[True, False], [True, True]]))) == {
        ("0", "0"): 1,
        ("1", "0"): 1,
        ("1", "1"): 1,
    }


def test_a_tuple_is_one_id_under_the_plain_names_and_a_basket_elsewhere():
    pairs = [("shirt", "M"), ("shirt", "L")]
    assert set(from_frame(pd.DataFrame({"user_id": [0, 1], "item_id": pairs})).item_ids) == set(pairs)
    assert set(from_frame(pd.DataFrame({"order": [0, 1], "items": pairs})).item_ids) == {"shirt", "M", "L"}
