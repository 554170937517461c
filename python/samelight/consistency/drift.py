"""Removes the colour cast that changes only slowly across the graph.

Haze and vignetting bias every link of a walk or a flight line the same way, and the bias adds up.
A link is biased in proportion to its misfit, so exact links carry a cast however far.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Floats
from samelight.color.spaces import LUMA
from samelight.consistency.network import Network


@dataclass(frozen=True, kw_only=True)
class DriftOptions:
    # Of the low-pass filter, as a share of each photo's degree. It spans about two links.
    cutoff: float = 0.3
    order: int = 3  # a steep filter leaves the differences between neighbours alone
    unbiased_misfit: float = 5 / 255  # tones. A link that fits better is stiffer, by the cube
    least_misfit: float = 1e-3  # tones: 8-bit rounding


def remove_drift(curves: Floats, network: Network, options: DriftOptions) -> Floats:
    count, pairs, weights = curves.shape[1], network.pairs, network.weights
    slow = (curves - np.tensordot(LUMA, curves, 1)).swapaxes(0, 1).reshape(count, -1)
    anchors = options.cutoff * degrees(pairs, weights, count) + 1e-12
    closeness = options.unbiased_misfit / (network.terms.misfit + options.least_misfit)
    stiffness = weights * np.maximum(1, closeness**3)
    for _ in range(options.order):
        slow = _core.solve_laplacian(pairs, stiffness, anchors, anchors[:, None] * slow)
    return np.asarray(curves - slow.reshape(count, 3, -1).swapaxes(0, 1))
