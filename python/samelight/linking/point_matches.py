"""Links from point matches that a pipeline already has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from samelight import _core
from samelight._graphs import Pair
from samelight._types import Bytes, Floats, Indices
from samelight.linking.links import Comparisons, Overlap
from samelight.photos.info import PhotoInfo
from samelight.photos.thumbnail import are_opaque

_MIN_POINTS = 8  # as many as a curve has unknowns at most
# Keypoints lie on texture, so only the calmest share of them is used, while that leaves enough.
_CALM_SHARE, _ENOUGH_POINTS = 0.15, 90
_CELLS = 16  # across a photo, to measure how much of it the points cover
# A point's colour is the mean of 3 x 3 pixels of the thumbnail, which forgives a small error.
_WINDOW = np.mgrid[-1:2, -1:2].reshape(2, -1).T


@dataclass(frozen=True, eq=False)
class GivenPoints:
    """A `LinkSource`."""

    photos: Sequence[PhotoInfo]
    scenes: Indices  # of each photo; a pair never spans two
    matches: Mapping[Pair, Floats]  # as `check_points` returns them

    def compare(self, _: Comparisons) -> Comparisons:
        return {
            (a, b): _overlap_at((self.photos[a], self.photos[b]), points)
            for (a, b), points in self.matches.items()
            if self.scenes[a] == self.scenes[b]
        }


def check_points(first: ArrayLike, second: ArrayLike) -> Floats:
    """(2, points, 2)."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    if a.shape != b.shape or a.shape[1:] != (2,) or not np.isfinite([a, b]).all():
        raise ValueError(f"Matches must be two finite (N, 2) arrays, not {a.shape} and {b.shape}.")
    return np.stack([a, b])


def _overlap_at(both: tuple[PhotoInfo, PhotoInfo], points: Floats) -> Overlap | None:
    """`points` are (x, y) in the upright photos. Those on no usable pixel are dropped."""
    places = (points.swapaxes(0, 1) + 0.5) / [photo.shape[::-1] for photo in both]
    places = places[((places >= 0) & (places < 1)).all(axis=(1, 2))]  # (points, 2, 2)
    windows = np.stack([_windows_at(both[side], places[:, side]) for side in (0, 1)], axis=1)
    usable = are_opaque(windows).all(axis=(1, 2))
    if usable.sum() < _MIN_POINTS:
        return None
    cells = (places[usable] * _CELLS).astype(int) @ [1, _CELLS]
    first, second = (len(np.unique(each)) / _CELLS**2 for each in cells.T)
    pixels = windows[usable, :, :, :3] / 255
    colors, roughness = pixels.mean(axis=2), pixels.std(axis=2).sum(axis=(1, 2))
    calm = _core.calmest(colors, roughness, max(_CALM_SHARE, _ENOUGH_POINTS / len(colors)))
    return Overlap.given((first, second), colors[calm], places[usable][calm])


def _windows_at(photo: PhotoInfo, places: Floats) -> Bytes:
    """(points, 9, 4): the thumbnail's pixels around each place."""
    thumbnail = photo.thumbnail()
    size = np.array(thumbnail.shape[1::-1])
    pixels = ((places * size).astype(int)[:, None] + _WINDOW).clip(0, size - 1)
    return np.asarray(thumbnail[pixels[..., 1], pixels[..., 0]])
