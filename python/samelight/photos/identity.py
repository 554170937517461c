"""Recognises a photo again after it was renamed, retagged, resized or recoloured."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Bytes, Floats

_SIDE = 14
_SAME_PICTURE = 0.8  # the cosine between fingerprints; unrelated photos give about 0.1


@dataclass(frozen=True)
class Identity:
    name: str
    content_hash: str | None = None
    fingerprint: str | None = None

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Identity":
        found = cls(record["name"], record.get("content_hash"), record.get("fingerprint"))
        if not found.name or not all(
            isinstance(value, str | None) for value in vars(found).values()
        ):
            raise TypeError("a photo's name is not text")
        return found

    def shows_same_picture(self, other: "Identity") -> bool:
        if not self.fingerprint or len(self.fingerprint) != len(other.fingerprint or ""):
            return False
        a, b = _signs(self.fingerprint), _signs(other.fingerprint or "")
        return bool(a @ b >= _SAME_PICTURE * np.sqrt((a @ a) * (b @ b)) and a.any() == b.any())


def fingerprint_of(thumbnail: Bytes) -> str:
    """Whether each cell of a coarse grid is darker than the next, much the same, or lighter."""
    cells = _core.thumbnail(thumbnail, _SIDE, _SIDE)[..., :3].mean(axis=2)
    steps = np.concatenate([np.diff(cells, axis=axis).ravel() for axis in (0, 1)])
    is_clear = abs(steps) > 0.25 * abs(steps).mean() + 1e-4
    return "".join(np.where(is_clear, np.where(steps > 0, "+", "-"), "0"))


def _signs(fingerprint: str) -> Floats:
    return np.array([{"+": 1.0, "-": -1.0}.get(each, 0.0) for each in fingerprint])


def recognise(stored: Sequence[Identity], present: Sequence[Identity]) -> dict[int, int]:
    """From indices of `stored` to those of the same photos in `present`, one to one."""
    found: dict[int, int] = {}
    keys: list[Callable[[Identity], Hashable]] = [
        lambda photo: photo.content_hash and (photo.content_hash, photo.name),
        lambda photo: photo.content_hash,
        lambda photo: photo.name,
    ]
    for key_of in keys:
        free, taken = defaultdict(list), set(found.values())
        for index, photo in enumerate(present):
            if index not in taken and key_of(photo):
                free[key_of(photo)].append(index)
        for place, photo in enumerate(stored):
            if place in found or not (indices := free.get(key_of(photo))):
                continue
            other = present[indices[0]]
            if (
                photo.content_hash == other.content_hash
                or not photo.fingerprint
                or photo.shows_same_picture(other)
            ):
                found[place] = indices.pop(0)
    return found
