"""Links from point matches that a pipeline already has."""

import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Floats
from samelight.linking.links import Overlap
from samelight.linking.photo_features import PhotoFeatures

_MIN_POINTS = 8
_CELLS = 16  # across a photo, to measure how much of it the points cover
_WINDOW = np.mgrid[-1:2, -1:2].reshape(2, -1).T


def check_points(first: ArrayLike, second: ArrayLike) -> Floats:
    """(2, points, 2)."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    if a.shape != b.shape or a.shape[1:] != (2,) or not np.isfinite([a, b]).all():
        raise ValueError(f"Matches must be two finite (N, 2) arrays, not {a.shape} and {b.shape}.")
    return np.stack([a, b])


def overlap_at(nodes: tuple[PhotoFeatures, PhotoFeatures], points: Floats) -> Overlap | None:
    """`points` are (x, y) in the upright photos. Those on no usable pixel are dropped."""
    colors, cells, usable = [], [], np.ones(points.shape[1], bool)
    for node, own in zip(nodes, points, strict=True):
        thumbnail = node.thumbnail()
        size, place = np.array(thumbnail.shape[1::-1]), (own + 0.5) / node.info.shape[::-1]
        usable &= ((place >= 0) & (place < 1)).all(axis=1)
        place = place.clip(0, 1)
        x, y = ((place * size).astype(int)[:, None] + _WINDOW).clip(0, size - 1).T
        usable &= thumbnail[y, x, 3].min(axis=0) > 127
        colors.append(thumbnail[y, x, :3].mean(axis=0))
        cells.append((place * _CELLS).astype(int) @ [1, _CELLS])
    if usable.sum() < _MIN_POINTS:
        return None
    samples = np.rint(np.stack(colors, axis=1)[usable]).astype(np.uint8)
    first, second = (len(np.unique(each[usable])) / _CELLS**2 for each in cells)
    return Overlap.drawn_from((first, second), samples)
