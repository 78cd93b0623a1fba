"""joblib's Dask backend, set up to outlive lost workers. Importing this needs the dask extra."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker
from joblib._dask import DaskDistributedBackend
from propcache import cached_property

from rulerec.core.errors import RulerecError, SettingError

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: str, task: Callable[[int], Any]) -> Iterator[tuple[DaskDistributedBackend, Future]]:
    """The backend, and a future of the task, which reaches each worker once."""
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {scheduler!r}. Check the address.") from error
    with closing(client):
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
        except TimeoutError as error:
            raise SettingError(f"The cluster has no workers. Start one: dask worker {scheduler}") from error
        # Not `scatter=`, as Dask's warning advises: scattered data dies with the workers that hold it.
        with warnings.catch_warnings(action="ignore"):
            parcel = client.submit(_Parcel, cloudpickle.dumps(task), pure=False)
        try:
            yield _Backend(client=client), parcel
        except (KilledWorker, CancelledError) as error:
            raise RulerecError(
                f"The cluster at {scheduler!r} dropped a job. Check its logs and its workers' memory."
            ) from error


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Told of a single thread, joblib would run the jobs in this process."""
        return max(sum(self.client.nthreads().values()), 2)

    def submit(self, func: Any, callback: Any = None) -> Any:
        """Reports a job that Dask gives up on, for which joblib would wait forever."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


class _Parcel:
    """A task that each worker opens once, so that its caches serve every job."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._packed,)

    @cached_property
    def _task(self) -> Callable[[int], Any]:
        return pickle.loads(self._packed)

    def __call__(self, number: int) -> Any:
        return self._task(number)
