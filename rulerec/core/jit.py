"""How kernels are compiled, and the few that several layers share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic

from rulerec.core.arrays import Floats, Ints

F = TypeVar("F", bound=Callable[..., Any])

_njit: Callable[..., Any] = numba.njit  # numba's own annotations lack some of its options

# An unsigned index spares numba the check for negative ones, which halves the time of a tight loop.
at: Callable[[Any], Any] = np.uint64

# Values that agree to 12 decimals are tied.
TIE_SCALE = 1e12


def kernel(function: F) -> F:
    """Compile on first use. No `parallel=True`: two visitors in such a kernel at once abort the server."""
    try:
        return _njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # no folder for the cache is writable
        return _njit(nogil=True, error_model="numpy")(function)


def inlined(function: F) -> F:
    """A helper of kernels that allocates nothing, so it needs no reference counting."""
    return _njit(_nrt=False, forceinline=True, error_model="numpy")(function)


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


popcount = cast(Callable[[Any], int], _popcount)


@inlined
def lowest_bit(word: Any) -> int:
    """The position of the lowest bit that is set."""
    return popcount(~word & (word - at(1)))


def top_positive(values: Floats, k: int) -> Ints:
    """Positions of the k highest values above 0, best first. Ties go to the lower position."""
    bound = 0.0
    if 0 < k < len(values):
        # k groups each hold a value that reaches the k-th highest maximum, so nothing lower is needed.
        groups = min(4 * k + 128, len(values))
        maxima = values[: len(values) // groups * groups].reshape(-1, groups).max(axis=0)
        maxima.partition(-k)
        bound = float(maxima[-k])
    places = (values > max(bound * (1 - 1e-15) - 2 / TIE_SCALE, 0.5 / TIE_SCALE)).nonzero()[0]
    order = np.rint(values[places] * -TIE_SCALE).argsort(kind="stable")
    return places[order[:k]].astype(np.int32)
