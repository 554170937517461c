"""Solves for the corrections that make the images of a panorama agree."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samelight import _core
from samelight._types import Indices
from samelight.color.correction import Correction
from samelight.color.images import white_of
from samelight.compat.seams import Canvas
from samelight.compat.wrapping import Wrap
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.frames import Frames
from samelight.consistency.presets import for_panorama
from samelight.consistency.solver import AlbumSolver
from samelight.linking.links import Links
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.thumbnail import PALETTE_SIZE, Thumbnail, to_bytes
from samelight.workers import Workers

_SAMPLES = 256  # of each link: half an album's, since each is the mean of a cell
_THUMBNAIL_PIXELS = 2 * PALETTE_SIZE  # at least: its palette is all that is taken from it


def compensate(
    photos: Sequence[ArrayPhoto], corners: Indices, pinned: frozenset[int], workers: Workers
) -> list[Correction]:
    """`corners` are the (x, y) of each image's first pixel."""
    ends = corners[:, 0] + [photo.image.shape[1] for photo in photos]
    width = int(ends.max() - corners[:, 0].min())
    wraps = [Wrap.of(photo.mask, width) for photo in photos]
    images = workers.map(None, lambda k: _on_canvas(photos[k], wraps[k]), range(len(photos)))
    corners = corners + np.array([(wrap.right_start if wrap else 0, 0) for wrap in wraps])
    canvas = Canvas(images, corners, width if any(wraps) else None, workers)
    links = Links.of(canvas.compare({}), _SAMPLES)
    solver = AlbumSolver(links, _album_of(images), for_panorama(pinned), workers)
    corrections = map(solver.solve(pinned=pinned).correction, range(len(photos)))
    return [
        wrap.parted(each) if wrap else each for wrap, each in zip(wraps, corrections, strict=True)
    ]


def _on_canvas(photo: ArrayPhoto, wrap: Wrap | None) -> _core.CanvasImage:
    image = np.atleast_3d(np.ma.filled(photo.image, 0))
    usable = np.ones(image.shape[:2], bool) if photo.mask is None else photo.mask
    if wrap:
        image, usable = wrap.joined(image), wrap.joined(usable)
    if image.dtype != np.uint8:
        image = to_bytes(
            np.nan_to_num(image.clip(0, white_of(image)) / np.float32(white_of(image)))
        )
    if image.shape[2] == 4:
        usable = usable & (image[..., 3] == 255)
    return _core.CanvasImage(np.broadcast_to(image[..., :3], (*usable.shape, 3)), usable)


def _album_of(images: Sequence[_core.CanvasImage]) -> AlbumPhotos:
    thumbnails = []
    for pixels in (image.pixels for image in images):
        step = max(1, math.isqrt(pixels[..., 0].size // _THUMBNAIL_PIXELS))
        thumbnails.append(Thumbnail(pixels[::step, ::step].copy(), shape=pixels.shape[:2]))
    palettes = np.array([each.palette() for each in thumbnails])
    is_gray = np.array([each.is_gray() for each in thumbnails])
    # Warping gives the frames of one camera different sizes.
    frames = replace(Frames.of(thumbnails), lenses=np.zeros(len(images), np.int64))
    return AlbumPhotos(palettes, is_gray, np.zeros(len(images)), frames)
