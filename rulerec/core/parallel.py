"""Runs independent jobs through joblib, on this machine's threads or on a Dask cluster."""

import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, TypeVar

import joblib

from rulerec.core.errors import SettingError

P = TypeVar("P")
T = TypeVar("T")

_LEAST_SHARE = 1 << 19  # fewer elements do not repay starting a thread

# Called with (done, total) as work ends. It cancels the rest by raising.
Progress = Callable[[int, int], None]


def n_threads(size: int) -> int:
    return max(min(os.cpu_count() or 1, 4, size // _LEAST_SHARE), 1)


def in_threads(work: Callable[[P], T], parts: Sequence[P], size: int) -> list[T]:
    """`work` for each of the parts, which hold `size` elements in all."""
    threads = min(n_threads(size), len(parts))
    if threads < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))


def as_progress(progress: Progress | None) -> Progress:
    if progress and not callable(progress):
        raise SettingError(f"progress must be a function of (done, total), such as print; got {progress!r}.")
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
    jobs, progress = list(jobs), as_progress(progress)
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, int) or n_jobs == 0:
        raise SettingError(f"n_jobs must be a number of threads, or -1 for one per core; got {n_jobs!r}.")
    with _workers(partial(_run_job, work, shared, jobs), scheduler) as (backend, task):
        # joblib's thread pool polls, so a single job skips it.
        pool = joblib.Parallel(n_jobs if len(jobs) > 1 else 1, backend, return_as="generator", batch_size=1)
        results = pool(joblib.delayed(operator.call)(task, number) for number in range(len(jobs)))
        try:
            for done, result in enumerate(results, 1):
                progress(done, len(jobs))
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs a cancel leaves undone
                results.close()


def _run_job(work: Callable[[Any, Any], T], shared: Any, jobs: list[Any], number: int) -> T:
    return work(shared, jobs[number])


def _workers(task: Callable[[int], Any], scheduler: str | None) -> AbstractContextManager[tuple[Any, Any]]:
    """joblib's backend, and the task as its workers find it. Threads suffice: kernels release the GIL."""
    if scheduler is None:
        return nullcontext(("threading", task))
    try:
        from rulerec.core.cluster import connected  # noqa: PLC0415 (an optional extra)
    except ImportError as error:
        raise SettingError('A scheduler needs the dask extra: pip install ".[dask]" in a clone.') from error
    return connected(scheduler, task)
