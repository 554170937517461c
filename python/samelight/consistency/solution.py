"""A solved album, as arrays."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Floats, Indices
from samelight.correction import Correction, Curves, Saturation, Stage
from samelight.graph.links import Links

# A change that moves no 8-bit value is not worth a new generation of a lossy file.
_NEGLIGIBLE = 0.5 / 255
_PROBES = np.linspace(0, 1, 33)[:, None] * np.ones(3)
# A factor this close to 1 moves all but the purest colours by less than a level.
_NEGLIGIBLE_SATURATION = 0.01


@dataclass(frozen=True, eq=False)
class Grades:
    """Every photo's saturation, then its curves, then a saturation again."""

    before: Floats
    curves: Floats  # (3, photos, parameters)
    after: Floats

    def stages(self, index: int) -> list[Stage]:
        return [
            Saturation(np.array(self.before[index])),
            Curves(self.curves[:, index].copy()),
            Saturation(np.array(self.after[index])),
        ]


@dataclass(frozen=True, eq=False)
class Solution:
    grades: Grades
    pinned: Flags
    strength: float
    links: Links  # those that were believed
    other_light: Links
    groups: Indices

    def correction(self, index: int) -> Correction:
        stages = Correction(tuple(self.grades.stages(index))).weakened(self.strength).stages
        return Correction(tuple(stage for stage in stages if not _is_negligible(stage)))


def _is_negligible(stage: Stage) -> bool:
    if isinstance(stage, Saturation):
        return bool(abs(stage.values - 1) < _NEGLIGIBLE_SATURATION)
    return bool(abs(Correction((stage,)).on_colors(_PROBES) - _PROBES).max() < _NEGLIGIBLE)
