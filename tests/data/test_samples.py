"""The samples hold what their documentation says."""

import pytest

import rulerec as rr
from rulerec.core.home import SAMPLES_FOLDER


def test_movies():
    movies = rr.load_sample("movies")
    assert (movies.n_users, movies.n_items, movies.n_ratings) == (671, 9066, 100_004)
    assert movies.label(318) == "The Shawshank Redemption (1994)"
    assert {"year", "genres"} <= set(movies.items)
    assert sum(title.startswith("Untitled movie") for title in movies.titles) == 5
    assert len(set(movies.titles)) < len(set(movies.labels)) == movies.n_items


def test_supermarket():
    shop = rr.load_sample("supermarket")
    assert (shop.n_users, shop.by_order().n_users, shop.words.liked) == (2467, 140_879, "bought")
    assert {"Milk", "Bananas", "Ice cream, premium"} <= set(shop.titles)
    assert shop.items["title"].is_unique
    assert not shop.items["title"].str.contains("gasoline|coupon", case=False).any()
    assert shop.items["department"][shop.titles == "Bananas"].tolist() == ["Produce"]
    assert shop.before("2017-01-02").spend.sum() < shop.spend.sum() / 200
    assert sum(file.stat().st_size for file in SAMPLES_FOLDER.glob("supermarket*")) < 5_000_000


def test_shop():
    shop = rr.load_sample("shop")
    assert (shop.kind, shop.n_users, shop.likes.nnz) == ("likes", 1200, shop.n_ratings)
    assert {"Milk", "Caviar", "Gruyère"} <= set(shop.titles)


def test_toy():
    toy = rr.load_sample("toy")
    rows = [["."] * 8 for _ in range(6)]
    for user, item, rating, _ in toy.to_frame().itertuples(index=False):
        rows[int(user[-1]) - 1][int(item[-1]) - 1] = f"{rating:g}"
    assert " ".join(map("".join, rows)) == "1010.... 1010.1.. 1010.1.. 1011...1 10110..1 11111.11"


def test_an_unknown_sample_lists_the_others():
    with pytest.raises(rr.SettingError, match="'movies', 'supermarket', 'shop', 'toy'"):
        rr.load_sample("books")
