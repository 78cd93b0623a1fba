"""Which rules can share a row: a pair's two directions, and longer rules that add nothing to a shorter one."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.mining.rules import RuleTable

# One more item on the left must multiply the confidence by this much to add something.
CLEAR_GAIN = 1.1


def fold(rules: RuleTable) -> Ints:
    """For each rule, the position of the rule whose row it shares: its own, if it needs one.

    Of A ⇒ B and B ⇒ A, the more confident has the row. A longer rule goes under the most confident of the shorter
    ones among `rules` with the same right side, unless it gains clearly on that.

    Examples
    --------
    >>> table = rr.mine(3 * [["tea", "jam", "milk"]] + [["soap"]], rr.Apriori(0.5)).rule_table
    >>> len(table), len(set(fold(table)))
    (9, 3)
    """
    # A rule's key is the sum of random numbers for its items, so that dropping an item is a subtraction. Two of
    # a million rules share a key of 64 bits once in thirty million tables.
    on_left, on_right = np.random.default_rng(0).integers(
        2**64, size=(2, len(rules.names.ids) + 1), dtype=np.uint64
    )
    on_left[-1] = 0  # for the padding
    keys = sum((on_left[ranks] for ranks in rules.antecedents.T), on_right[rules.consequents])
    lengths, confidences = rules.lengths, rules.measure("confidence")
    under = np.arange(len(rules))

    # Shorter rules first, so that each longer one is compared with rules that kept their row.
    for length in range(3, rules.antecedents.shape[1] + 2):
        shorter, longer = np.flatnonzero(lengths == length - 1), np.flatnonzero(lengths == length)
        if not len(shorter):
            continue
        shorter_keys = pd.Index(keys[shorter])
        to_beat = confidences[longer] / CLEAR_GAIN
        for ranks in rules.antecedents.T[: length - 1]:
            found = shorter_keys.get_indexer(keys[longer] - on_left[ranks[longer]])
            rivals = under[shorter[found]]
            wins = np.flatnonzero((found >= 0) & (confidences[rivals] > to_beat))
            under[longer[wins]] = rivals[wins]
            to_beat[wins] = confidences[rivals[wins]]

    pairs = np.flatnonzero(lengths == 2)
    if len(pairs):
        left, right = rules.antecedents[pairs, 0], rules.consequents[pairs]
        found = pd.Index(keys[pairs]).get_indexer(on_left[right] + on_right[left])
        reverses = pairs[found]
        lead = confidences[reverses] - confidences[pairs]
        yields = (found >= 0) & ((lead > 0) | ((lead == 0) & (reverses < pairs)))
        under[pairs[yields]] = reverses[yields]
    return under[under]  # what lay under the direction that yielded moves with it


def folded(rules: RuleTable) -> RuleTable:
    """The rules that keep a row of their own, in their order."""
    return rules.take(fold(rules) == np.arange(len(rules)))
