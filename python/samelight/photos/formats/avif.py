"""AVIF, at its own bit depth. libvips encodes the picture, and the items around it are set here."""

from dataclasses import replace

import numpy as np

from samelight._types import Image
from samelight.photos import icc, vips
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata.binary import unpack
from samelight.photos.metadata.heif_items import HeifFile, Item, Property, join_heif, split_heif
from samelight.photos.metadata.jpeg_segments import EXIF_PREFIX
from samelight.photos.metadata.tiff_tags import read_exif, set_upright

_IDENTITY_MATRIX = 0  # RGB stored as it is, which only lossless files do
_MONOCHROME = 0x10  # in the third byte of av1C
_SRGB_CODES = b"nclx\0\x01\0\x0d\0\x06\x80"  # at full range


class Avif(VipsSource):
    format, loader = "avif", "heifload"
    decodes_upright = True

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.file = file = split_heif(data)
        self.turn = file.orientation
        self.exif_block = vips.blob(self.header, "exif-data").removeprefix(EXIF_PREFIX)
        self.exif = read_exif(self.exif_block)
        # libvips does not report these code points of H.273.
        primaries, transfer, matrix = unpack(">3H", file.coding(b"colr", b"nclx") or _SRGB_CODES, 4)
        named = icc.coded_profile(primaries, transfer)
        self.profile = self.profile or named
        self.is_lossless = matrix == _IDENTITY_MATRIX
        self.is_gray = bool(int.from_bytes(file.coding(b"av1C")[2:3]) & _MONOCHROME)
        self._gain_map = _gain_map_items(file)
        self.keeps_gain_map = bool(self._gain_map)
        lost = [each for each in file.extras() if not (self._gain_map and "gain map" in each)]
        self.lost = (*lost, *["further pictures"] * (self.header.get("n-pages") > 1))

    def decode(self, shrink: int = 1) -> Image:
        pixels = super().decode()
        return np.ascontiguousarray(pixels[..., ::3]) if self.is_gray else pixels

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        pixels = render(self.decode(), self.orientation)
        file = self._encode_gray(pixels) if self.is_gray else self._encode(pixels)
        if self.profile:
            file.primary.properties.append(Property(b"colr", b"prof" + self.profile))
        described = {b"cdsc": [file.primary_id]}
        if self.exif_block:
            block = bytes(4) + set_upright(self.exif_block)  # after its offset
            file.items[max(file.items) + 1] = Item(b"Exif", extents=[block], references=described)
        if xmp:
            file.items[max(file.items) + 1] = Item(
                b"mime", b"\0application/rdf+xml\0", extents=[xmp], references=described
            )
        if self._gain_map:
            keys = {old: max(file.items) + 1 + place for place, old in enumerate(self._gain_map)}
            keys[self.file.primary_id] = file.primary_id
            for old, item in self._gain_map.items():
                inputs = [keys[each] for each in item.references.get(b"dimg", [])]
                file.items[keys[old]] = replace(
                    item, references={b"dimg": inputs} if inputs else {}
                )
            file.brands += b"tmap"
        return join_heif(file)

    def _encode(self, pixels: Image) -> HeifFile:
        image = vips.from_array(pixels)
        options = {
            "compression": "av1",
            "bitdepth": self.header.get("bits-per-sample"),
            "subsample_mode": "off",
            "effort": 1,
        }
        # A grey file does not say whether it is lossless.
        if self.is_lossless or self.is_gray:
            return split_heif(vips.save("heifsave", image, lossless=True, **options))
        return split_heif(self.save_lossy("heifsave", image, **options))

    def _encode_gray(self, pixels: Image) -> HeifFile:
        """libvips encodes only alpha as a single plane, so each channel is given to it as that."""
        planes = {}
        for key, channel in enumerate(np.moveaxis(pixels, 2, 0), 1):
            file = self._encode(np.dstack([np.zeros_like(channel), channel]))
            planes[key] = next(item for item in file.items.values() if item.find(b"auxC"))
            planes[key].references = {b"auxl": [1]} if key > 1 else {}
        gray = planes[1]
        gray.is_hidden = False
        gray.properties = [each for each in gray.properties if each.name not in (b"auxC", b"colr")]
        gray.properties.append(Property(b"colr", _SRGB_CODES))
        return HeifFile(b"avif\0\0\0\0avifmif1miaf", planes, 1)


def _gain_map_items(file: HeifFile) -> dict[int, Item]:
    """The items of an ISO 21496 gain map, if it still lies on the picture once that is upright."""
    is_cut = any(each.name == b"clap" for each in file.primary.properties)
    for key, item in file.items.items():
        inputs = item.references.get(b"dimg", [])
        if item.kind == b"tmap" and len(inputs) == 2 and inputs[0] == file.primary_id:
            tiles = file.items[inputs[1]].references.get(b"dimg", [])
            if file.orientation == 1 and not is_cut:
                return {each: file.items[each] for each in (key, inputs[1], *tiles)}
    return {}
