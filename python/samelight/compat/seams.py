"""The colours that images share where they overlap on one canvas. No matching is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._types import Flags, Floats, Floats32, Indices
from samelight.graph.links import Pair, ranks_within
from samelight.photos.arrays import ArrayPhoto
from samelight.workers import Workers

_CELLS, _MIN_CELLS = 3000, 16  # of an overlap
_MIN_CELL_SIDE = 2  # pixels
_BANDS, _CALM_SHARE = 16, 0.4


@dataclass(frozen=True, eq=False)
class Seam:
    coverage: tuple[float, float]  # of each image
    colors: Floats32  # (cells, 2, 3)
    places: Floats  # (cells, 2, 2): (y, x) in each image, from 0 to 1


def find_seams(
    photos: Sequence[ArrayPhoto], corners: Indices, workers: Workers
) -> dict[Pair, Seam]:
    """`corners` are the (y, x) of each image's first pixel."""
    sizes = np.array([photo.image.shape[:2] for photo in photos])
    starts = np.maximum(corners, corners[:, None])
    extents = np.minimum(corners + sizes, (corners + sizes)[:, None]) - starts
    pairs = [(a, b) for a, b in np.argwhere(np.triu((extents > 0).all(axis=2), 1)).tolist()]

    def seam_of(pair: Pair) -> Seam | None:
        extent, offsets, own_sizes = (
            extents[pair],
            starts[pair] - corners[list(pair)],
            sizes[list(pair)],
        )
        side = max(_MIN_CELL_SIDE, np.sqrt(extent.prod() / _CELLS))
        grid = (extent // side).clip(1, 4096).astype(np.int64)
        cells = np.stack(
            [
                _cells(photos[index], offset, extent, grid)
                for index, offset in zip(pair, offsets, strict=True)
            ],
            axis=2,
        )
        usable = cells[..., 3].min(axis=2) > 0.999
        if usable.sum() < _MIN_CELLS:
            return None
        chosen = _calmest(cells[..., :3], usable)
        centres = (np.argwhere(chosen) + 0.5) * extent / grid
        first, second = usable.mean() * extent.prod() / own_sizes.prod(axis=1)
        return Seam(
            (first, second), cells[chosen][..., :3], (centres[:, None] + offsets) / own_sizes
        )

    seams = workers.map(None, seam_of, pairs)
    return {pair: seam for pair, seam in zip(pairs, seams, strict=True) if seam}


def _cells(photo: ArrayPhoto, offset: Indices, extent: Indices, grid: Indices) -> Floats32:
    window = tuple(map(slice, offset, offset + extent))
    mask = None if photo.mask is None else photo.mask[window].view(np.uint8)
    return _core.thumbnail(photo.image[window], grid[1], grid[0], mask)


def _calmest(colors: Floats32, usable: Flags) -> Flags:
    """In each band of tones, the cells that differ least from their neighbours.

    Alignment is never exact, and an edge that has moved would pass for a change of colour.
    """
    padded = np.pad(colors, [(1, 1), (1, 1), (0, 0), (0, 0)], mode="edge")
    neighbours = np.stack(
        [padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]]
    )
    roughness = abs(neighbours - colors).sum(axis=(0, 3, 4))[usable]
    bands = (colors.mean(axis=(2, 3))[usable].clip(0, 1) * _BANDS).astype(np.int64)
    chosen = usable.copy()
    chosen[usable] = ranks_within(bands, -roughness) < _CALM_SHARE * np.bincount(bands)[bands]
    return chosen
