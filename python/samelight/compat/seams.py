"""The colours that images share where they overlap on one canvas. No matching is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._graphs import Pair
from samelight._types import Flags, Floats32, Indices
from samelight.compat.registration import residual_shift
from samelight.linking.links import Comparisons, Overlap, calmest
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.thumbnail import resize
from samelight.workers import Workers

_CELLS = 3000  # of an overlap: enough that the calm ones alone fill a link
_MIN_CELLS = 16  # fewer usable ones say too little of a curve
_MIN_CELL_SIDE = 2  # pixels, so that a cell averages some noise away
_MAX_CELLS_ACROSS = 4096  # for a sliver of an overlap
_REGISTRATION_CELLS = 20_000  # finer than the cells of colour, and still a quick transform
_CALM_SHARE = 0.4  # of a band's cells: under half, since edges may cross most of them


@dataclass(frozen=True, eq=False)
class Canvas:
    """A `LinkSource`. Its samples are floats, and as many as an overlap has calm cells."""

    photos: Sequence[ArrayPhoto]
    corners: Indices  # the (y, x) of each image's first pixel
    workers: Workers

    def compare(self, _: Comparisons) -> dict[Pair, Overlap]:
        corners = self.corners
        ends = corners + [photo.image.shape[:2] for photo in self.photos]
        extents = np.minimum(ends, ends[:, None]) - np.maximum(corners, corners[:, None])
        pairs = [(a, b) for a, b in np.argwhere(np.triu((extents > 0).all(axis=2), 1)).tolist()]
        found = self.workers.map(None, self._overlap_of, pairs)
        return {pair: overlap for pair, overlap in zip(pairs, found, strict=True) if overlap}

    def _overlap_of(self, pair: Pair) -> Overlap | None:
        both = [self.photos[index] for index in pair]
        sizes = np.array([photo.image.shape[:2] for photo in both])
        offsets, extent = _intersection(_registered(both, self.corners[list(pair)], sizes), sizes)
        grid = _grid(extent, _CELLS)
        cells = np.stack(_cells(both, offsets, extent, grid), axis=2)
        usable = cells[..., 3].min(axis=2) > 0.999  # wholly inside both masks
        if usable.sum() < _MIN_CELLS:
            return None
        chosen = _calmest(cells[..., :3], usable)
        centres = (np.argwhere(chosen) + 0.5) * extent / grid
        places = (centres[:, None] + offsets) / sizes
        first, second = usable.mean() * extent.prod() / sizes.prod(axis=1)
        return Overlap.given((first, second), cells[chosen][..., :3], places[..., ::-1])


def _intersection(corners: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Where it starts in each of two images, and its size."""
    start = corners.max(axis=0)
    return start - corners, (corners + sizes).min(axis=0) - start


def _registered(both: Sequence[ArrayPhoto], corners: Indices, sizes: Indices) -> Indices:
    """The corners at which two images agree best."""
    offsets, extent = _intersection(corners, sizes)
    grid = _grid(extent, _REGISTRATION_CELLS)
    shift = residual_shift(*_cells(both, offsets, extent, grid)) * extent / grid
    return np.array([corners[0], corners[1] + np.rint(shift)], np.int64)


def _grid(extent: Indices, cells: int) -> Indices:
    side = max(_MIN_CELL_SIDE, np.sqrt(extent.prod() / cells))
    return (extent // side).clip(1, _MAX_CELLS_ACROSS).astype(np.int64)


def _cells(
    both: Sequence[ArrayPhoto], offsets: Indices, extent: Indices, grid: Indices
) -> list[Floats32]:
    cells = []
    for photo, offset in zip(both, offsets, strict=True):
        window = tuple(map(slice, offset, offset + extent))
        mask = None if photo.mask is None else photo.mask[window]
        cells.append(resize(photo.image[window], grid.tolist(), mask))
    return cells


def _calmest(colors: Floats32, usable: Flags) -> Flags:
    """In each band of tones, the cells that differ least from their neighbours."""
    padded = np.pad(colors, [(1, 1), (1, 1), (0, 0), (0, 0)], mode="edge")
    neighbours = np.stack(
        [padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]]
    )
    roughness = abs(neighbours - colors).sum(axis=(0, 3, 4))[usable]
    chosen = usable.copy()
    chosen[usable] = calmest(colors[usable], roughness, _CALM_SHARE)
    return chosen
