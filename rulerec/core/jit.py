"""How kernels are compiled. This is the only module that touches numba's internals."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

_njit: Callable[..., Any] = numba.njit  # numba's own annotations lack some of its options

# An unsigned index spares numba the check for negative ones, which halves the time of a tight loop.
unsigned: Callable[[Any], Any] = np.uint64


class _ForgivingCache(FunctionCache):
    """Compiled code on disk. Where it cannot be read or written, the kernel is compiled again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()  # an empty index in place of the damaged one, so that saving works again
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: F) -> F:
    """Compile on first use. No `parallel=True`: two visitors in such a kernel at once abort the server.

    numba renews its cache when the kernel's own file changes. So after editing a helper, touch its callers' files.
    """
    compiled = _njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        compiled._cache = _ForgivingCache(function)
    return compiled


def inlined(function: F) -> F:
    """A helper of kernels that allocates nothing, so it needs no reference counting."""
    return _njit(_nrt=False, forceinline=True, error_model="numpy")(function)


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    """The number of bits set in a word, by the processor's own instruction."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


popcount = cast(Callable[[Any], int], _popcount)


@inlined
def lowest_bit(word: Any) -> int:
    """The position of the lowest bit that is set: the number of zeros below it."""
    return popcount(~word & (word - unsigned(1)))
