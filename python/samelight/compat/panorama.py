"""Solves for the curves and shading that make the images of a panorama agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samelight._graphs import Pair
from samelight._types import Floats, Indices
from samelight.color.correction import Correction
from samelight.compat.seams import Canvas
from samelight.compat.shading import evened, fit_shading, shaded
from samelight.consistency.evidence import AlbumPhotos
from samelight.consistency.presets import PANORAMA
from samelight.consistency.solver import AlbumSolver
from samelight.linking.links import Links, Overlap
from samelight.photos.arrays import ArrayPhoto
from samelight.workers import Workers


class Compensation(NamedTuple):
    corrections: list[Correction]
    shading: Floats  # applied after them
    error: float  # the sum of each seam's mean difference that is left


def compensate(
    photos: Sequence[ArrayPhoto], corners: Indices, pinned: frozenset[int], workers: Workers
) -> Compensation:
    """`corners` are the (y, x) of each image's first pixel.

    Curves and shading can each pass for the other, and whichever is fitted first takes too much.
    So both orders are tried.
    """
    thumbnails = workers.map(None, lambda photo: photo.thumbnail(), photos)
    palettes = np.array([each.palette() for each in thumbnails])
    is_gray = np.array([each.is_gray() for each in thumbnails])
    album = AlbumPhotos(palettes, is_gray, np.zeros(len(photos)))
    seams = Canvas(photos, corners, workers).compare({})

    def with_curves_from(evidence: Mapping[Pair, Overlap]) -> Compensation:
        solution = AlbumSolver(Links.of(evidence), album, PANORAMA, workers).solve(pinned=pinned)
        corrections = [solution.correction(index) for index in range(len(photos))]
        curved = {pair: _corrected(seam, pair, corrections) for pair, seam in seams.items()}
        shading = fit_shading(curved, len(photos), pinned)
        finished = (shaded(seam, shading[list(pair)]) for pair, seam in curved.items())
        error = sum(abs(np.diff(seam.colors, axis=1)).mean() for seam in finished)
        return Compensation(corrections, shading, error)

    attempts = map(with_curves_from, (seams, evened(seams, len(photos))))
    return min(attempts, key=lambda attempt: attempt.error)


def _corrected(seam: Overlap, pair: Pair, corrections: Sequence[Correction]) -> Overlap:
    sides = [corrections[index].on_colors(seam.colors[:, side]) for side, index in enumerate(pair)]
    return replace(seam, colors=np.stack(sides, axis=1))
