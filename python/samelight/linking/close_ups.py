"""Matches a close-up to the part of a wide shot that it shows, at zooms beyond the matcher's."""

from itertools import product

import numpy as np

from samelight import _core
from samelight._types import Bytes, Floats, Indices
from samelight.linking.links import SAMPLES, WHOLE_SIDE, LinkKind, Overlap
from samelight.linking.prepared import PreparedPhotos
from samelight.photos.info import PhotoInfo
from samelight.photos.thumbnail import resize

# A third of the usual number. Fewer miss faint writing, and more find no more.
_HALVED = _core.PrepareOptions(keypoints=500)
# Stricter than usual, since the window was chosen for its likeness. Two strangers' faces reach 8.
_IN_A_WINDOW = _core.MatchOptions(min_link_score=10, only_for_samples=True)
_MIN_ZOOM = 1.5  # at less, the matcher has had its say on the whole photos
# The matcher tells a watermark by its place in the frame, which a window hides from it.
_MAX_OVERLAY = 0.25  # of the close-up. More is a crop from a corner, or a zoom about the centre
_SAME_PLACE = 5  # pixels of the wide shot's thumbnail, with room for the error of the zoom

Sighting = tuple[float, float, float]  # a score, and x and y in the wide shot from 0 to 1


def glance(
    prepared: PreparedPhotos, halved: PreparedPhotos, close_up: PhotoInfo, wide: PhotoInfo
) -> Sighting:
    """Where the close-up would be, if it were in the wide shot."""
    score, x, y = _core.locate_close_up(halved.get(close_up, _prepare_halved), prepared.get(wide))
    return score, x, y


def look(
    prepared: PreparedPhotos, close_up: PhotoInfo, wide: PhotoInfo, x: float, y: float
) -> Overlap | None:
    """Matches the close-up to a window around (x, y) in the wide shot, enlarged twice.

    The thumbnail has the detail for that: the matcher's patches come from its smaller levels.
    """
    pixels = wide.thumbnail()
    whole = np.array(pixels.shape[1::-1])
    size = (whole + 1) // 2
    corner = np.rint([x, y] * whole - size / 2).astype(int).clip(0, whole - size)
    (left, top), (right, bottom) = corner, corner + size
    window = resize(np.ascontiguousarray(pixels[top:bottom, left:right]), pixels.shape[:2])
    found = _core.match(prepared.get(close_up), _core.PreparedPhoto(window), _IN_A_WINDOW)
    if not found.linked or (samples := found.samples(SAMPLES)) is None:
        return None
    colors, places, origins = samples
    places[:, 1] = np.rint((WHOLE_SIDE * corner + places[:, 1] * size) / whole)
    sizes = np.array([_core.working_size(*close_up.shape[::-1]), whole])
    points = places[origins == _core.Origin.TEXTURE] / WHOLE_SIDE * sizes
    if (zoom := _zoom_of(points)) < _MIN_ZOOM:
        return None
    of_wide = found.coverage[1] * float(np.prod(size / whole))
    # At a long zoom the close-up's own patches are too fine to match, but the wide shot's cover it.
    of_close_up = max(found.coverage[0], min(1.0, of_wide * zoom**2))
    if of_close_up < _MAX_OVERLAY and _is_anchored(points, sizes, zoom):
        return None
    return Overlap(LinkKind.TEXTURE, (of_close_up, of_wide), colors, places, origins)


def _prepare_halved(pixels: Bytes) -> _core.PreparedPhoto:
    return _core.PreparedPhoto(
        resize(pixels, [(side + 1) // 2 for side in pixels.shape[:2]]), _HALVED
    )


def _zoom_of(points: Floats) -> float:
    """How much further apart matched points (n, 2, 2) lie in the first photo than in the second."""
    first, second = np.linalg.norm(points - np.roll(points, len(points) // 2, axis=0), axis=2).T
    return float(np.median(first / np.maximum(second, 1))) if len(points) else 0.0


def _is_anchored(points: Floats, sizes: Indices, zoom: float) -> bool:
    """Whether the points keep their place around a corner, the middle of a side or the centre."""
    anchors = np.array(list(product((0, 0.5, 1), repeat=2)))[:, None, None] * sizes
    offsets = points - anchors
    errors = np.linalg.norm(offsets[:, :, 0] / zoom - offsets[:, :, 1], axis=2)
    return bool(np.median(errors, axis=1).min() < _SAME_PLACE)
