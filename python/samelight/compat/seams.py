"""The colours that images share where they overlap on one canvas. No matching is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import Pair, ranks_within
from samelight._types import Flags, Floats, Floats32, Indices
from samelight.compat.registration import residual_shift
from samelight.photos.arrays import ArrayPhoto
from samelight.workers import Workers

_CELLS, _MIN_CELLS = 3000, 16  # of an overlap
_MIN_CELL_SIDE = 2  # pixels
_REGISTRATION_CELLS = 20_000  # finer than the cells of colour, and still a quick transform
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
    ends = corners + sizes
    extents = np.minimum(ends, ends[:, None]) - np.maximum(corners, corners[:, None])
    pairs = [(a, b) for a, b in np.argwhere(np.triu((extents > 0).all(axis=2), 1)).tolist()]

    def seam_of(pair: Pair) -> Seam | None:
        both, own_sizes = [photos[index] for index in pair], sizes[list(pair)]
        offsets, extent = _overlap(_registered(both, corners[list(pair)], own_sizes), own_sizes)
        grid = _grid(extent, _CELLS)
        cells = np.stack(_cells(both, offsets, extent, grid), axis=2)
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


def _overlap(corners: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Where it starts in each of two images, and its size."""
    start = corners.max(axis=0)
    return start - corners, (corners + sizes).min(axis=0) - start


def _registered(both: Sequence[ArrayPhoto], corners: Indices, sizes: Indices) -> Indices:
    """The corners at which two images agree best."""
    offsets, extent = _overlap(corners, sizes)
    grid = _grid(extent, _REGISTRATION_CELLS)
    shift = residual_shift(*_cells(both, offsets, extent, grid)) * extent / grid
    return np.array([corners[0], corners[1] + np.rint(shift)], np.int64)


def _grid(extent: Indices, cells: int) -> Indices:
    side = max(_MIN_CELL_SIDE, np.sqrt(extent.prod() / cells))
    return (extent // side).clip(1, 4096).astype(np.int64)


def _cells(
    both: Sequence[ArrayPhoto], offsets: Indices, extent: Indices, grid: Indices
) -> list[Floats32]:
    cells = []
    for photo, offset in zip(both, offsets, strict=True):
        window = tuple(map(slice, offset, offset + extent))
        mask = None if photo.mask is None else photo.mask[window].view(np.uint8)
        cells.append(_core.thumbnail(photo.image[window], grid[1], grid[0], mask))
    return cells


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
