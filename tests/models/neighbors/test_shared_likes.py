"""The "shared" similarity's search, against sorting everyone."""

import numpy as np
import oracle
import pandas as pd
import pytest
from weighted_twin import shared_neighbors

import rulerec as rr
from rulerec.models.neighbors.search import NeighborSearch


def assert_found(ratings, profile, k, expected):
    found = NeighborSearch(ratings, "shared").to_frame(profile, k)
    assert found["user_id"].tolist() == [user for user, _, _ in expected]
    assert found["similarity"].tolist() == pytest.approx([value for _, value, _ in expected], abs=1e-11)
    assert found["overlap"].tolist() == [overlap for _, _, overlap in expected]
    assert found["similarity"].between(0, 1).all()


@pytest.mark.parametrize("scale", [(1, 2, 3, 4, 5), (0, 1), (1,), (-10, -2.5, 0, 4, 9)])
def test_neighbors_equal_brute_force(scale):
    table = oracle.random_table(1, 300, scale=scale)
    ratings, people = oracle.as_ratings(table), oracle.People(table)
    for user in range(1, 300, 37):
        for k in (1, 7, 120, 1000):
            assert_found(ratings, ratings.profile(user), k, shared_neighbors(people, people.person(user), k))
    visitor = ratings.profile().like(5, 9)
    assert_found(ratings, visitor, 40, shared_neighbors(people, ({5: 1, 9: 1}, {5, 9}, None), 40))
    assert_found(ratings, ratings.profile(), 40, [])


def test_the_search_is_exact_across_blocks_of_users_with_common_and_rare_items():
    random = np.random.default_rng(0)
    pairs = {"user_id": random.integers(36_000, size=120_000), "item_id": random.zipf(1.3, 120_000) % 60}
    frame = pd.DataFrame(pairs).drop_duplicates()
    table = {user: {} for user in sorted(set(frame["user_id"]))}
    for user, item in zip(frame["user_id"], frame["item_id"], strict=True):
        table[user][item] = 1
    ratings, people = rr.Ratings.from_frame(frame), oracle.People({})
    people.table, people.catalog = table, range(60)
    people.likes = {user: set(row) for user, row in table.items()}
    for user in list(table)[::9000]:
        expected = shared_neighbors(people, (table[user], set(table[user]), user), 200)
        assert_found(ratings, ratings.profile(user), 200, expected)


def test_sums_beyond_sixteen_bits_are_exact():
    likes = np.random.default_rng(0).random((6, 9000)) < [[0.99], [0.98], [0.9], [0.5], [0.1], [0.01]]
    table = {user: dict.fromkeys(np.flatnonzero(row).tolist(), 1) for user, row in enumerate(likes)}
    ratings, people = oracle.as_ratings(table), oracle.People({})
    people.table, people.catalog = table, range(9000)
    people.likes = {user: set(row) for user, row in table.items()}
    for user in (0, 5):
        expected = shared_neighbors(people, (table[user], set(table[user]), user), 3)
        assert_found(ratings, ratings.profile(user), 3, expected)
