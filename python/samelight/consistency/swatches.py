"""A photo's colours in brief: the mean cooler and warmer pixel in each band of tones.

Skin and wood fall among the warm ones; sky and screens among the cool.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import degrees, sum_at
from samelight._types import Bytes, Flags, Floats, Image, Indices
from samelight.color.spaces import LUMA

CHROMA = np.eye(3) - 1 / 3  # takes the grey out of a colour
ORANGENESS = np.array([[1, -1, 0], [1, 0, -1]])  # redness and warmth

# Skin of any shade: its redness over its warmth, its warmth over its luma, and its tones.
_SKIN_HUES, _SKIN_WARMTHS, _SKIN_BANDS = (0.5, 1.05), (0.3, 1.0), (0.15, 0.42, 0.85)
_BANDS = 10  # two to each segment of a curve
# Of the samples that its area should give a swatch, the share from which links come to show it.
# The sky beside a roof alone gives about a half.
_SHARED = 0.5, 1
_WHITE = 0.97  # in all channels. Such pixels have nothing left to lose
# To coordinates in which alike colours are within 1: 0.1 apart in tone, or 0.04 in chroma.
_LIKENESS = np.float32(np.full((3, 3), 1 / 3) / 0.17 + CHROMA / 0.04)
# Over these tones a colour comes to pass for white, and over these sizes of chroma it ceases to.
_WHITE_TONES, _WHITE_CHROMAS = (0.35, 0.48), (0.06, 0.12)
_BATCH = 128  # links, whose distances to their swatches fit in a processor's cache
_LEAST_SKY_TONE = 0.4  # a darker blue is more often shade or clothing
_SKY_BLUES = 0.1, 0.19  # tones of blue over red. Less may be a cast on something white


def skyness(colors: Floats) -> Floats:
    """From 0 to 1: whether each may be a blue sky."""
    blueness = np.interp(colors[..., 2] - colors[..., 0], _SKY_BLUES, [0, 1])
    return np.asarray(blueness * (colors @ LUMA > _LEAST_SKY_TONE))


def has_skin_hue(colors: Image) -> Flags:
    """Of any shade. Wood has it too, but a yellow wall has not."""
    red, green, blue = np.moveaxis(colors, -1, 0)
    tones = colors @ LUMA + 0.02
    redness, warmth = (red - green) / tones, (red - blue) / tones
    is_skin = (redness > _SKIN_HUES[0] * warmth) & (redness < _SKIN_HUES[1] * warmth)
    return np.asarray(is_skin & (warmth > _SKIN_WARMTHS[0]) & (warmth < _SKIN_WARMTHS[1]))


def whiteness(colors: Image) -> Floats:
    """From 0 to 1: whether the eye takes each for white or light grey, and so notices its cast."""
    chromas = np.linalg.norm(colors @ CHROMA, axis=-1)
    lightness = np.interp(colors @ LUMA, _WHITE_TONES, [0, 1])
    return np.asarray(lightness * np.interp(chromas, _WHITE_CHROMAS, [1, 0]))


@dataclass(frozen=True, eq=False)
class Swatches:
    """From dark to light, and cool before warm."""

    colors: Floats  # (photos, swatches, 3)
    shares: Floats  # (photos, swatches): of the photo's pixels

    @classmethod
    def of(cls, pixels: Floats) -> "Swatches":
        """From (photos, samples, 3)."""
        count, warmth = len(pixels), pixels[..., 0] - pixels[..., 2]
        bands = np.minimum(pixels @ LUMA * _BANDS, _BANDS - 1).astype(np.int64)
        bands += _BANDS * np.arange(count)[:, None]
        counted = (pixels @ np.ones(3) < 3 * _WHITE).astype(np.float64)
        totals = sum_at(bands, counted, count * _BANDS) + 1e-9
        is_warm = warmth > (sum_at(bands, counted * warmth, count * _BANDS) / totals)[bands]
        members = 2 * bands + is_warm
        sizes = sum_at(members, counted, 2 * count * _BANDS).reshape(count, -1)
        sums = sum_at(members, pixels * counted[..., None], sizes.size).reshape(count, -1, 3)
        return cls(sums / (sizes[..., None] + 1e-9), sizes / pixels.shape[1])

    @classmethod
    def of_skin(cls, pixels: Floats) -> "Swatches":
        """A darker and a lighter one, of what has the hue of skin."""
        tones, ends = (pixels @ LUMA)[:, None], np.array(_SKIN_BANDS)[:, None]
        members = has_skin_hue(pixels)[:, None] & (tones >= ends[:-1]) & (tones < ends[1:])
        counts = members.sum(axis=2)
        return cls(members @ pixels / (counts[..., None] + 1e-9), counts / pixels.shape[1])

    def shared(self, pairs: Indices, weights: Floats, colors: Bytes) -> Floats:
        """(photos, swatches), from 0 to 1: whether the links' `colors` show each."""
        count = len(self.shares)
        own = self.colors.astype(np.float32) @ _LIKENESS
        sizes, alike = (own**2).sum(axis=2), np.empty((*pairs.shape, own.shape[1]))
        for start in range(0, len(pairs), _BATCH):
            some = slice(start, start + _BATCH)
            samples = np.divide(colors[some].swapaxes(1, 2), 255, dtype=np.float32) @ _LIKENESS
            distances = sizes[pairs[some], None] - 2 * samples @ own[pairs[some]].mT
            alike[some] = (distances < 1 - np.vecdot(samples, samples)[..., None]).mean(axis=2)
        found = sum_at(pairs, weights[:, None, None] * alike, count)
        expected = degrees(pairs, weights, count)[:, None] * self.shares
        return np.interp(found / (expected + 1e-12), _SHARED, [0, 1])

    def lightest(self, share: float) -> Floats:
        """(photos, bands, 2): the part of each share that is among that many lightest pixels."""
        shares = self.shares.reshape(-1, _BANDS, 2)
        bands = shares.sum(axis=2)
        lighter = np.cumsum(bands[:, ::-1], axis=1)[:, ::-1] - bands
        return np.asarray(shares * ((share - lighter) / (bands + 1e-9)).clip(0, 1)[..., None])
