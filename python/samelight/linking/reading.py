"""From photos to nodes, through the cache."""

import os
from collections.abc import Sequence
from pathlib import Path

from samelight.errors import PhotoError, one_photo
from samelight.linking.cache import Cache, Kind, key_of
from samelight.linking.photo_features import PhotoFeatures
from samelight.photos.collection import Collection
from samelight.photos.photo import Photo
from samelight.workers import Workers


def read_nodes(
    collection: Collection, cache: Cache, workers: Workers
) -> tuple[list[PhotoFeatures], dict[int, str]]:
    """A node for each photo, and the reasons why some are blank."""
    files = [photo for photo in collection.photos if photo.path]
    read = (
        _read_files(files, cache, workers)
        if files
        else workers.local.map("Reading", _read, collection.photos)
    )
    errors = {index: str(each) for index, each in enumerate(read) if isinstance(each, PhotoError)}
    nodes = [each if isinstance(each, PhotoFeatures) else PhotoFeatures.blank() for each in read]
    places = {
        key_of("place", node.info.content_hash): os.fsencode(file.path)
        for node, file in zip(nodes, files, strict=False)
        if file.path
    }
    cache.put(Kind.PLACE, places)
    return nodes, errors


def last_seen_at(cache: Cache, content_hashes: Sequence[str]) -> list[Path]:
    places = cache.get([key_of("place", each) for each in content_hashes])
    return [Path(os.fsdecode(place)) for place in places.values()]


def _read_files(
    files: Sequence[Photo], cache: Cache, workers: Workers
) -> list[PhotoFeatures | PhotoError]:
    keys = workers.map("Checking", _key_of, files)
    nodes: dict[int, PhotoFeatures | PhotoError] = {}
    for index, key in enumerate(keys):
        if isinstance(key, PhotoError):
            nodes[index] = key
        elif stored := cache.get([key]).get(key):
            nodes[index] = PhotoFeatures.from_bytes(stored)
    missing = [index for index in range(len(files)) if index not in nodes]
    fresh = workers.stream("Reading", _read_with_key, [files[index] for index in missing])
    for index, (node, key) in zip(missing, fresh, strict=True):
        nodes[index] = node
        if isinstance(node, PhotoFeatures) and key == keys[index]:
            cache.put(Kind.PHOTO, {key: node.to_bytes()})
    return [nodes[index] for index in range(len(files))]


def _key_of(photo: Photo, content_hash: str | None = None) -> bytes | PhotoError:
    try:
        with one_photo():
            return key_of(*photo.inputs(content_hash))
    except PhotoError as error:
        return PhotoError(*error.args)


def _read(photo: Photo) -> PhotoFeatures | PhotoError:
    try:
        with one_photo():
            return PhotoFeatures.of(photo.thumbnail())
    except PhotoError as error:
        return PhotoError(*error.args)  # without its traceback, which holds the whole file


def _read_with_key(photo: Photo) -> tuple[PhotoFeatures | PhotoError, bytes]:
    """The key again, from what was really read, in case the file changed in between."""
    node = _read(photo)
    key = _key_of(photo, node.info.content_hash) if isinstance(node, PhotoFeatures) else b""
    return node, key if isinstance(key, bytes) else b""
