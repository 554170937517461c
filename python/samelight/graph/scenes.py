"""Lines that consistency must not cross: the user's groups, and exposure brackets."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from samelight._types import Floats, Indices
from samelight.errors import SamelightError
from samelight.photos.capture import Capture

GROUPINGS = ("folder", "time")
PAUSE_MINUTES = 30.0
_BRACKET_PAUSE = 5  # seconds between frames, besides their exposure
_BRACKET_SPAN = 1.3  # stops


def check_grouping(group_by: str | None, pause_minutes: float) -> None:
    if group_by is not None and group_by not in GROUPINGS:
        raise SamelightError(f"Photos can be grouped by folder or time, not by {group_by!r}.")
    if not pause_minutes > 0:
        raise SamelightError(f"The pause must be above 0 minutes, not {pause_minutes}.")


def partition(
    names: Sequence[str], captures: Sequence[Capture], group_by: str | None, pause_minutes: float
) -> Indices:
    """A label for each photo. Photos with different labels are never compared."""
    if group_by == "folder":
        return np.unique([str(PurePosixPath(name).parent) for name in names], return_inverse=True)[
            1
        ]
    labels = np.zeros(len(names), np.int64)
    if group_by == "time":
        times = np.array([capture.time for capture in captures], np.float64)
        dated = np.argsort(times)[: np.isfinite(times).sum()]
        if not len(dated):
            raise SamelightError("No photo has a capture time to be grouped by.")
        labels[dated] = np.cumsum(np.diff(times[dated], prepend=-np.inf) > 60 * pause_minutes)
    return labels


def bracket_offsets(captures: Sequence[Capture]) -> Floats:
    """How many stops each photo was deliberately taken from the middle of its bracket."""
    offsets = np.zeros(len(captures))
    for burst in _bursts(captures):
        frames = [captures[index] for index in burst]
        levels = np.array([frame.bias for frame in frames])
        if np.ptp(levels) == 0:
            levels = np.array([frame.chosen_exposure for frame in frames], np.float64)
        thirds = np.rint(3 * levels) / 3
        steps = np.unique(thirds)
        is_declared = all(frame.is_bracketed for frame in frames)
        if np.isfinite(steps).all() and (
            is_declared or (len(steps) > 2 and np.ptp(steps) > _BRACKET_SPAN)
        ):
            offsets[burst] = np.rint(3 * (thirds - steps[len(steps) // 2])) / 3
    return offsets


def _bursts(captures: Sequence[Capture]) -> Iterator[list[int]]:
    """Runs of frames from one camera in quick succession. Those without a time make one run."""
    order = sorted(range(len(captures)), key=lambda i: (captures[i].camera, captures[i].time or 0))
    burst: list[int] = []
    for index in order:
        frame = captures[index]
        if burst:
            last = captures[burst[-1]]
            pause = (frame.time or 0) - (last.time or 0) - 2 * max(frame.shutter, last.shutter)
            if frame.camera != last.camera or pause > _BRACKET_PAUSE:
                yield burst
                burst = []
        burst.append(index)
    if burst:
        yield burst
