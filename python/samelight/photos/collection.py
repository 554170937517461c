"""The photos of an album, whether they are files or arrays."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from samelight._types import Image, PathLike
from samelight.errors import SamelightError
from samelight.photos.arrays import ArrayPhoto, array_photo, check_several
from samelight.photos.names import NameIndex

if TYPE_CHECKING:
    from samelight.photos.files import FilePhoto

MAX_MEGAPIXELS = 300.0

Photos = PathLike | Iterable[PathLike] | Iterable[Image]
Masks = PathLike | Iterable[Image | None]
PhotoKey = int | PathLike


@dataclass(eq=False)
class Collection:
    photos: "Sequence[FilePhoto | ArrayPhoto]"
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
        return [f"{name}: {why}. Skipped." for name, why in self.unreadable.items()] + self.notes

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


def collect(
    photos: Photos,
    *,
    masks: Masks | None = None,
    exclude: Sequence[str] = (),
    max_megapixels: float = MAX_MEGAPIXELS,
    in_name_order: bool = False,
) -> Collection:
    """`in_name_order` sorts files and folders as frames, since a shell puts 10 before 9."""
    check_several(photos)
    items: list[Any] = [photos] if isinstance(photos, str | os.PathLike) else list(photos)
    if not items:
        raise SamelightError("There are no photos.")
    if all(isinstance(item, str | os.PathLike) for item in items):
        from samelight.photos.find import find_photos

        if masks is not None and not isinstance(masks, str | os.PathLike):
            raise TypeError("The masks of files are given as a folder.")
        if not max_megapixels > 0:
            raise SamelightError(f"The limit on megapixels must be above 0, not {max_megapixels}.")
        patterns = [exclude] if isinstance(exclude, str) else exclude
        return find_photos(items, patterns, masks, max_megapixels, in_name_order=in_name_order)
    if isinstance(masks, str | os.PathLike):
        raise TypeError("The masks of arrays are given as a list of arrays.")
    each_mask = [None] * len(items) if masks is None else list(masks)
    if len(each_mask) != len(items):
        raise ValueError(f"There are {len(items)} images but {len(each_mask)} masks.")
    return Collection([array_photo(str(i), items[i], mask) for i, mask in enumerate(each_mask)])
