"""A solved album, as arrays."""

from dataclasses import dataclass

import numpy as np

from samelight import splines
from samelight._types import Flags, Floats, Indices
from samelight.correction import Correction, Curves
from samelight.graph.links import Links

# A change that moves no 8-bit value is not worth a new generation of a lossy file.
_NEGLIGIBLE = 0.5 / 255


@dataclass(frozen=True, eq=False)
class Solution:
    curves: Floats  # (3, photos, parameters)
    pinned: Flags
    strength: float
    links: Links  # those that were believed
    groups: Indices

    def correction(self, index: int) -> Correction:
        correction = Correction((Curves(self.curves[:, index]),)).weakened(self.strength)
        grays = np.repeat(splines.GRID[:, None], 3, axis=1)
        is_negligible = abs(correction.on_colors(grays) - grays).max() < _NEGLIGIBLE
        return Correction() if is_negligible else correction
