"""Textbook statistics of a rule: Fisher's exact test, intervals, and the correction for a search.

The test behind a verdict, which allows for the size of a basket, is in `discover.chance`.

A rule is given by four counts of transactions: `both` hold both of its sides, `left` its left side, `right`
its right side, and `size` is the number of all. Each may be a number or an array.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from rulerec.core.arrays import Floats
from rulerec.core.jit import inlined, kernel

# A rule is solid if its adjusted p-value is no higher.
SIGNIFICANCE = 0.05

_Z_95 = 1.959964  # the standard deviations on each side of a 95% interval
_NEGLIGIBLE = 1e-16


def p_values(both: ArrayLike, left: ArrayLike, right: ArrayLike, size: ArrayLike) -> Floats:
    """Fisher's exact test, one-sided: the chance that unrelated sides meet `both` times or more.

    Examples
    --------
    >>> round(float(p_values(4, 4, 4, 8)), 4)
    0.0143
    """
    counts = np.array(np.broadcast_arrays(both, left, right, size), np.float64)
    chances = np.empty(counts.shape[1:])
    _upper_tails(np.ascontiguousarray(counts.reshape(4, -1)), chances.reshape(-1))
    return chances


def count_bounds(both: ArrayLike, left: ArrayLike, right: ArrayLike) -> tuple[Floats, Floats]:
    """A 95% interval for `both`. Divided by `left`, it is an interval for the confidence.

    It is Wilson's interval for the share of the rarer side that holds the other, so a rule and its reverse
    get the same.
    """
    both = np.asarray(both, np.float64)
    trials = np.maximum(np.minimum(left, right), 1)
    spread = _Z_95 * np.sqrt(both * (trials - both) / trials + _Z_95**2 / 4)
    middle = both + _Z_95**2 / 2
    scale = trials / (trials + _Z_95**2)
    # Rounding must not leave the count outside its own interval.
    return np.clip((middle - spread) * scale, 0, both), np.clip((middle + spread) * scale, both, trials)


def n_tests(n_items: int, length: int) -> float:
    """What to multiply a p-value by, for a rule of `length` items that was picked from all there could be.

    This is Bonferroni's correction, level by level (Webb 2007): pairs share half of the risk of a false rule,
    rules of three items a quarter, and so on. A pair is one test, since its two directions have one p-value.

    Examples
    --------
    >>> n_tests(10, 2), n_tests(10, 3)
    (90.0, 1440.0)
    """
    candidates = math.comb(n_items, length) * (length if length > 2 else 1)
    return float(max(candidates, 1)) * 2 ** (length - 1)


def adjusted(p: ArrayLike, tests: ArrayLike) -> Floats:
    """P-values corrected for having tried so many rules."""
    return np.minimum(np.multiply(p, tests), 1.0)


@kernel
def _upper_tails(counts: Floats, chances: Floats) -> None:
    """Fill `chances` with hypergeometric tails, for the rows (both, left, right, size) of `counts`.

    SciPy gives the same, but takes too long for a table of a million rules.
    """
    for rule in range(len(chances)):
        both, left, right, size = counts[0, rule], counts[1, rule], counts[2, rule], counts[3, rule]
        # Sum away from the likeliest count, so that the terms shrink and the sum can stop early.
        if both * size > left * right:
            chances[rule] = _upper_tail(both, left, right, size)
        else:
            # Fewer than `both` with the right side means more than `left - both` without it.
            chances[rule] = 1 - _upper_tail(left - both + 1, left, size - right, size)


@inlined
def _upper_tail(both: float, left: float, right: float, size: float) -> float:
    """The chance of `both` or more, where that is above the expected count."""
    if both > min(left, right):
        return 0.0
    # 1. The chance of exactly `both`.
    ways = _log_choose(right, both) + _log_choose(size - right, left - both)
    term = math.exp(ways - _log_choose(size, left))
    # 2. Each next chance is the last one times a ratio, which is 0 after the highest count possible.
    total = 0.0
    while term > total * _NEGLIGIBLE:
        total += term
        term *= (left - both) * (right - both) / ((both + 1) * (size - left - right + both + 1))
        both += 1
    return min(total, 1.0)


@inlined
def _log_choose(n: float, k: float) -> float:
    """The logarithm of the number of ways to choose k of n."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
