"""Results for photos and pairs, kept in SQLite. Whatever goes wrong here costs only time."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs

from samelight import _core
from samelight._types import Image
from samelight.photos import vips

_DEFAULT_MEGABYTES = 2000  # the thumbnails of several thousand photos
_KEYS_PER_QUERY = 500  # an old SQLite takes 999 parameters
_PATIENCE = 2  # seconds; another run holds its lock for milliseconds
# Those whose releases may decode or compute other pixels.
_LIBRARIES = (
    "numpy",
    "pillow-heif",
    "pyvips",
    "pyvips-binary",
    "rawpy",
    "simplejpeg",
)
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS entries (
        key BLOB PRIMARY KEY, kind INTEGER, day INTEGER, checksum INTEGER, value BLOB);
"""
# A full cache is cut back by this share of its limit, and is checked when as much has been added.
_SLACK = 0.1
# Keeps the dearest and newest entries that fit. A row takes 5% and 150 bytes more than its value.
_EVICT = """
    DELETE FROM entries WHERE rowid IN (SELECT id FROM (
        SELECT rowid AS id, sum(length(value) * 1.05 + 150) OVER (
            ORDER BY kind DESC, day DESC, rowid DESC) AS kept FROM entries) WHERE kept > ?)
"""


class Kind(IntEnum):
    """In the order in which they are evicted. A pair costs far more time for its size."""

    PHOTO = 0
    PATH = 1  # where a file was last seen
    PAIR = 2


def cache_file() -> Path:
    folder = os.environ.get("SAMELIGHT_CACHE") or platformdirs.user_cache_dir("samelight")
    return Path(folder, "cache.sqlite")


def size_limit() -> float:
    """In bytes."""
    with suppress(KeyError, ValueError):
        return float(os.environ["SAMELIGHT_CACHE_MEGABYTES"]) * 1e6
    return _DEFAULT_MEGABYTES * 1e6


def cache_files() -> list[Path]:
    """The database and SQLite's files beside it, as far as they exist."""
    paths = (Path(f"{cache_file()}{end}") for end in ("", "-wal", "-shm", "-journal"))
    return [path for path in paths if path.exists()]


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode(errors="replace")).digest()[:16]


def encode(value: object) -> bytes:
    """Dataclasses with arrays, as MessagePack. Unlike a pickle, that can run no code when read."""
    return msgspec.msgpack.encode(
        value, enc_hook=lambda array: (array.dtype.str, array.shape, array.tobytes())
    )


def decode(data: bytes, kind: Any) -> Any:
    def to_array(_: type, record: tuple[str, list[int], bytes]) -> Image:
        dtype, shape, values = record
        return np.frombuffer(values, dtype).reshape(shape).copy()

    return msgspec.msgpack.decode(data, type=kind, dec_hook=to_array)


@cache
def _code_version() -> bytes:
    """The code that makes the entries is its own version, which nobody can forget to raise."""
    package = Path(__file__).parents[1]
    sources = [*package.rglob("*.py"), *package.glob("prediction/models/*.npy")]
    libraries = [*map(_version_of, _LIBRARIES), *map(vips.library().version, range(3))]
    digest = hashlib.sha256(repr(libraries).encode())
    for path in [Path(_core.__file__), *sorted(sources)]:
        digest.update(path.read_bytes())
    return digest.digest()[:16]


def _version_of(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


class Cache:
    def __init__(self, *, enabled: bool = True) -> None:
        self._database: sqlite3.Connection | None = None
        self._today = int(time.time() // 86400)
        self._added = 0
        self.failure: str | None = None  # why it could not be used
        for _ in range(2 if enabled else 0):  # a damaged file is removed on the first try
            with self._forgiving():
                self._database = self._database or self._connect()

    @property
    def is_open(self) -> bool:
        """If not, nothing need be encoded for it."""
        return self._database is not None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        for start in range(0, len(keys) if self._database else 0, _KEYS_PER_QUERY):
            some = [_code_version() + key for key in keys[start : start + _KEYS_PER_QUERY]]
            among = f"key IN ({','.join('?' * len(some))})"
            with self._forgiving():
                rows = self._run(
                    f"SELECT key, checksum, CAST(value AS BLOB) FROM entries WHERE {among}", some
                )
                found |= {
                    key.removeprefix(_code_version()): value
                    for key, checksum, value in rows
                    if checksum == _checksum(key, value)
                }
                self._run(
                    f"UPDATE entries SET day = ?1 WHERE day < ?1 AND {among}", [self._today, *some]
                )
        return found

    def put(self, kind: Kind, values: Mapping[bytes, bytes]) -> None:
        """Commits at once, so that a killed run resumes from here."""
        if not self._database:
            return
        entries = ((_code_version() + key, value) for key, value in values.items())
        rows = [(key, kind, self._today, _checksum(key, value), value) for key, value in entries]
        with self._forgiving(), self._database:
            self._database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)
        self._added += sum(map(len, values.values()))
        if self._added > _SLACK * size_limit():
            self._evict()

    def counts(self) -> dict[Kind, int]:
        with self._forgiving():
            return dict(self._run("SELECT kind, count(*) FROM entries GROUP BY kind", ()))
        return {}

    def close(self) -> None:
        if self._database:
            self._evict()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _evict(self) -> None:
        self._added = 0
        with self._forgiving():
            if sum(path.stat().st_size for path in cache_files()) > size_limit():
                self._run(_EVICT, [(1 - _SLACK) * size_limit()])

    def _run(self, statement: str, parameters: Sequence[object]) -> list[Any]:
        if not self._database:
            return []
        with self._database:
            return self._database.execute(statement, parameters).fetchall()

    def _connect(self) -> sqlite3.Connection:
        # It holds small copies of private photos. SQLite gives its other files this one's mode.
        path = cache_file()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        path.chmod(0o600)
        database = sqlite3.connect(path, timeout=_PATIENCE)
        try:
            database.executescript(_SCHEMA)
        except BaseException:
            database.close()
            raise
        self.failure = None
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            self.failure = getattr(error, "strerror", None) or str(error)
            if code == sqlite3.SQLITE_BUSY:
                self._run("PRAGMA busy_timeout = 0", ())  # or each entry would wait in turn
                return
            self._disconnect()  # Windows cannot delete a file that is open
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                with suppress(OSError):
                    clear_cache()


def clear_cache() -> None:
    for path in cache_files():
        path.unlink(missing_ok=True)


def _checksum(key: bytes, value: bytes | None) -> int:
    return zlib.crc32(value or b"", zlib.crc32(key))
