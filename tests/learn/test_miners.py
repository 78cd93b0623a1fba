"""The lessons' FP-growth and Eclat find what the library's miner finds."""

from random import Random

import pytest
from learn import examples

import rulerec as rr
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.faster.eclat import EclatRun
from rulerec.learn.lessons.faster.facts import Work, work_of_miners
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun


def random_table(seed):
    rng = Random(seed)
    users, items = [f"U{n}" for n in range(rng.randint(2, 14))], "ABCDEFGHIJ"[: rng.randint(2, 8)]
    share = rng.uniform(0.2, 0.9)
    values = {(user, item): 1.0 for user in users for item in items if rng.random() < share}
    return Grid.of(users, items, values | {("U0", "A"): 1.0}), rng.randint(1, 20) / 20


@pytest.mark.parametrize("seed", range(40))
def test_both_find_the_miners_itemsets_and_counts(seed):
    grid, support = random_table(seed)
    mined = rr.mine(grid.ratings, rr.Apriori(support), None).to_frame()
    expected = dict(zip(mined["itemsets"], mined["count"], strict=True))
    assert FPGrowthRun(grid, support).found() == expected
    assert EclatRun(grid, support).found() == expected
    assert {work.frequent for work in work_of_miners(grid, support)} == {len(expected)}


def test_basket_by_basket_ends_in_the_whole_tree():
    run = FPGrowthRun(examples.BREAKFASTS, 0.3)
    assert run.order == ["Bread", "Cheese", "Milk", "Jam"]
    assert run.insertions[-1].tree == run.tree
    assert (len(run.tree), run.tree["Bread", "Cheese"]) == (9, 4)


def test_the_work_counted_by_hand():
    # Five items, six pairs of the four frequent ones, and the one triple that is not pruned.
    apriori, _, eclat = work_of_miners(examples.BREAKFASTS, 0.3)
    assert apriori == Work("Apriori", 3, 5 + 6 + 1, (6 + 1) * 8, "basket checks", 9)
    assert eclat == Work("Eclat", 1, 5 + 6 + 1, 6 + 1, "intersections", 9)
