"""The photos of an album, whether they are files or arrays."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from samelight._lazy import lazy
from samelight._types import PathLike
from samelight.errors import SamelightError, skipped_line
from samelight.photos.names import NameIndex
from samelight.photos.photo import Photo

PhotoKey = int | PathLike


@dataclass(frozen=True, eq=False)
class Collection:
    photos: Sequence[Photo]
    originals: Sequence[Path] = ()  # never written to: every file seen, whether used or not
    unreadable: Mapping[str, str] = field(default_factory=dict)  # folders, and why
    notes: Sequence[str] = ()  # on files that were passed over
    folders: Sequence[Path] = ()  # those that were given
    searched: Sequence[Path] = ()  # those, and the ones in them

    @lazy
    def names(self) -> list[str]:
        return [photo.name for photo in self.photos]

    @lazy
    def _places(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @lazy
    def _index(self) -> NameIndex:
        return NameIndex({photo.name: photo.path for photo in self.photos})

    def protecting(self, paths: Iterable[Path]) -> "Collection":
        """With more originals: other inputs of the job, such as an edits file or a model."""
        new = [path for path in paths if path not in self.originals]
        return replace(self, originals=(*self.originals, *new)) if new else self

    @property
    def problems(self) -> list[str]:
        return [skipped_line(name, why) for name, why in self.unreadable.items()]

    @property
    def has_files(self) -> bool:
        return self.photos[0].path is not None

    def indices_at(self, path: Path | None) -> set[int]:
        return {self._places[name] for name in self._index.names_at(path)} if path else set()

    def index_of(self, key: PhotoKey) -> int:
        if isinstance(key, int | np.integer) and not isinstance(key, bool):
            if not -len(self.photos) <= key < len(self.photos):
                raise SamelightError(f"There is no photo {key} among {len(self.photos)}.")
            return int(key) % len(self.photos)
        if not isinstance(key, str | os.PathLike):
            raise TypeError(f"A photo is given by its name or index, not by {type(key).__name__}.")
        return self._places[self._index.resolve(key)]
