"""The same spots in a photo and in its retouched copy."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from samelight import _core
from samelight._robust import cauchy
from samelight._types import Bytes, Flags, Floats
from samelight.linking.links import WHOLE_SIDE
from samelight.photos.thumbnail import Thumbnail

_SPOTS = 6144
_WARP_DEGREE = 3  # enough for a crop, a turn, a change of perspective and a lens correction
_WARP_ROUNDS = 8
_ALIGNED = 1.0  # pixels: the median miss of a warp that explains the matches
_BLUR = 0.7  # pixels, against noise, grain and JPEG's blocks. More mixes hues that changed apart
# Tones. Among pixels that vary by more, blur and a slight misalignment pass for an edit.
_CALM = 0.025
_SURROUNDINGS = 1.5  # pixels
_COLOR_BINS = 12  # a side
_BALANCE = 0.5  # 0 draws spots evenly over the picture, and 1 evenly over its colours


@dataclass(frozen=True, eq=False)
class Spots:
    before: Floats  # (spots, 3)
    after: Floats
    places: Floats  # (spots, 2): (x, y) in the copy, from 0 to 1
    roughness: Floats  # (spots,): by how many tones the pixels around each vary

    def __getitem__(self, kept: Flags) -> "Spots":
        return Spots(self.before[kept], self.after[kept], self.places[kept], self.roughness[kept])


def common_spots(original: Thumbnail, copy: Thumbnail) -> Spots | None:
    """None if the copy does not show the photo.

    The matcher passes over plain areas and those whose colour changed on its own, which are just
    where an edit shows. So its matches only say how the copy was cropped.
    """
    found = _core.match(original.prepare(), copy.prepare())
    samples = found.samples(_SPOTS) if found.linked else None
    if samples is None:
        return None
    colors, places = samples[0] / 255, samples[1] / WHOLE_SIDE
    size = np.array(original.pixels.shape[1::-1])
    # The other matches' places are extrapolated, or guessed from their colour.
    sure = places[samples[2] == _core.Origin.TEXTURE]
    sure = sure if len(sure) else places
    warp, miss = _fit_warp(sure[:, 1], sure[:, 0] * size)
    if miss > _ALIGNED:  # it was reshaped, or is the next frame
        return Spots(colors[:, 0], colors[:, 1], places[:, 1], np.full(len(places), _CALM))
    return _draw_spots(original.pixels, copy.pixels, warp)


def _monomials(places: Floats) -> Floats:
    degrees, (x, y) = np.arange(_WARP_DEGREE + 1), 2 * places.T - 1
    terms = np.polynomial.polynomial.polyvander2d(x, y, [_WARP_DEGREE] * 2)
    return np.asarray(terms[:, np.add.outer(degrees, degrees).ravel() <= _WARP_DEGREE])


def _fit_warp(places: Floats, targets: Floats) -> tuple[Floats, float]:
    """The polynomial that takes places to targets, and its median miss."""
    terms, weights = _monomials(places), np.ones((len(places), 1))
    for _ in range(_WARP_ROUNDS):
        warp = np.linalg.lstsq(weights * terms, weights * targets, rcond=None)[0]
        misses = np.linalg.norm(terms @ warp - targets, axis=1, keepdims=True)
        weights = cauchy(misses, _ALIGNED)
    return np.asarray(warp), float(np.median(misses))


def _draw_spots(original: Bytes, copy: Bytes, warp: Floats) -> Spots:
    """Calm spots come first, and a small patch of a colour counts for more than its area."""
    from scipy.ndimage import gaussian_filter, map_coordinates

    shape = copy.shape[:2]
    places = (np.indices(shape)[::-1].reshape(2, -1).T + 0.5) / shape[::-1]
    sources = (_monomials(places) @ warp - 0.5).T[::-1]
    warped = [
        map_coordinates(plane / 255, sources, order=1) for plane in original.transpose(2, 0, 1)
    ]
    both = np.stack([np.stack(warped, axis=-1).reshape(copy.shape), copy / 255])
    around = partial(gaussian_filter, sigma=(0, _SURROUNDINGS, _SURROUNDINGS, 0))
    roughness = np.sqrt(abs(around(both**2) - around(both) ** 2).max(axis=(0, 3))).ravel()
    both = gaussian_filter(both, (0, _BLUR, _BLUR, 0))
    before, after = both[..., :3].reshape(2, -1, 3)
    is_usable = both[..., 3].min(axis=0).ravel() > 0.99
    bins = np.rint(before * (_COLOR_BINS - 1)) @ _COLOR_BINS ** np.arange(3)
    _, bin_of, counts = np.unique(bins, return_inverse=True, return_counts=True)
    chances = counts[bin_of] ** -_BALANCE / (1 + (roughness / _CALM) ** 2)
    chances *= is_usable if is_usable.any() else 1
    steps = (np.arange(_SPOTS) + 0.5) / _SPOTS * chances.sum()
    chosen = np.searchsorted(chances.cumsum(), steps)
    return Spots(before[chosen], after[chosen], places[chosen], roughness[chosen])
