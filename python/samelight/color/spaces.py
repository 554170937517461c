"""The working space: sRGB primaries and transfer curve, with white at 1."""

import numpy as np

from samelight._types import Floats, Image

# The weights of Rec. 601, on encoded values. The core and the shader have the same.
LUMA = np.array([0.299, 0.587, 0.114])
CLIPPED_TONE = 252.5 / 255  # JPEG leaves a clipped area a level or two short of white


def to_linear(values: Floats) -> Floats:
    """The sRGB transfer curve, mirrored below zero."""
    size = abs(values)
    return np.copysign(
        np.where(size <= 0.04045, size / 12.92, ((size + 0.055) / 1.055) ** 2.4), values
    )


def from_linear(values: Floats) -> Floats:
    size = abs(values)
    return np.copysign(
        np.where(size <= 0.0031308, size * 12.92, 1.055 * size ** (1 / 2.4) - 0.055), values
    )


def largest_channel(colors: Image) -> Image:
    """As `colors.max(axis=-1)`, which is many times slower along so short an axis."""
    return np.asarray(np.maximum(np.maximum(colors[..., 0], colors[..., 1]), colors[..., 2]))
