"""A cache that threads share, bounded in bytes."""

import gc
import sys
from collections.abc import Callable, Hashable
from operator import itemgetter
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_ENTRY_BYTES = 600  # what Python spends on an entry beside its arrays
_SHARED = (type, FunctionType, ModuleType)


def size_of(value: Any) -> int:
    """The bytes of a value and all that it holds. An object that has `nbytes` speaks for itself.

    A data set that the value only refers to is not counted: it has a cache of its own, in `derived`.
    """
    total, seen, waiting = _ENTRY_BYTES, set(), [value]
    while waiting:
        part = waiting.pop()
        is_other_data = part is not value and isinstance(getattr(part, "derived", None), Memo)
        if id(part) in seen or isinstance(part, _SHARED) or is_other_data:
            continue
        seen.add(id(part))
        if hasattr(type(part), "nbytes"):
            total += part.nbytes
        elif hasattr(type(part), "memory_usage"):  # a DataFrame
            total += int(part.memory_usage(deep=True).sum())
        else:
            total += sys.getsizeof(part)
            waiting += gc.get_referents(part)
    return total


class Memo:
    """Keeps the most recently used results. A copy sent to a worker is empty."""

    def __init__(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self._results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            megabytes << 20, getsizeof=itemgetter(1)
        )
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result kept under the key, or else `compute()`, which is kept unless it is too large."""
        with self._lock:
            if key in self._results:
                return self._results[key][0]
        # Outside the lock, so that one visitor's slow result does not hold up the others.
        result = compute()
        size = size_of(result)
        if size <= self._results.maxsize:
            with self._lock:
                self._results[key] = result, size
        return result

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memo, (self._megabytes,)
