"""Runs independent jobs on this machine's threads, or on a Dask cluster.

Threads suffice on one machine, because the kernels and NumPy release the GIL.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator, closing
from functools import cache, partial
from threading import Lock
from typing import Any, TypeAlias, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

P = TypeVar("P")
T = TypeVar("T")

# Called with (done, total) as work ends. It cancels the rest by raising.
Progress: TypeAlias = Callable[[int, int], None]

_ELEMENTS_PER_THREAD = 1 << 19  # fewer do not repay starting a thread
_MOST_ARRAY_THREADS = 4  # a pass over an array waits for memory, so more gain nothing


def as_progress(progress: Progress | None) -> Progress:
    """The caller's function, checked, or one that does nothing."""
    if progress and not callable(progress):
        raise SettingError(
            Setting("progress"), f" must be a function of (done, total), such as print; got {progress!r}."
        )
    return progress or (lambda done, total: None)


def run_jobs(
    work: Callable[[Any, Any], T],
    shared: Any,
    jobs: Iterable[Any],
    *,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[T]:
    """Yield `work(shared, job)` for each job, in order and as the results arrive."""
    jobs = list(jobs)
    progress = as_progress(progress)
    threads = _threads_for(n_jobs)
    task = partial(work, shared)
    results = _on_threads(task, jobs, threads) if scheduler is None else _on_cluster(task, jobs, scheduler)
    with closing(results):
        for done, result in enumerate(results, 1):
            progress(done, len(jobs))
            yield result


def n_threads(size: float) -> int:
    """How many threads a pass over this many array elements is worth."""
    return max(int(min(_n_cores(), _MOST_ARRAY_THREADS, size / _ELEMENTS_PER_THREAD)), 1)


def in_threads(work: Callable[[P], T], parts: Sequence[P], size: float = math.inf) -> list[T]:
    """`work` for each of the parts. Where they may be small, `size` is their array elements in all."""
    return list(_on_threads(work, parts, n_threads(size)))


class _OneBlasThread(ContextDecorator):
    """Holds BLAS to one thread. On small arrays, its threads wait longer than they work.

    The limit is the whole process's, so the first to enter sets it and the last to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._pools = cache(ThreadpoolController)  # found at the first use, when SciPy has loaded its own
        self._n_inside = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_inside:
                self._limit = self._pools().limit(limits=1, user_api="blas")
            self._n_inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if not self._n_inside:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def _results_in_order(submit: Callable[[P], Future[T]], jobs: Iterable[P], ahead: int) -> Iterator[T]:
    """Submit the jobs and yield their results. At most `ahead` wait, so that a slow reader bounds the memory."""
    waiting: deque[Future[T]] = deque()
    try:
        for job in jobs:
            waiting.append(submit(job))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


@cache
def _n_cores() -> int:
    """Unlike `os.cpu_count`, joblib's count heeds a container's limit."""
    return joblib.cpu_count()


def _threads_for(n_jobs: int) -> int:
    """As in scikit-learn, -1 is every core and -2 all but one."""
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, int) or n_jobs == 0:
        raise SettingError(
            Setting("n_jobs"), f" must be a number of threads, or -1 for one per core; got {n_jobs!r}."
        )
    return n_jobs if n_jobs > 0 else max(_n_cores() + 1 + n_jobs, 1)


def _on_threads(task: Callable[[P], T], jobs: Sequence[P], threads: int) -> Generator[T, None, None]:
    if threads == 1 or len(jobs) < 2:
        yield from map(task, jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from _results_in_order(lambda job: pool.submit(task, job), jobs, ahead=4 * threads)


def _on_cluster(task: Callable[[P], T], jobs: Sequence[P], scheduler: str) -> Generator[T, None, None]:
    try:
        from rulerec.core.cluster import connected  # noqa: PLC0415 (an optional extra)
    except ImportError as error:
        raise SettingError('A scheduler needs the dask extra: pip install ".[dask]" in a clone.') from error
    with connected(scheduler, task) as (submit, threads):
        yield from _results_in_order(submit, jobs, ahead=4 * threads)
