"""One saturation factor for each photo, applied before its curves.

A camera sets saturation last, so it is undone first. In logarithms the factors are a Laplacian
problem, and nothing is gained by draining every photo.
"""

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._types import Floats
from samelight.consistency.link_fits import LinkFitter
from samelight.consistency.trust import exact_share
from samelight.linking.links import Links

_PRIOR = 3e-6  # as much evidence as half a level of chroma that no curve explains
_OUTLIER_SCALE = 0.15
# Glare and wet surfaces change saturation too, so only exact links are followed far.
_MAX_LOG_FACTOR, _MAX_EXACT_LOG_FACTOR = 0.28, 0.5


def solve_saturations(
    links: Links, weights: Floats, misfits: Floats, stiffness: Floats, fitter: LinkFitter
) -> Floats:
    a, b = links.pairs.T
    count = len(stiffness)
    exact = exact_share(links.pairs, weights, misfits, count)
    limits = np.interp(exact, [0, 1], [_MAX_LOG_FACTOR, _MAX_EXACT_LOG_FACTOR])
    logs = np.zeros(count)
    for _ in range(2):  # each fit is linear about the factors so far
        remaining, evidence = fitter.saturations(links, np.exp(logs))
        gaps = remaining.clip(-1, 1) + logs[a] - logs[b]
        trust = weights * evidence
        for _ in range(3):
            pulls = sum_at(links.pairs, (trust * gaps)[:, None] * [1, -1], count)
            logs = _core.solve_laplacian(links.pairs, trust, _PRIOR * stiffness, pulls[:, None])[
                :, 0
            ]
            trust = weights * evidence / (1 + ((logs[a] - logs[b] - gaps) / _OUTLIER_SCALE) ** 2)
        logs = logs.clip(-limits, limits)
    return np.exp(logs)
