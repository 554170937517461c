"""The photos of an album, whether they are files or arrays."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from samelight._types import PathLike
from samelight.errors import SamelightError, skipped_line
from samelight.photos.names import NameIndex
from samelight.photos.photo import Photo

PhotoKey = int | PathLike


@dataclass(eq=False)
class Collection:
    photos: Sequence[Photo]
    originals: list[Path] = field(default_factory=list)  # every file seen, whether used or not
    unreadable: dict[str, str] = field(default_factory=dict)  # folders, and why
    notes: list[str] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)  # those that were given
    searched: list[Path] = field(default_factory=list)  # those, and the ones in them

    def __post_init__(self) -> None:
        self.names = [photo.name for photo in self.photos]
        self._places = {name: index for index, name in enumerate(self.names)}
        self._index = NameIndex({photo.name: photo.path for photo in self.photos})

    @property
    def remarks(self) -> list[str]:
        """All that there is to say of what was not taken."""
        return [skipped_line(name, why) for name, why in self.unreadable.items()] + self.notes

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
