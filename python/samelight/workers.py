"""Runs the stages of a job on several threads, and reports how far each has got."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from samelight.errors import SamelightError

Item = TypeVar("Item")
Value = TypeVar("Value")

# Called with the stage's name, the items done and the items in all.
Progress = Callable[[str, int, int], None]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SamelightError(f"jobs must be at least 1, not {self.jobs}.")

    def map(
        self, stage: str | None, work: Callable[[Item], Value], items: Sequence[Item]
    ) -> list[Value]:
        """`work` on each item, in order. A stage without a name is not reported."""
        values: list[Value] = []
        executor = ThreadPoolExecutor(self.jobs or usable_cores())
        try:
            for value in executor.map(work, items):
                values.append(value)
                if self.progress and stage:
                    self.progress(stage, len(values), len(items))
        finally:
            # Not waiting lets Ctrl-C through at once.
            executor.shutdown(wait=False, cancel_futures=True)
        return values
