"""The shape of each photo, and which photos were taken through the same lens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._types import Floats, Indices
from samelight.photos.thumbnail import PhotoMetadata


@dataclass(frozen=True, eq=False)
class Frames:
    sizes: Floats  # (photos, 2): width and height, for a diagonal of 1
    lenses: Indices  # the same label for one camera at one focal length, however it was held

    @classmethod
    def of(cls, photos: Sequence[PhotoMetadata]) -> "Frames":
        labels: dict[object, int] = {}
        lenses = [labels.setdefault(_lens_of(photo), len(labels)) for photo in photos]
        sizes = np.array([photo.shape[::-1] for photo in photos], np.float64)
        return cls(sizes / np.linalg.norm(sizes, axis=1, keepdims=True), np.array(lenses))

    def from_centre(self, pairs: Indices, places: Floats) -> Floats:
        """The places of links' samples, (links, samples, 2, 2), in diagonals from the centre."""
        return (places - 0.5) * self.sizes[pairs][:, None]


def _lens_of(photo: PhotoMetadata) -> object:
    """Other proportions mean a crop. Where EXIF names no camera, the size stands in for it."""
    (short, long), capture = sorted(photo.shape), photo.capture
    return capture.camera or long, round(capture.focal_length, 1), round(short / long, 2)
