"""TIFF and GeoTIFF. Whatever its encoding of colour, a copy is plain grey or RGB."""

import re
from dataclasses import replace

import numpy as np

from samelight._types import Flags, Image
from samelight.color.spaces import LUMA
from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.formats.no_data import holds_key, render_valid
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.formats.tiff_encoding import OLD_LAYOUT, encode_tiff
from samelight.photos.formats.tiff_pages import mask_page, photo_page
from samelight.photos.metadata.binary import ENDS_EARLY
from samelight.photos.metadata.tiff_tags import (
    ASCII,
    Directory,
    Entry,
    Tag,
    read_pages,
    with_short,
)

_COMPRESSIONS = {1: "none", 5: "lzw", 32773: "packbits"}  # every other kind becomes Deflate
_UNSPECIFIED = 0
_MIN_IS_WHITE, _MIN_IS_BLACK, _PALETTE, _YCBCR = 0, 1, 3, 6
_JPEG = 7
_NODATA_VALUES = re.compile(r'name="NODATA_VALUES"[^>]*>([^<]*)')


class Tiff(VipsSource):
    format, loader = "tiff", "tiffload"

    def __init__(self, data: bytes) -> None:
        self._pages = pages = read_pages(data)
        self._index = photo_page(pages)
        self._page = page = pages[self._index]
        # A preview that comes first may carry the description.
        described = {
            tag: entry
            for tag, entry in pages[0].entries.items()
            if tag not in {*OLD_LAYOUT, Tag.SUBFILE_TYPE}
        }
        self.exif = Directory(
            page.order, described | page.entries, pages[0].children | page.children
        )
        _check_extents(page, data)
        # libtiff otherwise refuses a strip over 50 MB. The limit on megapixels bounds it here.
        super().__init__(data, page=self._index, unlimited=True)
        self.xmp = self.xmp or self.exif.blob(Tag.XMP)
        self.profile = self.profile or self.exif.blob(Tag.ICC)
        self.has_true_alpha = page.numbers(Tag.EXTRA_SAMPLES)[-1:] != [_UNSPECIFIED]
        self._photometric = page.integer(Tag.PHOTOMETRIC, _MIN_IS_BLACK)
        self._mask_index = mask_page(pages, page)
        self._key = self._declared_key()

    def decode(self, shrink: int = 1) -> Image:
        image, page = self.load(), self._page
        if self._photometric == _YCBCR:
            is_jpeg = page.integer(Tag.COMPRESSION) == _JPEG and page.integer(Tag.PLANAR, 1) == 1
            if image.bands > page.integer(Tag.SAMPLES_PER_PIXEL):
                image = image[:3]  # libtiff converts what is subsampled, and adds alpha
            elif image.bands >= 3 and not is_jpeg:
                image = _rgb_from_ycbcr(image, page)
        return vips.to_array(image)

    def valid(self, pixels: Image) -> Flags | None:
        mask = self._mask()
        if not self._key:
            return mask
        if self._photometric == _PALETTE:
            bits = self._page.integer(Tag.BITS_PER_SAMPLE, 1)
            step = 255 // (2**bits - 1) if bits < 8 else 1
            has_data = self._stored_levels(self._index) != self._key[0] * step
        else:
            has_data = ~holds_key(pixels, self._key)
        return np.asarray(has_data if mask is None else has_data & mask)

    def with_xmp(self, packet: bytes) -> bytes:
        return self.rewrite(lambda pixels, _: pixels, packet)

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        pixels, tags = self.decode(), replace(self.exif, entries=dict(self.exif.entries))
        valid = self.valid(pixels)
        if valid is not None and self._key and self._photometric == _PALETTE:
            # The reserved index becomes a reserved level, which no colour may have.
            pixels[pixels == self._key[0]] ^= 1
            pixels[~valid] = self._key[0]
        if self._key and self._photometric == _MIN_IS_WHITE:
            tags.entries[Tag.GDAL_NODATA] = Entry(ASCII, b"%d\0" % self._key[0])
        pixels = render_valid(render, pixels, self.orientation, valid, self._key, per_channel=True)
        compression = _COMPRESSIONS.get(tags.integer(Tag.COMPRESSION, 1), "deflate")
        new_xmp = xmp if xmp != self.xmp else b""
        return encode_tiff(pixels, tags, compression, xmp=new_xmp, mask=self._mask())

    def _declared_key(self) -> tuple[int, ...]:
        """GDAL's no-data value for each colour channel, as decoded. Empty if none can occur."""
        channels = 3 if self.header.bands > 2 else 1
        listed = _NODATA_VALUES.search(self.exif.text(Tag.GDAL_METADATA))
        texts = listed[1].split() if listed else [self.exif.text(Tag.GDAL_NODATA)] * channels
        white = 255 if self.header.format == "uchar" else 65535
        try:
            values = [float(text) for text in texts[:channels]]
        except ValueError:
            return ()
        if not all(value.is_integer() and 0 <= value <= white for value in values):
            return ()
        is_inverted = self._photometric == _MIN_IS_WHITE
        return tuple(int(white - value if is_inverted else value) for value in values)

    def _mask(self) -> Flags | None:
        return None if self._mask_index is None else self._stored_levels(self._mask_index) > 0

    def _stored_levels(self, index: int) -> Image:
        """A mask or a palette's indices, which libvips gives only if they pass for grey."""
        _check_extents(self._pages[index], self.data)
        data = with_short(self.data, self._pages[index], Tag.PHOTOMETRIC, _MIN_IS_BLACK)
        return vips.to_array(vips.load(self.loader, data, page=index, unlimited=True))[..., 0]


def _check_extents(page: Directory, data: bytes) -> None:
    """Some of libtiff's decoders fill in what a file lacks."""
    offsets = page.numbers(Tag.STRIP_OFFSETS) or page.numbers(Tag.TILE_OFFSETS)
    sizes = page.numbers(Tag.STRIP_SIZES) or page.numbers(Tag.TILE_SIZES)
    # Uncompressed rows are checked as they are read, and their stated sizes are often wrong.
    is_plain = page.integer(Tag.COMPRESSION, 1) == 1 and page.integer(Tag.PHOTOMETRIC) != _YCBCR
    if not is_plain and any(
        at + size > len(data) for at, size in zip(offsets, sizes, strict=False)
    ):
        raise PhotoError(ENDS_EARLY)


def _rgb_from_ycbcr(image: vips.VipsImage, page: Directory) -> vips.VipsImage:
    """TIFF 6.0, sections 20 and 21. libvips leaves this undone where nothing is subsampled."""
    white = 255 if image.format == "uchar" else 65535
    middle = (white + 1) // 2
    weights, codes = page.numbers(Tag.LUMA_WEIGHTS), page.numbers(Tag.BLACK_AND_WHITE)
    if len(weights) != 3 or not all(0 < weight < 1 for weight in weights):
        weights = LUMA.tolist()
    if len(codes) != 6 or not all(0 <= codes[at] < codes[at + 1] <= white for at in (0, 2, 4)):
        codes = [0, white, middle, white, middle, white]
    zero, full = np.reshape(codes, (3, 2)).T
    luma, (red, _, blue) = np.array(weights), np.eye(3)
    from_rgb = [luma, (blue - luma) / (2 - 2 * luma[2]), (red - luma) / (2 - 2 * luma[0])]
    matrix = np.linalg.pinv(from_rgb) * [white, middle - 1, middle - 1] / (full - zero)
    rgb = (image[:3].recomb(matrix.tolist()) + (0.5 - matrix @ zero).tolist()).cast(image.format)
    return rgb.bandjoin(image[3:]) if image.bands > 3 else rgb
