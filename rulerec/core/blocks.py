"""Passes over long arrays, in blocks that stay in the processor's cache and on several threads."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulerec.core.arrays import Flags, Ints
from rulerec.core.parallel import in_threads

T = TypeVar("T")

BLOCK = 1 << 17


def in_blocks(work: Callable[[slice], T], size: int, block: int = BLOCK) -> list[T]:
    """`work` for each block of the positions below `size`."""
    return in_threads(work, [slice(start, min(start + block, size)) for start in range(0, size, block)], size)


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
        if size > 4 * BLOCK or not used[:-1].all():
            used[codes[block].astype(np.intp)] = True

    in_blocks(mark, len(codes))
    return used[:-1]


def count_codes(codes: Ints, size: int) -> Ints:
    """How often each of the codes below `size` occurs."""
    counts = in_blocks(
        lambda block: np.bincount(codes[block], minlength=size), len(codes), max(BLOCK, 8 * size)
    )
    return sum(counts, np.zeros(size, np.int64))
