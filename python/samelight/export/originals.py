"""Finds the photos of a result again. The result file may go to a client, so it holds no paths."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from samelight._types import PathLike
from samelight.errors import PhotoError
from samelight.graph.cache import Cache
from samelight.graph.reading import last_seen_at
from samelight.photos.collection import collect
from samelight.photos.files import FilePhoto, hash_of
from samelight.results.file import StoredPhoto
from samelight.workers import Workers


class Originals:
    def __init__(
        self, stored: Sequence[StoredPhoto], given: Sequence[PathLike], workers: Workers
    ) -> None:
        collection = collect(given) if given else None
        self.folders = collection.folders if collection else []
        candidates = [photo.path for photo in collection.photos] if collection else []
        with closing(Cache()) as cache:
            remembered = last_seen_at(
                cache, [photo.identity.content_hash or "" for photo in stored]
            )
        candidates += [*(photo.source for photo in stored), *remembered]
        paths = list(
            dict.fromkeys(path.resolve() for path in candidates if path and path.is_file())
        )
        self._by_hash = dict(zip(workers.map("Checking", _hash_at, paths), paths, strict=True))
        self.paths = paths

    def of(self, photo: StoredPhoto, *, or_output: bool) -> FilePhoto:
        """The corrected copy has the same profile and much the same colours. That may do."""
        path = self._by_hash.get(photo.identity.content_hash or "missing")
        if not path and or_output and photo.output and photo.output.is_file():
            path = photo.output
        if not path:
            raise PhotoError("its original was not found; say where it is with --photos")
        return FilePhoto(photo.identity.name, path, max_megapixels=float("inf"))


def _hash_at(path: Path) -> str:
    with suppress(OSError):
        return hash_of(path.read_bytes())
    return ""
