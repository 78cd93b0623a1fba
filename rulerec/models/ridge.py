"""Item-to-item ridge regression in closed form (EASE, Steck 2019), in float32 to halve the cost."""

from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import SettingError
from rulerec.core.jit import kernel, unsigned

Matrix: TypeAlias = NDArray[np.float32]

# Weights are items × items: 64 MB at this size, and the time grows with its cube.
MAX_ITEMS = 4000

# In float32, a penalty below this share of an item's own count could not tell two identical items apart.
_LEAST_PENALTY = 1e-4

# Rows of a product that are summed at once: a megabyte at most items, which stays in the cache.
_STRIP = 32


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
    matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
    products = np.empty((matrix.shape[1], matrix.shape[1]), np.float32)
    sums, cursors = np.empty((_STRIP, len(products))), matrix.indptr[:-1].copy()
    _multiply(matrix.indptr, matrix.indices, np.asarray(matrix.data, np.float64), cursors, sums, products)
    _mirror(products)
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
    indptr: Ints, items: Ints, values: Floats, cursors: Ints, sums: Floats, product: Matrix
) -> None:
    """The lower triangle, in strips of rows. A user's cursor is their first entry that no strip has used."""
    for top in range(0, len(product), len(sums)):
        bottom = min(top + len(sums), len(product))
        for row in range(bottom - top):
            for column in range(bottom):
                sums[row, column] = 0
        for user in range(len(cursors)):
            place = cursors[user]
            while place < indptr[user + 1] and items[place] < bottom:
                row, value = unsigned(items[place] - top), values[place]
                for entry in range(indptr[user], place + 1):
                    sums[row, unsigned(items[unsigned(entry)])] += value * values[unsigned(entry)]
                place += 1
            cursors[user] = place
        for row in range(top, bottom):
            for column in range(row + 1):
                product[row, column] = sums[row - top, column]


@kernel
def _mirror(matrix: Matrix) -> None:
    """Copies the lower triangle to the upper, in strips that stay in the cache."""
    for start in range(0, len(matrix), 32):
        for row in range(start, len(matrix)):
            for column in range(start, min(start + 32, row)):
                matrix[column, row] = matrix[row, column]
