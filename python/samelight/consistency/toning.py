"""Finds the sepia, cyanotype, split-toned and heavily faded copies in an album.

Such a photo's chroma is nearly a function of its luma. So is that of sand, or of any scene under
sodium lamps: a photo is toned only if others show much more colour in the very same content.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._types import Flags, Floats
from samelight.color.stages import Curves
from samelight.consistency.album_photos import AlbumPhotos
from samelight.linking.links import Links

_NOISE = 0.3 / 255  # of rounding to 8 bits
_PIXELS_FOR_STRENGTH = 256
_LEAST_STRENGTH = 2 / 255  # under it, chroma is a black-and-white JPEG's noise
_MAX_FACTOR = 1.6  # more would show JPEG's blocks of chroma


@dataclass(frozen=True, kw_only=True)
class ToningOptions:
    """Variety is the chroma that luma does not explain, over the spread of luma."""

    # A toned photo has about the first, from noise. One with over the second has its colours.
    varieties: tuple[float, float] = (0.025, 0.13)
    # The most that it shows of the variety in a linked photo, where its own is no more than noise,
    # and from `dull_variety` on. A stone wall on a dull day leaves over 0.4.
    max_ratios: tuple[float, float] = (0.5, 0.32)
    dull_variety: float = 0.037
    min_share: float = 0.5  # of its links, by overlap, that must say so
    # A small, hard-compressed JPEG gives a toned photo up to this variety, as much as a dull day
    # has. It is told from one by a ratio under this, in this share of its links.
    max_noise: float = 0.06
    sure_ratio: float = 0.22
    sure_share: float = 0.19
    knots: int = 13  # from black to white, of chroma as a function of luma
    pixels: int = 512  # of each photo
    samples: int = 128  # of each link


def find_toned(links: Links, photos: AlbumPhotos, options: ToningOptions) -> Flags:
    own = _core.varieties(photos.levels(options.pixels), options.knots)
    is_suspect = (own < options.varieties[1]) & ~photos.is_gray
    chosen = np.flatnonzero(is_suspect[links.pairs].any(axis=1) & ~links.is_inferred)
    pairs, step = links.pairs[chosen], links.colors.shape[1] // options.samples
    ratios = _core.variety_ratios(links.colors[chosen, ::step], options.knots)
    limits = np.interp(own, [options.varieties[0], options.dull_variety], options.max_ratios)
    has_less = ratios < limits[pairs]
    # Toned copies cannot vouch for each other, however many there are.
    is_sure = (ratios < options.sure_ratio).astype(np.float64)
    is_drained = sum_at(pairs, is_sure - options.sure_share, len(photos)) > 0
    is_plain = photos.is_gray | (
        own < np.where(is_drained, options.max_noise, options.varieties[0])
    )
    weights = links.weights[chosen, None] * ~is_plain[pairs[:, ::-1]]
    votes = sum_at(pairs, weights * (has_less - options.min_share), len(photos))
    return np.asarray(is_suspect & (votes > 0))


def toning_saturations(curves: Floats, photos: AlbumPhotos) -> Floats:
    """The factor after its curves that keeps a photo's toning as strong, for its lightness.

    One curve on all three channels scales chroma by its slope. Black and white has none to keep.
    """
    factors, chosen = np.ones(len(photos)), np.flatnonzero(photos.is_gray)
    if not len(chosen):
        return factors
    before = photos.levels(_PIXELS_FOR_STRENGTH)[chosen] / 255
    after = Curves(curves.swapaxes(0, 1)[chosen]).on_colors(before).clip(0, 1)
    was, now = (
        each.std(axis=2).mean(axis=1) / np.sqrt(each.mean(axis=(1, 2)) + _NOISE)
        for each in (before, after)
    )
    factors[chosen] = np.where(was > _LEAST_STRENGTH, was / (now + 1e-9), 1)
    return factors.clip(1 / _MAX_FACTOR, _MAX_FACTOR)
