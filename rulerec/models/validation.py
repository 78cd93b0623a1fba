"""The measure of one list."""

from functools import cache

import numpy as np

from rulerec.core.arrays import Flags, Ints


def hits_among(listed: Ints, wanted: Ints) -> Flags:
    """Which items of one person's list are wanted. On so few, `np.isin` takes several times as long."""
    return (listed[:, None] == wanted).any(axis=1)


def ndcg(hits: Flags, n_liked: int, n: int) -> float:
    """A list's hits, discounted by rank, over those of the best list of n."""
    return _gains(len(hits))[hits].sum() / _gains(min(n, n_liked)).sum()


@cache
def _gains(n: int) -> np.ndarray:
    """What a hit is worth at each of the first n ranks."""
    return 1 / np.log2(np.arange(n) + 2)
