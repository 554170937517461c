"""TIFF: libvips compresses the strips, and the directory around them is the source's."""

from dataclasses import replace

import numpy as np

from samelight._types import Image
from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata.binary import take
from samelight.photos.metadata.tiff_tags import (
    BYTE,
    SHORT,
    UNDEFINED,
    Directory,
    Entry,
    Tag,
    read_pages,
    write_tiff,
)

# The tags that say how pixels are laid out and compressed, or that point at pixels.
_LAYOUT = {256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 284, 317, 338, 339}
_OLD_LAYOUT = {*_LAYOUT, 288, 289, 292, 293, 320, *range(322, 326), 330, 347, *range(512, 522)}
_OLD_LAYOUT |= {529, 530, 531, 532}
_COMPRESSIONS = {1: "none", 5: "lzw", 32773: "packbits"}  # every other kind becomes Deflate
_NOT_RGB = {5: "CMYK", 8: "Lab", 9: "Lab", 10: "Lab", 32844: "HDR", 32845: "HDR"}
_UNSPECIFIED, _PREMULTIPLIED = 0, 1


class Tiff(VipsSource):
    loader = "tiffload"

    def __init__(self, data: bytes) -> None:
        self.exif, *others = read_pages(data)
        _refuse_unsuitable(self.exif, others)
        super().__init__(data)
        self.has_true_alpha = self.exif.number(Tag.EXTRA_SAMPLES, 2) != _UNSPECIFIED

    def with_xmp(self, packet: bytes) -> bytes:
        return self.rewrite(lambda pixels: pixels, packet)

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        compression = _COMPRESSIONS.get(int(self.exif.number(Tag.COMPRESSION, 1)), "deflate")
        changed_xmp = xmp if xmp != self.xmp else b""
        return encode_tiff(render(self.decode()), self.exif, compression, xmp=changed_xmp)


def _refuse_unsuitable(first: Directory, others: list[Directory]) -> None:
    if Tag.DNG_VERSION in first.entries or first.number(Tag.SUBFILE_TYPE) % 2 == 1:
        raise PhotoError("it begins with a preview, as camera RAW does; give it its RAW suffix")
    if kind := _NOT_RGB.get(int(first.number(Tag.PHOTOMETRIC))):
        raise PhotoError(f"it is {kind}; convert it to RGB")
    if first.number(Tag.SAMPLE_FORMAT, 1) != 1 or first.number(Tag.BITS_PER_SAMPLE) > 16:
        raise PhotoError("it holds floating-point, signed or 32-bit data; save it with 16 bits")
    if Tag.PHOTOSHOP_LAYERS in first.entries:
        raise PhotoError("it has layers; save a flattened copy")
    if any(page.number(Tag.SUBFILE_TYPE) % 2 == 0 for page in others):
        raise PhotoError("it has several pages; save each as a file")


def encode_tiff(
    pixels: Image, tags: Directory, compression: str, *, xmp: bytes = b"", profile: bytes = b""
) -> bytes:
    """A file with these tags, and in their byte order, which a MakerNote depends on."""
    extra = tags.numbers(Tag.EXTRA_SAMPLES) if pixels.shape[2] % 2 == 0 else []
    if extra == [_PREMULTIPLIED]:
        alpha = pixels[..., -1:] / np.float32(np.iinfo(pixels.dtype).max)
        pixels[..., :-1] = np.rint(pixels[..., :-1] * alpha)
    is_swapped = tags.order == ">" and pixels.itemsize == 2
    encoded = vips.save(
        "tiffsave",
        vips.from_array(pixels.byteswap() if is_swapped else pixels),
        compression=compression,
        predictor="none" if is_swapped else "horizontal",
    )
    (layout,) = read_pages(encoded)
    described = {tag: entry for tag, entry in tags.entries.items() if tag not in _OLD_LAYOUT}
    result = replace(tags, entries=described)
    for tag in _LAYOUT & layout.entries.keys():
        result.set(tag, layout.entries[tag].type, layout.numbers(tag))
    if len(extra) == 1:
        result.set(Tag.EXTRA_SAMPLES, SHORT, extra)
    if xmp:
        result.entries[Tag.XMP] = Entry(BYTE, xmp)
    if profile:
        result.entries[Tag.ICC] = Entry(UNDEFINED, profile)
    places = zip(layout.numbers(Tag.STRIP_OFFSETS), layout.numbers(Tag.STRIP_SIZES), strict=True)
    return write_tiff(result, [take(encoded, int(at), int(size)) for at, size in places])
