"""A solved album, as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from samelight._lazy import lazy
from samelight._types import Flags, Floats, Indices
from samelight.color.correction import Correction
from samelight.color.stages import Curves, GainField, HueTable, Saturation
from samelight.linking.links import Links

AlbumStage = Saturation | Curves | GainField | HueTable  # with values for every photo


def correction_of(stages: Sequence[AlbumStage], photo: int) -> Correction:
    """For a few photos. `Solution.correction` is quicker for all."""
    own = (stage[photo] for stage in stages)
    return Correction(tuple(stage for stage in own if stage.in_effect()))


@dataclass(frozen=True, eq=False)
class Solution:
    stages: tuple[AlbumStage, ...]
    references: Flags
    leads: Floats  # from 0 to 1: how far each photo sets its group's look
    used: Indices  # among the album's links
    other_light: Indices  # the links between photos whose difference is kept
    groups: Indices
    automatic: int  # how many of the stages come before those of the edits
    edit_shares: Mapping[int, Floats]  # by edited photo: how much of its edit each photo takes
    beneath: tuple[AlbumStage, ...]  # the automatic stages, at full strength
    by_hand: Links  # the user's joins. Those with shared texture are also among the `used`
    is_toned: Flags

    @lazy
    def in_effect(self) -> list[Flags]:
        """For each stage, the photos that it changes."""
        return [stage.in_effect() for stage in self.stages]

    @lazy
    def moved(self) -> Flags:
        """The photos that change even without the edits."""
        return np.asarray(np.any(self.in_effect[: self.automatic], axis=0))

    def correction(self, index: int) -> Correction:
        stages = zip(self.stages, self.in_effect, strict=True)
        return Correction(tuple(stage[index] for stage, in_effect in stages if in_effect[index]))
