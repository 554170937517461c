"""Hue and saturation as the point (S cos H, S sin H), which has no jump at grey."""

import numpy as np

from samelight._types import Flags, Floats

_DARK, CLIPPED = 0.1, 0.99  # the brightest channel, with white at 1


def to_disc(colors: Floats) -> Floats:
    red, green, blue = np.moveaxis(colors, -1, 0)
    value, chroma = colors.max(axis=-1), np.ptp(colors, axis=-1)
    sixths = np.select(
        [value == red, value == green],
        [green - blue, blue - red + 2 * chroma],
        red - green + 4 * chroma,
    )
    hue = np.pi / 3 * sixths / np.maximum(chroma, 1e-12)
    saturation = chroma / np.maximum(value, 1e-12)
    return np.stack([saturation * np.cos(hue), saturation * np.sin(hue)], axis=-1)


def from_disc(points: Floats, value: Floats) -> Floats:
    """Points beyond the rim are brought back to it."""
    x, y = np.moveaxis(points, -1, 0)
    sector = (np.arctan2(y, x)[..., None] * 3 / np.pi + [5, 3, 1]) % 6
    dip = np.minimum(sector, 4 - sector).clip(0, 1)
    return np.asarray(value[..., None] * (1 - np.minimum(np.hypot(x, y), 1)[..., None] * dip))


def have_reliable_hue(a: Floats, b: Floats) -> Flags:
    """Neither dark enough for noise to decide the hue, nor clipped."""
    values = np.stack([a.max(axis=-1), b.max(axis=-1)])
    return np.asarray(((values > _DARK) & (values < CLIPPED)).all(axis=0))


def show_wanted_hue(before: Floats, after: Floats) -> Flags:
    """Also where `before` has begun to clip: it says little of the light, but needs a hue too."""
    is_lit = (before.max(axis=-1) > _DARK) & (before.min(axis=-1) < CLIPPED)
    return np.asarray(is_lit & have_reliable_hue(after, after))
