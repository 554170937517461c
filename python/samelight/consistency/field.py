"""A smooth gain across each photo, for what curves cannot even out: flare, mixed light, a flash.

See color/field_fit.h for its energy. It is fitted for each group on its own, within what the
curves have left of each photo's limits.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Flags, Floats, Floats32, Indices
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, Curves, GainField, Saturation
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.evidence import Evidence, are_unclipped
from samelight.consistency.limits import Limits
from samelight.consistency.network import Network
from samelight.consistency.swatches import skyness, whiteness

_LEVEL_REACH, _SKIN_REACH = 0.25, 0.1  # tones, over which a swatch counts at a level, and skin
# From luma, red - luma and blue - luma.
_TO_RGB = np.linalg.inv(np.vstack([LUMA, np.eye(3)[[0, 2]] - LUMA]))
_PROBES = 16  # samples of a link, to tell whether its photos agree already
# Samples, of about 140 bytes each in the fit. A group with more takes fewer from each link.
_HUGE_GROUP = 2_000_000


@dataclass(frozen=True, kw_only=True)
class FieldOptions:
    """Gains are natural logarithms. A pair of values is for luma and for chroma."""

    side: int = 8  # nodes across a photo. More would follow single objects, and draw halos
    levels: int = 7  # nodes from black to white, which keep a sky apart from the roof below it
    # On the mean square of the gain, of its gradient across the photo, and of that along luma,
    # where a photo's links weigh 1.
    value: tuple[float, float] = (1.4e-3, 7e-4)
    gradient: tuple[float, float] = (5e-4, 5e-4)
    level_gradient: tuple[float, float] = (2.3e-3, 3e-4)
    # Added to that weight, so that one or two poor links do not buy a photo a whole field.
    least_stiffness: float = 0.45
    # A gain that spreads from a wall to a slide fades its writing. So where a photo is light all
    # around, over these mean tones, the weight on the gain of luma grows by this factor.
    light_tones: tuple[float, float] = (0.6, 0.78)
    light_hold: float = 300
    sky_smoothing: float = 50  # on the gradient in a blue sky, where a spire would get a halo
    # The sum of a photo's overlaps from which it gets all of `max_gain`. A field that was fitted to
    # a small part of the frame stains the rest.
    ample_overlaps: tuple[float, float] = (0.2, 0.5)
    outlier_scale: tuple[float, float] = (0.13, 0.08)  # of a moved shadow, or a mismatch
    max_gain: tuple[float, float] = (0.4, 0.17)  # over a stop, and a strong cast
    # What the field may add to a photo's gamma. More turns the grain of a wall into blotches.
    max_steepening: float = 0.2
    # Tones. A photo whose greys differ from its partners' by less, on average, gets no field,
    # which could follow only noise and mismatches.
    agreement: float = 1.5 / 255
    # Of each link; and of a large group, so that it answers a cut at once. An eighth as many in
    # each link cost about 0.1 ΔE.
    samples: int = 512
    max_samples: float = 150_000
    rounds: int = 4  # of reweighting
    iterations: int = 6  # in each. Twice as many gain about 0.01 ΔE


def fit_fields(
    evidence: Evidence,
    stages: tuple[Saturation, Curves, Saturation],
    curves: Floats,
    network: Network,
    limits: Limits,
    options: FieldOptions,
) -> GainField:
    """The fields that follow `stages`, among which are the `curves`."""
    count, has_places = len(network.groups), ~network.is_inferred
    used, pairs = network.used[has_places], network.pairs[has_places]
    weights, overlaps = network.weights[has_places], network.overlaps[has_places]
    saturations = np.column_stack([stages[0].values, stages[2].values])
    before = saturations, np.ascontiguousarray(stages[1].values), network.photos.is_gray

    def samples_of(links: Indices, size: int) -> Floats32:
        colors, places = evidence.drawn(used[links], size)
        return _core.field_samples(
            pairs[links], colors, places, weights[links], *before, GAIN_OFFSET
        )

    is_unclipped = are_unclipped(evidence.drawn(used, _PROBES)[0])
    excess = _disagreements(samples_of(np.arange(len(pairs)), _PROBES), is_unclipped, options)
    is_free = (degrees(pairs, weights * excess, count) > 0) & ~limits.pinned
    originals = splines.invert(np.tensordot(LUMA, curves, 1), np.linspace(0, 1, options.levels))
    luma = _luma_bounds(originals, limits, options)
    chroma = _chroma_bounds(originals, curves, network, limits, options)
    bounds = np.concatenate([luma[..., None], chroma], axis=3) * is_free[:, None, None]
    bounds[:, :, -1] *= 1 - network.has_white[:, None]
    shown = degrees(pairs, overlaps, count)[:, None, None]
    bounds *= np.minimum(1, shown / np.repeat(options.ample_overlaps, [1, 2]))
    stiffness = degrees(pairs, weights, count) + options.least_stiffness
    slopes = _least_slopes(originals, network, limits)
    place_priors = _place_priors(network.photos, options)
    stand_ins = np.where(is_free, np.arange(count), is_free.argmin())
    gains = np.ones((count, options.side, options.side, options.levels, 3))

    def fit_group(links: Indices) -> None:
        # All the photos that get no field can share one grid of zeros.
        photos, ends = np.unique(stand_ins[pairs[links]], return_inverse=True)
        least = np.clip(_HUGE_GROUP / len(links), _PROBES, options.samples / 8)
        size = int(np.clip(options.max_samples / len(links), least, options.samples))
        logs = _core.fit_fields(
            ends.reshape(-1, 2),
            samples_of(links, size),
            stiffness[photos],
            place_priors[photos],
            bounds[0, photos],
            bounds[1, photos],
            slopes[photos],
            value=options.value,
            gradient=options.gradient,
            level_gradient=options.level_gradient,
            outlier_scale=options.outlier_scale,
            max_steepening=options.max_steepening,
            offset=GAIN_OFFSET,
            rounds=options.rounds,
            iterations=options.iterations,
        )
        gains[photos] = np.exp(logs[..., :3] @ _TO_RGB.T)

    needed = np.flatnonzero(is_free[pairs].any(axis=1))
    groups = _core.connected_parts(count, pairs)[pairs[needed, 0]]
    evidence.workers.map(None, fit_group, [needed[groups == each] for each in np.unique(groups)])
    return GainField(gains)


def _disagreements(samples: Floats32, is_unclipped: Flags, options: FieldOptions) -> Floats:
    """Of each link: how far its greys differ beyond what counts as agreement."""
    gaps = abs((samples[..., :3] - samples[..., 3:6]) @ np.full(3, 1 / 3))
    return np.asarray(((gaps - options.agreement) * is_unclipped).mean(axis=1))


def _place_priors(photos: AlbumPhotos, options: FieldOptions) -> Floats32:
    """(photos, side, side, 2): factors on the weights of the gain of luma, and of the gradient."""
    if photos.layouts is None:
        return np.ones((len(photos), options.side, options.side, 2), np.float32)
    cells = photos.layouts.shape[1]
    nodes = (np.linspace(0, cells, options.side) - 0.5).clip(0, cells - 1)
    to_nodes = np.maximum(0, 1 - abs(nodes[:, None] - np.arange(cells)))
    colors = np.moveaxis(to_nodes @ np.moveaxis(photos.layouts / 255, -1, 0) @ to_nodes.T, 0, -1)
    light, sky = np.interp(colors @ LUMA, options.light_tones, [0, 1]), skyness(colors)
    factors = options.light_hold ** (light * (1 - sky)), options.sky_smoothing**sky
    return np.stack(factors, axis=-1, dtype=np.float32)


def _luma_bounds(originals: Floats, limits: Limits, options: FieldOptions) -> Floats:
    """([lower, upper], photos, levels). The curves take `originals` to the levels."""
    levels = np.linspace(0, 1, options.levels)
    # Where a photo follows an exact link, its corrected tones are its true ones.
    is_true = limits.follows[:, None] & (not limits.options.keeps_exposure)
    tones = np.where(is_true, levels, originals.clip(0, 1))
    ends = np.stack([limits.lowest(tones), limits.highest(tones)]).clip(0, None)
    lowest, highest = np.log((ends + GAIN_OFFSET) / (levels + GAIN_OFFSET))
    return np.stack([lowest.clip(-options.max_gain[0], 0), highest.clip(0, options.max_gain[0])])


def _least_slopes(originals: Floats, network: Network, limits: Limits) -> Floats:
    """From each level to the next. A field need not undo what the curves did."""
    curve_slopes = 1 / (originals.shape[1] - 1) / np.diff(originals)
    middles = (originals[:, 1:] + originals[:, :-1]) / 2
    colors, shares = network.photos.swatches.colors, network.photos.swatches.shares
    is_near = abs((colors @ LUMA)[:, None] - middles[..., None]) < _SKIN_REACH
    has_skin = is_near @ (shares * limits.may_be_skin(colors))[..., None] > limits.options.min_share
    least = np.where(
        has_skin[..., 0], limits.value("skin_slope"), limits.value("local_slope", middles)
    )
    return np.asarray(np.minimum(1, least / curve_slopes))


def _chroma_bounds(
    originals: Floats, curves: Floats, network: Network, limits: Limits, options: FieldOptions
) -> Floats:
    """([lower, upper], photos, levels, [red, blue]).

    There is no room in a sky that no link shows, where a gain is a stain, and little for a white to
    move away from neutral.
    """
    colors, shares = network.photos.swatches.colors, network.photos.swatches.shares
    distances = abs((colors @ LUMA)[:, None] - originals[..., None]) / _LEVEL_REACH
    weights = np.maximum(0, 1 - distances) * shares[:, None]
    weights /= weights.sum(axis=2, keepdims=True) + 1e-9
    is_sky = skyness(colors) * (1 - network.shared_swatches)
    most = limits.value("local_cast", np.linspace(0, 1, options.levels)) * limits.cast_leeway
    most = np.minimum(most, options.max_gain[1]) * ~network.photos.is_gray[:, None]
    most = most[..., None] * (1 - weights @ is_sky[..., None]) ** 2

    after = network.corrected(colors, curves).clip(0, None)
    logs = np.log(after + GAIN_OFFSET)
    weights = weights * (whiteness(after) * (1 - limits.led[:, None]))[:, None]
    whites = weights.sum(axis=2, keepdims=True)
    casts = weights @ (logs[..., ::2] - (logs @ LUMA)[..., None]) / (whites + 1e-9)
    room = np.stack([casts, -casts]).clip(0, None) + limits.value("local_cast_on_white")[..., None]
    room = most + whites * np.minimum(0, room - most)
    return np.stack([-room[0], room[1]])
