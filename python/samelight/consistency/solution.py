"""A solved album, as arrays."""

from dataclasses import dataclass

import numpy as np

from samelight._lazy import lazy
from samelight._types import Bytes, Flags, Floats, Indices
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, Saturation
from samelight.linking.links import Links

# One stage of every photo: saturation factors (photos,), or curves (3, photos, parameters).
Stages = tuple[Floats, ...]

# A change that moves no 8-bit value is not worth a new generation of a lossy file.
_NEGLIGIBLE = 0.5 / 255
# A factor this close to 1 moves all but the purest colours by less than a level.
_NEGLIGIBLE_SATURATION = 0.01


def _neutral(stage: Floats) -> Floats:
    return np.ones(()) if stage.ndim == 1 else splines.identity(stage.shape[2] - 2)


def weakened(stages: Stages, strength: float) -> Stages:
    return tuple(stage + (1 - strength) * (_neutral(stage) - stage) for stage in stages)


def without_trifles(stages: Stages, palettes: Bytes) -> Stages:
    """Leaves alone each photo whose own pixels would change by less than saving it again does."""
    before = after = palettes[:, ::8].transpose(2, 0, 1) / 255
    for stage in stages:
        after = saturated(after, stage) if stage.ndim == 1 else splines.evaluate(stage, after)
    change = abs(after - before)
    matters = (change.mean(axis=(0, 2)) > _NEGLIGIBLE) | (change.max(axis=(0, 2)) > 5 * _NEGLIGIBLE)
    return tuple(
        np.where(matters if stage.ndim == 1 else matters[:, None], stage, _neutral(stage))
        for stage in stages
    )


def saturated(pixels: Floats, factors: Floats) -> Floats:
    """For pixels of shape (3, photos, samples)."""
    gray = np.tensordot(LUMA, pixels, 1)
    return np.asarray(gray + factors[:, None] * (pixels - gray))


@dataclass(frozen=True, eq=False)
class Solution:
    stages: Stages
    references: Flags
    links: Links  # those that were believed
    other_light: Links
    groups: Indices

    @lazy
    def in_effect(self) -> list[Flags]:
        """For each stage, the photos that it changes."""
        return [
            abs(stage - 1) >= _NEGLIGIBLE_SATURATION
            if stage.ndim == 1
            else abs(splines.evaluate(stage, splines.GRID[::2]) - splines.GRID[::2]).max(
                axis=(0, 2)
            )
            >= _NEGLIGIBLE
            for stage in self.stages
        ]

    def correction(self, index: int) -> Correction:
        return Correction(
            tuple(
                Saturation(np.array(stage[index]))
                if stage.ndim == 1
                else Curves(stage[:, index].copy())
                for stage, in_effect in zip(self.stages, self.in_effect, strict=True)
                if in_effect[index]
            )
        )
