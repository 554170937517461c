"""Removes the cast and the exposure that change only slowly across the graph.

Haze and vignetting bias every link of a walk or a flight line the same way, and the bias adds up.
A link is biased in proportion to its misfit, so exact links carry both however far.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Floats
from samelight.color.spaces import LUMA
from samelight.consistency.network import Network
from samelight.consistency.weights import exact_shares


@dataclass(frozen=True, kw_only=True)
class DriftOptions:
    # Of the low-pass filter, as a share of each photo's degree. It spans about two links.
    cutoff: float = 0.3
    # For luma it spans about four, since neighbours differ much more in exposure than in colour.
    luma_cutoff: float = 0.1
    # Links across a group, at which it starts to lose its slow part and loses all. A bias has no
    # room to add up in a shorter one.
    cast_lengths: tuple[int, int] = (0, 1)
    luma_lengths: tuple[int, int] = (6, 10)
    order: int = 3  # a steep filter leaves the differences between neighbours alone
    unbiased_misfit: float = 5 / 255  # tones. A link that fits better is stiffer, by the cube
    least_misfit: float = 1e-3  # tones: 8-bit rounding


def remove_drift(curves: Floats, network: Network, options: DriftOptions) -> Floats:
    """Each group keeps its mean exposure, so `curves` may also be changes to curves."""
    count, pairs, weights = curves.shape[1], network.pairs, network.weights
    closeness = options.unbiased_misfit / (network.terms.misfit + options.least_misfit)
    stiffness = weights * np.maximum(1, closeness**3)
    lengths = _lengths(network, max(*options.cast_lengths, *options.luma_lengths))

    def slow(values: Floats, cutoff: float) -> Floats:
        anchors = cutoff * degrees(pairs, weights, count) + 1e-12
        for _ in range(options.order):
            values = _core.solve_laplacian(pairs, stiffness, anchors, anchors[:, None] * values)
        return values

    luma = np.tensordot(LUMA, curves, 1)
    casts = slow((curves - luma).swapaxes(0, 1).reshape(count, -1), options.cutoff)
    casts *= np.interp(lengths, options.cast_lengths, [0, 1])[:, None]
    curves = curves - casts.reshape(count, 3, -1).swapaxes(0, 1)
    shares = np.interp(lengths, options.luma_lengths, [0, 1])
    shares *= 1 - network.group_means(exact_shares(pairs, weights, network.exactness, count))
    if shares.any():
        curves -= shares[:, None] * slow(luma - network.group_means(luma), options.luma_cutoff)
    return curves


def _lengths(network: Network, most: int) -> Floats:
    """For each photo, about how many links it takes to cross its group, up to `most`.

    It is the furthest from the photo that is furthest from any.
    """
    groups, pairs = network.groups, network.pairs
    steps = np.zeros(len(groups))
    for _ in range(2):
        order = np.lexsort([-steps, groups])
        is_reached, steps = np.zeros(len(groups), bool), np.zeros(len(groups))
        is_reached[order[np.searchsorted(groups[order], np.unique(groups))]] = True
        for _ in range(most):
            if is_reached.all():
                break
            steps += ~is_reached
            is_reached[pairs[is_reached[pairs[:, ::-1]]]] = True
    furthest = np.zeros(len(groups))
    np.maximum.at(furthest, groups, steps)
    return furthest[groups]
