"""Writing TIFF: libvips compresses the strips, and the directory around them is the source's."""

import zlib
from dataclasses import replace

import numpy as np

from samelight._types import Flags, Image
from samelight.photos import vips
from samelight.photos.formats.tiff_pages import MASK
from samelight.photos.metadata.binary import take
from samelight.photos.metadata.tiff_tags import (
    BYTE,
    LONG,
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
OLD_LAYOUT = {*_LAYOUT, 288, 289, 292, 293, 320, *range(322, 326), 330, 347, *range(512, 522)}
OLD_LAYOUT |= {529, 530, 531, 532}
_PREMULTIPLIED, _MASK, _DEFLATE = 1, 4, 8
_PLAIN_ROWS, _MASK_ROWS = 128, 256  # to a strip


def encode_tiff(
    pixels: Image,
    tags: Directory,
    compression: str,
    *,
    xmp: bytes = b"",
    profile: bytes = b"",
    mask: Flags | None = None,
) -> bytes:
    """A file with these tags, and in their byte order, which a MakerNote depends on."""
    extra = tags.numbers(Tag.EXTRA_SAMPLES)[-1:] if pixels.shape[2] % 2 == 0 else []
    if extra == [_PREMULTIPLIED]:
        alpha = pixels[..., -1:] / np.float32(np.iinfo(pixels.dtype).max)
        pixels[..., :-1] = np.rint(pixels[..., :-1] * alpha)
    is_swapped = tags.order == ">" and pixels.itemsize == 2
    pixels = np.ascontiguousarray(pixels.byteswap() if is_swapped else pixels)
    # Plain strips are the pixels' own memory, and one row is enough to learn the tags.
    is_plain = compression == "none"
    encoded = vips.save(
        "tiffsave",
        vips.from_array(pixels[:1] if is_plain else pixels),
        compression=compression,
        predictor="none" if is_swapped else "horizontal",
    )
    (layout,) = read_pages(encoded)
    described = {tag: entry for tag, entry in tags.entries.items() if tag not in OLD_LAYOUT}
    result = replace(tags, entries=described)
    for tag in _LAYOUT & layout.entries.keys():
        result.set(tag, layout.entries[tag].type, layout.numbers(tag))
    if len(extra) == 1:
        result.set(Tag.EXTRA_SAMPLES, SHORT, extra)
    if xmp:
        result.entries[Tag.XMP] = Entry(BYTE, xmp)
    if profile:
        result.entries[Tag.ICC] = Entry(UNDEFINED, profile)
    if is_plain:
        result.set(Tag.HEIGHT, LONG, [len(pixels)])
        result.set(Tag.ROWS_PER_STRIP, LONG, [_PLAIN_ROWS])
        tops = range(0, len(pixels), _PLAIN_ROWS)
        strips = [pixels[top : top + _PLAIN_ROWS].data.cast("B") for top in tops]
    else:
        places = zip(*map(layout.numbers, (Tag.STRIP_OFFSETS, Tag.STRIP_SIZES)), strict=True)
        strips = [take(encoded, int(at), int(size)) for at, size in places]
    return write_tiff(result, strips, None if mask is None else _encode_mask(mask, tags.order))


def _encode_mask(mask: Flags, order: str) -> tuple[Directory, list[bytes]]:
    page = Directory(order)
    page.set(Tag.SUBFILE_TYPE, LONG, [MASK])
    page.set(Tag.WIDTH, LONG, [mask.shape[1]])
    page.set(Tag.HEIGHT, LONG, [len(mask)])
    page.set(Tag.ROWS_PER_STRIP, LONG, [_MASK_ROWS])
    page.set(Tag.BITS_PER_SAMPLE, SHORT, [1])
    page.set(Tag.SAMPLES_PER_PIXEL, SHORT, [1])
    page.set(Tag.COMPRESSION, SHORT, [_DEFLATE])
    page.set(Tag.PHOTOMETRIC, SHORT, [_MASK])
    strips = np.split(np.packbits(mask, axis=1), range(_MASK_ROWS, len(mask), _MASK_ROWS))
    return page, [zlib.compress(strip.tobytes()) for strip in strips]
