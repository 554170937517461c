"""Which photos were taken before one backdrop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Floats, Indices
from samelight.linking.backdrop_light import (
    LightChange,
    are_usable,
    log_light,
    median_of_known,
    strain,
)
from samelight.photos.capture import Capture
from samelight.prediction.backdrop import Backdrop, stands_free

# How far the falloff of one backdrop may differ, as a logarithmic gain: in one sitting, in which
# the camera moves about; with no times to go by; and on other days, when it must be a fixed setup.
_UNEVEN_IN_SITTING, _UNEVEN_UNDATED, _UNEVEN_LATER = 0.1, 0.07, 0.015
# Undated, if the frame cuts a subject off: a sitter looks much like a tower against a grey sky.
_UNEVEN_CUT_OFF = 0.025
_SITTING = 6 * 3600  # seconds
_CANDIDATES = 32  # photos that are tried as the typical one of a set
_TYPICAL_STRAIN = 0.5  # the width of the kernel with which the densest colour is found


@dataclass(frozen=True, eq=False)
class Backdrops:
    """Those of the photos that have one."""

    colors: Floats  # (photos, blocks, 3), as in `Backdrop`
    levels: Floats  # (photos, 3): the logarithm of the typical colour
    usable: Floats  # the share of it that is neither clipped nor black
    times: Floats  # seconds, or NaN
    subjects: Flags  # (photos, cells, cells), as in `Backdrop`
    is_free: Flags  # its subject stands free

    @classmethod
    def of(cls, found: Sequence[Backdrop], captures: Sequence[Capture]) -> "Backdrops":
        colors = np.array([each.colors for each in found])
        subjects = np.array([each.subject for each in found])
        shown = np.isfinite(colors).sum(axis=(1, 2)).clip(1, None)
        return cls(
            colors,
            np.nan_to_num(median_of_known(log_light(colors))),
            are_usable(colors).sum(axis=(1, 2)) / shown,
            np.array([each.time for each in captures], np.float64),
            subjects,
            stands_free(subjects),
        )

    def change(self, first: Indices, second: Indices) -> LightChange:
        return LightChange.between(self.colors[first], self.colors[second])

    def could_be_one(self, first: Indices, second: Indices, light: LightChange) -> Flags:
        pauses = abs(self.times[first] - self.times[second])
        dated = np.where(pauses < _SITTING, _UNEVEN_IN_SITTING, _UNEVEN_LATER)
        undated = np.where(
            self.is_free[first] & self.is_free[second], _UNEVEN_UNDATED, _UNEVEN_CUT_OFF
        )
        is_even = light.unevenness < np.where(np.isnan(pauses), undated, dated)
        return np.asarray(is_even & (strain(light.gains) < 1))


def sort_into_sets(
    backdrops: Backdrops, members: Indices, unlike: Indices
) -> tuple[Indices, Floats]:
    """For each member, the typical photo of its set, and its `strain` from that one.

    All are measured against a typical photo, so no chain of small steps leads from one paper to
    another. `unlike` are pairs of photos that are known to have different backdrops.
    """
    centres, strains = np.full(len(backdrops.colors), -1), np.full(len(backdrops.colors), np.inf)

    def gather_around(centre: int) -> None:
        distances = strain(backdrops.levels[members] - backdrops.levels[centre])
        # Roughly, since these colours are of different places. It spares most of the comparisons.
        near = members[distances < np.minimum(2, strains[members] + _TYPICAL_STRAIN)]
        light = backdrops.change(np.array([centre]), near)
        found = strain(light.gains)
        joins = backdrops.could_be_one(np.array([centre]), near, light) & (found < strains[near])
        centres[near[joins]], strains[near[joins]] = centre, found[joins]
        centres[centre], strains[centre] = centre, 0

    while len(left := members[centres[members] < 0]):
        gather_around(_most_typical(backdrops, left))
    unlike = unlike[np.isin(unlike, members).all(axis=1)]
    while len(unlike := unlike[np.equal(*centres[unlike.T])]):
        for photo in unlike[0].tolist():
            gather_around(photo)
        unlike = unlike[1:]
    return centres[members], strains[members]


def _most_typical(backdrops: Backdrops, photos: Indices) -> int:
    levels = backdrops.levels
    # By colour, so that the order of the photos does not matter.
    ordered = photos[np.lexsort(levels[photos].T)]
    candidates = ordered[:: 1 + len(photos) // _CANDIDATES]
    strains = strain(levels[candidates, None] - levels[ordered])
    density = np.exp(-((strains / _TYPICAL_STRAIN) ** 2)).sum(axis=1)
    return int(candidates[np.argmax(density * (1 + backdrops.usable[candidates]))])
