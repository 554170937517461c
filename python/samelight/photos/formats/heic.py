"""HEIC, through pillow-heif. It is written as JPEG or, if that would lose something, as TIFF."""

import numpy as np

from samelight._types import Image
from samelight.errors import as_photo_error
from samelight.extras import import_extra
from samelight.photos import icc
from samelight.photos.formats.source import Source
from samelight.photos.metadata import jpeg_segments as jpeg
from samelight.photos.metadata.heif_items import split_heif
from samelight.photos.metadata.tiff_tags import read_exif

_DAMAGED = "the HEIC file is damaged or ends early"
_DECODING_ERRORS = ValueError, EOFError, SyntaxError, RuntimeError, OSError


class Heic(Source):
    format, decodes_upright = "heic", True

    def __init__(self, data: bytes) -> None:
        pillow_heif = import_extra("pillow_heif", "heic", "read HEIC")
        self.data = data
        with as_photo_error(_DAMAGED, *_DECODING_ERRORS):
            self.file = pillow_heif.open_heif(data, convert_hdr_to_8bit=False)
        items = split_heif(data)
        self.turn = items.orientation
        # Such as the two views of a spatial photo. Viewers show the primary picture.
        self.lost = (*items.extras(), *["further pictures"] * (len(self.file) > 1))
        info = self.file.info
        self.shape = self.file.size[::-1]
        exif_block = (info.get("exif") or b"").removeprefix(jpeg.EXIF_PREFIX)
        self.exif = read_exif(exif_block)
        self.xmp = info.get("xmp") or b""
        codes = info.get("nclx_profile", {})
        named = icc.coded_profile(
            codes.get("color_primaries", 1), codes.get("transfer_characteristics", 13)
        )
        self.profile = info.get("icc_profile") or named
        fits = max(len(exif_block), len(self.xmp)) < jpeg.MAX_PAYLOAD - len(jpeg.XMP_PREFIX)
        self.new_format = "jpeg" if self.file.mode in ("RGB", "L") and fits else "tiff"

    def decode(self, shrink: int = 1) -> Image:
        with as_photo_error(_DAMAGED, *_DECODING_ERRORS):
            return np.atleast_3d(np.array(self.file))
