"""The groups that the user keeps apart, by folder or by time."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from samelight._types import Indices
from samelight.errors import SamelightError
from samelight.photos.capture import Capture


def partition(
    names: Sequence[str], captures: Sequence[Capture], group_by: str | None, pause_minutes: float
) -> Indices:
    """A label for each photo. Photos with different labels are never compared."""
    if group_by == "folder":
        folders = [str(PurePosixPath(name).parent) for name in names]
        return np.unique(folders, return_inverse=True)[1]
    labels = np.zeros(len(names), np.int64)
    if group_by == "time":
        times = np.array([capture.time for capture in captures], np.float64)
        dated = np.argsort(times)[: np.isfinite(times).sum()]
        if not len(dated):
            raise SamelightError("No photo has a capture time to be grouped by.")
        labels[dated] = np.cumsum(np.diff(times[dated], prepend=-np.inf) > 60 * pause_minutes)
    return labels
