"""Work on the rows of a sparse matrix, without the copies that SciPy's indexing makes."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.parallel import in_threads

T = TypeVar("T")

BLOCK = 1 << 17  # entries that are worked on at once, which stay in the processor's cache


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """A matrix with other values in the same places."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def as_flags(matrix: sparse.csr_array) -> sparse.csr_array:
    """True for every entry, even a rating of 0."""
    return with_values(matrix, np.ones(matrix.nnz, bool))


def row(matrix: sparse.csr_array, user: int) -> Ints:
    """The columns in which a row has entries."""
    return matrix.indices[matrix.indptr[user] : matrix.indptr[user + 1]]


def row_entries(matrix: sparse.csr_array, rows: Ints) -> tuple[Ints, Ints]:
    """Where the rows' entries lie in `matrix.data`, and how many each row has."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()), lengths


def keep_entries(matrix: sparse.csr_array, keep: Flags) -> sparse.csr_array:
    """The matrix with only the flagged entries. Stored zeros stay, since a rating of 0 is not unknown."""

    def pick(_rows: slice, entries: slice, starts: Ints) -> tuple[np.ndarray, Ints, Ints]:
        kept = np.flatnonzero(keep[entries])
        lengths = np.diff(np.searchsorted(kept, starts))
        return matrix.data[entries].take(kept), matrix.indices[entries].take(kept), lengths

    data, indices, lengths = map(np.concatenate, zip(*by_rows(pick, matrix.indptr), strict=True))
    return sparse.csr_array((data, indices, np.append(0, np.cumsum(lengths)).astype(np.int32)), matrix.shape)


def by_rows(work: Callable[[slice, slice, Ints], T], indptr: Ints, n_blocks: int | None = None) -> list[T]:
    """For blocks of a sparse matrix's whole rows: `work(rows, their entries, the block's own indptr)`."""
    size = int(indptr[-1])
    cuts = np.searchsorted(indptr, np.linspace(0, size, (n_blocks or size // BLOCK + 1) + 1)[1:-1])

    def block(ends: tuple[int, int]) -> T:
        starts = indptr[ends[0] : ends[1] + 1]
        return work(slice(*ends), slice(starts[0], starts[-1]), starts - starts[0])

    return in_threads(block, list(pairwise(sorted({0, *cuts.tolist(), len(indptr) - 1}))), size)


def row_sums(indptr: Ints, data: Floats, squared: bool = False) -> Floats:
    """The sum of each row, or of its squares."""
    sums = np.zeros(len(indptr) - 1)

    def add(rows: slice, entries: slice, starts: Ints) -> None:
        filled = np.flatnonzero(np.diff(starts))
        sums[rows][filled] = np.add.reduceat(data[entries] ** 2 if squared else data[entries], starts[filled])

    by_rows(add, indptr)
    return sums
