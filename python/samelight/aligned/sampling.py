"""Reads images of one view at the same places, whatever their sizes and types."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samelight import _core
from samelight._types import Indices
from samelight.color.images import white_of
from samelight.photos.arrays import ArrayPhoto

Samples = NDArray[np.float32]  # (rows, columns, 3), NaN where an image has nothing to say

# Fewer cells a side could not tell a changed part from the rest, and more gain nothing.
_FEWEST_CELLS, _MOST_CELLS = 16, 48
_CELL_PIXELS = 32  # a side, between those limits; detail may move by a part of this
# A larger image is averaged over each pixel of the smallest, at up to this many pixels a side. With
# few samples it may be more, up to so many along the whole axis.
_MOST_TAPS, _TAPS_PER_AXIS = 4, 256


def sample_alike(photos: Sequence[ArrayPhoto]) -> list[Samples]:
    """Each image at the same places, and as sharp as the smallest."""
    height, width = (min(photo.image.shape[axis] for photo in photos) for axis in (0, 1))
    cells = min(max(math.isqrt(height * width) // _CELL_PIXELS, _FEWEST_CELLS), _MOST_CELLS)
    return [
        _sample(
            photo,
            _taps(cells, height, photo.image.shape[0]),
            _taps(cells, width, photo.image.shape[1]),
        )
        for photo in photos
    ]


def _taps(cells: int, smallest: int, size: int) -> Indices:
    """(taps, samples) along an axis: the pixels that cover some of the smallest image's."""
    count = min(cells, smallest) * _core.cell_side()
    taps = min(round(size / smallest), max(_MOST_TAPS, _TAPS_PER_AXIS // count))
    pixels = np.arange(1, 2 * count, 2) * smallest // (2 * count)
    within = np.arange(0.5, taps)[:, None] / taps
    return ((pixels + within) * (size / smallest)).astype(np.int64)


def _sample(photo: ArrayPhoto, rows: Indices, columns: Indices) -> Samples:
    image, white = np.asarray(photo.image), white_of(photo.image)
    taps = (
        image[rows.ravel()].take(columns.ravel(), axis=1).reshape(*rows.shape, *columns.shape, -1)
    )
    with np.errstate(all="ignore"):  # no-data may hold anything
        samples: Samples = taps.sum(axis=(0, 2), dtype=np.float32)
    samples /= white * len(rows) * len(columns)
    if samples.shape[2] == 4:
        samples[~(samples[..., 3] > 0)] = np.nan
    if photo.mask is not None:
        samples[~photo.mask[rows[..., None, None], columns].all(axis=(0, 2))] = np.nan
    return samples.repeat(3, axis=2) if image.ndim == 2 else samples[..., :3]
