"""A Dask cluster as an executor."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

from samelight.cli.console import print_message
from samelight.errors import SamelightError
from samelight.extras import import_extra

# All in seconds.
_SCHEDULER_PATIENCE = 10
_WORKER_PATIENCE = 60  # enough for a worker to be restarted
_LOOK_EVERY = 1


@contextmanager
def cluster_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    distributed = import_extra("distributed", "dask", "use --scheduler")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_SCHEDULER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SamelightError(f"No Dask scheduler answers at {address}.") from error
    with client, _WatchedCluster(client, address) as cluster:
        try:
            yield cluster
        except (CancelledError, distributed.KilledWorker) as error:
            cause = f"had no workers for {_WORKER_PATIENCE} s" if cluster.is_deserted else "failed"
            raise SamelightError(
                f"The cluster at {address} {cause}. The same command resumes."
            ) from error


class _WatchedCluster(Executor):
    """Cancels its tasks once the cluster has been without workers for too long."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor: Executor = client.get_executor(pure=False)
        self._tasks: set[Future[Any]] = set()
        self._is_over = threading.Event()
        self.is_deserted = False
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        task = self._executor.submit(work, *arguments, **options)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_over.set()

    def _watch(self) -> None:
        deadline = None
        while not self._is_over.wait(_LOOK_EVERY):
            if not self._tasks or self._has_workers():
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + _WORKER_PATIENCE
                print_message(
                    f"The cluster at {self._address} has no workers."
                    f" Waiting up to {_WORKER_PATIENCE} s for one."
                )
            elif time.monotonic() > deadline:
                self.is_deserted = True
                for task in self._tasks.copy():
                    task.cancel()

    def _has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads())
        except Exception:  # Dask has many errors for a scheduler that has gone
            return False
