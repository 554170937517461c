"""PNG. Palettes and depths under 8 bits are expanded."""

import struct

from samelight._types import Flags, Image
from samelight.errors import PhotoError
from samelight.photos import icc, vips
from samelight.photos.formats.new_file import png_chunks
from samelight.photos.formats.no_data import holds_key, render_valid
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata import photoshop
from samelight.photos.metadata.binary import unpack
from samelight.photos.metadata.chunks import (
    XMP_KEYWORD,
    Chunk,
    first_body,
    join_png,
    split_png,
    xmp_chunk,
)
from samelight.photos.metadata.jpeg_segments import EXIF_PREFIX
from samelight.photos.metadata.raw_profiles import is_raw_profile, read_raw_profile
from samelight.photos.metadata.tiff_tags import Tag, read_exif

_PIXELS = {b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"hIST", b"iDOT"}
# These are written in terms of the colour type and depth, and hold only while those do.
_IN_PIXEL_TERMS = {b"bKGD", b"sBIT"}
_TEXTS = {b"tEXt", b"zTXt", b"iTXt"}
_EXIF, _RESOURCES = (b"exif", b"APP1"), (b"iptc", b"8bim")  # kinds of raw profile
_GRAY, _RGB = 0, 2
_MAX_GAMMA = 5  # real ones lie between 1 and 3


class Png(VipsSource):
    format, loader = "png", "pngload"

    def __init__(self, data: bytes) -> None:
        self.chunks = split_png(data)
        if first_body(self.chunks, b"acTL"):
            raise PhotoError("it is an animation")
        has_end = self.chunks[-1].name == b"IEND"
        mended = None if has_end else join_png([*self.chunks, Chunk(b"IEND", b"")])
        super().__init__(data, mended, unlimited=True)  # or it refuses a file with many texts
        self._key = self._color_key()
        self.exif = read_exif(first_body(self.chunks, b"eXIf"))
        if not self.exif.entries:
            self.exif = read_exif(read_raw_profile(self.chunks, *_EXIF).removeprefix(EXIF_PREFIX))
            self.exif.entries.pop(Tag.ORIENTATION, None)  # viewers do not look for it there
        self.xmp = self.xmp or read_raw_profile(self.chunks, b"xmp")
        if packet := next(filter(_is_plain_xmp, self.chunks), None):
            self.xmp = bytes(packet.body).split(b"\0", 5)[-1]
        if codes := first_body(self.chunks, b"cICP"):
            self.profile = icc.coded_profile(*unpack("BB", codes, 0))
        elif not self.profile and not first_body(self.chunks, b"sRGB") and self.header.bands > 2:
            self.profile = self._described_profile()

    def decode(self, shrink: int = 1) -> Image:
        image = self.load()
        return vips.to_array(image[: len(self._key)] if self._key else image)

    def valid(self, pixels: Image) -> Flags | None:
        return ~holds_key(pixels, self._key) if self._key else None

    @property
    def tied_to_format(self) -> list[str]:
        has_texts = any(
            chunk.name in _TEXTS
            and chunk.body[: len(XMP_KEYWORD)] != XMP_KEYWORD
            and not is_raw_profile(chunk, *_EXIF, *_RESOURCES, b"xmp")
            for chunk in self.chunks
        )
        return ["PNG texts"] * has_texts

    @property
    def resources(self) -> bytes:
        return photoshop.as_resources(read_raw_profile(self.chunks, *_RESOURCES))

    def with_xmp(self, packet: bytes) -> bytes:
        return self.rewrite(lambda pixels, _: pixels, packet)

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        pixels = self.decode()
        valid = self.valid(pixels)
        pixels = render_valid(render, pixels, self.orientation, valid, self._key, per_channel=False)
        header, *rest = png_chunks(pixels)
        same_terms = header.body[8:10] == self.chunks[0].body[8:10]
        dropped = _PIXELS if same_terms else _PIXELS | _IN_PIXEL_TERMS
        kept = [chunk for chunk in self.chunks if chunk.name not in dropped]
        if xmp != self.xmp:
            kept = [chunk for chunk in kept if chunk.body[: len(XMP_KEYWORD)] != XMP_KEYWORD]
            kept.append(xmp_chunk(xmp))
        if self._key:
            kept.append(Chunk(b"tRNS", struct.pack(f">{len(self._key)}H", *self._key)))
        return join_png([header, *kept, *rest])

    def _color_key(self) -> tuple[int, ...]:
        """The one colour that stands for transparent, as decoded."""
        depth, kind = unpack("BB", self.chunks[0].body, 8)
        body = first_body(self.chunks, b"tRNS")
        if len(body) != {_GRAY: 2, _RGB: 6}.get(kind):
            return ()
        white = 2**depth - 1
        step = max(1, 255 // white)
        return tuple((value & white) * step for (value,) in struct.iter_unpack(">H", body))

    def _described_profile(self) -> bytes:
        """From gAMA and cHRM. Writers that mean sRGB put its primaries and a gamma of 2.2 there.

        Values that describe no colour space are ignored, as viewers ignore them.
        """
        primaries, gamma = icc.SRGB_PRIMARIES, None
        if len(body := first_body(self.chunks, b"cHRM")) == 32:
            stated = tuple(round(value / 1e5, 3) for value in unpack(">8I", body, 0))
            primaries = stated if icc.spans_a_gamut(stated) else primaries
        exponent = int.from_bytes(first_body(self.chunks, b"gAMA")[:4]) / 1e5
        if 1 / _MAX_GAMMA <= exponent <= _MAX_GAMMA and abs(exponent - 1 / 2.2) > 0.01:
            gamma = 1 / exponent
        if gamma is None and primaries[2:] == icc.SRGB_PRIMARIES[2:]:
            return b""
        return icc.matrix_profile("PNG", primaries, gamma)


def _is_plain_xmp(chunk: Chunk) -> bool:
    return chunk.name == b"iTXt" and chunk.body[: len(XMP_KEYWORD) + 2] == XMP_KEYWORD + bytes(2)
