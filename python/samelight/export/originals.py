"""Finds the photos of a result again. The result file may go to a client, so it holds no paths."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

from samelight._types import PathLike
from samelight.errors import PhotoError, SamelightError, one_photo
from samelight.linking.cache import Cache
from samelight.linking.reading import last_seen_at
from samelight.output.delivery import Original
from samelight.output.ledger import Origin, folder_token
from samelight.output.outcomes import Reason
from samelight.output.result_file import StoredPhoto
from samelight.photos.collect import collect
from samelight.photos.files import FilePhoto, hash_at
from samelight.photos.info import PhotoInfo
from samelight.photos.names import absolute_path
from samelight.workers import Workers


class Originals:
    def __init__(
        self, stored: Sequence[StoredPhoto], given: Sequence[PathLike], workers: Workers
    ) -> None:
        collection = collect(given) if given else None
        candidates = [photo.path for photo in collection.photos] if collection else []
        with closing(Cache()) as cache:
            remembered = last_seen_at(
                cache, [photo.identity.content_hash or "" for photo in stored]
            )
        candidates += [*(photo.source for photo in stored), *remembered]
        existing = [path for path in candidates if path and os.path.isfile(path)]  # noqa: PTH113
        self.paths = list(dict.fromkeys(absolute_path(path) for path in existing))
        hashes = workers.map("Checking", hash_at, self.paths)
        self._by_hash: dict[str | None, list[Path]] = {}
        for content_hash, path in zip(hashes, self.paths, strict=True):
            self._by_hash.setdefault(content_hash, []).append(path)
        # The album's own folders, to which the photos' names lead back.
        self._roots = {
            file.parents[photo.identity.name.count("/")]
            for photo in stored
            if (file := self._path_of(photo)) and _is_named(file, photo.identity.name)
        }
        self.folders = [*(collection.folders if collection else ()), *self._roots]
        found = collect(self.paths).photos if self.paths else ()
        self._sidecars = {photo.path: photo.sidecars for photo in found}
        self.sidecars = [sidecar for each in self._sidecars.values() for sidecar in each]

    def of(self, photo: StoredPhoto, *, or_output: bool) -> FilePhoto:
        """The corrected copy has the same profile and much the same colours. That may do."""
        path = self._path_of(photo)
        if not path and or_output and photo.output and os.path.isfile(photo.output):  # noqa: PTH113
            path = photo.output
        if not path and photo.source and os.path.isfile(photo.source):  # noqa: PTH113
            raise PhotoError("its original has changed since this result was made; run fix again")
        if not path:
            raise PhotoError("its original was not found; say where it is with --photos")
        return FilePhoto(
            photo.identity.name,
            path,
            max_megapixels=float("inf"),
            sidecars=self._sidecars.get(path, ()),
            camera_look=photo.camera_look,
        )

    def described(self, photo: StoredPhoto) -> Original:
        path = self._path_of(photo)
        origin = Origin(**vars(photo.identity), folder=folder_token(path))
        return Original(origin, path or photo.output, self._sidecars.get(path, ()))

    def left_out(self, listed: Sequence[StoredPhoto]) -> list[Original]:
        """A result tells only their names, so they are sought where the other names lead from."""
        names = [photo.identity.name for photo in listed if photo.result.reason == Reason.LEFT_OUT]
        found = []
        for name, root in product(names, sorted(self._roots)):
            with suppress(SamelightError), one_photo():
                (photo,) = collect([root / name]).photos
                named = FilePhoto(name, root / name, sidecars=photo.sidecars)
                found.append(Original.of(named, PhotoInfo.of(named.thumbnail())))
        return found

    def _path_of(self, photo: StoredPhoto) -> Path | None:
        """Identical twins may have sidecars of their own."""
        twins = self._by_hash.get(photo.identity.content_hash or "missing", [])
        namesakes = [path for path in twins if _is_named(path, photo.identity.name)]
        return next(iter(namesakes + twins), None)


def _is_named(path: Path, name: str) -> bool:
    return path.as_posix().endswith(f"/{name}")
