"""The falloff of light towards the corners, which all photos through one lens share.

    log a + g(r_a) - log b - g(r_b) = h(tone),    g(r) = c₁ r² + c₂ r⁴ + c₃ r⁶

for a sample with lumas a and b, at r_a and r_b half diagonals from the centres. Each link has its
own quadratic h for its exposures and tone curves, so only what varies within links tells g.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Floats, Indices
from samelight.consistency.evidence import Samples
from samelight.consistency.frames import Frames
from samelight.consistency.within_links import WithinLinks

_POWERS = np.array([1, 2, 3])  # of r²
_SQUARED_RADII = np.linspace(0, 1, 33)  # at which a falloff is tabulated


@dataclass(frozen=True, kw_only=True)
class VignettingOptions:
    """Gains are natural logarithms of tones, in which a stop is about 0.3."""

    spreads: tuple[float, float, float] = (0.3, 0.15, 0.1)  # of each coefficient, among lenses
    max_gain: float = 0.75  # in a corner
    # A camera compresses highlights, and their falloff with them. The best of these is taken.
    shoulders: tuple[float, ...] = (3, 7, 24)
    # A falloff starts to count, and counts fully, at these multiples of its standard error.
    significance: tuple[float, float] = (2.5, 4)
    negligible: float = 0.015  # its mean over the frame
    rounds: int = 4
    max_lenses: int = 200  # the most used ones
    max_links: int = 1500  # which settle them all
    samples: int = 128  # of each link


@dataclass(frozen=True, eq=False)
class Falloffs:
    profiles: Floats  # (photos, radii): the gain that undoes each photo's, from centre to corner
    shoulder: float

    def gains_at(self, photos: Indices, points: Floats) -> Floats:
        """`points` are (..., 2), in diagonals from the centres of `photos`."""
        steps = 4 * (points**2).sum(axis=-1) * (len(_SQUARED_RADII) - 1)
        inner = steps.astype(np.int64).clip(0, len(_SQUARED_RADII) - 2)
        low, high = self.profiles[photos, inner], self.profiles[photos, inner + 1]
        return np.asarray(low + (steps - inner) * (high - low))


def fit_falloffs(
    pairs: Indices, samples: Samples, frames: Frames, options: VignettingOptions
) -> Falloffs:
    """A lens has none unless its links agree on one, and it darkens the corners."""
    lenses = _common_lenses(pairs, frames, options)
    squares = 4 * (frames.from_centre(pairs, samples.places) ** 2).sum(axis=-1)
    fits = [
        _Fit(lenses[pairs], squares, samples, shoulder, options) for shoulder in options.shoulders
    ]
    fit = min(fits, key=lambda each: each.cost)
    basis = _SQUARED_RADII[:, None] ** _POWERS
    means, errors = fit.coefficients @ basis.mean(axis=0), fit.standard_errors(basis.mean(axis=0))
    trust = np.interp(means / errors, options.significance, [0, 1]) * (means > options.negligible)
    trust[0] = 0
    profiles = np.maximum.accumulate(fit.coefficients @ basis.T, axis=1).clip(0, options.max_gain)
    return Falloffs((trust[:, None] * profiles)[lenses], fit.shoulder)


def _common_lenses(pairs: Indices, frames: Frames, options: VignettingOptions) -> Indices:
    """Labels from 1. The rest get 0: in one photo alone, a falloff may as well be the light."""
    uses = np.bincount(frames.lenses[np.unique(pairs)], minlength=frames.lenses.max() + 1)
    common = np.argsort(-uses, kind="stable")[: min(options.max_lenses, (uses > 1).sum())]
    labels = np.zeros(len(uses), np.int64)
    labels[common] = 1 + np.arange(len(common))
    return labels[frames.lenses]


class _Fit:
    """The coefficients of all lenses, for one shoulder. `ends` are each link's two lenses."""

    def __init__(
        self,
        ends: Indices,
        squares: Floats,
        samples: Samples,
        shoulder: float,
        options: VignettingOptions,
    ) -> None:
        self.shoulder, self._count = shoulder, ends.max() + 1
        self._unknowns = (ends[..., None] * len(_POWERS) + _POWERS - 1).reshape(len(ends), -1)
        self.coefficients = np.zeros((self._count, len(_POWERS)))
        links, radial = WithinLinks(samples, shoulder), squares[..., None] ** _POWERS
        prior = np.tile(options.spreads, self._count) ** -2.0
        for _ in range(options.rounds):
            gains = np.einsum("lsek,lek->lse", radial, self.coefficients[ends])
            fit = links.linearised(gains, radial)
            self._covariance = np.linalg.inv(self._summed(fit.hessians) + np.diag(prior))
            gradient = sum_at(self._unknowns, fit.gradients, len(prior))
            step = -self._covariance @ (gradient + prior * self.coefficients.ravel())
            self.coefficients += step.reshape(self._count, -1)
        self.cost = np.log(fit.noise).sum()
        self._pulls = fit.gradients[..., None] + fit.hessians @ step[self._unknowns, None]

    def standard_errors(self, combination: Floats) -> Floats:
        """Of that combination of each lens's coefficients: from noise, and from links' dissent."""
        spread = self._covariance @ np.kron(np.eye(self._count), combination[:, None])
        noise = spread.reshape(self._count, -1, self._count).diagonal(axis1=0, axis2=2)
        dissent = spread * (self._summed(self._pulls * self._pulls.mT) @ spread)
        return np.asarray(np.sqrt(combination @ noise + dissent.sum(axis=0)))

    def _summed(self, blocks: Floats) -> Floats:
        """The matrix on all coefficients, from each link's block."""
        size, unknowns = self.coefficients.size, self._unknowns
        places = unknowns[:, :, None] * size + unknowns[:, None]
        return sum_at(places, blocks, size**2).reshape(size, size)
