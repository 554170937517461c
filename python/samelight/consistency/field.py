"""A smooth gain across each photo, for what curves cannot even out: flare, mixed light, a flash.

See color/field_fit.h for its energy. It is fitted for each group on its own.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Floats, Indices
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, GainField
from samelight.consistency.evidence import Samples
from samelight.consistency.limits import Limits
from samelight.consistency.network import Network
from samelight.consistency.weights import exact_shares
from samelight.workers import Workers

_BLUE = 0.03  # tones of blue over red
# From luma, red - luma and blue - luma.
_TO_RGB = np.linalg.inv(np.vstack([LUMA, np.eye(3)[[0, 2]] - LUMA]))


@dataclass(frozen=True, kw_only=True)
class FieldOptions:
    """Gains are natural logarithms. A pair of values is for luma and for chroma."""

    side: int = 6  # nodes across a photo. More would follow single objects, and draw halos
    levels: int = 5  # nodes from black to white, which keep a sky apart from the roof below it
    # On the mean square of the gain, of its gradient across the photo, and of that along luma,
    # where a photo's links weigh 1.
    value: tuple[float, float] = (4e-3, 2e-3)
    gradient: tuple[float, float] = (1e-3, 7e-4)
    level_gradient: tuple[float, float] = (1e-2, 5e-4)
    outlier_scale: tuple[float, float] = (0.08, 0.07)  # of a moved shadow, or a mismatch
    max_gain: tuple[float, float] = (0.3, 0.1)  # a stop, and a strong cast
    # Where links fit down to JPEG's noise, in tones, a field could follow only mismatches.
    exact_misfit: float = 1.3 / 255
    exact_stiffness: float = 300
    samples: int = 256  # of each link
    rounds: int = 3  # of reweighting
    iterations: int = 12  # in each. Three times as many change the agreement by under 0.01 ΔE


def fit_fields(
    curves: Floats,
    samples: Samples,
    network: Network,
    limits: Limits,
    options: FieldOptions,
    workers: Workers,
) -> GainField:
    """`samples` have been through the `curves`."""
    count = len(network.groups)
    colors = samples.colors.clip(0, None) + GAIN_OFFSET
    # A difference in logarithms shows in proportion to the tone.
    weights = samples.is_unclipped * (colors @ LUMA).prod(axis=2)
    weights *= network.weights[:, None] / weights.shape[1]
    packed = np.concatenate(
        [
            each.reshape(*weights.shape, size)
            for each, size in ((colors, 6), (samples.places, 4), (weights, 1))
        ],
        axis=2,
        dtype=np.float32,
    )
    lower, upper = (
        each * ~limits.pinned[:, None, None] for each in _bounds(curves, network, limits, options)
    )
    exact = exact_shares(
        network.pairs, network.weights, 1.0 * (network.terms.misfit < options.exact_misfit), count
    )
    stiffness = degrees(network.pairs, network.weights, count) * options.exact_stiffness**exact
    logs = np.zeros((count, options.side, options.side, options.levels, 3))
    names = "side", "value", "gradient", "level_gradient", "outlier_scale", "rounds", "iterations"
    settings = {name: getattr(options, name) for name in names}

    def fit_group(links: Indices) -> None:
        photos, ends = np.unique(network.pairs[links], return_inverse=True)
        problem = (
            ends.reshape(-1, 2),
            packed[links],
            stiffness[photos],
            lower[photos],
            upper[photos],
        )
        logs[photos] = _core.fit_fields(*problem, offset=GAIN_OFFSET, **settings)[..., :3]

    of_link = network.groups[network.pairs[:, 0]]
    workers.map(None, fit_group, [np.flatnonzero(of_link == each) for each in np.unique(of_link)])
    return GainField(np.exp(logs @ _TO_RGB.T))


def _free_to_tint(tones: Floats, network: Network) -> Floats:
    """From 0 to 1. Not in the tones of a sky that no link shows, where a gain would be a stain."""
    count, swatches = len(tones), network.photos.swatches
    colors, spacing = swatches.colors.reshape(count, -1, 3), 1 / (tones.shape[1] - 1)
    nearness = np.maximum(0, 1 - abs((colors @ LUMA)[:, None] - tones[..., None]) / spacing)
    weights = nearness * swatches.shares.reshape(count, 1, -1)
    is_blue = colors[..., 2] - colors[..., 0] > _BLUE
    skies = (weights * (is_blue * (1 - network.shared_swatches))[:, None]).sum(axis=2)
    return np.asarray((1 - skies / (weights.sum(axis=2) + 1e-9)) ** 2)


def _bounds(
    curves: Floats, network: Network, limits: Limits, options: FieldOptions
) -> tuple[Floats, Floats]:
    """For each photo and level: as much as the curves have left of the photo's limits."""
    levels = np.linspace(0, 1, options.levels)
    # Where a photo follows an exact link, its corrected tones are its true ones.
    originals = splines.invert(np.tensordot(LUMA, curves, 1), levels).clip(0, 1)
    originals = np.where(
        limits.follows[:, None] & (not limits.options.keeps_exposure), levels, originals
    )
    lowest, highest = (
        np.log((tones.clip(0, None) + GAIN_OFFSET) / (levels + GAIN_OFFSET))
        for tones in (limits.lowest(originals), limits.highest(originals))
    )
    most_luma, most_chroma = options.max_gain
    chroma = most_chroma * ~network.photos.is_gray[:, None] * _free_to_tint(originals, network)
    lower = np.dstack([lowest.clip(-most_luma, 0), -chroma, -chroma])
    upper = np.dstack([highest.clip(0, most_luma), chroma, chroma])
    lower[:, -1] *= 1 - network.has_white[:, None]
    upper[:, -1] *= 1 - network.has_white[:, None]
    return lower, upper
