"""How much each link counts."""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import degrees
from samelight._robust import cauchy
from samelight._types import Flags, Floats, Indices


@dataclass(frozen=True, kw_only=True)
class WeightOptions:
    """A misfit is the scatter of a link's samples about its own curves, in tones."""

    typical_overlap: float = 0.3  # the share of two photos that matched, in a link of weight 0.3
    typical_misfit: float = 0.03  # of a link between real photos. Its precision is 1
    bias: float = 0.02  # tones: the error of a link that its misfit does not show
    exact_misfit: float = 3 / 255  # JPEG's noise. Below it, only the camera differed
    # A link is surely exact if its misfit is under the first where it covers nothing, and the
    # second where it covers half of its photos. A patch of wall fits well by chance.
    sure_misfits: tuple[float, float] = (0.8 / 255, 3.2 / 255)
    # Tones. A link's weight halves at twice the median residual of a first solution, or at this.
    least_outlier_scale: float = 0.004


def exactness(misfits: Floats, options: WeightOptions) -> Floats:
    """1 where curves explain a link down to the noise, as when only the camera changed; else 0."""
    return 1 / (1 + (misfits / options.exact_misfit) ** 4)


def are_exact(misfits: Floats, overlaps: Floats, options: WeightOptions) -> Flags:
    """Stricter than `exactness`, for what would harm a photo if it were wrong."""
    return misfits < np.interp(overlaps, [0, 0.5], options.sure_misfits)


def wide_exactness(misfits: Floats, overlaps: Floats, options: WeightOptions) -> Floats:
    """As `exactness`, but a small overlap counts only if it is surely exact."""
    width = np.minimum(1, overlaps / options.typical_overlap) ** 2
    nearly = width * exactness(misfits, options)
    return np.where(are_exact(misfits, overlaps, options), 1, nearly)


def overlap_weights(overlaps: Floats, exact: Floats, options: WeightOptions) -> Floats:
    """Twice the overlap is twice the evidence only in an exact link, whose error is noise.

    In others it is mostly bias, which more samples hardly lower: there the cube root counts.
    """
    exponents = np.interp(exact, [0, 1], [1 / 3, 1])
    return np.asarray(options.typical_overlap * (overlaps / options.typical_overlap) ** exponents)


def precisions(misfits: Floats, options: WeightOptions) -> Floats:
    """The inverse variance of each link. An exact one has half the bias."""
    bias = options.bias * (1 - exactness(misfits, options) / 2)
    return (options.typical_misfit**2 + options.bias**2) / (misfits**2 + bias**2)


def inlier_weights(squared_errors: Floats, least_scale: float) -> Floats:
    """From each link's errors in a solution, (3, links)."""
    residuals = np.sqrt(squared_errors.mean(axis=0))
    return cauchy(residuals, max(2 * np.median(residuals), least_scale) if len(residuals) else 1)


def exact_shares(pairs: Indices, weights: Floats, exact: Floats, count: int) -> Floats:
    """How far each photo rests on exact links. Half of its weight counts as wholly."""
    share = degrees(pairs, weights * exact, count) / (degrees(pairs, weights, count) + 1e-12)
    return np.minimum(1, 2 * share)
