"""How the light differs between two photos, judged by their mix of colours alone.

A palette is a histogram over (luma, log R/G, log B/G), all as logarithms. A change of exposure or
white balance only shifts it, so the peak of two palettes' cross-correlation gives that change.
"""

from functools import cache

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Bytes, Flags, Floats, Floats32, Image, Indices
from samelight.color.spaces import LUMA, largest_channel

# Colours to coordinates, by way of their logarithms. A bin of luma is nearly a stop, since one wall
# is lit unevenly; one of chroma is about a visible cast.
_AXES = np.array([LUMA, [1, -1, 0], [0, -1, 1]])
_STEPS = np.array([0.25, 0.045, 0.045])
_SHAPE = 12, 32, 32  # it wraps round, which only the most vivid colours reach
_BLUR = 0.9  # bins
_OFFSET = 0.02  # tones, added before the logarithm: a channel at zero says little
_DARK, _CLIPPED = 0.1, 0.98  # tones, beyond which a pixel's colour is not the scene's
_MIN_USABLE = 0.15  # the share of a photo's pixels
_MAX_SHIFTS = 3, 8, 8  # bins either way: over two stops, and from daylight to a warm lamp
_SHIFT_SPREADS = np.array([1.5, 0.9, 0.9])  # of a weak prior, which settles ties
_PEAK = 0.9  # the shift is the centroid of all that is above this share of the peak
_SKIN = np.array([-0.9, 0.42, -0.33])  # the coordinates of skin of medium shade, and of most wood
_SKIN_SPREAD = 0.09
_LEAST_SKIN_TONE = 0.12
_MIN_SKIN = 0.07  # the share of a photo's pixels at which its skin counts by half
_MID_TONE = 0.4  # where a palette has most of its colours

GRAYS = np.linspace(0.03, 0.88, 64)[:, None].repeat(3, axis=1)  # the samples of a link by palettes

_SHIFTS = np.stack(np.meshgrid(*(np.arange(-m, m + 1) for m in _MAX_SHIFTS), indexing="ij"), -1)
_SHIFTS = _SHIFTS.reshape(-1, 3)
_PRIOR = np.exp(-((_SHIFTS * _STEPS / _SHIFT_SPREADS) ** 2).sum(axis=1) / 2).astype(np.float32)
_LOGS = np.log(np.arange(256) / 255 + _OFFSET)  # by level
_BATCH = 16  # photos, whose palettes fit in a processor's cache


def coordinates(colors: Floats) -> Floats:
    return np.asarray(np.log(colors + _OFFSET) @ _AXES.T)


def gains_of(shifts: Floats) -> Floats:
    """The factors on red, green and blue that move colours by these coordinates."""
    return np.asarray(np.exp(shifts @ np.linalg.inv(_AXES).T))


def gains_on(tones: Floats, shifts: Floats) -> Floats:
    """(shifts, tones, 3). As in a camera, a change of exposure fades towards white."""
    exposures = np.exp(shifts[:, None, :1] * (1 - tones[:, None]) / (1 - _MID_TONE))
    return np.asarray(exposures * gains_of(shifts * [0, 1, 1])[:, None])


def are_usable(colors: Floats) -> Flags:
    return np.asarray((colors @ LUMA > _DARK) & (largest_channel(colors) < _CLIPPED))


def spectra(palettes: Bytes) -> Floats32:
    """The Fourier transforms of (photos, samples, 3). Zero for one that has too few colours.

    Square roots of the counts let many small things outvote one large wall.
    """
    size, usable = int(np.prod(_SHAPE)), are_usable(palettes / 255)
    usable &= usable.mean(axis=1, keepdims=True) > _MIN_USABLE
    bins = np.rint(_planes(palettes) / _STEPS[:, None]).astype(np.int64)
    places = np.ravel_multi_index(tuple(bins.swapaxes(0, 1)), _SHAPE, mode="wrap")
    places += size * np.arange(len(palettes))[:, None]
    counts = sum_at(places, usable.astype(np.float64), size * len(palettes)).astype(np.float32)
    lumas, reds, blues = map(_blurring, _SHAPE)
    blurred = lumas @ (reds @ counts.reshape(-1, *_SHAPE) @ blues).reshape(
        len(palettes), len(lumas), -1
    )
    roots = np.sqrt(blurred / (blurred.sum(axis=(1, 2), keepdims=True) + 1e-9))
    return np.fft.rfftn(roots.reshape(-1, *_SHAPE), axes=(1, 2, 3)).view(np.float32)


def best_shifts(first: Floats32, second: Floats32) -> Floats:
    """(pairs, 4): from each first spectrum to its second, and their likeness then, from 0 to 1."""
    products = first.view(np.complex64).conj()
    products *= second.view(np.complex64)
    lumas, reds, blues = _inverse_transforms()
    waves = lumas @ products.reshape(len(first), _SHAPE[0], -1)
    waves = reds @ waves.reshape(-1, *products.shape[2:])
    likeness = (waves.view(np.float32).reshape(-1, len(blues)) @ blues).reshape(len(first), -1)
    scores = likeness * _PRIOR
    peaks = scores.max(axis=1, keepdims=True)
    weights = np.maximum(scores - _PEAK * peaks, 0)
    shifts = weights @ (_SHIFTS * _STEPS) / (weights.sum(axis=1, keepdims=True) + 1e-12)
    return np.hstack([shifts, likeness.max(axis=1, keepdims=True)])


def skin_offsets(palettes: Bytes, shifts: Floats, shoots: Indices) -> Floats:
    """(photos, 3): how far each photo's skin still lies from that of its shoot.

    `shifts` are the photos' own, which are undone first. No face is detected: it is whatever has
    about the colour of skin.
    """
    batches = [slice(start, start + _BATCH) for start in range(0, len(palettes), _BATCH)]
    places = [
        (_planes(palettes[some]) - shifts[some, :, None]).astype(np.float32) for some in batches
    ]
    is_lit = [_are_lit(palettes[some] / 255) for some in batches]
    centres, offsets = np.tile(_SKIN, (len(palettes), 1)), np.empty((len(palettes), 3))
    for _ in range(3):  # of mean shift, which finds the skin of each shoot, in its light
        for some, planes, lit in zip(batches, places, is_lit, strict=True):
            apart = planes - centres[some, :, None].astype(np.float32)
            weights = lit * np.exp((apart[:, 1] ** 2 + apart[:, 2] ** 2) / (-2 * _SKIN_SPREAD**2))
            sums = (apart @ weights[..., None])[..., 0] / len(weights.T)
            offsets[some] = sums / (weights.mean(axis=1, keepdims=True) + _MIN_SKIN)
        common = (sum_at(shoots, offsets, shoots.max() + 1) / np.bincount(shoots)[:, None])[shoots]
        centres += common
    return np.asarray(offsets - common)


def _are_lit(colors: Floats) -> Flags:
    return np.asarray(are_usable(colors) & (colors @ LUMA > _LEAST_SKIN_TONE))


def _planes(palettes: Bytes) -> Floats:
    """The `coordinates` of their colours, as (photos, 3, samples)."""
    return np.asarray(_AXES @ _LOGS.take(palettes).mT)


@cache
def _inverse_transforms() -> tuple[Image, Image, Floats32]:
    """For each axis, the matrix that is `irfftn` at the few shifts that are wanted."""
    lumas, reds, blues = (
        np.exp(2j * np.pi * np.outer(np.arange(-most, most + 1), np.arange(size)) / size) / size
        for most, size in zip(_MAX_SHIFTS, _SHAPE, strict=True)
    )
    # Of the last axis a spectrum holds one half, whose inner terms stand for their mirrors too.
    blues = blues[:, : _SHAPE[2] // 2 + 1].conj()
    blues[:, 1:-1] *= 2
    return (
        lumas.astype(np.complex64),
        reds.astype(np.complex64),
        blues.astype(np.complex64).view(np.float32).T,
    )


@cache
def _blurring(size: int) -> Floats32:
    distances = abs(np.subtract.outer(np.arange(size), np.arange(size)))
    distances = np.minimum(distances, size - distances)
    return np.asarray(np.exp(-((distances / _BLUR) ** 2) / 2) * (distances < 4 * _BLUR), np.float32)
