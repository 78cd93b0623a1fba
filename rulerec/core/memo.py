"""A cache that threads share, bounded in bytes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_ENTRY_BYTES = 600  # what Python spends on an entry beside its arrays
_MISSING: Any = object()


def _size(value: Any) -> int:
    return _ENTRY_BYTES + getattr(value, "nbytes", 0)


class Memo:
    """Keeps the most recently used results, sized by their `nbytes`. A copy sent to a worker is empty."""

    def __init__(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self._results: LRUCache[Hashable, Any] = LRUCache(megabytes << 20, getsizeof=_size)
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result kept under the key, or else `compute()`, which is kept unless it is too large."""
        with self._lock:
            result = self._results.get(key, _MISSING)
        if result is _MISSING:
            # Outside the lock, so that one visitor's slow result does not hold up the others.
            result = compute()
            if _size(result) <= self._results.maxsize:
                with self._lock:
                    self._results[key] = result
        return result

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Memo, (self._megabytes,)
