"""The colours that images share where they overlap on one canvas. No matching is needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import Pair
from samelight._types import Indices
from samelight.linking.links import Comparisons, Overlap
from samelight.workers import Workers

_CELLS = 1500  # of an overlap: enough that the calm ones alone fill a link
_MIN_CELLS = 16  # fewer usable ones say too little of a curve
_CALM_SHARE = 0.7  # of a band's cells. With fewer, only the plainest surfaces are made to agree


@dataclass(frozen=True, eq=False)
class Canvas:
    """A `LinkSource`. Its samples are floats, and as many as an overlap has calm cells."""

    images: Sequence[_core.CanvasImage]
    corners: Indices  # the (x, y) of each image's first pixel
    turn: int | None  # the width after which a full circle repeats
    workers: Workers

    def compare(self, _: Comparisons) -> dict[Pair, Overlap]:
        sizes = np.array([image.pixels.shape[1::-1] for image in self.images])
        offsets = self.corners[:, None] - self.corners  # from a place in one image to another's
        if self.turn:
            apart = offsets[..., 0] + (sizes[:, None, 0] - sizes[:, 0]) / 2
            offsets[..., 0] -= self.turn * np.rint(apart / self.turn).astype(np.int64)
        overlaps = ((offsets < sizes) & (offsets > -sizes[:, None])).all(axis=2)
        pairs = [(a, b) for a, b in np.argwhere(np.triu(overlaps, 1)).tolist()]
        areas = sizes.prod(axis=1).tolist()

        def overlap_of(pair: Pair) -> Overlap | None:
            (a, b), (x, y) = pair, offsets[pair]
            colors, places, roughness, area = _core.shared_cells(
                self.images[a], self.images[b], x, y, _CELLS
            )
            if len(colors) < _MIN_CELLS:
                return None
            calm = _core.calmest(colors, roughness, _CALM_SHARE)
            coverage = area / areas[a], area / areas[b]
            return Overlap.given(coverage, colors.take(calm, axis=0), places.take(calm, axis=0))

        found = self.workers.map(None, overlap_of, pairs)
        return {pair: overlap for pair, overlap in zip(pairs, found, strict=True) if overlap}
