"""WebP, lossy and lossless."""

from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata.chunks import Chunk, first_body, join_webp, split_webp
from samelight.photos.metadata.jpeg_segments import EXIF_PREFIX
from samelight.photos.metadata.tiff_tags import read_exif

_PIXELS = {b"ALPH", b"VP8 ", b"VP8L"}
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_HAS_ALPHA = 0x10


class Webp(VipsSource):
    format, loader = "webp", "webpload"

    def __init__(self, data: bytes) -> None:
        self.chunks = split_webp(data)
        if first_body(self.chunks, b"ANIM"):
            raise PhotoError("it is an animation")
        is_cut = len(data) < 8 + int.from_bytes(data[4:8], "little")
        super().__init__(data, join_webp(self.chunks) if is_cut else None)
        self.exif = read_exif(first_body(self.chunks, b"EXIF").removeprefix(EXIF_PREFIX))

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        image = vips.from_array(render(self.decode(), self.orientation))
        if first_body(self.chunks, b"VP8L"):
            encoded = vips.save("webpsave", image, lossless=True, exact=True)
        else:
            encoded = self.save_lossy("webpsave", image, smart_subsample=True)
        pixels = [chunk for chunk in split_webp(encoded) if chunk.name in _PIXELS]
        kept = [each for each in self.chunks if each.name not in {*_PIXELS, b"VP8X", b"XMP "}]
        kept += [Chunk(b"XMP ", xmp)] if xmp else []
        if not kept and len(pixels) == 1:
            return join_webp(pixels)
        flags = sum(_FLAGS.get(name, 0) for name in {chunk.name for chunk in kept})
        flags |= _HAS_ALPHA if image.bands == 4 else 0
        size = b"".join((side - 1).to_bytes(3, "little") for side in (image.width, image.height))
        before = [chunk for chunk in kept if chunk.name == b"ICCP"]
        after = [chunk for chunk in kept if chunk.name != b"ICCP"]
        return join_webp([Chunk(b"VP8X", bytes([flags, 0, 0, 0]) + size), *before, *pixels, *after])
