"""Keeps a large album's thumbnails in a temporary file. They would else be most of its memory."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import IO, Any

from samelight import _core
from samelight._types import Bytes
from samelight.prediction.photo_features import PhotoFeatures

_IN_MEMORY = 32 << 20  # bytes: the first few hundred thumbnails


class Shelf:
    """Its file has no name, and goes with the last features that are kept in it."""

    def __init__(self) -> None:
        self._held, self._lock = 0, threading.Lock()
        self._file: IO[bytes] | None = None

    def keep(self, features: PhotoFeatures) -> PhotoFeatures:
        """The same features. If the disk is full, they stay in memory."""
        size = len(features.packed)
        self._held += size
        if self._held <= _IN_MEMORY or (start := self._write(features.packed)) is None:
            return features
        values = vars(replace(features, packed=b""))
        return _Shelved(**values, read=partial(self._read, start, size))

    def _write(self, data: bytes) -> int | None:
        try:
            with self._lock:
                if not self._file:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                start = self._file.seek(0, os.SEEK_END)
                return start if self._file.write(data) == len(data) else None
        except OSError:
            return None

    def _read(self, start: int, size: int) -> bytes:
        assert self._file
        if hasattr(os, "pread"):  # a forked process shares the file's position
            return os.pread(self._file.fileno(), size, start)
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Shelved(PhotoFeatures):
    read: Callable[[], bytes]

    def thumbnail(self) -> Bytes:
        return _core.unpack_pixels(self.read())

    def __reduce__(self) -> tuple[Any, ...]:
        """It takes its thumbnail along to another process."""
        values = {each.name: getattr(self, each.name) for each in fields(PhotoFeatures)}
        values["packed"] = self.read()
        return partial(PhotoFeatures, **values), ()
