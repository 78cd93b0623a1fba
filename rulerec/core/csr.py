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


def row(matrix: sparse.csr_array, position: int) -> Ints:
    """The columns in which a row has entries."""
    return matrix.indices[matrix.indptr[position] : matrix.indptr[position + 1]]


def row_entries(matrix: sparse.csr_array, rows: Ints) -> tuple[Ints, Ints]:
    """Where the rows' entries lie in `matrix.data`, and how many each row has."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    starts_in_result = np.cumsum(lengths) - lengths
    shifts = np.repeat(starts - starts_in_result, lengths)
    return shifts + np.arange(len(shifts)), lengths


def keep_entries(matrix: sparse.csr_array, keep: Flags) -> sparse.csr_array:
    """The matrix with only the flagged entries. Stored zeros stay, since a rating of 0 is not unknown."""

    def pick(_rows: slice, entries: slice, starts: Ints) -> tuple[np.ndarray, Ints, Ints]:
        kept = np.flatnonzero(keep[entries])
        lengths = np.diff(np.searchsorted(kept, starts))
        return matrix.data[entries].take(kept), matrix.indices[entries].take(kept), lengths

    blocks = by_rows(pick, matrix.indptr)
    data, indices, lengths = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    indptr = np.append(0, np.cumsum(lengths)).astype(np.int32)
    return sparse.csr_array((data, indices, indptr), matrix.shape)


def by_rows(work: Callable[[slice, slice, Ints], T], indptr: Ints, n_blocks: int | None = None) -> list[T]:
    """For blocks of a sparse matrix's whole rows: `work(rows, their entries, the block's own indptr)`."""
    size = int(indptr[-1])
    n_blocks = n_blocks or size // BLOCK + 1
    even_cuts = np.linspace(0, size, n_blocks + 1)[1:-1]
    row_cuts = sorted({0, *np.searchsorted(indptr, even_cuts).tolist(), len(indptr) - 1})

    def block(rows: slice) -> T:
        starts = indptr[rows.start : rows.stop + 1]
        return work(rows, slice(starts[0], starts[-1]), starts - starts[0])

    return in_threads(block, [slice(start, stop) for start, stop in pairwise(row_cuts)], size)


def row_sums(indptr: Ints, data: Floats, squared: bool = False) -> Floats:
    """The sum of each row, or of its squares."""
    sums = np.zeros(len(indptr) - 1)

    def add(rows: slice, entries: slice, starts: Ints) -> None:
        values = data[entries] ** 2 if squared else data[entries]
        filled = np.flatnonzero(
            np.diff(starts)
        )  # reduceat would give an empty row the next row's first value
        sums[rows][filled] = np.add.reduceat(values, starts[filled])

    by_rows(add, indptr)
    return sums
