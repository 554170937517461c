"""What two backdrops say of their photos' light, and whether light can explain them at all."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Floats
from samelight.color.spaces import LUMA, to_linear

# Tones outside these say nothing: black is mostly flare and noise, and white may have been more.
USABLE_TONES = 0.05, 0.985
# Of logarithmic gains: exposure, warmth (red against blue) and tint (green against both).
AXES = np.array([LUMA, [1, 0, -1], [-0.5, 1, -0.5]])
# How far a camera misjudges one light: about a stop, and 1,500 K from daylight. Lamps and
# white balances differ far less in tint than papers do.
_MAX_CHANGE = np.array([0.8, 0.68, 0.26])
_LEAST_BLOCKS = 6  # that both photos show
# A channel under this share of the strongest, like the blue of orange paper, is mostly crosstalk.
_WEAK_CHANNEL = 0.04


@dataclass(frozen=True, eq=False)
class LightChange:
    """From the first backdrop of each pair to the second."""

    gains: Floats  # (pairs, 3): logarithms, in linear light
    levels: Floats  # (pairs, 3): the logarithm of the colour half way between the two
    unevenness: Floats  # how far the gain typically varies from place to place
    is_measured: Flags  # or else one is all white or black, and the gains are only a bound

    @classmethod
    def between(cls, first: Floats, second: Floats) -> "LightChange":
        """Of `Backdrop.colors`, stacked. Only the same places are compared, for the falloff."""
        first, second = np.broadcast_arrays(first, second)
        is_usable = are_usable(first) & are_usable(second)
        has_enough = is_usable.sum(axis=1) >= _LEAST_BLOCKS
        a, b = log_light(first), log_light(second)
        ratios = np.where(is_usable | ~has_enough[:, None], b - a, np.nan)
        gains, levels = median_of_known(ratios), median_of_known((a + b) / 2)
        unevenness = median_of_known(abs(ratios - gains[:, None]))
        strengths = np.exp(levels - levels.max(axis=1, keepdims=True))
        trust = strengths**2 / (strengths**2 + _WEAK_CHANNEL**2)
        exposure = (trust * gains).sum(axis=1, keepdims=True) / trust.sum(axis=1, keepdims=True)
        is_shown = np.isfinite(ratios[..., 0]).sum(axis=1) >= _LEAST_BLOCKS
        return cls(
            exposure + trust * (gains - exposure),
            levels,
            np.where(is_shown, (trust * unevenness).sum(axis=1) / trust.sum(axis=1), np.inf),
            has_enough.any(axis=1),
        )


def strain(gains: Floats) -> Floats:
    """Above 1 if no slip of exposure or white balance would give these logarithmic gains."""
    exposure, warmth, tint = np.moveaxis(gains @ AXES.T / _MAX_CHANGE, -1, 0)
    return np.asarray(np.maximum(abs(exposure), np.hypot(warmth, tint)))


def are_usable(tones: Floats) -> Flags:
    return (tones > USABLE_TONES[0]) & (tones < USABLE_TONES[1])


def log_light(tones: Floats) -> Floats:
    return np.log(to_linear(np.maximum(tones, USABLE_TONES[0])))


def median_of_known(values: Floats) -> Floats:
    """Over the second axis, without the NaNs. NumPy's own is slow, and warns if all are."""
    ordered = np.sort(values, axis=1)
    middle = np.isfinite(values).sum(axis=1, keepdims=True) // 2
    return np.take_along_axis(ordered, middle, axis=1)[:, 0]
