"""The small, upright copy of a photo that everything but the final rendering works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from samelight import _core
from samelight._types import Bytes, Flags, Image
from samelight.color.stages import StageRecord
from samelight.photos.capture import Capture

# Enough for the quantiles of a photo's tones.
PALETTE_SIZE = 2048


@dataclass(frozen=True, eq=False, kw_only=True)
class PhotoMetadata:
    """What reading a photo tells of it, besides its pixels."""

    shape: tuple[int, int] = (1, 1)  # of the upright photo
    content_hash: str | None = None  # of its file
    new_format: str | None = None  # set if a corrected copy cannot be in its own
    # Of a RAW photo: the first stages of its correction, which its thumbnail has been through.
    camera_look: list[StageRecord] | None = None
    capture: Capture = field(default_factory=Capture)
    people: tuple[str, ...] = ()  # those that its own metadata names


@dataclass(frozen=True, eq=False)
class Thumbnail(PhotoMetadata):
    pixels: Bytes  # (h, w, 4) in the working space; alpha is how much of a pixel may be used

    def prepare(self) -> _core.PreparedPhoto:
        return prepare_pixels(self.pixels)

    def palette(self) -> Bytes:
        """An even sample of the usable pixels, (PALETTE_SIZE, 3)."""
        colors = self._usable_colors()
        # Steps of the golden ratio fall in line with no width.
        places = np.arange(PALETTE_SIZE) * 0.6180339887 % 1
        return colors[(places * len(colors)).astype(np.intp)]

    def is_gray(self) -> bool:
        """Whether the photo is black and white, however it is stored."""
        red, green, blue = self._usable_colors().T.astype(np.int16)
        return bool(np.mean(np.maximum(abs(red - green), abs(blue - green)) > 2) < 0.001)

    def _usable_colors(self) -> Bytes:
        pixels = self.pixels.reshape(-1, 4)
        usable = pixels[:, 3] > 127
        return (pixels.compress(usable, axis=0) if usable.any() else pixels)[:, :3]


def prepare_pixels(pixels: Bytes) -> _core.PreparedPhoto:
    return _core.PreparedPhoto(np.divide(pixels, 255, dtype=np.float32))


def shrink(image: Image, mask: Flags | None = None) -> Image:
    """Float RGBA at the matcher's size, with white at 1."""
    width, height = _core.working_size(image.shape[1], image.shape[0])
    return resize(image, (height, width), mask)


def resize(image: Image, shape: Sequence[int], mask: Flags | None = None) -> Image:
    """Float RGBA with white at 1. Alpha is how much of each pixel the mask allows."""
    return _core.thumbnail(image, shape[1], shape[0], None if mask is None else mask.view(np.uint8))


def shape_within(shape: Sequence[int], long_side: int) -> list[int]:
    """The height and width of an image that is shrunk, if need be, to `long_side` pixels."""
    scale = min(1, long_side / max(shape))
    return [max(1, round(side * scale)) for side in shape]


def to_bytes(image: Image) -> Bytes:
    return np.ascontiguousarray(image.clip(0, 1) * 255 + 0.5, np.uint8)
