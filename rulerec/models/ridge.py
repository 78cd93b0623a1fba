"""Item-to-item ridge regression in closed form (EASE, Steck 2019), in float32 to halve the cost."""

from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import SettingError
from rulerec.core.jit import at, kernel

Matrix: TypeAlias = NDArray[np.float32]

# Weights are items × items: 64 MB at this size, and the time grows with its cube.
MAX_ITEMS = 4000

# In float32, a penalty below this share of an item's own count could not tell two identical items apart.
_LEAST_PENALTY = 1e-4


def check_penalty(penalty: object) -> None:
    if penalty is None:
        return
    if isinstance(penalty, bool) or not isinstance(penalty, Real) or not 0 < float(penalty) <= 1e12:
        raise SettingError(
            f"penalty must be a number above 0 and up to 1e12, or None to choose one; got {penalty!r}."
        )


def most_rated(matrix: sparse.csr_array, limit: int = MAX_ITEMS) -> Ints:
    """Ascending positions of the `limit` columns with the most entries. Empty columns are left out."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    best = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(best[counts[best] > 0])


def gram(matrix: sparse.csr_array) -> Matrix:
    """matrixᵀ × matrix, dense. scipy's product would be built sparse first, at several times the size."""
    matrix = matrix.astype(np.float64, copy=False)
    by_item = matrix.tocsc()
    products = np.empty((matrix.shape[1], matrix.shape[1]), np.float32)
    _multiply(
        by_item.indptr, by_item.indices, by_item.data, matrix.indptr, matrix.indices, matrix.data, products
    )
    return products


def solve(products: Matrix, penalty: float | Floats) -> Matrix:
    """[x, y] is the weight of column x in predicting column y from the others, given `gram` of the columns.

    `penalty` is one number, or one for each x.
    """
    weights, own = products.copy(), np.diagonal(products)
    if not len(own):
        return weights
    np.fill_diagonal(weights, own + np.maximum(penalty, _LEAST_PENALTY * own))
    # The transpose is in LAPACK's order, so the inverse is found in place.
    factor, failed = lapack.spotrf(weights.T, overwrite_a=True, clean=False)
    if failed:
        raise SettingError("The penalty is too small to tell these items apart. Raise it.")
    weights = lapack.spotri(factor, overwrite_c=True)[0].T
    _mirror(weights)
    weights /= -np.diagonal(weights)
    np.fill_diagonal(weights, 0)
    return weights


@kernel
def _multiply(
    starts: Ints, users: Ints, left: Floats, indptr: Ints, items: Ints, right: Floats, product: Matrix
) -> None:
    sums = np.empty(product.shape[1])
    for row in range(len(product)):
        sums[:] = 0
        for place in range(starts[row], starts[row + 1]):
            user, value = users[place], left[place]
            for entry in range(indptr[user], indptr[user + 1]):
                sums[at(items[at(entry)])] += value * right[at(entry)]
        for column in range(len(sums)):
            product[row, column] = sums[column]


@kernel
def _mirror(matrix: Matrix) -> None:
    """Copies the lower triangle to the upper, in strips that stay in the cache."""
    for start in range(0, len(matrix), 32):
        for row in range(start, len(matrix)):
            for column in range(start, min(start + 32, row)):
                matrix[column, row] = matrix[row, column]
