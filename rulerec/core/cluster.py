"""Sends jobs to a Dask cluster, in a way that outlives lost workers. Importing this needs the dask extra."""

import operator
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker
from propcache import cached_property

from rulerec.core.errors import RulerecError, SettingError

_CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: str, task: Callable[[Any], Any]) -> Iterator[tuple[Callable[[Any], Any], int]]:
    """A function that submits a job of the task and returns its future, and the cluster's number of threads."""
    with closing(_client_with_workers(scheduler)) as client:
        # The task reaches each worker once. Dask warns of its size and advises `scatter`,
        # but scattered data dies with the workers that hold it.
        with warnings.catch_warnings(action="ignore"):
            parcel = client.submit(_Parcel, cloudpickle.dumps(task), pure=False)

        def submit(job: Any) -> Any:
            # As bytes, or Dask would take a job's tuples and strings for its own tasks and keys.
            return client.submit(operator.call, parcel, cloudpickle.dumps(job), pure=False)

        try:
            yield submit, max(sum(client.nthreads().values()), 1)
        except (KilledWorker, CancelledError) as error:
            raise RulerecError(
                f"The cluster at {scheduler!r} dropped a job. Check its logs and its workers' memory."
            ) from error


def _client_with_workers(scheduler: str) -> Client:
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {scheduler!r}. Check the address.") from error
    try:
        client.wait_for_workers(1, _CONNECT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise SettingError(f"The cluster has no workers. Start one: dask worker {scheduler}") from error
    return client


class _Parcel:
    """A task that each worker opens once, so that its caches serve every job."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _Parcel, (self._packed,)

    @cached_property
    def _task(self) -> Callable[[Any], Any]:
        return pickle.loads(self._packed)

    def __call__(self, packed_job: bytes) -> Any:
        return self._task(pickle.loads(packed_job))
