"""All that is kept of a photo between reading and writing it."""

import hashlib
from dataclasses import dataclass, field, fields

import numpy as np

from samelight import _core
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
        packed = _core.pack_pixels(thumbnail.pixels)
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
        return _core.unpack_pixels(self.packed)

    def identity(self, name: str) -> Identity:
        return Identity(name, self.content_hash, self.fingerprint)
