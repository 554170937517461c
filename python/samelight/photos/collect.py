"""From whatever a user gives as photos to a `Collection`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from samelight._types import Image, PathLike
from samelight.color.given import GivenImage, given_images
from samelight.errors import SamelightError
from samelight.photos.arrays import array_photo
from samelight.photos.collection import Collection
from samelight.photos.find import find_photos
from samelight.photos.photo import MAX_MEGAPIXELS

Photos = PathLike | Iterable[PathLike] | Iterable[Image | GivenImage]
Masks = PathLike | Iterable[Image | None]


def collect(
    photos: Photos,
    *,
    masks: Masks | None = None,
    exclude: Sequence[str] = (),
    max_megapixels: float = MAX_MEGAPIXELS,
    in_name_order: bool = False,
    channel_axis: int = -1,
) -> Collection:
    """`in_name_order` sorts files and folders as frames, since a shell puts 10 before 9."""
    items = _listed(photos, channel_axis)
    if not items:
        raise SamelightError("There are no photos.")
    if isinstance(items[0], str | os.PathLike):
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


def _listed(photos: Photos, channel_axis: int) -> list[Any]:
    """All paths, or all images."""
    if isinstance(photos, str | os.PathLike):
        return [photos]
    items: Any = list(photos) if isinstance(photos, Iterator) else photos
    if isinstance(items, Iterable) and all(isinstance(item, str | os.PathLike) for item in items):
        return list(items)
    return given_images(items, channel_axis)
