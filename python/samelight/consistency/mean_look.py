"""Gives each group its mean tones back, by one curve for all its photos and channels.

Agreement is cheapest among dull photos, so a solution leans that way.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._types import Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.consistency.network import Network
from samelight.consistency.prior import squares_at
from samelight.consistency.targets import Targets


@dataclass(frozen=True, kw_only=True)
class MeanLookOptions:
    # Of luma, each of weight 1. The outer ones hold shadows and highlights.
    quantiles: tuple[float, ...] = (
        0.01,
        0.05,
        0.1,
        0.2,
        0.3,
        0.4,
        0.5,
        0.6,
        0.7,
        0.8,
        0.9,
        0.95,
        0.99,
    )
    # On the shared curve's departure from no change: its value, slope and bend, and its two ends.
    smoothness: tuple[float, float, float] = (3, 0.4, 1e-4)
    ends: float = 100
    pixels: int = 512  # of each photo, which settle a quantile to about a level


def aim_at_mean_look(curves: Floats, network: Network, options: MeanLookOptions) -> Targets:
    groups = network.groups

    def mean_quantiles(pixels: Floats) -> Floats:
        tones = np.sort(pixels @ LUMA, axis=1)
        quantiles = tones[:, (np.array(options.quantiles) * tones.shape[1]).astype(int)]
        sums = sum_at(groups, quantiles * network.authority[:, None], groups.max() + 1)
        return sums / np.bincount(groups, network.authority)[:, None]

    pixels = network.photos.pixels(options.pixels)
    corrected = network.corrected(pixels, curves)
    before, after = mean_quantiles(pixels), mean_quantiles(corrected.clip(0, 1))
    basis = splines.basis(after.ravel()).reshape(*after.shape, -1)
    prior = _core.roughness(*options.smoothness) + options.ends * squares_at(np.array([0.0, 1]))
    change = np.linalg.solve(basis.mT @ basis + prior, basis.mT @ (before - after)[..., None])
    shared = splines.identity() + change[groups, :, 0]
    return Targets.of(splines.composed(shared, curves))
