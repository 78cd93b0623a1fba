"""Runs independent jobs on this machine's threads or on a Dask cluster."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from functools import cached_property
from typing import Any, TypeVar

import joblib

from rulerec.core.errors import RulerecError, SettingError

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
    if scheduler is None:
        results = _on_threads(work, shared, jobs, n_jobs)
    else:
        results = _on_cluster(work, shared, jobs, scheduler)
    with closing(results):
        for done, result in enumerate(results, 1):
            if progress:
                progress(done, len(jobs))
            yield result


def _on_threads(
    work: Callable[[Any, Any], T], shared: Any, jobs: list[Any], n_jobs: int
) -> Generator[T, None, None]:
    """Threads suffice: the kernels release the GIL. joblib's thread pool polls, so one job skips it."""
    pool = joblib.Parallel(n_jobs if len(jobs) > 1 else 1, "threading", return_as="generator", batch_size=1)
    results = pool(joblib.delayed(work)(shared, job) for job in jobs)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it outside the filter below)
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that a cancel leaves undone
            results.close()


def _on_cluster(
    work: Callable[[Any, Any], T], shared: Any, jobs: list[Any], scheduler: str
) -> Generator[T, None, None]:
    try:
        import cloudpickle  # noqa: PLC0415 (an optional extra)
        from distributed import Client, KilledWorker  # noqa: PLC0415
    except ImportError as error:
        raise SettingError('A scheduler needs the dask extra: pip install ".[dask]" in a clone.') from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {scheduler!r}. Check the address.") from error
    with closing(client):
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
        except TimeoutError as error:
            raise SettingError(f"The cluster has no workers. Start one: dask worker {scheduler}") from error
        # A task, where Dask warns and advises scattering: scattered data dies with the workers that hold it.
        with warnings.catch_warnings(action="ignore"):
            parcel = client.submit(_Parcel, cloudpickle.dumps((work, shared)), pure=False)
        pending = deque(
            client.submit(_Parcel.run, parcel, cloudpickle.dumps(job), pure=False) for job in jobs
        )
        try:
            while pending:
                yield pending.popleft().result()
        except (KilledWorker, CancelledError) as error:
            raise RulerecError(
                f"The cluster at {scheduler!r} dropped a job. Check its logs and its workers' memory."
            ) from error


class _Parcel:
    """What all jobs share. It reaches each worker once and is opened once, so its caches serve every job."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._packed,)

    @cached_property
    def _content(self) -> tuple[Callable[[Any, Any], Any], Any]:
        return pickle.loads(self._packed)

    def run(self, job: bytes) -> Any:
        work, shared = self._content
        return work(shared, pickle.loads(job))
