"""A Dask cluster as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from samelight.errors import SamelightError
from samelight.extras import import_extra

_PATIENCE = 10  # seconds


@contextmanager
def cluster_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    distributed = import_extra("distributed", "dask", "use --scheduler")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SamelightError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE)
            yield client.get_executor(pure=False)
        except TimeoutError as error:
            raise SamelightError(f"The scheduler at {address} has no workers.") from error
        except (CancelledError, distributed.KilledWorker) as error:
            raise SamelightError(
                f"The cluster at {address} failed. The same command resumes."
            ) from error
