"""Least squares on how the ratio of two photos varies within their link.

Each link has a free quadratic in tone, for its exposures and curves, which is projected out.
"""

from dataclasses import dataclass

import numpy as np

from samelight._robust import cauchy
from samelight._types import Floats
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET
from samelight.consistency.evidence import Samples

_TONE_TERMS = 3
_ROUNDING = 0.3 / 255  # tones
_INDEPENDENT_SAMPLES = 30  # what a link's are worth, since neighbours err alike
_OUTLIER_SCALE = 2.5  # in mean residuals of the link


def under_shoulder(gains: Floats, tones: Floats, shoulder: float) -> Floats:
    """What is left of each log gain at its tone: all in the shadows, and none at white.

    It is exactly a change of exposure for a camera whose curve is x / (1 + xⁿ)^(1/n).
    """
    nearness = ((tones + GAIN_OFFSET) / (1 + GAIN_OFFSET)) ** shoulder
    return np.asarray(gains - np.log1p(np.expm1(shoulder * gains) * nearness) / shoulder)


@dataclass(frozen=True, eq=False)
class Linearised:
    """Each link's squared error over its variance, about the present coefficients of its ends."""

    hessians: Floats  # (links, 2 terms, 2 terms), with the first photo's terms first
    gradients: Floats  # (links, 2 terms)
    noise: Floats  # (links,): the mean residual, in tones


class WithinLinks:
    """Gives Gauss-Newton steps with Cauchy weights, which each call brings up to date."""

    def __init__(self, samples: Samples, shoulder: float) -> None:
        self._tones, self._shoulder = samples.colors @ LUMA, shoulder
        self._logs = np.log(self._tones + GAIN_OFFSET)
        # A difference in logarithms shows in proportion to the tone.
        self._visibility = samples.is_unclipped * np.exp(self._logs.mean(axis=2))
        self._weights = self._visibility**2

    def linearised(self, gains: Floats, terms: Floats) -> Linearised:
        """`gains` are (links, samples, 2), and `terms` their derivatives along one more axis."""
        even = self._logs + under_shoulder(gains, self._tones, self._shoulder)
        level = (even[..., :1] + even[..., 1:]) / 2
        response = 1 - (np.exp(level) / (1 + GAIN_OFFSET)) ** self._shoulder
        slopes = response * np.dstack([terms[:, :, 0], -terms[:, :, 1]])
        rows = self._without_tone_curves(np.dstack([slopes, -np.diff(even)]), level)
        errors = abs(rows[..., -1]) * self._visibility
        noise = errors.mean(axis=1, keepdims=True) + _ROUNDING
        self._weights = self._visibility**2 * cauchy(errors / noise, _OUTLIER_SCALE)
        worth = _INDEPENDENT_SAMPLES / errors.shape[1] / noise**2
        forms = (rows * (worth * self._weights)[..., None]).mT @ rows
        return Linearised(forms[:, :-1, :-1], forms[:, :-1, -1], noise[:, 0])

    def _without_tone_curves(self, columns: Floats, level: Floats) -> Floats:
        basis = np.dstack([np.ones_like(level), level, level * level])
        weighted = (basis * self._weights[..., None]).mT
        gram = weighted @ basis + 1e-9 * np.eye(_TONE_TERMS)  # a link may show a single tone
        return np.asarray(columns - basis @ np.linalg.solve(gram, weighted @ columns))
