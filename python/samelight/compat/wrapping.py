"""Images that straddle the cut of a full circle.

A stitcher makes such an image as wide as the canvas, with a part at either end. Its falloff and
slope of light can be fitted only with the parts side by side again.
"""

from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Image
from samelight.color.correction import Correction
from samelight.color.stages import GainField, Stage

_WHOLE_CANVAS = 0.99  # of its width: a warp rounds each image's ends in its own way
_LEAST_GAP = 0.5  # of its width: no ordinary lens sees half the circle
_NODES_PER_CELL = 2  # of a field on the canvas, for each of the fitted field's cells
_MAX_CELLS = GainField.MAX_SHAPE[1] - 1  # so that `setMatGains` takes the field back


@dataclass(frozen=True)
class Wrap:
    """The image's columns from `left_end` up to `right_start` are empty."""

    left_end: int
    right_start: int
    width: int

    @classmethod
    def of(cls, usable: Flags | None, canvas_width: int) -> "Wrap | None":
        if usable is None or usable.shape[1] < _WHOLE_CANVAS * canvas_width:
            return None
        columns = np.flatnonzero(usable.any(axis=0))
        gaps = np.flatnonzero(np.diff(columns) > 1 + _LEAST_GAP * canvas_width)
        if not len(gaps):
            return None
        return cls(int(columns[gaps[0]]) + 1, int(columns[gaps[0] + 1]), usable.shape[1])

    def joined(self, image: Image) -> Image:
        """Its first column is the image's column `right_start`."""
        return np.hstack([image[:, self.right_start :], image[:, : self.left_end]])

    def parted(self, correction: Correction) -> Correction:
        """From the joined image's correction, that of the image as the stitcher has it."""
        return Correction(tuple(map(self._parted, correction.stages)))

    def _parted(self, stage: Stage) -> Stage:
        if not isinstance(stage, GainField):
            return stage
        cells = stage.values.shape[1] - 1
        joined_width = self.width - self.right_start + self.left_end
        count = min(_NODES_PER_CELL * cells * self.width // joined_width, _MAX_CELLS)
        x = np.linspace(0, self.width, count + 1)
        x += self.width * (x < (self.left_end + self.right_start) / 2) - self.right_start
        nodes = (cells * x / joined_width).clip(0, cells)
        before = nodes.astype(np.int64)
        left, right = stage.values[:, before], stage.values[:, np.minimum(before + 1, cells)]
        return GainField(left + (nodes - before)[:, None, None] * (right - left))
