"""Runs the steps of a job on threads or on any executor, and reports how far each has got."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from samelight.errors import SamelightError

Item = TypeVar("Item")
Value = TypeVar("Value")

# Called with the step's name, the items done and the items in all.
Progress = Callable[[str, int, int], None]

# Tasks in flight: enough to keep a cluster busy, and few enough to bound memory.
_WINDOW = 256


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    progress: Progress | None = None
    executor: Executor | None = None  # if set, work and items must be picklable

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SamelightError(f"jobs must be at least 1, not {self.jobs}.")

    def __reduce__(self) -> tuple[type["Workers"], tuple[int | None]]:
        """The callback and the executor stay with their process."""
        return Workers, (self.jobs,)

    @property
    def local(self) -> "Workers":
        """For work that is not worth sending anywhere."""
        return replace(self, executor=None)

    def report(self, step: str | None, done: int, total: int) -> None:
        if self.progress and step:
            self.progress(step, done, total)

    def map(
        self, step: str | None, work: Callable[[Item], Value], items: Sequence[Item]
    ) -> list[Value]:
        return list(self.stream(step, work, items))

    def stream(
        self, step: str | None, work: Callable[[Item], Value], items: Sequence[Item]
    ) -> Iterator[Value]:
        """`work` on each item, in order. A step without a name is not reported."""
        # Named or not, the steps all go one way. Each thread has a heap of its own, so two steps
        # on different threads could not reuse what the other has freed.
        if not self.progress and not self.executor and 1 in (self.jobs, len(items)):
            yield from map(work, items)  # no progress to show, and no second thread to use
            return
        executor = self.executor or ThreadPoolExecutor(self.jobs or usable_cores())
        waiting = iter(items)
        running: deque[Future[Value]] = deque()
        is_finished = False
        try:
            for done in range(1, len(items) + 1):
                running += (
                    executor.submit(work, item) for item in islice(waiting, _WINDOW - len(running))
                )
                yield running.popleft().result()
                self.report(step, done, len(items))
            is_finished = True
        finally:
            for future in running:
                future.cancel()
            if not self.executor:
                # Not waiting lets Ctrl-C through at once. Otherwise the threads end here, so that
                # the next ones take over their heaps, and with them what has been freed there.
                executor.shutdown(wait=is_finished)


ALL_CORES = Workers()  # threads of this process, and no progress
