"""The paper's correspondences: DoG keypoints, mutual SIFT matches and normalised patches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Bytes, Floats32, Indices
from samelight.extras import import_extra
from samelight.photos.thumbnail import are_opaque, to_bytes

_PATCH_SIDE = 12  # pixels. Models store patches, so this is part of their format
_PATCH_RADIUS = 2.5  # keypoint sizes: about what the descriptor sees
_KEYPOINTS = 2000  # the strongest; all are compared with all
_MIN_CONTRAST = 0.02  # half of OpenCV's default, since a coloured light flattens a picture
_RATIO_BINS = 8  # across four deviations; a patch has too few pixels for more
_KEPT_BY_RATIOS = 2 / 3  # of the mutual matches, those whose colour ratios agree best
_MAX_ERROR = 6  # pixels, off the similarity transform that most matches agree on
_RANSAC_TRIES = 5000  # at most, for when few of the matches are right
_DARK = 4.0  # levels, added before a logarithm, so that noise in the shadows makes no ratios
_MIN_REGIONS = 7  # so many seldom agree by chance
_MAX_REGIONS = 200  # further ones only repeat colours


@dataclass(frozen=True, eq=False)
class SiftRegions:
    """A picture's keypoints, each with the patch around it."""

    points: Floats32  # (regions, 2)
    descriptors: Bytes  # (regions, 128)
    patches: Bytes  # (regions, side, side, 3), at one scale and orientation

    @classmethod
    def of(cls, points: ArrayLike, descriptors: ArrayLike, patches: ArrayLike) -> "SiftRegions":
        """Raises `ValueError` if their sizes do not fit together."""
        points = np.asarray(points, np.float32).reshape(-1, 2)
        descriptors = np.asarray(descriptors, np.uint8).reshape(len(points), 128)
        patches = np.asarray(patches, np.uint8).reshape(len(points), _PATCH_SIDE, _PATCH_SIDE, 3)
        return cls(points, descriptors, patches)


def find_regions(picture: Bytes) -> SiftRegions:
    """`picture` is RGBA."""
    cv2 = import_extra("cv2", "opencv", "match SIFT regions")
    colors = np.ascontiguousarray(picture[..., :3])
    # Stretched, since a coloured light may leave little contrast. Equalising would instead spend
    # the keypoints on the noise of a plain background.
    tones = colors.mean(axis=2)
    low, high = np.percentile(tones, [0.5, 99.5])
    gray = to_bytes((tones - low) / (high - low + 1))
    sift = cv2.SIFT_create(_KEYPOINTS, contrastThreshold=_MIN_CONTRAST)
    keypoints, descriptors = sift.detectAndCompute(gray, are_opaque(picture).astype(np.uint8))
    if not keypoints:
        return SiftRegions.of([], [], [])
    x, y, size, angle = np.array([(*each.pt, each.size, each.angle) for each in keypoints]).T
    # As complex numbers, a product turns and scales the grid of a patch to its keypoint.
    steps = np.linspace(-_PATCH_RADIUS, _PATCH_RADIUS, _PATCH_SIDE)
    frames = size * np.exp(1j * np.radians(angle))
    places = (x + 1j * y)[:, None] + frames[:, None] * (steps + 1j * steps[:, None]).ravel()
    maps = places.real.astype(np.float32), places.imag.astype(np.float32)
    smooth = cv2.GaussianBlur(colors, (0, 0), 1)
    patches = cv2.remap(smooth, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return SiftRegions.of(np.stack([x, y], axis=1), descriptors, patches)


def match_regions(a: SiftRegions, b: SiftRegions) -> Indices:
    """(matches, 2), those that add most colours first. Empty if the two share nothing."""
    cv2, none = import_extra("cv2", "opencv", "match SIFT regions"), np.zeros((0, 2), np.int64)
    if min(len(a.points), len(b.points)) < _MIN_REGIONS:
        return none
    similarity = _root_sift(a) @ _root_sift(b).T
    nearest = similarity.argmax(axis=1)
    mutual = np.flatnonzero(similarity.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    pairs = np.stack([mutual, nearest[mutual]], axis=1)
    ratios = _ratio_histograms(a.patches[pairs[:, 0]]), _ratio_histograms(b.patches[pairs[:, 1]])
    best_first = np.argsort(-np.minimum(*ratios).sum(axis=1), kind="stable")
    pairs = pairs[best_first[: max(int(_KEPT_BY_RATIOS * len(pairs)), _MIN_REGIONS)]]
    if len(pairs) < _MIN_REGIONS:
        return none
    # Some false matches always pass, and alone they would recolour an unrelated photo.
    here, there = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    _, is_inlier = cv2.estimateAffinePartial2D(
        here, there, None, cv2.RANSAC, _MAX_ERROR, maxIters=_RANSAC_TRIES
    )
    kept = np.flatnonzero(is_inlier)
    # SIFT finds one spot several times, at other scales and angles.
    spots = min(len(np.unique(points[kept] // _MAX_ERROR, axis=0)) for points in (here, there))
    if spots < _MIN_REGIONS:
        return none
    return pairs[kept[_by_novelty(b.patches[pairs[kept, 1]])]]


def _root_sift(regions: SiftRegions) -> Floats32:
    totals = regions.descriptors.sum(axis=1, dtype=np.float32, keepdims=True)
    return np.asarray(np.sqrt(regions.descriptors / (totals + 1)))


def _by_novelty(patches: Bytes) -> list[int]:
    """An order in which each patch is the least like those before it."""
    colors = patches.mean(axis=(1, 2))
    order, distances = [0], np.full(len(colors), np.inf)
    while len(order) < min(len(colors), _MAX_REGIONS):
        distances = np.minimum(distances, np.linalg.norm(colors - colors[order[-1]], axis=1))
        distances[order[-1]] = -1
        order.append(int(distances.argmax()))
    return order


def _ratio_histograms(patches: Bytes) -> Indices:
    """Of the ratios between nearby pixels, which no light changes (Funt and Finlayson 1995).

    Each channel is scaled by its own spread, since a coloured light may all but empty one.
    """
    logs = np.log(patches + _DARK)
    ratios = np.stack(
        [logs[:, 2:, 1:-1] - logs[:, :-2, 1:-1], logs[:, 1:-1, 2:] - logs[:, 1:-1, :-2]], axis=1
    )
    ratios /= ratios.std(axis=(1, 2, 3), keepdims=True) + 0.01
    bins = (ratios * _RATIO_BINS / 4 + _RATIO_BINS / 2).clip(0, _RATIO_BINS - 1).astype(np.intp)
    joint = (bins[:, 0] * _RATIO_BINS + bins[:, 1]) * 3 + np.arange(3)
    size = 3 * _RATIO_BINS**2
    rows = joint.reshape(len(patches), -1) + size * np.arange(len(patches))[:, None]
    return np.bincount(rows.ravel(), minlength=size * len(patches)).reshape(-1, size)
