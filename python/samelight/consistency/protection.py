"""The curves of least energy that harm no photo.

About its unconstrained minimum t, the energy is (f - t)' H (f - t). That is minimised under each
photo's constraints, so a photo that is held back takes its neighbours part of the way with it.
"""

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._types import Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves
from samelight.consistency.constraints import constraints_on
from samelight.consistency.limits import Limits
from samelight.consistency.network import Network
from samelight.consistency.swatches import CHROMA, Swatches

_SIZE = 3 * splines.PARAMETERS
_TOLERANCE = 0.03 / 255  # tones. After a smaller step, a photo's neighbours are not solved again
_MAX_SWEEPS = 150  # exact links pass a limit on slowly. Most albums settle in under 30
_GRAYS = np.linspace(0, 1, 11)
# Warmth and tint. The eye takes a wrong tint about three times as badly.
_HUE = np.array([[0.7, 0, -0.7], [-1.2, 2.4, -1.2]])
_WHITE_RAMP = 0.125  # tones below white, over which a lowered white rises back to it


def protect(targets: Floats, priors: Floats, network: Network, limits: Limits) -> Floats:
    """The curves, as fine splines that keep white. `priors` are the energy's forms R."""
    options, pairs, count = limits.options, network.pairs, len(priors)
    justified = Curves(targets.swapaxes(0, 1)).weakened(limits.conviction())
    targets = np.asarray(justified.values.swapaxes(0, 1), np.float64)
    if options.keeps_exposure:
        targets = _at_own_exposure(targets, network.photos.swatches, options.noise)
    blocks, weights = network.terms.blocks.swapaxes(0, 1), network.weights[:, None]
    # An exact link ties two photos fully, whatever their targets.
    independence = (options.independence + options.leaders_independence * limits.leads)[pairs]
    own = weights * (1 + independence * ~network.is_exact[:, None])
    by_channel = priors[:, None] + sum(
        sum_at(pairs[:, end], blocks[:, :, 2 * end] * own[:, end, None, None, None], count)
        for end in range(2)
    )
    diagonal = np.einsum("cd,icpq->icpdq", np.eye(3), by_channel).reshape(count, _SIZE, _SIZE)
    total_weights = by_channel[:, 1, :1, :1]  # the first basis function is 1 everywhere
    diagonal += options.hue_stiffness * total_weights * _recolouring(targets)
    rows, least = constraints_on(targets, network, limits)
    changes = _core.solve_coupled_qps(
        pairs,
        diagonal,
        blocks[:, :, 1] * weights[..., None, None],
        rows.reshape(*least.shape, _SIZE).swapaxes(0, 1),
        least - np.einsum("ikcp,cip->ik", rows, targets),
        limits.pinned,
        _TOLERANCE,
        _MAX_SWEEPS,
    )
    curves = targets + changes.reshape(count, 3, -1).swapaxes(0, 1)
    tones = splines.evaluate(curves, splines.CONTROL_POINTS)
    return keeping_white(tones, limits.keeps_white(curves))


def keeping_white(tones: Floats, shares: Floats) -> Floats:
    """Fine splines through `tones`, whose lowered white rises back by each photo's share."""
    ramp = np.clip(1 - (1 - splines.CONTROL_POINTS) / _WHITE_RAMP, 0, 1) ** 2
    lift = shares[:, None] * np.maximum(0, 1 - tones[..., -1:])
    return splines.monotone_through(tones + lift * ramp)


def least_saturations(curves: Floats, network: Network, limits: Limits) -> Floats:
    """The least factor after its curves with which each group keeps its colourfulness.

    A curve that lifts shadows and spares highlights pales every colour in between. A photo that
    lost none does not turn garish for the sake of the others.
    """
    before, shares = network.photos.swatches.colors, network.photos.swatches.shares[..., None]
    after = network.corrected(before, curves)

    def colourfulness(colors: Floats) -> Floats:
        chroma = colors @ CHROMA
        centred = chroma - (shares * chroma).sum(axis=1, keepdims=True)
        spread = np.sqrt((shares * centred**2).sum(axis=(1, 2)))
        brightness = (shares * colors).sum(axis=(1, 2)) + 1e-9
        return np.asarray(spread / np.sqrt(brightness) + 1e-4)[:, None]

    was, now = colourfulness(before), colourfulness(after)
    # Where a photo follows an exact link, its corrected colours are its true ones.
    wanted = np.where(limits.follows[:, None], now, limits.as_references(was) * was)
    weights = network.authority * ~limits.pinned + 1e-9
    options = limits.options
    most = np.clip(options.max_vividness * wanted / now, 1, options.max_saturation)[:, 0]
    wanted, now = network.group_means(np.hstack([wanted, now]), weights).T
    factors = np.minimum(options.limits.colourfulness * wanted / now, most)
    return np.where(limits.is_tied_to_reference, 0, factors)


def _at_own_exposure(targets: Floats, swatches: Swatches, noise: float) -> Floats:
    """Scaled so that each photo keeps its mean luma."""
    after = Curves(targets.swapaxes(0, 1)).on_colors(swatches.colors)
    was, now = (
        (swatches.shares * (each @ LUMA)).sum(axis=1) + noise for each in (swatches.colors, after)
    )
    return np.asarray(targets * (was / now)[:, None])


def _recolouring(targets: Floats) -> Floats:
    """The quadratic form of how far a change of the curves tints what the targets make grey."""
    originals = splines.invert(targets, _GRAYS).clip(0, 1)
    basis = splines.basis(originals.ravel()).reshape(*originals.shape, -1)
    rows = np.einsum("kc,cigp->igkcp", _HUE, basis).reshape(targets.shape[1], -1, _SIZE)
    return np.asarray(rows.mT @ rows / len(_GRAYS))
