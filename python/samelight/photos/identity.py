"""Recognises a photo again after it was renamed, resized, recoloured, turned or cropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from samelight import _core
from samelight._types import Bytes, Floats

_SIDE = 14
_LENGTH = 2 * _SIDE * (_SIDE - 1)
_CLEAR_STEP = 0.25  # of the mean step between cells. A smaller one may turn with a new rendition
_SAME_PICTURE = 0.8  # the cosine between fingerprints; unrelated photos give about 0.1
# The crops that are tried take this much of a side at most, in steps of about half a cell.
_MAX_CROP, _CROP_STEP = 0.25, 0.04


@dataclass(frozen=True)
class Identity:
    name: str
    content_hash: str | None = None
    fingerprint: str | None = None

    def shows_same_picture(self, other: "Identity") -> bool:
        if not self.fingerprint or len(self.fingerprint) != len(other.fingerprint or ""):
            return False
        a, b = _signs(self.fingerprint), _signs(other.fingerprint or "")
        return bool(a @ b >= _SAME_PICTURE * np.sqrt((a @ a) * (b @ b)) and a.any() == b.any())


def fingerprint_of(thumbnail: Bytes) -> str:
    """Whether each cell of a coarse grid is darker than the next, much the same, or lighter."""
    cells = _core.thumbnail(thumbnail, _SIDE, _SIDE)[..., :3].mean(axis=2)
    steps = np.concatenate([np.diff(cells, axis=axis).ravel() for axis in (0, 1)])
    is_clear = abs(steps) > _CLEAR_STEP * abs(steps).mean() + 1e-4
    return np.where(is_clear, np.where(steps > 0, b"+", b"-"), b"0").tobytes().decode()


class Gallery:
    """Photos among which a picture is sought that may since have been turned or cropped."""

    def __init__(self, photos: Sequence[Identity]) -> None:
        down, across = _steps([photo.fingerprint for photo in photos])
        views = []
        for _ in range(4):  # transposing and mirroring in turn passes all eight orientations
            down, across = across.mT, down.mT
            views.append(_unit_rows(down, across))
            down, across = down[..., ::-1], -across[..., ::-1]
            views.append(_unit_rows(down, across))
        self._views = np.array(views, np.float32)  # (turns and flips, photos, steps)

    def resemblance(self, sought: Identity) -> Floats:
        """For each photo, the best cosine of its fingerprint with that of a crop of `sought`."""
        (down,), (across,) = _steps([sought.fingerprint])
        cells, gaps = _crops(_SIDE), _crops(_SIDE - 1)
        crops = _unit_rows(gaps[:, None] @ down @ cells.mT, cells[:, None] @ across @ gaps.mT)
        cosines = self._views @ crops.reshape(-1, _LENGTH).T.astype(np.float32)
        return np.asarray(cosines.max(axis=(0, 2)), np.float64)


def _signs(fingerprint: str) -> Floats:
    codes = np.frombuffer(fingerprint.encode("ascii", "replace"), np.uint8)
    return np.where(codes == ord("+"), 1.0, np.where(codes == ord("-"), -1.0, 0.0))


def _steps(fingerprints: Sequence[str | None]) -> tuple[Floats, Floats]:
    """The signs downwards, (photos, 13, 14), and across, (photos, 14, 13). Zero if unknown."""
    known = [each if each and len(each) == _LENGTH else "0" * _LENGTH for each in fingerprints]
    down, across = np.split(_signs("".join(known)).reshape(-1, _LENGTH), 2, axis=1)
    return down.reshape(-1, _SIDE - 1, _SIDE), across.reshape(-1, _SIDE, _SIDE - 1)


def _unit_rows(down: Floats, across: Floats) -> Floats:
    shape = *down.shape[:-2], _LENGTH // 2
    rows = np.concatenate([down.reshape(shape), across.reshape(shape)], axis=-1)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9))


@cache
def _crops(count: int) -> Floats:
    """For each crop of a side, the matrix that takes the whole's `count` values to its own."""
    first = (_SIDE - count + 1) / 2  # the first value's place, in cells
    cuts = np.arange(0, _MAX_CROP, _CROP_STEP)
    start, end = np.array([(a, b) for a in cuts for b in cuts if a + b < _MAX_CROP]).T[..., None]
    places = start * _SIDE + (1 - start - end) * (first + np.arange(count)) - first
    return np.asarray(
        np.maximum(0, 1 - abs(places.clip(0, count - 1)[..., None] - np.arange(count)))
    )
