"""Keeps curves from destroying what only one photo shows.

Links speak for the tones that they sampled. Elsewhere a curve is extrapolated, and a foreground can
sink or a sky burn out. So each curve gets a soft toe and shoulder: a tone keeps a share of its
distance from black, and from white. Only a reference may take a tone further, and only through
exact links that sampled it.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import degrees, sum_at
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.splines import CONTROL_POINTS as X
from samelight.consistency.network import Network


@dataclass(frozen=True, kw_only=True)
class ProtectionOptions:
    # The shares of a tone's distance from black, and from white, that are always kept. A loss of
    # shadows shows sooner than one of highlights.
    toe: float = 0.66
    shoulder: float = 0.44
    knee: float = 0.15  # the further share over which a curve bends towards that limit
    min_sampled: float = 0.004  # the share of samples near a tone that counts as knowing it
    white_ramp: float = 0.125  # tones below white, over which a lowered white rises back to it
    coloured_below: float = 0.96  # a tone in one channel, under which content is not white
    min_votes: float = 0.25  # the share of a photo's weight that shows its white to be burnt out
    yields_to_exact_links: bool = False  # even without a reference, as a panorama's seams need


def protect(
    curves: Floats,
    network: Network,
    options: ProtectionOptions,
    looks: Floats | None = None,
    follows: Flags | None = None,
) -> Floats:
    """Finer splines. The limits move with the `looks` that references give those that follow."""

    def in_look(values: Floats) -> Floats:
        return values if looks is None else splines.evaluate(looks, values)

    free = splines.evaluate(curves, X)
    toe = [in_look(_kept(options.toe + more, X)) for more in (0, options.knee)]
    shoulder = [-in_look(1 - _kept(options.shoulder + more, 1 - X)) for more in (0, options.knee)]
    safe = -_above(-_above(free, *toe), *shoulder)
    stays_white = network.has_white
    if follows is not None or options.yields_to_exact_links:
        may_yield = np.ones(len(stays_white)) if follows is None else follows
        # Each link's share of the weight of each of its two photos, if it is exact.
        total = degrees(network.pairs, network.weights, len(stays_white))
        shares = (network.weights * network.exactness)[:, None] / total[network.pairs]
        safe += may_yield[:, None] * _known_exactly(shares, network, options) * (free - safe)
        stays_white = stays_white * (1 - may_yield * _burnt_out(curves, shares, network, options))
    ramp = np.clip(1 - (1 - X) / options.white_ramp, 0, 1) ** 2
    safe += stays_white[:, None] * np.maximum(0, 1 - safe[..., -1:]) * ramp
    return splines.monotone_through(safe)


def _known_exactly(shares: Floats, network: Network, options: ProtectionOptions) -> Floats:
    """From 0 to 1 for each channel, photo and control point: how well exact links sampled it."""
    histograms, count = network.lights["tones"], len(network.photos)
    sampled = sum_at(network.pairs, shares[..., None, None] * histograms, count)
    known = np.minimum(
        sum_at(network.pairs, shares, count)[:, None, None], sampled / options.min_sampled
    )
    bins = np.linspace(0, 1, histograms.shape[-1])
    interpolation = np.maximum(0, 1 - abs(bins[:, None] - X) / bins[1])
    return np.asarray(known.swapaxes(0, 1) @ interpolation)


def _burnt_out(
    curves: Floats, shares: Floats, network: Network, options: ProtectionOptions
) -> Floats:
    """How surely a photo's white is content that its neighbours show, corrected, in colour."""
    elsewhere = network.lights["white_elsewhere"].transpose(2, 0, 1)[..., None]
    seen = splines.evaluate(curves[:, network.pairs[:, ::-1]], elsewhere)[..., 0]
    votes = np.where(seen.min(axis=0) < options.coloured_below, shares, -shares)
    totals = sum_at(network.pairs, votes * (network.lights["white_share"] > 0), curves.shape[1])
    return (totals / options.min_votes).clip(0, 1)


def _kept(share: float, distance: Floats) -> Floats:
    """Mid-tones are far from either end, and may move more."""
    return share * distance / (1 + distance / 2)


def _above(values: Floats, floor: Floats, knee: Floats) -> Floats:
    """Leaves values above the knee alone, and bends the rest smoothly towards the floor."""
    width = np.maximum(knee - floor, 1e-9)
    return np.where(
        values > knee, values, floor + width * np.exp(np.minimum(values - knee, 0) / width)
    )
