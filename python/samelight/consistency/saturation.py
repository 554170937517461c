"""One saturation factor for each photo, applied before its curves.

A camera sets saturation last, so it is undone first. In logarithms the factors are a Laplacian
problem, and nothing is gained by draining every photo.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._robust import cauchy
from samelight._types import Floats, Indices
from samelight.consistency.evidence import Evidence, rounded_saturations


@dataclass(frozen=True, kw_only=True)
class SaturationOptions:
    """Factors and their gaps are natural logarithms."""

    # As much evidence as three levels of chroma that no curve explains, since light on a plain wall
    # passes for saturation; and as half a level, for a photo that rests on exact links.
    prior: float = 1.5e-4
    exact_prior: float = 3e-6
    outlier_scale: float = 0.15  # about what a camera's picture style changes
    # Glare and wet surfaces change saturation too, so only exact links are followed far.
    max_factor: float = 0.2
    max_exact_factor: float = 0.5
    max_gap: float = 1  # beyond this a link's linear fit means nothing
    fits: int = 2  # each is linear about the factors so far
    reweightings: int = 3  # for each fit


def solve_saturations(
    evidence: Evidence,
    chosen: Indices,
    weights: Floats,
    stiffness: Floats,
    exact_shares: Floats,
    options: SaturationOptions,
) -> Floats:
    """`weights` are by link. `stiffness` scales each photo's prior."""
    pairs, logs = evidence.links.pairs[chosen], np.zeros(len(stiffness))
    a, b = pairs.T
    most = np.interp(exact_shares, [0, 1], [options.max_factor, options.max_exact_factor])
    anchors = stiffness * np.interp(exact_shares, [0, 1], [options.prior, options.exact_prior])
    for number in range(options.fits):
        remaining, certainty = evidence.saturation_gaps(chosen, np.exp(logs), number)
        gaps = remaining.clip(-options.max_gap, options.max_gap) + logs[a] - logs[b]
        robust = weights * certainty
        for _ in range(options.reweightings):
            pulls = sum_at(pairs, (robust * gaps)[:, None] * [1, -1], len(logs))[:, None]
            logs = _core.solve_laplacian(pairs, robust, anchors, pulls)[:, 0]
            robust = weights * certainty * cauchy(logs[a] - logs[b] - gaps, options.outlier_scale)
        logs = rounded_saturations(logs.clip(-most, most))
    return np.exp(logs)
