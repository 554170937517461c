"""The pixels that the page draws. It corrects them itself, so they are neither clipped nor coarse.

A colour outside sRGB may come into it, and a shadow of a 16-bit file may be lifted by stops.
"""

import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Bytes, Flags, Image
from samelight.color.correction import Correction
from samelight.color.frames import upright
from samelight.linking.pair_matcher import FOR_SAMPLES, TEXTURE_CONFIDENCE
from samelight.photos import vips
from samelight.photos.files import FilePhoto, space_of
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.formats.source import Source
from samelight.photos.info import PhotoInfo
from samelight.photos.thumbnail import (
    prepare_pixels,
    resize,
    shape_within,
)

Box = tuple[int, int, int, int]  # left, top, width and height, in the upright photo

_SHADE = 215  # the opacity, of 255, that covers what a photo does not share
_QUALITY = 92  # of a thumbnail's JPEG


@dataclass(frozen=True)
class Picture:
    pixels: Image  # upright RGBA in the working space, as half floats
    gamut: list[float] | None  # in linear light, from the working space to the file's primaries
    is_gray: bool  # whether the file has one channel

    def description(self) -> dict[str, Any]:
        height, width, _ = self.pixels.shape
        return {"width": width, "height": height, "gamut": self.gamut, "isGray": self.is_gray}


@dataclass(frozen=True)
class _Decoded:
    source: Source
    pixels: Image
    valid: Flags | None
    # A RAW's. It is applied to floats, since the written file's is unclipped.
    camera_look: Correction

    @classmethod
    def of(cls, photo: FilePhoto, info: PhotoInfo, long_side: int | None = None) -> "_Decoded":
        source = photo.open(info.content_hash)
        shrink = source.shrink_for(long_side) if long_side else 1
        pixels, valid = replace(photo, camera_look=Correction()).decode(source, shrink)
        return cls(source, pixels, valid, Correction.from_json(info.camera_look or []))

    def picture(self, part: Image) -> Picture:
        """From upright float RGBA that is still in the file's own colours."""
        space, gamut = space_of(self.source, self.pixels), None
        if not space.is_working_space:
            into, (own_from_working, *_) = space.conversions
            part = Correction(tuple(into)).render(part)
            gamut = own_from_working.values.ravel().tolist()
        part = self.camera_look.render(part, in_place=True)
        return Picture(part.astype("<f2", order="C"), gamut, self.pixels.shape[2] < 3)


def overview(photo: FilePhoto, info: PhotoInfo, long_side: int) -> Picture:
    decoded = _Decoded.of(photo, info, long_side)
    source = decoded.source
    small = resize(decoded.pixels, shape_within(source.shape, long_side), decoded.valid)
    return decoded.picture(upright(small, source.orientation))


class Details:
    """Parts of photos at full size. The last photo stays decoded, so that panning is quick."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: dict[FilePhoto, _Decoded] = {}

    def of(self, photo: FilePhoto, info: PhotoInfo, box: Box) -> Picture:
        with self._lock:
            if photo not in self._last:
                self._last.clear()
                self._last[photo] = _Decoded.of(photo, info)
            decoded = self._last[photo]
        left, top, width, height = box

        def cropped(whole: Image) -> Image:
            part = upright(whole, decoded.source.orientation)[top:, left:][:height, :width]
            return np.ascontiguousarray(part)

        pixels = cropped(decoded.pixels)
        valid = None if decoded.valid is None else cropped(decoded.valid)
        return decoded.picture(resize(pixels, pixels.shape, valid))


def encoded(pixels: Bytes) -> tuple[bytes, str]:
    """Small RGBA as a file, and its media type."""
    if pixels[..., 3].min() == 255:
        return encode_jpeg(pixels, _QUALITY, full_chroma=True), "image/jpeg"
    return vips.save("pngsave", vips.from_array(pixels), compression=1), "image/png"


def unshared(photo: PhotoInfo, other: PhotoInfo) -> Bytes:
    """A black veil that opens only where texture matched, and as far as that match is sure."""
    a, b = photo.thumbnail(), other.thumbnail()
    found = _core.match(prepare_pixels(a), prepare_pixels(b), FOR_SAMPLES)
    confidence = found.flow(a.shape[:2], b.shape[:2])[1]
    veil = np.zeros_like(a)
    veil[..., 3] = _SHADE * (1 - np.where(confidence > TEXTURE_CONFIDENCE, confidence, 0))
    return veil
