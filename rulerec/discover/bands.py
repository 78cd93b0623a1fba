"""Sorts baskets into bands of like size, so that a pair can be compared with baskets of the same size."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints

# The least size in each band: 0 to 8 singly, then in steps of 25%.
_EDGES = np.append(np.arange(9), np.ceil(9 * 1.25 ** np.arange(80)))
# A band whose baskets vary less than this part of what they could is mostly one basket over and over.
_LEAST_VARIETY = 0.5
# One customer's orders can distort a band if they are so many, and such a share of it.
_MANY_ORDERS, _LARGE_SHARE = 10, 0.05
_FEW_CUSTOMERS = 2


class Bands(NamedTuple):
    """Which band each basket is in, and what each band holds."""

    of_basket: Ints
    n_baskets: Ints
    counts: Ints  # items × bands: the baskets that hold the item
    # In a basket of a given size, one item leaves less room for another. These two say how much less:
    # the covariance of items x and y is -rigidity × v[x] v[y] / (room - v[x] - v[y]), with v = p (1 - p).
    rigidity: Floats  # 1 where all sizes are equal, and lower the more they vary
    room: Floats  # 0 where chance is to give no pair


def size_bands(baskets: sparse.csr_array, owners: Ints) -> Bands:
    """The bands of a matrix of baskets × items, which has a number for each basket's customer."""
    sizes = np.diff(baskets.indptr)
    n_items = int(np.count_nonzero(np.bincount(baskets.indices)))
    edges = np.searchsorted(_EDGES, sizes, side="right")
    # A wholesaler's orders would thin out the shares of everyone else's items. So the orders of large customers
    # have bands of their own, after all others.
    is_large = _of_large_customers(edges, owners)
    of_basket = np.unique(edges + is_large * (len(_EDGES) + 1), return_inverse=True)[1]
    n_large = len(np.unique(of_basket[is_large]))
    shape = baskets.shape[1], of_basket.max(initial=-1) + 1
    cells = baskets.indices * np.int64(shape[1]) + np.repeat(of_basket, sizes)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.int32)

    # A band of near copies could only be compared with itself, so it joins its neighbor.
    while True:
        n_ordinary = counts.shape[1] - n_large
        is_uniform = _variety(counts / np.bincount(of_basket), n_items) < _LEAST_VARIETY
        if n_ordinary < 2 or not is_uniform[:n_ordinary].any():
            break
        upper = max(np.flatnonzero(is_uniform[:n_ordinary])[-1], 1)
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
    # Nor does a wholesaler's standing order say what chance gives. It must not hide what others do.
    if len(np.unique(owners[is_large])) <= _FEW_CUSTOMERS:
        has_pairs[n_ordinary:] &= ~is_uniform[n_ordinary:]
    room = has_pairs * (total + (variances**2).sum(axis=0) / total)
    return Bands(
        of_basket.astype(np.int32),
        n_baskets.astype(np.int32),
        np.ascontiguousarray(counts),
        1 - size_variances / total,
        room,
    )


def _of_large_customers(bands: Ints, owners: Ints) -> Flags:
    """Which baskets are of a customer who has enough of their band to distort it."""
    cells = pd.factorize(owners * np.int64(len(_EDGES) + 1) + bands)[0]
    n_orders = np.bincount(cells)[cells]
    return (n_orders >= _MANY_ORDERS) & (n_orders >= _LARGE_SHARE * np.bincount(bands)[bands])


def _variety(shares: Floats, n_items: int) -> Floats:
    """For each column of items' shares: 0 if all its baskets are the same, and 1 if all items are equally common."""
    mean_sizes = shares.sum(axis=0)
    most = mean_sizes * (1 - mean_sizes / max(n_items, 1))
    return np.divide((shares * (1 - shares)).sum(axis=0), most, out=np.ones(len(most)), where=most > 0)
