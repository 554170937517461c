"""The paper's correspondences: DoG keypoints, mutual SIFT matches and normalised patches."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Bytes, Floats32, Indices
from samelight.extras import import_extra
from samelight.photos.thumbnail import to_bytes

PATCH_SIDE = 12
_KEYPOINTS = 2000
_PATCH_RADIUS = 2.5  # keypoint sizes
_RATIO_BINS = 8
_MIN_REGIONS, _MAX_REGIONS = 7, 200
_KEPT_BY_RATIOS = 2 / 3


@dataclass(frozen=True, eq=False)
class Regions:
    points: Floats32  # (regions, 2)
    descriptors: Bytes  # (regions, 128)
    patches: Bytes  # (regions, side, side, 3), at one scale and orientation


def find_regions(picture: Bytes) -> Regions:
    """`picture` is RGBA."""
    cv2 = import_extra("cv2", "opencv", "match SIFT regions")
    colors = np.ascontiguousarray(picture[..., :3])
    # Stretched, since a coloured light may leave little contrast. Equalising would instead spend
    # the keypoints on the noise of a plain background.
    tones = colors.mean(axis=2)
    low, high = np.percentile(tones, [0.5, 99.5])
    gray = to_bytes((tones - low) / (high - low + 1))
    sift = cv2.SIFT_create(_KEYPOINTS, contrastThreshold=0.02)
    keypoints, descriptors = sift.detectAndCompute(gray, (picture[..., 3] > 127).astype(np.uint8))
    if not keypoints:
        return Regions(
            np.zeros((0, 2), np.float32),
            np.zeros((0, 128), np.uint8),
            np.zeros((0, PATCH_SIDE, PATCH_SIDE, 3), np.uint8),
        )
    x, y, size, angle = np.array([(*each.pt, each.size, each.angle) for each in keypoints]).T
    steps = np.linspace(-_PATCH_RADIUS, _PATCH_RADIUS, PATCH_SIDE)
    frames = size * np.exp(1j * np.radians(angle))
    places = (x + 1j * y)[:, None] + frames[:, None] * (steps + 1j * steps[:, None]).ravel()
    maps = places.real.astype(np.float32), places.imag.astype(np.float32)
    patches = cv2.remap(
        cv2.GaussianBlur(colors, (0, 0), 1),
        *maps,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    points = np.stack([x, y], axis=1).astype(np.float32)
    return Regions(
        points, descriptors.astype(np.uint8), patches.reshape(-1, PATCH_SIDE, PATCH_SIDE, 3)
    )


def match_regions(a: Regions, b: Regions) -> Indices:
    """(matches, 2), those that add most colours first. Empty if the two share nothing."""
    cv2, none = import_extra("cv2", "opencv", "match SIFT regions"), np.zeros((0, 2), np.int64)
    if min(len(a.points), len(b.points)) < _MIN_REGIONS:
        return none
    first, second = (
        np.sqrt(each.descriptors / (each.descriptors.sum(1, np.float32, keepdims=True) + 1))
        for each in (a, b)
    )
    similarity = first @ second.T
    nearest = similarity.argmax(axis=1)
    mutual = np.flatnonzero(similarity.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    pairs = np.stack([mutual, nearest[mutual]], axis=1)
    likeness = np.minimum(
        _ratio_histograms(a.patches[pairs[:, 0]]), _ratio_histograms(b.patches[pairs[:, 1]])
    ).sum(axis=1)
    pairs = pairs[
        np.argsort(-likeness, kind="stable")[: max(int(_KEPT_BY_RATIOS * len(pairs)), _MIN_REGIONS)]
    ]
    if len(pairs) < _MIN_REGIONS:
        return none
    # Some false matches always pass, and alone they would recolour an unrelated photo.
    here, there = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    _, agrees = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=6, maxIters=5000)
    kept = np.flatnonzero(agrees)
    spots = min(len(np.unique(points[kept] // 6, axis=0)) for points in (here, there))
    if spots < _MIN_REGIONS:
        return none
    return pairs[kept[_by_novelty(b.patches[pairs[kept, 1]])]]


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
    logs = np.log(patches + 4.0)
    ratios = np.stack(
        [logs[:, 2:, 1:-1] - logs[:, :-2, 1:-1], logs[:, 1:-1, 2:] - logs[:, 1:-1, :-2]], axis=1
    )
    ratios /= ratios.std(axis=(1, 2, 3), keepdims=True) + 0.01
    bins = (ratios * _RATIO_BINS / 4 + _RATIO_BINS / 2).clip(0, _RATIO_BINS - 1).astype(np.intp)
    joint = (bins[:, 0] * _RATIO_BINS + bins[:, 1]) * 3 + np.arange(3)
    size = 3 * _RATIO_BINS**2
    rows = joint.reshape(len(patches), -1) + size * np.arange(len(patches))[:, None]
    return np.bincount(rows.ravel(), minlength=size * len(patches)).reshape(-1, size)
