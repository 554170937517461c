"""Between the images that OpenCV takes, of any depth and 1 to 4 channels, and samelight's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samelight._types import Flags, Image
from samelight.color.correction import Correction
from samelight.color.images import are_levels, sample_colors

# A dtype does not say where white is: a stitcher's int16 holds 0..255, and a sensor's 12 bits.
ALL_DEPTHS, USUAL_DEPTHS = (8, 10, 12, 14, 16, 24, 32), (8, 16, 32)
_OVERSHOOT = 1.5  # of white, by the ringing of a warp; a rarer depth must hold every value
# By the number of channels: RGB or RGBA from OpenCV's order, and back. Two are grey and alpha.
_TO_RGB: dict[int, Any] = {1: 0, 2: [0, 0, 0, 1], 3: slice(None, None, -1), 4: [2, 1, 0, 3]}
_FROM_RGB = _TO_RGB | {1: None, 2: [0, 3]}


def is_umat(image: object) -> bool:
    return type(image).__name__ == "UMat"


def pixels_of(image: Any) -> Image:
    """(H, W, channels), in the image's own memory unless it is a UMat."""
    pixels = np.asanyarray(image.get() if is_umat(image) else image)
    if pixels.dtype.kind not in "iuf":
        raise TypeError(f"An image must hold integers or floats, not {pixels.dtype}.")
    if pixels.ndim not in (2, 3) or not pixels.size or np.atleast_3d(pixels).shape[2] > 4:
        raise ValueError(f"An image must be (H, W) or (H, W, 1 to 4), not {pixels.shape}.")
    return np.atleast_3d(pixels)


def usable_in(mask: Any) -> Flags | None:
    """A warped mask has a soft edge, where the image is mixed with its border."""
    if mask is None:
        return None
    values = np.atleast_3d(mask.get() if is_umat(mask) else mask)[..., 0]
    highest = values.max()
    return np.asarray(values == highest) if highest > 0 else np.zeros(values.shape, bool)


def white_among(
    images: Sequence[Image], masks: Sequence[Flags | None], depths: Sequence[int]
) -> int:
    """The white of images of one dtype: 1, or the least of the bit depths that holds them."""
    dtype = images[0].dtype
    if dtype.itemsize == 1:
        return 255
    pairs = list(zip(images, masks, strict=True))
    if dtype.kind == "f":
        values = np.concatenate([sample_colors(*pair).ravel() for pair in pairs])
        if not are_levels(values):
            return 1
        highest = values.max()
    else:
        highest = max(_highest(*pair) for pair in pairs)
    room = {bits: 2**bits * (_OVERSHOOT if bits in USUAL_DEPTHS else 1) for bits in depths}
    return int(2 ** next((bits for bits in depths if highest < room[bits]), depths[-1]) - 1)


def _highest(image: Image, mask: Flags | None) -> int:
    colors = np.ma.filled(image, 0)[..., : 1 if image.shape[2] < 3 else 3]
    return int(colors.max(initial=0, where=True if mask is None else mask[..., None]))


def to_working(pixels: Image, white: int) -> Image:
    """Grey, RGB or RGBA, as uint8, uint16 or floats with white at 1. It may be a view."""
    image = pixels[..., _TO_RGB[pixels.shape[2]]]
    if white == 1 or (image.dtype.kind == "u" and white == np.iinfo(image.dtype).max < 2**16):
        return image
    return image.astype(np.float32) / np.float32(white)


def correct_in_place(correction: Correction, pixels: Image, white: int) -> None:
    corrected = correction.render(to_working(pixels, white), in_place=True)
    if not np.may_share_memory(corrected, pixels):
        pixels[...] = _from_working(corrected, pixels, white)


def _from_working(image: Image, original: Image, white: int) -> Image:
    """Undoes `to_working`. Alpha is the original's."""
    channels = original.shape[2]
    pixels = image[..., _FROM_RGB[channels]]
    if pixels.dtype.kind == "f":
        pixels = pixels * np.float64(white) if white > 1 else pixels
        if original.dtype.kind != "f":
            highest = np.maximum(original, min(white, np.iinfo(original.dtype).max))
            pixels = np.rint(pixels).clip(np.minimum(original, 0), highest)
    pixels = pixels.astype(original.dtype, copy=False)
    if channels % 2 == 0:
        pixels[..., -1] = original[..., -1]
    return pixels
