"""Passes over long arrays, in blocks that stay in the processor's cache and on several threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulerec.core.arrays import Flags, Floats, Ints

P = TypeVar("P")
T = TypeVar("T")

_BLOCK = 1 << 17
_LEAST_SHARE = 1 << 19  # fewer elements do not repay starting a thread


def n_threads(size: int) -> int:
    return max(min(os.cpu_count() or 1, 4, size // _LEAST_SHARE), 1)


def in_threads(work: Callable[[P], T], parts: Sequence[P], size: int) -> list[T]:
    """`work` for each of the parts, which hold `size` elements in all."""
    threads = min(n_threads(size), len(parts))
    if threads < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))


def in_blocks(work: Callable[[slice], T], size: int, block: int = _BLOCK) -> list[T]:
    return in_threads(work, [slice(start, min(start + block, size)) for start in range(0, size, block)], size)


def by_rows(work: Callable[[slice, slice, Ints], T], indptr: Ints, n_blocks: int | None = None) -> list[T]:
    """For blocks of a sparse matrix's whole rows: `work(rows, their entries, the block's own indptr)`."""
    size = int(indptr[-1])
    cuts = np.searchsorted(indptr, np.linspace(0, size, (n_blocks or size // _BLOCK + 1) + 1)[1:-1])

    def block(ends: tuple[int, int]) -> T:
        starts = indptr[ends[0] : ends[1] + 1]
        return work(slice(*ends), slice(starts[0], starts[-1]), starts - starts[0])

    return in_threads(block, list(pairwise(sorted({0, *cuts.tolist(), len(indptr) - 1}))), size)


def row_sums(indptr: Ints, data: Floats, squared: bool = False) -> Floats:
    sums = np.zeros(len(indptr) - 1)

    def add(rows: slice, entries: slice, starts: Ints) -> None:
        filled = np.flatnonzero(np.diff(starts))
        sums[rows][filled] = np.add.reduceat(data[entries] ** 2 if squared else data[entries], starts[filled])

    by_rows(add, indptr)
    return sums


def look_up(table: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """`table[codes]`."""
    found = np.empty(len(codes), table.dtype)
    # "wrap" takes -1 as indexing does, and writes without a buffer.
    in_blocks(lambda block: table.take(codes[block], out=found[block], mode="wrap"), len(codes))
    return found


def in_use(codes: Ints, size: int) -> Flags:
    """Which of the codes below `size` occur. A code of -1 stands for a blank."""
    used = np.zeros(size + 1, bool)

    def mark(block: slice) -> None:
        if size > 4 * _BLOCK or not used[:-1].all():
            used[codes[block].astype(np.intp)] = True

    in_blocks(mark, len(codes))
    return used[:-1]


def count_codes(codes: Ints, size: int) -> Ints:
    counts = in_blocks(
        lambda block: np.bincount(codes[block], minlength=size), len(codes), max(_BLOCK, 8 * size)
    )
    return sum(counts, np.zeros(size, np.int64))
