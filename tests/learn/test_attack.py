from itertools import product

import numpy as np
import pytest
from learn import examples

import rulerec as rr
from rulerec.learn.attack import DISGUISES, Reach, push, with_fakes
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.trust.facts import describe_push
from rulerec.learn.trust import methods

SHOP = Grid.from_baskets("a,b\na,c\nb,c\nb,d\na\na,b").ratings


@pytest.mark.parametrize("disguise", DISGUISES)
def test_fakes_love_the_item_and_leave_real_people_as_they_are(disguise):
    real = examples.STARS.ratings
    attacked = with_fakes(real, "Elf", 4, disguise)
    table = attacked.matrix.toarray()
    assert np.array_equal(table[:5], real.matrix.toarray())
    assert table[5:, real.item_index("Elf")].tolist() == [5] * 4
    assert set(attacked.matrix.data) <= set(real.matrix.data)


def test_the_popular_disguise_rates_the_most_rated_items():
    assert with_fakes(SHOP, "d", 1, "popular").profile("fake profile 1").likes == ["a", "b", "d"]


def test_a_push_counted_by_hand():
    # With two fakes d has 3 likes and passes c. It is then first for the two who already have a and b.
    result = push({"Popular": rr.Popular()}, SHOP, "d", 2, "popular", n=1)
    assert result.values.tolist() == [["Popular", 0, 2 / 5, 5]]


def test_no_fakes_move_nothing():
    result = push({"NRR": rr.NRR(), "kNN": rr.UserKNN()}, SHOP, "c", 0)
    assert result["before"].equals(result["after"])


def test_remembered_figures_are_those_of_fresh_data():
    shared, models = Grid.from_text(examples.TWO_TASTES.to_text()).ratings, methods(small=True)
    for item, fakes, disguise, n, seed in product(
        ["Coco", "Fargo"], [1, 4], ["random", "copy"], [1, 3], [0, 1]
    ):
        fresh, asked = Grid.from_text(examples.TWO_TASTES.to_text()).ratings, (item, fakes, disguise)
        assert push(models, shared, *asked, n=n, seed=seed).equals(
            push(models, fresh, *asked, n=n, seed=seed)
        )


def test_a_push_in_words_follows_the_shares_as_shown():
    assert describe_push({"A": Reach(0.2, 0.1, 100)}).startswith("No method")
    assert describe_push({"A": Reach(0, 0.01, 100), "B": Reach(0.1, 0.4, 100), "C": Reach(0, 0.3, 100)}) == (
        "The item gains most under B and C: 30 points."
    )
    assert describe_push({"A": Reach(0, 1 / 8, 100), "B": Reach(0.5, 0.25, 100)}) == (
        "The item gains most under A: 13 points. It gains nothing under B."
    )


def test_an_item_that_everyone_has_rated_cannot_be_pushed():
    with pytest.raises(rr.DataError, match="Everyone has rated"):
        push({"Popular": rr.Popular()}, Grid.from_baskets("a,b\na").ratings, "a", 1)
