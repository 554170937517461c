"""Panoramas cut from one photo, so that the true alignment is known. Tests use these too."""

from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.scenes import difference
from samelight.compat import ExposureCompensator

OPENCV = {
    "Nothing": cv2.detail.ExposureCompensator_NO,
    "Gain": cv2.detail.ExposureCompensator_GAIN,
    "Channels": cv2.detail.ExposureCompensator_CHANNELS,
    "Block gains": cv2.detail.ExposureCompensator_GAIN_BLOCKS,
    "Block channels": cv2.detail.ExposureCompensator_CHANNELS_BLOCKS,
}
COMPENSATORS = {
    name: partial(cv2.detail.ExposureCompensator_createDefault, kind)
    for name, kind in OPENCV.items()
} | {"samelight": ExposureCompensator}


class Tile(NamedTuple):
    image: np.ndarray
    corner: tuple  # where it truly lies
    told: tuple  # where the compensator is told that it lies


def vignetted(tile):
    y, x = np.indices(tile.shape[:2]) / np.reshape(tile.shape[:2], (2, 1, 1)) - 0.5
    return tile * (1 - 0.4 * (x**2 + y**2))[..., None]


def unevenly_lit(tile, rng):
    """The light falls by 40% across the tile, in a direction of its own."""
    y, x = np.indices(tile.shape[:2]) / np.reshape(tile.shape[:2], (2, 1, 1)) - 0.5
    angle = rng.uniform(0, 2 * np.pi)
    ramp = 1 + 0.5 * (np.cos(angle) * x + np.sin(angle) * y)
    return tile * rng.uniform(0.6, 0.73) * ramp[..., None]


def tiles_of(photo, spoil, rng, jitter=0):
    """Three by two BGR tiles that overlap by about a third."""
    height, width = photo.shape[:2]
    tall, wide, tiles = int(0.6 * height), int(0.44 * width), []
    for y, x in product((0, height - tall), (0, (width - wide) // 2, width - wide)):
        image = np.rint(spoil(photo[y : y + tall, x : x + wide], rng)).astype(np.uint8, order="C")
        told = np.add((x, y), rng.integers(-jitter, jitter + 1, 2))
        tiles.append(Tile(image, (x, y), tuple(told.tolist())))
    return tiles


def compensated(compensator, tiles):
    masks = [np.full(tile.image.shape[:2], 255, np.uint8) for tile in tiles]
    compensator.feed([tile.told for tile in tiles], [tile.image for tile in tiles], masks)
    return [
        compensator.apply(index, tile.told, tile.image.copy(), masks[index])
        for index, tile in enumerate(tiles)
    ]


def seam_error(tiles, images):
    """The mean CIEDE2000 between the tiles, over their true overlaps."""
    errors = []
    for pair in combinations(range(len(tiles)), 2):
        corners = np.array([tiles[index].corner[::-1] for index in pair])
        size = images[0].shape[:2] - np.ptp(corners, axis=0)
        if size.min() > 8:
            parts = (
                images[index][y : y + size[0], x : x + size[1], ::-1]
                for index, (y, x) in zip(pair, corners.max(axis=0) - corners, strict=True)
            )
            errors.append(difference(*parts))
    return np.mean(errors)
