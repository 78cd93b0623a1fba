"""Tests rules against chance, and against the shorter rules that they contain."""

from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.rule_set import Transactions
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import adjusted, n_tests, p_values


class Shorter(NamedTuple):
    """Rules with one item dropped from the left side: the position of each one's whole rule, and its counts."""

    rows: Ints
    counts: Ints
    antecedent_counts: Ints


def shorter_rules(rules: RuleTable) -> Shorter:
    """Every rule that is left when a left side of several items loses one."""
    rows, places = np.nonzero((rules.antecedents >= 0) & (rules.lengths > 2)[:, None])
    with_right = rules.members[rows]
    with_right[np.arange(len(rows)), places] = -1
    left_only = with_right.copy()
    left_only[:, -1] = -1
    itemsets, which = distinct_rows(np.concatenate([with_right, left_only]))
    counts = rules.rule_set.count(itemsets)[which]
    return Shorter(rows, counts[: len(rows)], counts[len(rows) :])


def adjusted_p_values(rules: RuleTable, n_items: int, shorter: Shorter | None = None) -> Floats:
    """Each rule's p-value, corrected for all the rules that `n_items` items could have made.

    A longer rule is also tested within the transactions of each shorter one, and its worst result counts. So an
    item that merely rides along earns nothing (Webb 2007).
    """
    rows, counts, antecedent_counts = shorter or shorter_rules(rules)
    worst = rules.measure("p_value").copy()
    within_shorter = p_values(rules.counts[rows], rules.antecedent_counts[rows], counts, antecedent_counts)
    np.maximum.at(worst, rows, within_shorter)
    return adjusted_by_length(worst, rules.lengths, n_items)


def adjusted_by_length(chances: Floats, lengths: Ints, n_items: int) -> Floats:
    """The p-values of rules of these lengths, each corrected for all the rules of its length."""
    tests = np.array([n_tests(n_items, length) for length in range(lengths.max(initial=0) + 1)])
    return adjusted(chances, tests[lengths])


def with_p_adjusted(rules: RuleTable) -> RuleTable:
    """The rules with `p_adjusted`. They must be counted among all transactions, not among people chosen as alike."""
    if "p_adjusted" in rules.extras:
        return rules
    items, _ = rules.rule_set.source.item_counts()
    return rules.assign(p_adjusted=adjusted_p_values(rules, len(items)))


def lift_from_sizes(source: Transactions) -> float:
    """The average lift that two items have only because some baskets are larger than others.

    It is 1 where a basket's size is itself a matter of chance, and rises as the sizes spread further.
    """
    sizes = np.diff(source.indptr).astype(np.float64)
    if not sizes.any():
        return 1.0
    _, counts = source.item_counts()
    shares = counts / len(sizes)
    pairs_if_unrelated = shares.sum() ** 2 - (shares**2).sum()
    return float(np.mean(sizes * (sizes - 1)) / pairs_if_unrelated) if pairs_if_unrelated > 0 else 1.0
