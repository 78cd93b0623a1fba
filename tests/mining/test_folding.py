"""Folding, against its definition."""

import numpy as np
import oracle
import pytest

import rulerec as rr
from rulerec.mining.folding import CLEAR_GAIN, fold


def keyed(table):
    frame = table.to_frame()
    return [(left, *right) for left, right in zip(frame["antecedents"], frame["consequents"], strict=True)]


@pytest.mark.parametrize("bounds", [{}, {"min_confidence": 0.7}, {"lengths": [3]}, {"right": [10]}], ids=str)
def test_a_rule_keeps_its_row_only_if_it_adds_something(bounds):
    table = rr.mine(oracle.random_baskets(1, 60), rr.Apriori(0.08)).rule_table.filter(**bounds)
    rules, under = keyed(table), fold(table)
    confidence = dict(zip(rules, table.measure("confidence"), strict=True))
    assert (under[under] == under).all()
    for position, (left, right) in enumerate(rules):
        row_left, row_right = rules[under[position]]
        assert row_left | {row_right} <= left | {right}
        if len(left) == 2:
            shorter = [confidence.get((frozenset([item]), right), 0) for item in left]
            assert (under[position] == position) == (confidence[left, right] / CLEAR_GAIN >= max(shorter))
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
