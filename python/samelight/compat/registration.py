"""The shift that is left between two images after a stitcher has placed them."""

import numpy as np

from samelight._types import Floats32, Indices

_DARK = 0.05  # added before the logarithm, so that noise in shadows makes no edges
_FAINT_EDGE = 0.02  # a step in log tone below which an edge counts less and less
_LEAST_CORRELATION = 0.2  # unrelated edges stay well below it
_LEAST_GAIN = 1.1  # over no shift: along one straight edge, all shifts are as good


def residual_shift(a: Floats32, b: Floats32) -> Indices:
    """The (y, x) at which `a[p + shift]` shows `b[p]`, or zero if none stands out.

    Both are RGBA of one size, with alpha for what is usable. Their edges are correlated, which
    neither exposure nor uneven light changes. The shift is under half of each side.
    """
    if min(a.shape[:2]) < 3:
        return np.zeros(2, np.int64)
    first, second = _edges(a), _edges(b)
    reach = np.array(first.shape) // 2
    padded = (first.shape + reach).tolist()
    sums = np.fft.ifft2(np.fft.fft2(first, padded) * np.fft.fft2(second, padded).conj()).real
    sums = np.roll(sums, reach, (0, 1))[: 2 * reach[0] + 1, : 2 * reach[1] + 1]
    perfect = np.linalg.norm(first) * np.linalg.norm(second)
    if not sums.max() > max(_LEAST_CORRELATION * perfect, _LEAST_GAIN * sums[*reach]):
        return np.zeros(2, np.int64)
    return np.asarray(np.unravel_index(sums.argmax(), sums.shape) - reach)


def _edges(image: Floats32) -> Floats32:
    """Gradients as complex numbers, of about unit length. A smooth ramp has none."""
    tones, usable = np.log(image[..., :3].mean(axis=2).clip(0) + _DARK), image[..., 3] > 0.999
    corner = tones[:-1, :-1]
    steps = tones[1:, :-1] - corner + 1j * (tones[:-1, 1:] - corner)
    steps = steps / (abs(steps) + _FAINT_EDGE)
    return np.asarray(
        (steps - steps.mean()) * (usable[:-1, :-1] & usable[1:, :-1] & usable[:-1, 1:])
    )
