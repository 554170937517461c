"""The groups that the user keeps apart, by folder or by time."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from samelight._types import Indices
from samelight.errors import SamelightError
from samelight.photos.capture import Capture
from samelight.photos.info import PhotoInfo


def partition(
    names: Sequence[str], captures: Sequence[Capture], group_by: str | None, pause_minutes: float
) -> Indices:
    """A label for each photo. Photos with different labels are never compared."""
    if group_by == "folder":
        return folder_labels(names)
    labels = np.zeros(len(names), np.int64)
    if group_by == "time":
        times = np.array([capture.time for capture in captures], np.float64)
        dated = np.argsort(times)[: np.isfinite(times).sum()]
        if not len(dated):
            raise SamelightError("No photo has a capture time to be grouped by.")
        labels[dated] = np.cumsum(np.diff(times[dated], prepend=-np.inf) > 60 * pause_minutes)
    return labels


def folder_labels(names: Sequence[str]) -> Indices:
    return np.unique([str(PurePosixPath(name).parent) for name in names], return_inverse=True)[1]


def camera_labels(photos: Sequence[PhotoInfo]) -> Indices:
    return np.unique([photo.capture.camera for photo in photos], return_inverse=True)[1]
