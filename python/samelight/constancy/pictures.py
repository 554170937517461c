"""The colours that a photo shares with references: photos of known objects in the wanted light."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from samelight import _core
from samelight._lazy import lazy
from samelight._types import Bytes, Floats, Image
from samelight.constancy.sift import SiftRegions, find_regions, match_regions
from samelight.errors import needing_photo
from samelight.photos.photo import Photo
from samelight.photos.thumbnail import prepare_pixels, shrink, to_bytes

CORRESPONDENCES = ("auto", "dense", "sift")
_LONG_SIDE = 800  # pixels, at which keypoints are found well. Small photos grow to half of it
_DENSE_SAMPLES = 2048  # more than a link has, since hues are harder to cover than tones


@dataclass(eq=False)
class Picture:
    """A photo or a reference, in the forms that the two ways of matching need."""

    pixels: Bytes  # upright RGBA
    stored_regions: SiftRegions | None = None  # those that came with it in a model

    @classmethod
    def of(cls, photo: Photo) -> "Picture":
        image = photo.preview(_LONG_SIDE)
        longest = max(image.shape[:2])
        scale = min(_LONG_SIDE, max(longest, _LONG_SIDE // 2)) / longest
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        return cls(to_bytes(_core.thumbnail(image, width, height)))

    @lazy
    def regions(self) -> SiftRegions:
        return self.stored_regions or find_regions(self.pixels)

    @lazy
    def prepared(self) -> _core.PreparedPhoto:
        return prepare_pixels(to_bytes(shrink(self.pixels)))

    def to_arrays(self, prefix: str) -> dict[str, Image]:
        arrays = {"picture": self.pixels, **(vars(self.regions) if find_spec("cv2") else {})}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Image], prefix: str) -> "Picture":
        pixels = arrays[f"{prefix}picture"]
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (4,) or not pixels.size:
            raise ValueError
        parts = (arrays[prefix + name] for name in ("points", "descriptors", "patches"))
        return cls(pixels, SiftRegions.of(*parts) if f"{prefix}points" in arrays else None)


def read_references(photos: Sequence[Photo]) -> Iterator[Picture]:
    for photo in photos:
        with needing_photo(f"{photo.name} cannot be the reference"):
            yield Picture.of(photo)


def shared_colors(photo: Picture, references: Sequence[Picture], correspondences: str) -> Floats:
    """(2, N, 3): the same content in the photo and in the references.

    "auto" is the dense matcher, and then SIFT, if it is installed, where that finds nothing.
    """
    found = [np.zeros((0, 2, 3), np.uint8)]
    for reference in references:
        if correspondences != "sift" and (
            samples := _core.match(photo.prepared, reference.prepared).samples(_DENSE_SAMPLES)
        ):
            found.append(samples[0])
        elif correspondences == "sift" or (correspondences == "auto" and find_spec("cv2")):
            here, there = match_regions(photo.regions, reference.regions).T
            patches = photo.regions.patches[here], reference.regions.patches[there]
            found.append(np.stack(patches, axis=3).reshape(-1, 2, 3))
    return np.concatenate(found).swapaxes(0, 1) / 255
