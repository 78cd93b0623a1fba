from itertools import combinations

import numpy as np
import pytest
from learn import examples
from scipy.stats import hypergeom

import rulerec as rr
from rulerec.learn.lessons.chance import facts as chance
from rulerec.learn.lessons.chance.pairs import Pair, Pairs


def test_a_shuffle_keeps_every_items_count_and_follows_its_seed():
    tables = [chance.shuffled(examples.PARTY, seed) for seed in (1, 1, 2)]
    assert tables[0] == tables[1] != tables[2]
    assert np.array_equal(tables[2].ratings.like_counts, examples.PARTY.ratings.like_counts)


def test_each_pair_stands_once_by_its_lift():
    grid = chance.shuffled(examples.PARTY, 5)
    holders = {item: set(grid.holders([item])) for item in grid.items}
    expected = {
        frozenset([x, y]): len(holders[x] & holders[y]) * 12 / (len(holders[x]) * len(holders[y]))
        for x, y in combinations(grid.items, 2)
        if len(holders[x] & holders[y]) >= 2
    }
    pairs = Pairs.of(grid.ratings).by_lift()
    assert {pair.items: pair.lift for pair in pairs} == pytest.approx(expected)
    assert [pair.lift for pair in pairs] == pytest.approx(sorted(expected.values(), reverse=True))


@pytest.mark.parametrize("counts", [(3, 3, 3, 12), (7, 9, 8, 12), (2, 5, 2, 5)])
def test_the_chances_are_those_of_all_shuffles(counts):
    both, left, right, size = counts
    shared = [len(set(rows) & set(range(right))) for rows in combinations(range(size), left)]
    pair = Pair("A", "B", *counts)
    assert pair.chances == pytest.approx({count: shared.count(count) / len(shared) for count in set(shared)})
    assert pair.p == pytest.approx(hypergeom.sf(both - 1, size, left, right))


def test_the_highest_lift_is_not_the_real_rule():
    pairs = Pairs.of(examples.PARTY.ratings)
    assert str(pairs.by_lift(1)[0]) == "Figs ⇒ Olives"
    assert list(map(str, pairs.by_lower_bound(5))) == ["Chips ⇒ Salsa"]
    real = rr.find_rules(examples.PARTY.ratings).query("p_adjusted <= 0.05")
    assert set(real["antecedents"]) == {frozenset(["Chips"]), frozenset(["Salsa"])}
    alarms = chance.false_alarms(examples.PARTY)
    assert alarms.corrected <= 0.05 * chance.N_SHUFFLES < alarms.plain


def test_size_explains_the_big_baskets_rule():
    ratings = examples.BIG_BASKETS.ratings
    groups = chance.by_basket_size(
        ratings, "Candles", "Soap", chance.small_and_big(ratings, "Candles", "Soap")
    )
    assert [pair.counts for pair in groups.values()] == [(4, 5, 5, 12), (0, 0, 0, 6), (4, 5, 5, 6)]
    assert chance.describe_sizes(groups) == (
        "Candles ⇒ Soap passes the test: p is 0.045. Among baskets of like size, its lift is 0.96. "
        "Size alone predicts 4 baskets with both; the count is 4."
    )
