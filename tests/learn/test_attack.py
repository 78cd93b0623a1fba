import numpy as np
import pytest

import rulerec as rr
from rulerec.learn import examples
from rulerec.learn.attack import DISGUISES, describe_push, push, with_fakes
from rulerec.learn.grid import Grid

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
    assert "40%" in describe_push(result)


def test_no_fakes_move_nothing():
    result = push({"NRR": rr.NRR(), "kNN": rr.UserKNN()}, SHOP, "c", 0)
    assert result["before"].equals(result["after"]) and describe_push(result).startswith("No method")


def test_an_item_that_everyone_has_rated_cannot_be_pushed():
    with pytest.raises(rr.DataError, match="Everyone has rated"):
        push({"Popular": rr.Popular()}, Grid.from_baskets("a,b\na").ratings, "a", 1)
