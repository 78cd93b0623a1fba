"""Which rules can share a row: a pair's two directions, and longer rules that add nothing to a shorter one."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Ints
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import p_values

# To add something, one more item on the left must multiply the confidence by this much,
CLEAR_GAIN = 1.1
# and chance must give such a gain no more often than this.
GAIN_P_VALUE = 0.001


def fold(rules: RuleTable) -> Ints:
    """For each rule, the position of the rule whose row it shares: its own, if it needs one.

    Of A ⇒ B and B ⇒ A, the more confident has the row. A longer rule goes under a shorter one among `rules` with
    the same right side, unless it gains clearly on each. Of several, it takes the most confident.
    """
    # A rule's key is the sum of random numbers for its items, so that dropping an item is a subtraction. Two of
    # a million rules share a key of 64 bits once in thirty million tables.
    n_ranks = len(rules.names.ids)
    on_left, on_right = np.random.default_rng(0).integers(2**64, size=(2, n_ranks + 1), dtype=np.uint64)
    on_left[-1] = 0  # for the padding
    keys = sum((on_left[ranks] for ranks in rules.antecedents.T), on_right[rules.consequents])
    lengths, confidences = rules.lengths, rules.measure("confidence")
    under = np.arange(len(rules))

    # 1. Longer rules, shortest first, so that each is compared with rules that have kept their row.
    for length in range(3, rules.antecedents.shape[1] + 2):
        shorter, longer = np.flatnonzero(lengths == length - 1), np.flatnonzero(lengths == length)
        shorter_keys = pd.Index(keys[shorter])
        for ranks in rules.antecedents.T[: length - 1]:
            found = shorter_keys.get_indexer(keys[longer] - on_left[ranks[longer]])
            rows, rivals = longer[found >= 0], under[shorter[found[found >= 0]]]
            is_best_so_far = (under[rows] == rows) | (confidences[rivals] > confidences[under[rows]])
            yields = is_best_so_far & ~_gains_clearly(rules, rows, rivals)
            under[rows[yields]] = rivals[yields]

    # 2. Pairs. Between equally confident directions, the first keeps its row.
    pairs = np.flatnonzero(lengths == 2)
    if len(pairs):
        left, right = rules.antecedents[pairs, 0], rules.consequents[pairs]
        found = pd.Index(keys[pairs]).get_indexer(on_left[right] + on_right[left])
        reverses = pairs[found]
        lead = confidences[reverses] - confidences[pairs]
        yields = (found >= 0) & ((lead > 0) | ((lead == 0) & (reverses < pairs)))
        under[pairs[yields]] = reverses[yields]
    return under[under]  # what lay under the direction that yielded moves with it


def _gains_clearly(rules: RuleTable, longer: Ints, shorter: Ints) -> Flags:
    """Whether each longer rule beats its shorter one, within the transactions of that one's left side."""
    counts = np.array(
        [
            rules.counts[longer],
            rules.antecedent_counts[longer],
            rules.counts[shorter],
            rules.antecedent_counts[shorter],
        ]
    )
    gains = counts[0] / counts[1] >= CLEAR_GAIN * counts[2] / counts[3]
    gains[gains] = p_values(*counts[:, gains]) <= GAIN_P_VALUE
    return gains
