"""Item-to-item ridge regression in closed form (EASE, Steck 2019), in float32 to halve the cost."""

from contextlib import nullcontext
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import SettingError
from rulerec.core.jit import kernel, unsigned
from rulerec.core.messages import Setting
from rulerec.core.parallel import one_blas_thread

Matrix: TypeAlias = NDArray[np.float32]

# In float32, a penalty below this share of an item's own count could not tell two identical items apart.
LEAST_PENALTY = 1e-4

# Rows of a matrix that are worked on at once: a megabyte at 4,000 items, which stays in the processor's cache.
_STRIP = 32

_SMALL = 1500  # items whose solve takes under a tenth of a second on one thread


def check_penalty(penalty: object) -> None:
    """Refuse anything but None or a positive number."""
    if penalty is None:
        return
    if isinstance(penalty, bool) or not isinstance(penalty, Real) or not 0 < float(penalty) <= 1e12:
        raise SettingError(
            Setting("penalty"),
            f" must be a number above 0 and up to 1e12, or None to choose one; got {penalty!r}.",
        )


def gram(matrix: sparse.csr_array) -> Matrix:
    """The dense product matrixᵀ × matrix. SciPy's would be built sparse first, at several times the size."""
    matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
    size = matrix.shape[1]
    products = np.empty((size, size), np.float32)
    values = np.asarray(matrix.data, np.float64)
    next_entries = matrix.indptr[:-1].copy()
    _fill_gram(matrix.indptr, matrix.indices, values, next_entries, np.empty((_STRIP, size)), products)
    _mirror(products)
    return products


def solve(products: Matrix, penalty: float | Floats) -> Matrix:
    """[x, y] is the weight of column x in predicting column y from the others, given `gram` of the columns.

    `penalty` is one number, or one for each x.
    """
    weights = products.copy()
    squares = np.diagonal(products)
    if not len(squares):
        return weights
    np.fill_diagonal(weights, squares + np.maximum(penalty, LEAST_PENALTY * squares))
    # The transpose is in LAPACK's order, so the inverse is found in place.
    with one_blas_thread if len(weights) <= _SMALL else nullcontext():
        factor, failed = lapack.spotrf(weights.T, overwrite_a=True, clean=False)
        if failed:
            raise SettingError("These items cannot be told apart. Raise ", Setting("penalty"), ".")
        weights = lapack.spotri(factor, overwrite_c=True)[0].T
    _mirror(weights)
    weights /= -np.diagonal(weights)
    np.fill_diagonal(weights, 0)
    return weights


@kernel
def _fill_gram(
    starts: Ints, items: Ints, values: Floats, next_entries: Ints, sums: Floats, products: Matrix
) -> None:
    """Fill the lower triangle of `products`, a strip of rows at a time.

    starts, items, values   the sparse matrix, a row for each user, with each row's items ascending
    next_entries            for each user, their first entry that no strip has used
    sums                    room for one strip, in float64
    """
    for top in range(0, len(products), len(sums)):
        bottom = min(top + len(sums), len(products))

        # 1. Clear the strip.
        for row in range(bottom - top):
            for column in range(bottom):
                sums[row, column] = 0

        # 2. Multiply each entry that belongs to the strip by its user's entries up to it.
        for user in range(len(next_entries)):
            own = next_entries[user]
            while own < starts[user + 1] and items[own] < bottom:
                row = unsigned(items[own] - top)
                value = values[own]
                for entry in range(starts[user], own + 1):
                    sums[row, unsigned(items[unsigned(entry)])] += value * values[unsigned(entry)]
                own += 1
            next_entries[user] = own

        # 3. Store the strip.
        for row in range(top, bottom):
            for column in range(row + 1):
                products[row, column] = sums[row - top, column]


@kernel
def _mirror(matrix: Matrix) -> None:
    """Copy the lower triangle to the upper, a strip of columns at a time."""
    for start in range(0, len(matrix), _STRIP):
        for row in range(start, len(matrix)):
            for column in range(start, min(start + _STRIP, row)):
                matrix[column, row] = matrix[row, column]
