"""Runs many small tasks on the workers, unless the cache has their outcomes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from samelight.errors import PhotoError, or_error
from samelight.linking.cache import Cache, Kind, decode, encode
from samelight.workers import Workers

Outcome = TypeVar("Outcome")
Tasks = Mapping[bytes, tuple[Any, ...]]  # the arguments of each, by its key in the cache

# Tasks in a batch: enough to hide its cost, and few enough for a smooth progress bar.
_MAX_BATCH = 24
_MIN_BATCHES = 128  # a small round has smaller batches, so that no worker is left idle


class Batches:
    """One stage of linking, over all its rounds."""

    def __init__(self, stage: str, cache: Cache, workers: Workers) -> None:
        self._stage, self._cache, self._workers = stage, cache, workers
        self.computed = 0  # the tasks that were not in the cache

    def run(
        self, work: Callable[..., Outcome], tasks: Tasks, stored_as: object
    ) -> dict[bytes, Outcome | PhotoError]:
        """`stored_as` is the type that `work` returns."""
        stored = self._cache.get(list(tasks))
        outcomes = {key: decode(data, stored_as) for key, data in stored.items()}
        missing = [(key, task) for key, task in tasks.items() if key not in stored]
        size = min(_MAX_BATCH, 1 + len(missing) // _MIN_BATCHES)
        batches = [dict(missing[start : start + size]) for start in range(0, len(missing), size)]
        total = self.computed + len(missing)
        for fresh in self._workers.stream(None, partial(_run_batch, work), batches):
            if self._cache.is_open:
                # An error is not kept, since it may not happen again.
                sound = (key for key in fresh if not isinstance(fresh[key], PhotoError))
                self._cache.put(Kind.PAIR, {key: encode(fresh[key]) for key in sound})
            outcomes |= fresh
            self.computed += len(fresh)
            self._workers.report(self._stage, self.computed, total)
        return outcomes


def _run_batch(work: Callable[..., Outcome], batch: Tasks) -> dict[bytes, Outcome | PhotoError]:
    return {key: or_error(work, *task) for key, task in batch.items()}
