"""Runs independent jobs on this machine's threads or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, TypeVar

import joblib

from rulerec.core.errors import SettingError

T = TypeVar("T")

# Called with (done, total) as work ends. It cancels the rest by raising.
Progress = Callable[[int, int], None]

_CONNECT_SECONDS = 10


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
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, int) or n_jobs == 0:
        raise SettingError(f"n_jobs must be a number of threads, or -1 for one per core; got {n_jobs!r}.")
    with ExitStack() as stack:
        if scheduler is None:
            # Threads suffice: the kernels release the GIL. joblib's thread pool polls, so one job skips it.
            backend, n_jobs = "threading", n_jobs if len(jobs) > 1 else 1
        else:
            backend = "dask"
            stack.enter_context(_connect(scheduler))
        with joblib.parallel_config(backend):
            results = joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(
                joblib.delayed(work)(shared, job) for job in jobs
            )
        stack.callback(_abandon, results)
        for done, result in enumerate(results, 1):
            if progress:
                progress(done, len(jobs))
            yield result


def _abandon(results: Any) -> None:
    with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that a cancel leaves undone
        results.close()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client  # noqa: PLC0415 (an optional extra)

        return Client(scheduler, timeout=_CONNECT_SECONDS)
    except ImportError as error:
        raise SettingError('A scheduler needs the dask extra: pip install ".[dask]" in a clone.') from error
    except (OSError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {scheduler!r}. Check the address.") from error
