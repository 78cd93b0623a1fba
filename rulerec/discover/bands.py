"""Sorts baskets into bands of like size, so that a pair can be compared with baskets of the same size."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints

# The least size in each band: 0 to 8 singly, then in steps of 25%.
_EDGES = np.append(np.arange(9), np.ceil(9 * 1.25 ** np.arange(80)))
# A band whose baskets vary less than this part of what they could is mostly one basket over and over.
_LEAST_VARIETY = 0.5


class Bands(NamedTuple):
    """Which band each basket is in, and what each band holds."""

    of_basket: Ints
    n_baskets: Ints
    counts: Ints  # items × bands: the baskets that hold the item
    # In a basket of a given size, one item leaves less room for another. These two say how much less:
    # the covariance of items x and y is -rigidity × v[x] v[y] / (room - v[x] - v[y]), with v = p (1 - p).
    rigidity: Floats  # 1 where all sizes are equal, and lower the more they vary
    room: Floats  # 0 where no basket holds two items


def size_bands(baskets: sparse.csr_array) -> Bands:
    """The bands of a matrix of baskets × items."""
    sizes = np.diff(baskets.indptr)
    of_basket = np.unique(np.searchsorted(_EDGES, sizes, side="right"), return_inverse=True)[1]
    shape = baskets.shape[1], of_basket.max(initial=-1) + 1
    cells = baskets.indices * np.int64(shape[1]) + np.repeat(of_basket, sizes)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.int32)

    # A band of near copies could only be compared with itself, so it joins its neighbor.
    while counts.shape[1] > 1:
        is_uniform = _variety(counts, np.bincount(of_basket)) < _LEAST_VARIETY
        if not is_uniform.any():
            break
        upper = max(np.flatnonzero(is_uniform)[-1], 1)
        counts[:, upper - 1] += counts[:, upper]
        counts = np.delete(counts, upper, axis=1)
        of_basket -= of_basket >= upper

    # Hájek's (1964) covariance for samples of a fixed size, with terms for few items and for sizes that vary.
    n_baskets = np.bincount(of_basket)
    shares = counts / n_baskets
    variances = shares * (1 - shares)
    total = np.maximum(variances.sum(axis=0), 1e-9)
    mean_squares = np.bincount(of_basket, sizes.astype(float) ** 2) / n_baskets
    size_variances = mean_squares - shares.sum(axis=0) ** 2
    has_pairs = np.bincount(of_basket, sizes > 1) > 0
    room = has_pairs * (total + (variances**2).sum(axis=0) / total)
    return Bands(
        of_basket.astype(np.int32),
        n_baskets.astype(np.int32),
        np.ascontiguousarray(counts),
        1 - size_variances / total,
        room,
    )


def _variety(counts: Ints, n_baskets: Ints) -> Floats:
    """How much each band's baskets differ: 0 if all are the same, and 1 if all items are equally common in it."""
    shares = counts / n_baskets
    mean_sizes = shares.sum(axis=0)
    most = mean_sizes * (1 - mean_sizes / max(np.count_nonzero(counts.any(axis=1)), 1))
    return np.divide((shares * (1 - shares)).sum(axis=0), most, out=np.ones(len(most)), where=most > 0)
