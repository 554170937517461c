"""The small, upright copy of a photo that everything but the final rendering works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from samelight import _core
from samelight._lazy import lazy
from samelight._types import Bytes, Flags, Image
from samelight.color.stages import StageRecord
from samelight.photos.capture import Capture

# Enough for the quantiles of a photo's tones.
PALETTE_SIZE = 2048
# Steps of the golden ratio fall in line with no width.
_PALETTE_PLACES = np.arange(PALETTE_SIZE) * 0.6180339887 % 1
# In a black-and-white photo, less than this share of the pixels is that many levels from grey.
_MAX_COLORED, _GRAY_NOISE = 0.001, 2
_FIRST_STEP = 37  # pixels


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
        pixels = self._usable_pixels
        return pixels.take((_PALETTE_PLACES * len(pixels)).astype(np.intp), axis=0)[:, :3].copy()

    def is_gray(self) -> bool:
        """Whether the photo is black and white, however it is stored."""
        pixels = self._usable_pixels
        # A few of a colour photo's pixels hold too many coloured ones already.
        most = _MAX_COLORED * len(pixels)
        return all(_count_colored(pixels[::step]) < most for step in (_FIRST_STEP, 1))

    @lazy
    def _usable_pixels(self) -> Bytes:
        pixels = self.pixels.reshape(-1, 4)
        usable = are_opaque(pixels)
        return pixels.compress(usable, axis=0) if usable.any() and not usable.all() else pixels


def _count_colored(pixels: Bytes) -> int:
    red, green, blue = (pixels[:, channel].astype(np.int16) for channel in range(3))
    return int(np.count_nonzero(np.maximum(abs(red - green), abs(blue - green)) > _GRAY_NOISE))


def are_opaque(pixels: Bytes) -> Flags:
    """Of a thumbnail's RGBA: whether most of each pixel may be used."""
    return pixels[..., 3] > 127


def prepare_pixels(pixels: Bytes) -> _core.PreparedPhoto:
    return _core.PreparedPhoto(np.ascontiguousarray(pixels))


def working_shape(image: Image) -> tuple[int, int]:
    """The height and width of its thumbnail."""
    width, height = _core.working_size(image.shape[1], image.shape[0])
    return height, width


def shrink(image: Image, mask: Flags | None = None) -> Image:
    """Float RGBA at the matcher's size, with white at 1."""
    return resize(image, working_shape(image), mask)


def resize(image: Image, shape: Sequence[int], mask: Flags | None = None) -> Image:
    """Float RGBA with white at 1. Alpha is how much of each pixel the mask allows."""
    return _core.thumbnail(image, shape[1], shape[0], mask)


def resize_to_bytes(image: Image, shape: Sequence[int], mask: Flags | None = None) -> Bytes:
    """`to_bytes` of `resize`, in one step."""
    return _core.thumbnail_bytes(image, shape[1], shape[0], mask)


def shape_within(shape: Sequence[int], long_side: int) -> list[int]:
    """The height and width of an image that is shrunk, if need be, to `long_side` pixels."""
    scale = min(1, long_side / max(shape))
    return [max(1, round(side * scale)) for side in shape]


def to_bytes(image: Image) -> Bytes:
    levels = image.clip(0, 1)
    levels *= 255  # in place, since fresh pages cost more than the arithmetic
    levels += 0.5
    return np.ascontiguousarray(levels, np.uint8)
