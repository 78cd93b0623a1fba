"""Passes over long arrays, in blocks that stay in the processor's cache and on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rulerec.core.arrays import Flags, Ints

T = TypeVar("T")

_BLOCK = 1 << 16
_BLOCKS_PER_THREAD = 16  # fewer do not repay starting a thread


def in_blocks(work: Callable[[slice], T], size: int, block: int = _BLOCK) -> list[T]:
    blocks = [slice(start, min(start + block, size)) for start in range(0, size, block)]
    threads = min(os.cpu_count() or 1, 4, len(blocks) // _BLOCKS_PER_THREAD)
    if threads < 2:
        return [work(each) for each in blocks]
    share = -(-len(blocks) // threads)
    with ThreadPoolExecutor(threads) as pool:
        shares = pool.map(
            lambda at: [work(each) for each in blocks[at : at + share]], range(0, len(blocks), share)
        )
        return [result for results in shares for result in results]


def look_up(table: NDArray[Any], codes: Ints, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """`table[codes]`, as `dtype`."""
    found = np.empty(len(codes), dtype or table.dtype)
    in_blocks(lambda block: np.copyto(found[block], table.take(codes[block])), len(codes))
    return found


def in_use(codes: Ints, size: int) -> Flags:
    """Which of the codes below `size` occur. A code of -1 stands for a blank."""
    used = np.zeros(size + 1, bool)

    def mark(block: slice) -> None:
        if size > 8 * _BLOCK or not used[:-1].all():
            used[codes[block].astype(np.intp)] = True

    in_blocks(mark, len(codes))
    return used[:-1]


def count_codes(codes: Ints, size: int) -> Ints:
    counts = in_blocks(
        lambda block: np.bincount(codes[block], minlength=size), len(codes), max(_BLOCK, 8 * size)
    )
    return sum(counts, np.zeros(size, np.int64))
