"""AVIF, at its own bit depth."""

import re
import struct

from samelight.errors import PhotoError
from samelight.photos import icc, vips
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata.jpeg_segments import EXIF_PREFIX
from samelight.photos.metadata.tiff_tags import read_exif, set_upright

# libvips does not report this box: primaries, transfer curve and matrix, as H.273 code points.
_COLOR_BOX = re.compile(rb"\0\0\0\x13colrnclx(.{6})", re.DOTALL)
_IDENTITY_MATRIX = 0  # RGB stored as it is, which only lossless files do
_ALL_BUT_EXIF = 2 | 8  # the flags of XMP and ICC


class Avif(VipsSource):
    loader = "heifload"
    decodes_upright = True

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        if self.header.get("n-pages") > 1:
            raise PhotoError("it holds several pictures")
        self.exif_block = vips.blob(self.header, "exif-data").removeprefix(EXIF_PREFIX)
        self.exif = read_exif(self.exif_block)
        box = _COLOR_BOX.search(data)
        primaries, transfer, matrix = struct.unpack(">3H", box[1]) if box else (1, 13, 6)
        named = icc.coded_profile(primaries, transfer)
        self.profile = self.profile or named
        self.is_lossless = matrix == _IDENTITY_MATRIX

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        blobs = {"icc-profile-data": self.profile, "xmp-data": xmp}
        image = vips.with_blobs(vips.from_array(render(self.decode())), blobs)
        # libvips rebuilds EXIF, and breaks MakerNotes. So it only reserves room for the real block.
        filler = "x" * len(self.exif_block)
        image.set_type(vips.library().GValue.refstr_type, "exif-ifd0-ImageDescription", filler)
        options = {
            "compression": "av1",
            "bitdepth": self.header.get("bits-per-sample"),
            "subsample_mode": "off",
            "effort": 1,
            "keep": "all" if filler else _ALL_BUT_EXIF,
        }
        if self.is_lossless:
            encoded = vips.save("heifsave", image, lossless=True, **options)
        else:
            encoded = self.save_lossy("heifsave", image, **options)
        room = Avif(encoded).exif_block
        if len(room) < len(filler):
            raise PhotoError("its EXIF is too large to be kept in an AVIF file")
        return encoded.replace(room, set_upright(self.exif_block).ljust(len(room), b"\0"), 1)
