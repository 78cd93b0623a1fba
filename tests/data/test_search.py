import pandas as pd
import pytest

import rulerec as rr
from rulerec.data.lookup import find_items, find_users
from rulerec.data.taste import Tastes


@pytest.fixture(scope="module")
def movies():
    return rr.load_sample("movies")


def titles(ratings, query, limit=6):
    return ratings.titles[find_items(ratings, query, limit)].tolist()


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("wall-e", "WALL·E (2008)"),
        ("walle", "WALL·E (2008)"),
        ("schindlers list", "Schindler's List (1993)"),
        ("Schindler’s", "Schindler's List (1993)"),
        ("spiderman", "Spider-Man (2002)"),
        ("bat man begins", "Batman Begins (2005)"),
        ("300", "300 (2007)"),
        ("matrix, the", "The Matrix (1999)"),
        ("  ALIEN ", "Alien (1979)"),
        ("lilo and stitch", "Lilo & Stitch (2002)"),
        ("shawshank redemtion", "The Shawshank Redemption (1994)"),
        ("318", "The Shawshank Redemption (1994)"),
    ],
)
def test_the_film_that_was_meant_comes_first(movies, query, title):
    assert titles(movies, query)[0] == title


def test_an_id_follows_the_title_that_looks_like_it(movies):
    assert titles(movies, "300")[1] == movies.label(300)


@pytest.mark.parametrize("query", ["", "  ", "***", "(", "\\", "qqqqzzzz", ",,,", "x" * 10_000])
def test_nonsense_finds_nothing(movies, query):
    assert titles(movies, query) == []
    assert len(find_users(movies, query, 6)) == 0


@pytest.fixture(scope="module")
def shop():
    baskets = {
        "ann@x.org": ["butter", "yogurt"],
        "bob": ["butter", "Crème fraîche"],
        "300": ["yogurt", "butter milk", "salt, coarse"],
        "3000": ["緑茶", "salt"],
    }
    rows = [(user, item) for user, items in baskets.items() for item in items]
    return rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))


def test_a_list_finds_each_item_unless_it_is_a_name(shop):
    assert titles(shop, "butter, yogurt") == ["butter", "yogurt", "butter milk"]
    assert titles(shop, "salt, coarse") == ["salt, coarse"]
    assert (titles(shop, "creme"), titles(shop, "緑")) == (["Crème fraîche"], ["緑茶"])


@pytest.mark.parametrize(
    ("query", "users"),
    [
        ("User 300", ["300", "3000"]),
        ("ANN@", ["ann@x.org"]),
        ("butter, yogurt", ["ann@x.org", "300"]),
        ("fraiche", ["bob"]),
    ],
)
def test_users_are_found_by_id_or_by_what_they_like(shop, query, users):
    assert shop.user_ids[find_users(shop, query, 6)].tolist() == users


def test_a_genre_finds_its_fans(movies):
    tastes = Tastes.of(movies)
    for user in find_users(movies, "horror", 3):
        assert "Horror" in tastes.portrait(movies.profile_at(user)).kinds
