"""Pixels that a file declares to hold nothing, by a reserved value or by a mask."""

import numpy as np

from samelight._types import Flags, Image
from samelight.photos.formats.source import Render


def holds_key(pixels: Image, key: tuple[int, ...]) -> Flags:
    """Where each colour channel has its reserved value."""
    return np.logical_and.reduce([pixels[..., at] == value for at, value in enumerate(key)])  # type: ignore[no-any-return]


def render_valid(
    render: Render,
    pixels: Image,
    orientation: int,
    valid: Flags | None,
    key: tuple[int, ...],
    *,
    per_channel: bool,
) -> Image:
    """Renders the valid pixels alone. One that lands on the key is moved a level back.

    GDAL takes each channel that has the reserved value for missing; PNG only a whole pixel.
    """
    if valid is None:
        return render(pixels, orientation)
    result = render(pixels.copy(), orientation)
    np.copyto(result, pixels, where=~valid[..., None])
    at_risk = valid if per_channel or not key else valid & holds_key(result, key)
    for channel, value in enumerate(key):
        before, after = pixels[..., channel], result[..., channel]
        landed = at_risk & (after == value)
        after[landed] = value + np.sign(before[landed].astype(np.int32) - value)
    return result
