"""HEIC, through pillow-heif. It is written as JPEG or, if that would lose something, as TIFF."""

import numpy as np

from samelight._types import Image
from samelight.errors import as_photo_error
from samelight.extras import import_extra
from samelight.photos import icc, vips
from samelight.photos.formats.source import Render, Source
from samelight.photos.formats.tiff_encoding import encode_tiff
from samelight.photos.metadata import jpeg_segments as jpeg
from samelight.photos.metadata.heif_items import split_heif
from samelight.photos.metadata.tiff_tags import read_exif, set_upright

_JPEG_QUALITY = 95
_DAMAGED = "the HEIC file is damaged or ends early"
_DECODING_ERRORS = ValueError, EOFError, SyntaxError, RuntimeError, OSError


class Heic(Source):
    decodes_upright = True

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
        self.exif_block = set_upright((info.get("exif") or b"").removeprefix(jpeg.EXIF_PREFIX))
        self.exif = read_exif(self.exif_block)
        self.xmp = info.get("xmp") or b""
        codes = info.get("nclx_profile", {})
        named = icc.coded_profile(
            codes.get("color_primaries", 1), codes.get("transfer_characteristics", 13)
        )
        self.profile = info.get("icc_profile") or named
        fits = max(len(self.exif_block), len(self.xmp)) < jpeg.MAX_PAYLOAD - len(jpeg.XMP_PREFIX)
        self.new_suffix = ".jpg" if self.file.mode in ("RGB", "L") and fits else ".tif"

    def decode(self, shrink: int = 1) -> Image:
        with as_photo_error(_DAMAGED, *_DECODING_ERRORS):
            return np.atleast_3d(np.array(self.file))

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        pixels = render(self.decode(), self.orientation)
        if self.new_suffix == ".tif":
            return encode_tiff(pixels, self.exif, "deflate", xmp=xmp, profile=self.profile)
        image = vips.with_blobs(vips.from_array(pixels), {"icc-profile-data": self.profile})
        encoded = jpeg.split_jpeg(
            vips.save("jpegsave", image, Q=_JPEG_QUALITY, subsample_mode="off", keep="icc")
        )
        blocks = {jpeg.EXIF_PREFIX: self.exif_block, jpeg.XMP_PREFIX: xmp}
        metadata = [
            jpeg.Segment(jpeg.APP1, prefix + body) for prefix, body in blocks.items() if body
        ]
        metadata += [segment for segment in encoded.segments if segment.marker == jpeg.APP2]
        return jpeg.join_jpeg(metadata, encoded)
