"""The three similarities and the choice of neighbors, against exact fractions."""

import numpy as np
import oracle
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core.ranking import top_positive
from rulerec.models.neighbors.search import NeighborSearch

SIMILARITIES = ("pearson", "corated", "cosine")
SCALES = {
    "stars": (1, 2, 3, 4, 5),
    "tenths": (0.1, 0.2, 0.7),
    "purchases": (1,),
    "thumbs": (0, 1),
    "signed": (-10, -2.5, 0, 4, 9),
    "plays": (1, 3, 250, 1_000_000),
}


def neighbors(ratings, who, k=100, measure="pearson", min_overlap=3):
    profile = who if isinstance(who, rr.Profile) else ratings.profile(who)
    return NeighborSearch(ratings, measure, min_overlap).to_frame(profile, k)


def assert_same(frame, expected):
    assert frame["user_id"].tolist() == [user for user, _, _ in expected]
    assert frame["similarity"].tolist() == pytest.approx([value for _, value, _ in expected], abs=1e-11)
    assert frame["overlap"].tolist() == [overlap for _, _, overlap in expected]


def nearest(people, person, k):
    """By brute force. The overlap is of rated items, also where the measure looks at likes alone."""
    return [
        (user, value, len(person[0].keys() & people.table[user].keys()))
        for user, value, _ in people.neighbors(person, k)
    ]


@pytest.mark.parametrize("measure", SIMILARITIES)
@pytest.mark.parametrize("scale", SCALES)
def test_neighbors_equal_brute_force(measure, scale):
    table = oracle.random_table(1, 130, scale=SCALES[scale])
    ratings, people = oracle.as_ratings(table), oracle.People(table, measure)
    for user in range(1, 131, 13):
        for k in (1, 7, 120):
            assert_same(neighbors(ratings, user, k, measure), nearest(people, people.person(user), k))


@pytest.mark.parametrize("measure", SIMILARITIES)
def test_edited_users_and_visitors_get_new_neighbors(measure):
    table = oracle.random_table(2, 40)
    ratings, people = oracle.as_ratings(table), oracle.People(table, measure)
    for user in (3, 4, 5):
        first = min(table[user])
        row = {item: value for item, value in table[user].items() if item != first} | {13: 2.37}
        edited = row, oracle.likes(row, oracle.mean(table[user])), user
        profile = ratings.profile(user).without(first).rate(13, 2.37)
        assert_same(neighbors(ratings, profile, 40, measure), nearest(people, edited, 40))
    for row in ({5: 5, 6: 1, 8: 4, 9: 3}, {5: -4, 7: -1}):
        visitor = ratings.profile()
        for item, value in row.items():
            visitor = visitor.rate(item, value)
        person = row, oracle.likes(row, oracle.mean(row)), None
        assert_same(neighbors(ratings, visitor, 40, measure), nearest(people, person, 40))
    assert neighbors(ratings, ratings.profile(), 40, measure).empty


def test_pearson_is_the_correlation_of_the_zero_filled_matrix():
    ratings = rr.load_sample("movies")
    expected = np.corrcoef(ratings.matrix.toarray())
    np.fill_diagonal(expected, 0)
    search = NeighborSearch(ratings)
    for user in range(0, ratings.n_users, 7):
        users, similarities = search.nearest(user, 50)
        np.testing.assert_allclose(similarities, np.sort(expected[user])[::-1][:50], atol=1e-12)
        np.testing.assert_allclose(similarities, expected[user, users], atol=1e-12)


def test_purchases_have_neighbors_despite_no_variance():
    baskets = {"u": "abc", "v": "abcd", "w": "de", "everything": "abcde"}
    ratings = oracle.as_ratings({user: dict.fromkeys(items, 1) for user, items in baskets.items()})
    assert_same(neighbors(ratings, "u"), [("v", 6**0.5 / 4, 3)])
    assert neighbors(ratings, "everything").empty
    assert neighbors(ratings, "u", measure="corated").empty


def test_two_common_items_are_no_perfect_match():
    table = {"T": [5, 4, 2, 1], "V": [2, 1], "W": [5, 4, 1, 2]}
    ratings = oracle.as_ratings({user: dict(enumerate(values)) for user, values in table.items()})
    assert_same(neighbors(ratings, "T", measure="corated"), [("W", 0.9, 4)])
    assert neighbors(ratings, "T", measure="corated", min_overlap=2)["user_id"].tolist() == ["V", "W"]


@pytest.mark.parametrize("form", [int, str, "user{}".format])
def test_ties_go_by_id_in_natural_order(form):
    rows = [(form(user), item) for user in (100, 10, 1, 9, 2) for item in "ab"] + [(form(50), "c")]
    ratings = rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))
    assert neighbors(ratings, form(1), 3)["user_id"].tolist() == [form(2), form(9), form(10)]


@pytest.mark.parametrize("size", [0, 1, 5, 300, 5000])
def test_top_positive_equals_a_stable_sort(size):
    rng = np.random.default_rng(size)
    for values in (
        rng.normal(size=size),
        rng.integers(-1, 4, size) / 7 + rng.normal(0, 1e-16, size),
        np.arange(size, dtype=float),
        np.ones(size),
        np.zeros(size),
        rng.random(size) ** 20 * 1e6,
    ):
        rounded = np.rint(values * 1e12)
        order = np.argsort(-rounded, kind="stable")
        for k in (0, 1, 10, 100, 10**12):
            assert top_positive(values, k).tolist() == order[rounded[order] > 0][:k].tolist()
