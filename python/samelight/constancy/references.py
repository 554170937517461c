"""Known objects under the wanted light, and the colours that a photo shares with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec

import numpy as np

from samelight import _core
from samelight._types import Bytes, Floats, Image
from samelight.constancy.regions import PATCH_SIDE, Regions, find_regions, match_regions
from samelight.photos.photo import Photo
from samelight.photos.thumbnail import prepare_pixels, shrink, to_bytes

CORRESPONDENCES = ("auto", "dense", "sift")
_LONG_SIDE, _DENSE_SAMPLES = 800, 2048


def picture_of(photo: Photo) -> Bytes:
    """Upright RGBA, of a size at which keypoints are found well."""
    image = photo.preview(_LONG_SIDE)
    longest = max(image.shape[:2])
    scale = min(_LONG_SIDE, max(longest, _LONG_SIDE // 2)) / longest
    height, width = (max(1, round(side * scale)) for side in image.shape[:2])
    return to_bytes(_core.thumbnail(image, width, height))


@dataclass(eq=False)
class Reference:
    picture: Bytes
    stored_regions: Regions | None = None
    _prepared: _core.PreparedPhoto | None = field(default=None, init=False, repr=False)

    # Not `cached_property`, which in Python 3.11 makes all instances in all threads take turns.
    @property
    def regions(self) -> Regions:
        self.stored_regions = self.stored_regions or find_regions(self.picture)
        return self.stored_regions

    @property
    def prepared(self) -> _core.PreparedPhoto:
        self._prepared = self._prepared or prepare_pixels(to_bytes(shrink(self.picture)))
        return self._prepared

    def to_arrays(self, prefix: str) -> dict[str, Image]:
        arrays = {"picture": self.picture, **(vars(self.regions) if find_spec("cv2") else {})}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Image], prefix: str) -> "Reference":
        picture = arrays[f"{prefix}picture"]
        if picture.dtype != np.uint8 or picture.shape[2:] != (4,) or not picture.size:
            raise ValueError
        if f"{prefix}points" not in arrays:
            return cls(picture)
        points = arrays[f"{prefix}points"].astype(np.float32).reshape(-1, 2)
        descriptors = arrays[f"{prefix}descriptors"].reshape(len(points), 128)
        patches = arrays[f"{prefix}patches"].reshape(len(points), PATCH_SIDE, PATCH_SIDE, 3)
        return cls(picture, Regions(points, descriptors.astype(np.uint8), patches.astype(np.uint8)))


def shared_colors(
    photo: Reference, references: Sequence[Reference], correspondences: str
) -> Floats:
    """(2, N, 3): the same content in the photo and in the references.

    "auto" is the dense matcher, and then SIFT, if it is installed, where that finds nothing.
    """
    found = [np.zeros((0, 2, 3), np.uint8)]
    for reference in references:
        samples = None
        if correspondences != "sift":
            drawn = _core.match(photo.prepared, reference.prepared).samples(_DENSE_SAMPLES)
            samples = None if drawn is None else drawn[0]
        if correspondences == "sift" or (
            samples is None and correspondences == "auto" and find_spec("cv2")
        ):
            here, there = match_regions(photo.regions, reference.regions).T
            patches = photo.regions.patches[here], reference.regions.patches[there]
            samples = np.stack(patches, axis=3).reshape(-1, 2, 3)
        if samples is not None:
            found.append(samples)
    return np.concatenate(found).swapaxes(0, 1) / 255
