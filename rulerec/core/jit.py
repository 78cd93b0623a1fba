"""How kernels are compiled, and the few that several layers share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic

from rulerec.core.arrays import Floats, Ints

F = TypeVar("F", bound=Callable[..., Any])

# An unsigned index spares numba the check for negative ones, which halves the time of a tight loop.
at = np.uint64

# Values that agree to 12 decimals are tied.
TIE_SCALE = 1e12


def kernel(function: F) -> F:
    """Compile on first use. No `parallel=True`: two visitors in such a kernel at once abort the server."""
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # no folder for the cache is writable
        return numba.njit(nogil=True, error_model="numpy")(function)


def inlined(function: F) -> F:
    """A helper of kernels that allocates nothing, so it needs no reference counting."""
    return numba.njit(_nrt=False, forceinline=True, error_model="numpy")(function)


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def top_positive(values: Floats, k: int) -> Ints:
    """Positions of the k highest values above 0, best first. Ties go to the lower position."""
    return _top_positive(values, min(k, len(values)))


@kernel
def _top_positive(values: Floats, k: int) -> Ints:
    keys = np.zeros(k + 1)  # a heap with the worst on top, filled with blanks that anything above 0 beats
    places = np.full(k + 1, -1, np.int32)
    for place in range(len(values)):
        if values[place] * TIE_SCALE > keys[0]:
            key = np.rint(values[place] * TIE_SCALE)
            if key > keys[0]:
                _replace_worst(keys, places, k, key, place)
    best = np.empty(k, np.int32)
    found = 0
    for size in range(k - 1, -1, -1):
        best[size] = places[0]
        found += places[0] >= 0
        _replace_worst(keys, places, size, keys[size], places[size])
    return best[:found]


@inlined
def _replace_worst(keys: Floats, places: Ints, size: int, key: float, place: int) -> None:
    slot = 0
    while 2 * slot + 1 < size:
        left, right = at(2 * slot + 1), at(2 * slot + 2)
        child = 2 * slot + 1 + ((right < size) & _worse(keys[right], places[right], keys[left], places[left]))
        if not _worse(keys[at(child)], places[at(child)], key, place):
            break
        keys[at(slot)], places[at(slot)] = keys[at(child)], places[at(child)]
        slot = child
    keys[at(slot)], places[at(slot)] = key, place


@inlined
def _worse(key: float, place: int, other_key: float, other_place: int) -> bool:
    return (key < other_key) | ((key == other_key) & (place > other_place))
