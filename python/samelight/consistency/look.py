"""Gives each group of photos its look back.

Agreement is cheapest among dull photos, so a solution drifts that way. One curve for a whole group,
and all three channels, undoes that and leaves the photos as consistent as they were.
"""

import numpy as np

from samelight import _core, splines
from samelight._types import Floats, Indices
from samelight.consistency.model import MAX_SLOPE, MIN_SLOPE
from samelight.correction import LUMA
from samelight.graph.links import sum_at

QUANTILES = np.array([0.01, 0.05, *np.linspace(0.1, 0.9, 9), 0.95, 0.99])


def restore_look(curves: Floats, palettes: Floats, groups: Indices) -> Floats:
    """`palettes` holds each photo's pixels, (3, photos, samples)."""
    count = int(groups.max()) + 1

    def mean_quantiles(pixels: Floats) -> Floats:
        tones = np.sort(np.tensordot(LUMA, pixels, 1), axis=1)
        quantiles = tones[:, (QUANTILES * tones.shape[1]).astype(int)]
        return sum_at(groups, quantiles, count) / np.bincount(groups)[:, None]

    before = mean_quantiles(palettes)
    after = mean_quantiles(splines.evaluate(curves, palettes).clip(0, 1))
    shared = np.array([_monotone_fit(x, y) for x, y in zip(after, before, strict=True)])
    return splines.through(splines.evaluate(shared[groups], splines.evaluate(curves, splines.GRID)))


def _monotone_fit(x: Floats, y: Floats) -> Floats:
    basis, wanted = splines.basis([0, *x, 1]), np.array([0, *y, 1])
    smoothness = _core.roughness(0, 0, 1e-4)
    slopes = np.eye(splines.PARAMETERS)[:, 1:]
    limits = np.repeat([MIN_SLOPE, -MAX_SLOPE], slopes.shape[1])
    normal = basis.T @ basis + smoothness
    return _core.solve_dense_qp(normal, basis.T @ wanted, np.hstack([slopes, -slopes]), limits)[0]
