"""Each kind of stage on a whole upright image of floats, by its tag."""

import numpy as np
from scipy.ndimage import map_coordinates

from benchmarks.twins.splines import apply_curves

LUMA = np.array([0.299, 0.587, 0.114])


def saturation(factor, image):
    gray = (image @ LUMA)[..., None]
    return gray + factor * (image - gray)


def matrix(values, image):
    size = abs(image)
    linear = np.where(size <= 0.04045, size / 12.92, ((size + 0.055) / 1.055) ** 2.4)
    mixed = np.copysign(linear, image) @ values.T
    size = abs(mixed)
    return np.sign(mixed) * np.where(
        size <= 0.0031308, size * 12.92, 1.055 * size ** (1 / 2.4) - 0.055
    )


def table(nodes, image):
    """Walks from a cell's first corner to its last, along the axes in order of their fractions."""
    inside = image.clip(0, 1)
    position = inside[..., ::-1] * (len(nodes) - 1)
    corner = np.minimum(position.astype(int), len(nodes) - 2)
    fractions = position - corner
    result = here = nodes[*np.moveaxis(corner, -1, 0)]
    for axis in np.moveaxis(np.argsort(-fractions), -1, 0):
        corner = corner + np.eye(3, dtype=int)[axis]
        there = nodes[*np.moveaxis(corner, -1, 0)]
        result = result + np.take_along_axis(fractions, axis[..., None], -1) * (there - here)
        here = there
    return result + image - inside


def gain_field(gains, image):
    y, x = (np.indices(image.shape[:2]) + 0.5) / np.reshape(image.shape[:2], (2, 1, 1))
    spans = np.reshape(gains.shape[:3], (3, 1, 1)) - 1
    positions = spans * [y, x, (image @ LUMA).clip(0, 1)]
    found = [map_coordinates(gains[..., c], positions, order=1, mode="nearest") for c in range(3)]
    return (image + 0.04) * np.dstack(found) - 0.04


def hue_table(shifts, image):
    red, green, blue = np.moveaxis(image, -1, 0)
    chroma = np.ptp(image, axis=-1)
    differences = np.array([green - blue, blue - red, red - green]) / np.maximum(chroma, 1e-12)
    sector = image.argmax(axis=-1)
    hue = (2 * sector + np.choose(sector, differences)) / 6 % 1
    closed = np.concatenate([shifts, shifts[:1]])
    spans = np.reshape(closed.shape[:3], (3, 1, 1)) - 1
    positions = spans * np.clip([hue, np.sqrt(chroma), image @ LUMA], 0, 1)
    found = [map_coordinates(closed[..., c], positions, order=1, mode="nearest") for c in range(3)]
    return image + chroma[..., None] * np.dstack(found)


TWINS = {"curves": apply_curves} | {
    twin.__name__: twin for twin in (saturation, matrix, table, gain_field, hue_table)
}


def apply_stages(stages, image):
    for stage in stages:
        image = TWINS[stage.kind](stage.values, image)
    return image
