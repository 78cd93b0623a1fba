from itertools import combinations

import numpy as np
import pytest
from learn import examples
from scipy.stats import binom

import rulerec as rr
from rulerec.learn.lessons.chance import facts

BASKETS = facts.baskets_of(examples.BIG_BASKETS)


def test_a_swap_keeps_every_size_and_count_and_follows_its_seed():
    first, again, other = (BASKETS.swapped(seed).likes.toarray() for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    for axis in (0, 1):
        assert np.array_equal(other.sum(axis), BASKETS.likes.sum(axis))


def test_each_pair_stands_once_by_its_lift():
    holders = {item: set(examples.BIG_BASKETS.holders([item])) for item in BASKETS.names}
    expected = {
        frozenset([x, y]): len(holders[x] & holders[y]) * 14 / (len(holders[x]) * len(holders[y]))
        for x, y in combinations(holders, 2)
        if len(holders[x] & holders[y]) >= 2
    }
    lifts = {frozenset(rule.items): rule.counts.lift for rule in BASKETS.by_lift(99)}
    assert lifts == pytest.approx(expected)
    assert list(lifts.values()) == pytest.approx(sorted(expected.values(), reverse=True))


def test_the_bars_and_the_sizes_add_up_to_the_test():
    for rule in BASKETS.by_lift(99):
        counts, groups = rule.counts, BASKETS.by_size(rule).values()
        assert [sum(group[field] for group in groups) for field in range(5)] == pytest.approx(counts[:5])
        chances = list(facts.chances(counts).values())
        assert chances == pytest.approx(
            binom.pmf(range(counts.left + 1), counts.left, counts.expected / counts.left)
        )
        assert sum(chances[counts.both :]) == pytest.approx(rule.p)


def test_size_explains_candles_and_soap_but_not_chips_and_salsa():
    candles, chips = BASKETS.rule("Candles", "Soap").counts, BASKETS.rule("Chips", "Salsa").counts
    assert candles.lift > 2 and chips.lift > 2
    assert candles.excess == pytest.approx(1, abs=0.05) and chips.excess > 3


def test_the_lesson_and_the_product_find_the_same_solid_rule():
    assert [str(rule) for rule in BASKETS.by_test(99) if rule.counts.verdict == "solid"] == ["Chips ⇒ Salsa"]
    assert str(BASKETS.by_lift(1)[0]) != "Chips ⇒ Salsa"
    solid = rr.find_rules(examples.BIG_BASKETS.ratings).query("p_adjusted <= 0.05")
    assert set(solid["antecedents"]) == {frozenset(["Chips"]), frozenset(["Salsa"])}
    assert solid["p_adjusted"].tolist() == pytest.approx([BASKETS.rule("Chips", "Salsa").p_adjusted] * 2)
