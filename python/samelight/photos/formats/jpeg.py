"""JPEG, with its gain maps, stereo views and motion-photo trailers."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from samelight._types import Image, Indices
from samelight.errors import PhotoError
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.formats.jpeg_scans import decode_irregular, unused_bytes
from samelight.photos.formats.new_file import FULL_CHROMA_QUALITY
from samelight.photos.formats.source import C2PA_BOX, LOSSY_QUALITY, Render, VipsSource
from samelight.photos.metadata import photoshop
from samelight.photos.metadata.extended_xmp import extended_xmp_of
from samelight.photos.metadata.jpeg_segments import (
    APP1,
    APP13,
    COMMENT,
    EXIF_PREFIX,
    FRAMES,
    QUANTISATION,
    XMP_PREFIX,
    JpegFile,
    Segment,
    join_jpeg,
    split_jpeg,
)
from samelight.photos.metadata.multi_picture import append_trailer
from samelight.photos.metadata.tiff_tags import Tag, read_exif

# What may follow the first picture, by a mark that it carries.
_ATTACHMENTS = {
    "gain map": re.compile(rb"hdr-gain-map|HDRGainMap|hdrgainmap|iso:ts:21496"),
    "video": re.compile(rb"\0\0\0.ftyp", re.DOTALL),
}
_PICTURE = re.compile(rb"\xff\xd8\xff")


class Jpeg(VipsSource):
    format, loader = "jpeg", "jpegload"

    def __init__(self, data: bytes) -> None:
        self.parts = split_jpeg(data)
        super().__init__(data)
        self.exif = read_exif(self.parts.find(APP1, EXIF_PREFIX))
        self.xmp = self.parts.find(APP1, XMP_PREFIX)
        self.extended_xmp = extended_xmp_of(self.parts)
        if self.parts.find(APP1, b"FLIR\0") or b"InfraredCamera" in self.xmp:
            raise PhotoError("it is a thermal image, whose colours stand for temperatures")

    @property
    def is_signed(self) -> bool:
        return any(C2PA_BOX in segment.payload for segment in self.parts.segments)

    @property
    def tied_to_format(self) -> list[str]:
        trailer = self.parts.trailer
        parts = [name for name, mark in _ATTACHMENTS.items() if mark.search(trailer)]
        if not parts and _PICTURE.search(trailer):
            parts.append("further pictures")
        return parts + ["comment"] * bool(self.parts.find(COMMENT, b""))

    @property
    def resources(self) -> bytes:
        prefix = photoshop.JPEG_PREFIX
        pieces = (each.payload for each in self.parts.segments if each.holds(APP13, prefix))
        return b"".join(piece.removeprefix(prefix) for piece in pieces)

    def decode(self, shrink: int = 1) -> Image:
        shrink = max(factor for factor in (1, 2, 4, 8) if factor <= shrink)
        if self.parts.has_end:
            with suppress(ValueError):
                return self._decode_regular(shrink)
        return decode_irregular(self.parts, shrink)

    def _decode_regular(self, shrink: int) -> Image:
        """The pixels that libvips gives, without its copies. Raises ValueError at any warning."""
        import simplejpeg

        height, width = self.shape
        colors = "gray" if self.header.bands == 1 else "rgb"
        least = {"min_height": math.ceil(height / shrink), "min_width": math.ceil(width / shrink)}
        pixels: Image = simplejpeg.decode_jpeg(self.data, colors, **(least if shrink > 1 else {}))
        return pixels[: height // shrink, : width // shrink]  # a partial pixel would shift the rest

    def rewrite(self, render: Render, xmp: bytes, quality: int | None = None) -> bytes:
        primary = self._rewrite_first_image(render, xmp, self.orientation, quality)
        parts = self.parts
        if not parts.has_end:
            start = parts.trailer_offset - unused_bytes(parts, self.decode())
            parts = replace(parts, trailer=self.data[start:], trailer_offset=start)
        if not parts.trailer:
            return primary

        def redo_view(data: bytes) -> bytes:
            view = Jpeg(data)
            if view.shape[0] * view.shape[1] > 4 * self.shape[0] * self.shape[1]:
                raise PhotoError("its further views are far larger than its first")
            # A view that does not say how it is stored lies as the first does.
            owner = view if Tag.ORIENTATION in view.exif.entries else self
            first = view._rewrite_first_image(render, view.xmp, owner.orientation, quality)
            return first + view.parts.trailer

        return append_trailer(parts, primary, redo_view)

    def _rewrite_first_image(
        self, render: Render, xmp: bytes, orientation: int, quality: int | None
    ) -> bytes:
        quality = quality or _quality_for(self.parts)
        full_chroma = quality >= FULL_CHROMA_QUALITY and not _is_subsampled_both_ways(self.parts)
        encoded = encode_jpeg(render(self.decode(), orientation), quality, full_chroma=full_chroma)
        return join_jpeg(self._metadata_with(xmp), split_jpeg(encoded, is_plain=True))

    def with_xmp(self, packet: bytes) -> bytes:
        return append_trailer(self.parts, join_jpeg(self._metadata_with(packet), self.parts))

    def _metadata_with(self, xmp: bytes) -> list[Segment]:
        segments = [each for each in self.parts.segments if each.is_metadata]
        packet = Segment(APP1, XMP_PREFIX + xmp)
        if xmp and not self.xmp:  # its place is after JFIF and EXIF
            segments.insert(sum(each.marker <= APP1 for each in segments[:2]), packet)
        return [packet if each.payload == XMP_PREFIX + self.xmp else each for each in segments]


def _frame_components(jpeg: JpegFile) -> Indices:
    """A row for each component: identifier, sampling factors, quantisation table."""
    frame = next(each.payload for each in jpeg.segments if each.marker in FRAMES)
    return np.frombuffer(frame, np.uint8, offset=6).reshape(-1, 3).astype(np.int64)


def _is_subsampled_both_ways(jpeg: JpegFile) -> bool:
    luma, *chroma = (divmod(factors, 16) for factors in _frame_components(jpeg)[:, 1])
    return all(luma[0] >= 2 * across and luma[1] >= 2 * down for across, down in chroma)


def _quantisation(jpeg: JpegFile) -> Indices:
    """The 64 steps of each component."""
    tables = {}
    for segment in jpeg.segments:
        rest = segment.payload if segment.marker == QUANTISATION else b""
        while len(rest) > (size := 128 if rest[:1] >= b"\x10" else 64):
            tables[rest[0] & 15] = np.frombuffer(rest[1 : size + 1], f">u{size // 64}")
            rest = rest[size + 1 :]
    finest = np.ones(64)
    return np.array(
        [tables.get(table, finest) for table in _frame_components(jpeg)[:, 2]], np.int64
    )


@cache
def _encoder_quantisation(quality: int) -> Indices:
    return _quantisation(split_jpeg(encode_jpeg(np.zeros((8, 8, 3), np.uint8), quality)))


def _quality_for(source: JpegFile) -> int:
    """The lowest quality at which no step is coarser than the source's."""
    steps = _quantisation(source)
    qualities = range(LOSSY_QUALITY, 100)
    return next(
        (q for q in qualities if (_encoder_quantisation(q)[: len(steps)] <= steps).all()), 100
    )
