"""Takes each group to the exposure and white balance of its best photos, by one set of curves.

Photos are judged on the same content: each one's inverse curves say how it would show the tones
and the lightest surfaces of its whole group. So a dark subject is not taken for a dark exposure,
nor a window for the light in the room. The look is a mean of real photos' looks, never beyond them.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.splines import CONTROL_POINTS as X
from samelight.color.stages import GAIN_OFFSET
from samelight.consistency.album_photos import well_exposedness
from samelight.consistency.evidence import Samples
from samelight.consistency.network import Network
from samelight.consistency.targets import Targets

_INFERRED_SHARE = 1e-3  # such a link shows no shared surface, but a group may have no other


@dataclass(frozen=True, kw_only=True)
class BestLookOptions:
    """Both scores run from 0 to 1."""

    # A cast is the logarithm of a channel over luma. Under this one, light surfaces may be white
    # under a lamp; far beyond it in every photo, they are grass or sky, and all score alike.
    cast_spread: float = 0.15
    lightness_power: float = 6  # a shared surface counts as white by its luma to this power
    # A photo leads if its score is this many deviations above its group's mean: the top sixth.
    deviations: float = 1.0
    # The difference in score that matters, so that near ties blend. Dark frames must not blend in.
    exposure_softness: float = 0.024
    balance_softness: float = 0.06
    # The share of the way from the group's mean cast to that of its best photos. People expect some
    # warmth under lamps, and skin looks pallid without it.
    neutralising: float = 0.3
    exposure_share: float = 0.7  # in how far a photo leads. Going darker is noticed sooner
    studio_lift: float = 0.3  # deviations above the mean exposure, for the same reason
    pixels: int = 64  # of each photo, as the tones of its group
    samples: int = 32  # of each link, among which to find the lightest


def aim_at_best_look(
    curves: Floats, network: Network, samples: Samples, in_studio: Flags, options: BestLookOptions
) -> Targets:
    """`samples` have been through the `curves`. Backdrops join the groups that are `in_studio`."""
    responses = splines.monotone_through(splines.invert(curves, X))
    scores = _exposure_scores(curves, responses, network, in_studio, options)
    by_exposure = _leading(scores, options.exposure_softness, network, options)
    scores = _balance_scores(responses, samples, network, options)
    by_balance = _leading(scores, options.balance_softness, network, options)
    shown = np.maximum(splines.evaluate(responses, X) + GAIN_OFFSET, GAIN_OFFSET / 2)
    lumas = np.tensordot(LUMA, shown, 1)
    mean, best = (
        network.group_means((shown / lumas).swapaxes(0, 1), weights).swapaxes(0, 1)
        for weights in (network.authority, by_balance)
    )
    casts = mean + options.neutralising * (best - mean)
    looks = splines.monotone_through(network.group_means(lumas, by_exposure) * casts - GAIN_OFFSET)
    leads = by_balance + options.exposure_share * (by_exposure - by_balance)
    saturations = np.exp(-network.group_means(np.log(network.saturations), leads))
    return Targets(splines.composed(looks, curves), saturations, leads)


def _exposure_scores(
    curves: Floats, responses: Floats, network: Network, in_studio: Flags, options: BestLookOptions
) -> Floats:
    pixels = network.photos.pixels_through(curves, options.pixels)
    tones = network.group_means(np.sort(np.tensordot(LUMA, pixels, 1), axis=1))
    shown = np.tensordot(LUMA, splines.evaluate(responses, tones), 1)
    # A white sweep is not overexposed, nor a black one dark. There the usual exposure is right.
    offsets = shown.mean(axis=1) - network.group_means(shown.mean(axis=1))
    deviations = offsets / np.sqrt(network.group_means(offsets**2) + 1e-12)
    usual = np.exp(-((deviations - options.studio_lift) ** 2) / 2)
    return np.where(in_studio, usual, well_exposedness(shown))


def _balance_scores(
    responses: Floats, samples: Samples, network: Network, options: BestLookOptions
) -> Floats:
    colors = samples.colors.mean(axis=2)
    weights = samples.is_unclipped * (colors @ LUMA).clip(0, 1) ** options.lightness_power
    weights *= np.where(network.is_inferred, _INFERRED_SHARE, 1)[:, None]
    sums = np.einsum("ls,lsc->lc", weights, np.dstack([colors, np.ones_like(weights)]))
    totals = sum_at(network.groups[network.pairs[:, 0]], sums, len(network.groups))[network.groups]
    whites = totals[:, :3] / (totals[:, 3:] + 1e-30)
    shown = splines.evaluate(responses, whites.T[..., None])[..., 0].clip(0, 1) + GAIN_OFFSET
    casts = np.linalg.norm(np.log(shown / (LUMA @ shown)), axis=0)
    return np.asarray(np.exp(-((casts / options.cast_spread) ** 2) / 2))


def _leading(scores: Floats, softness: float, network: Network, options: BestLookOptions) -> Floats:
    """From 0 to 1. A black-and-white photo leads only where there is no other."""
    means = network.group_means(scores, network.authority)
    deviations = np.sqrt(network.group_means((scores - means) ** 2, network.authority))
    lead = (scores - means - options.deviations * deviations) / softness
    return np.asarray(network.authority * (1 + np.tanh(lead / 2)) / 2 + 1e-12)
