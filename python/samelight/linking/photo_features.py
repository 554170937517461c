"""All that is kept of a photo between reading and writing it."""

import hashlib
import json
import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from samelight import _core
from samelight._types import Bytes, Image, Signatures
from samelight.photos.capture import Capture
from samelight.photos.identity import Identity, fingerprint_of
from samelight.photos.thumbnail import PALETTE_SIZE, Thumbnail, prepare_pixels

CODEBOOK_FILE = Path(__file__).parents[1] / "prediction" / "models" / "codebook.npy"
_SIGNATURE_SHAPE = 2048, 2
_PREPARED_LIMIT = 400  # photos of about 2 MB each


@dataclass(frozen=True)
class PhotoInfo:
    key: str = ""  # names the thumbnail's content
    shape: tuple[int, int] = (1, 1)  # of the upright photo
    is_gray: bool = False
    content_hash: str | None = None
    new_suffix: str | None = None
    capture: Capture = field(default_factory=Capture)
    people: tuple[str, ...] = ()
    fingerprint: str | None = None


@dataclass(frozen=True, eq=False)
class PhotoFeatures:
    info: PhotoInfo
    palette: Bytes
    tiny: Bytes  # the paper's 8 x 8 image
    signature: Signatures
    packed: bytes  # the thumbnail, from which the matcher's data can be made again

    @classmethod
    def of(cls, thumbnail: Thumbnail) -> "PhotoFeatures":
        pixels = thumbnail.pixels
        # Differences between rows of one channel compress well and quickly.
        planes = np.diff(pixels.transpose(2, 0, 1), axis=1, prepend=np.uint8(0))
        compressor = zlib.compressobj(1, strategy=zlib.Z_RLE)
        packed = compressor.compress(planes.tobytes()) + compressor.flush()
        packed = np.array(pixels.shape[:2], "<u2").tobytes() + packed
        key = hashlib.sha256(packed).hexdigest()[:32]
        info = PhotoInfo(
            key,
            thumbnail.shape,
            thumbnail.is_gray(),
            thumbnail.content_hash,
            thumbnail.new_suffix,
            thumbnail.capture,
            thumbnail.people,
            fingerprint_of(pixels),
        )
        tiny = (255 * _core.thumbnail(pixels[..., :3], 8, 8)[..., :3]).astype(np.uint8)
        prepared = PREPARED.add(key, thumbnail.prepare())
        return cls(info, thumbnail.palette(), tiny, _codebook().signature_of(prepared), packed)

    @classmethod
    def blank(cls) -> "PhotoFeatures":
        """Stands in for a photo that could not be read."""
        palette, tiny = np.zeros((PALETTE_SIZE, 3), np.uint8), np.zeros((8, 8, 3), np.uint8)
        return cls(PhotoInfo(), palette, tiny, np.zeros(_SIGNATURE_SHAPE, np.uint64), b"")

    @property
    def is_gray(self) -> bool:
        return self.info.is_gray

    def thumbnail(self) -> Bytes:
        """(h, w, 4), upright and in the working space. Alpha is how much of a pixel may be used."""
        return unpack_thumbnail(self.packed)

    def identity(self, name: str) -> Identity:
        return Identity(name, self.info.content_hash, self.info.fingerprint)

    def to_bytes(self) -> bytes:
        arrays = (each.tobytes() for each in (self.palette, self.tiny, self.signature))
        return b"".join([json.dumps(asdict(self.info)).encode(), b"\n", *arrays, self.packed])

    @classmethod
    def from_bytes(cls, data: bytes) -> "PhotoFeatures":
        at = data.index(b"\n") + 1
        fields = json.loads(
            data[:at],
            object_hook=lambda record: {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in record.items()
            },
        )
        blank = cls.blank()
        arrays: list[Image] = []
        for like in (blank.palette, blank.tiny, blank.signature):
            arrays.append(np.frombuffer(data, like.dtype, like.size, at).reshape(like.shape).copy())
            at += like.nbytes
        palette, tiny, signature = arrays
        info = PhotoInfo(**fields | {"capture": Capture(**fields["capture"])})
        return cls(info, palette, tiny, signature, data[at:])


def unpack_thumbnail(packed: bytes) -> Bytes:
    height, width = np.frombuffer(packed, "<u2", 2)
    planes = np.frombuffer(zlib.decompress(packed[4:]), np.uint8).reshape(4, height, width)
    return np.stack(list(planes.cumsum(axis=1, dtype=np.uint8)), axis=2)


@cache
def _codebook() -> _core.Codebook:
    return _core.Codebook(np.load(CODEBOOK_FILE))


class _PreparedPhotos:
    """The most recently used photos in the matcher's form. Each worker process has its own."""

    def __init__(self) -> None:
        self._photos: OrderedDict[str, _core.PreparedPhoto] = OrderedDict()
        self._lock = threading.Lock()
        self._users = 0

    def get(self, key: str, packed: bytes) -> _core.PreparedPhoto:
        known = self._photos.get(key)
        return self.add(key, known or prepare_pixels(unpack_thumbnail(packed)))

    def add(self, key: str, photo: _core.PreparedPhoto) -> _core.PreparedPhoto:
        with self._lock:
            self._photos[key] = photo
            self._photos.move_to_end(key)
            if len(self._photos) > _PREPARED_LIMIT:
                self._photos.popitem(last=False)
        return photo

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """The memory is given back when the last album of any thread is done with it."""
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            self._release()

    def _release(self) -> None:
        with self._lock:
            self._users -= 1
            if self._users:
                return
            was_large = len(self._photos) > _PREPARED_LIMIT // 4
            self._photos.clear()
        if was_large:
            _core.return_freed_memory()


PREPARED = _PreparedPhotos()
