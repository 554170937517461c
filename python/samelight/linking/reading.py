"""From photos to their features, through the cache."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from samelight.errors import PhotoError, or_error
from samelight.linking.cache import Cache, Kind, decode, encode, key_of
from samelight.linking.prepared import PreparedPhotos
from samelight.linking.shelf import Shelf
from samelight.photos.info import PhotoInfo
from samelight.photos.photo import Photo
from samelight.prediction.photo_features import PhotoFeatures, features_of
from samelight.workers import ALL_CORES, Workers

Info = TypeVar("Info", bound=PhotoInfo)


@dataclass(frozen=True, eq=False)
class DescribedPhotos:
    """What `describe` returns and `link` takes."""

    photos: Sequence[Photo]
    features: list[PhotoFeatures]  # blank where there is an error
    errors: dict[int, str]  # why a photo could not be read
    use_cache: bool
    prepared: PreparedPhotos  # a by-product that saves `link` time, and that it frees


def describe(
    photos: Sequence[Photo], workers: Workers = ALL_CORES, *, use_cache: bool = True
) -> DescribedPhotos:
    """Reads each photo and keeps what linking needs. Arrays stay out of cache and executor."""
    are_files, prepared = photos[0].path is not None, PreparedPhotos()
    with closing(Cache(enabled=use_cache and are_files)) as cache:
        read = _read_through_cache(photos, prepared, cache, workers if are_files else workers.local)
    features, errors = _split_off_errors(read, PhotoFeatures)
    return DescribedPhotos(photos, features, errors, use_cache and are_files, prepared)


def identify(photos: Sequence[Photo], workers: Workers) -> tuple[list[PhotoInfo], dict[int, str]]:
    """The part of `describe` that photos need if they are not to be linked, and the errors."""
    work = partial(or_error, lambda photo: PhotoInfo.of(photo.thumbnail()))
    return _split_off_errors(workers.local.map("Reading", work, photos), PhotoInfo)


def last_seen_at(cache: Cache, content_hashes: Sequence[str]) -> list[Path]:
    """Where the files with these hashes were when they were last described."""
    paths = cache.get([key_of("path", each) for each in content_hashes])
    return [Path(os.fsdecode(path)) for path in paths.values()]


def _split_off_errors(
    read: Sequence[Info | PhotoError], blank: Callable[[], Info]
) -> tuple[list[Info], dict[int, str]]:
    errors = {index: str(each) for index, each in enumerate(read) if isinstance(each, PhotoError)}
    return [blank() if isinstance(each, PhotoError) else each for each in read], errors


def _read_through_cache(
    photos: Sequence[Photo], prepared: PreparedPhotos, cache: Cache, workers: Workers
) -> list[PhotoFeatures | PhotoError]:
    keys = workers.map("Checking", partial(or_error, _cache_key), photos) if cache.is_open else []
    read: dict[int, PhotoFeatures | PhotoError] = {}
    shelf = Shelf()
    for index, key in enumerate(keys):
        if isinstance(key, PhotoError):
            read[index] = key
        elif stored := cache.get([key]).get(key):
            read[index] = shelf.keep(decode(stored, PhotoFeatures))

    missing = [index for index in range(len(photos)) if index not in read]
    work = partial(or_error, _read_afresh, prepared)
    fresh = workers.stream("Reading", work, [photos[index] for index in missing])
    for index, outcome in zip(missing, fresh, strict=True):
        if isinstance(outcome, PhotoError):
            read[index] = outcome
            continue
        key, features = outcome
        if cache.is_open and key == keys[index]:  # or else the file changed after it was checked
            cache.put(Kind.PHOTO, {key: encode(features)})
        read[index] = shelf.keep(features)

    paths = {
        key_of("path", each.content_hash): os.fsencode(str(photos[index].path))
        for index, each in sorted(read.items())
        if isinstance(each, PhotoFeatures)
    }
    cache.put(Kind.PATH, paths)
    return [read[index] for index in range(len(photos))]


def _cache_key(photo: Photo, content_hash: str | None = None) -> bytes:
    return key_of(*photo.inputs(content_hash))


def _read_afresh(prepared: PreparedPhotos, photo: Photo) -> tuple[bytes, PhotoFeatures]:
    """The cache key of the bytes that were really read, and their features."""
    thumbnail = photo.thumbnail()
    for_matcher = thumbnail.prepare()
    features = features_of(thumbnail, for_matcher)
    prepared.keep(features.key, for_matcher)
    return _cache_key(photo, features.content_hash), features
