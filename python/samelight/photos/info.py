"""All that is kept of a photo between reading and writing it."""

import hashlib
import zlib
from dataclasses import dataclass, field, fields

import numpy as np

from samelight._types import Bytes
from samelight.photos.identity import Identity, fingerprint_of
from samelight.photos.thumbnail import PALETTE_SIZE, PhotoMetadata, Thumbnail


@dataclass(frozen=True, eq=False, kw_only=True)
class PhotoInfo(PhotoMetadata):
    """What a photo is and what it looks like. The defaults stand in for one that is unreadable."""

    key: str = ""  # a hash of the thumbnail
    is_gray: bool = False
    fingerprint: str | None = None  # the same for every rendition of the picture
    palette: Bytes = field(default_factory=lambda: np.zeros((PALETTE_SIZE, 3), np.uint8))
    packed: bytes = b""  # the thumbnail, compressed

    @staticmethod
    def of(thumbnail: Thumbnail) -> "PhotoInfo":
        packed = _pack_thumbnail(thumbnail.pixels)
        return PhotoInfo(
            **{each.name: getattr(thumbnail, each.name) for each in fields(PhotoMetadata)},
            key=hashlib.sha256(packed).hexdigest()[:32],
            is_gray=thumbnail.is_gray(),
            fingerprint=fingerprint_of(thumbnail.pixels),
            palette=thumbnail.palette(),
            packed=packed,
        )

    def thumbnail(self) -> Bytes:
        """(h, w, 4), upright and in the working space. Alpha is how much of a pixel may be used."""
        height, width = np.frombuffer(self.packed, "<u2", 2)
        planes = np.frombuffer(zlib.decompress(self.packed[4:]), np.uint8).reshape(4, height, width)
        return np.stack(list(planes.cumsum(axis=1, dtype=np.uint8)), axis=2)

    def identity(self, name: str) -> Identity:
        return Identity(name, self.content_hash, self.fingerprint)


def _pack_thumbnail(pixels: Bytes) -> bytes:
    """Height and width, then each channel's differences between rows, which compress well."""
    planes = np.diff(pixels.transpose(2, 0, 1), axis=1, prepend=np.uint8(0))
    compressor = zlib.compressobj(1, strategy=zlib.Z_RLE)
    size = np.array(pixels.shape[:2], "<u2").tobytes()
    return size + compressor.compress(planes.tobytes()) + compressor.flush()
