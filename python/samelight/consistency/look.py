"""Takes back what a solution does to many photos alike, which buys no consistency."""

import numpy as np

from samelight import _core
from samelight._graphs import degrees, sum_at
from samelight._types import Bytes, Floats, Indices
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.consistency.solution import saturated

_QUANTILES = np.array([0.01, 0.05, *np.linspace(0.1, 0.9, 9), 0.95, 0.99])
_ENDS = splines.basis([0, 1])
_GENTLENESS = _core.roughness(3, 0.4, 1e-4) + 100 * _ENDS.T @ _ENDS
_DRIFT_SCALE = 0.3
_DRIFTING_MISFIT = 5 / 255


def restore_look(curves: Floats, saturations: Floats, palettes: Bytes, groups: Indices) -> Floats:
    """Gives each group its mean tones back, by one curve for all its photos and channels.

    Agreement is cheapest among dull photos, so a solution leans that way.
    `palettes` holds each photo's pixels, (photos, samples, 3).
    """

    def mean_quantiles(pixels: Floats) -> Floats:
        tones = np.sort(np.tensordot(LUMA, pixels, 1), axis=1)
        quantiles = tones[:, (_QUANTILES * tones.shape[1]).astype(int)]
        return sum_at(groups, quantiles, groups.max() + 1) / np.bincount(groups)[:, None]

    pixels = palettes[:, ::4].transpose(2, 0, 1) / 255
    before = mean_quantiles(pixels)
    after = mean_quantiles(splines.evaluate(curves, saturated(pixels, saturations)).clip(0, 1))
    basis = splines.basis(after.ravel()).reshape(*after.shape, -1)
    change = np.linalg.solve(basis.mT @ basis + _GENTLENESS, basis.mT @ (before - after)[..., None])
    shared = splines.identity() + change[groups, :, 0]
    return splines.through(splines.evaluate(shared, splines.evaluate(curves, splines.GRID)))


def remove_drift(curves: Floats, pairs: Indices, weights: Floats, misfits: Floats) -> Floats:
    """Removes the colour cast that changes only slowly across the graph.

    Haze and vignetting bias every link of a walk or a flight line the same way, and the bias adds
    up. A link is biased in proportion to its misfit, so exact links carry a cast however far.
    """
    count = curves.shape[1]
    slow = (curves - np.tensordot(LUMA, curves, 1)).swapaxes(0, 1).reshape(count, -1)
    anchors = _DRIFT_SCALE * degrees(pairs, weights, count) + 1e-12
    stiffness = weights * np.maximum(1, (_DRIFTING_MISFIT / (misfits + 1e-3)) ** 3)
    for _ in range(3):  # a steep low-pass filter leaves differences between neighbours alone
        slow = _core.solve_laplacian(pairs, stiffness, anchors, anchors[:, None] * slow)
    return np.asarray(curves - slow.reshape(count, 3, -1).swapaxes(0, 1))
