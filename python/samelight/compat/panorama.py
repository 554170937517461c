"""Solves for the corrections that make the images of a panorama agree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samelight._types import Indices
from samelight.color.correction import Correction
from samelight.compat.seams import Canvas
from samelight.consistency.evidence import AlbumPhotos
from samelight.consistency.frames import Frames
from samelight.consistency.presets import for_panorama
from samelight.consistency.solver import AlbumSolver
from samelight.linking.links import Links
from samelight.photos.arrays import ArrayPhoto
from samelight.workers import Workers


def compensate(
    photos: Sequence[ArrayPhoto], corners: Indices, pinned: frozenset[int], workers: Workers
) -> list[Correction]:
    """`corners` are the (y, x) of each image's first pixel."""
    thumbnails = workers.map(None, lambda photo: photo.thumbnail(), photos)
    palettes = np.array([each.palette() for each in thumbnails])
    is_gray = np.array([each.is_gray() for each in thumbnails])
    # Warping gives the frames of one camera different sizes.
    frames = replace(Frames.of(thumbnails), lenses=np.zeros(len(photos), np.int64))
    album = AlbumPhotos(palettes, is_gray, np.zeros(len(photos)), frames)
    links = Links.of(Canvas(photos, corners, workers).compare({}))
    solution = AlbumSolver(links, album, for_panorama(pinned), workers).solve(pinned=pinned)
    return [solution.correction(index) for index in range(len(photos))]
