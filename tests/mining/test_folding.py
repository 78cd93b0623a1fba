"""Folding, against its definition."""

import numpy as np
import oracle
import pytest
from scipy import stats

import rulerec as rr
from rulerec.mining.folding import fold


def keyed(table):
    frame = table.to_frame()
    return [(left, *right) for left, right in zip(frame["antecedents"], frame["consequents"], strict=True)]


def beats(longer, shorter):
    (both, left), (all_both, all_left) = longer, shorter
    return (
        both / left >= 1.1 * all_both / all_left
        and stats.hypergeom.sf(both - 1, all_left, all_both, left) <= 0.001
    )


@pytest.mark.parametrize("bounds", [{}, {"min_confidence": 0.7}, {"lengths": [3]}, {"right": [10]}], ids=str)
def test_a_rule_keeps_its_row_only_if_it_adds_something(bounds):
    table = rr.mine(
        oracle.random_baskets(1, 60) + 12 * [{5, 6, 20}, {5, 21}, {6, 21}], rr.Apriori(0.08)
    ).rule_table.filter(**bounds)
    rules, under = keyed(table), fold(table)
    confidence = dict(zip(rules, table.measure("confidence"), strict=True))
    counts = dict(zip(rules, zip(table.counts, table.antecedent_counts, strict=True), strict=True))
    assert (under[under] == under).all()
    for position, (left, right) in enumerate(rules):
        row_left, row_right = rules[under[position]]
        assert row_left | {row_right} <= left | {right}
        if len(left) == 2:
            shorter = [counts.get((frozenset([item]), right)) for item in left]
            gains = all(beats(counts[left, right], other) for other in shorter if other)
            assert (under[position] == position) == gains
        elif (frozenset([right]), *left) in confidence:
            reverse = frozenset([right]), *left
            assert under[position] == under[rules.index(reverse)]
            assert confidence[row_left, row_right] == max(confidence[left, right], confidence[reverse])
        else:
            assert under[position] == position


def test_long_rules_fold_all_the_way_down():
    table = rr.mine(3 * [list("abcde")] + [["z"]], rr.Apriori(0.5), None).rule_table
    assert table.lengths[np.unique(fold(table))].tolist() == 10 * [2]
    assert len(fold(table.take(slice(0)))) == 0
