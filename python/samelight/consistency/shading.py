"""The uneven light that photos have in common: a lens's falloff, and a tilt along a line.

It is undone before the curves, which would else take it for differences in exposure.
"""

from dataclasses import dataclass, field

import numpy as np

from samelight._types import Floats, Indices
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, GainField
from samelight.consistency.evidence import Evidence
from samelight.consistency.frames import Frames
from samelight.consistency.tilt import TiltOptions, fit_tilts
from samelight.consistency.vignetting import (
    Falloffs,
    VignettingOptions,
    fit_falloffs,
    under_shoulder,
)

_LEVELS = np.linspace(0, 1, 9)
_NOISE = 2 / 255  # tones: the misfit at which a link counts half
_SHOULDER = 24  # where none is fitted: only what is nearly white is spared
# Nodes across a photo. Between them, a falloff of a stop is followed to within a level.
_SIDE_FOR_FALLOFF, _SIDE_FOR_TILT = 17, 3


@dataclass(frozen=True, kw_only=True)
class ShadingOptions:
    vignetting: VignettingOptions | None = None
    tilt: TiltOptions = field(default_factory=TiltOptions)


def fit_shading(evidence: Evidence, used: Indices, options: ShadingOptions) -> GainField | None:
    """It keeps each photo's mean exposure, its black and its white. None if there is none."""
    frames = evidence.photos.frames
    if frames is None or not len(used):
        return None
    falloffs = _falloffs(evidence, used, frames, options.vignetting)
    tilts = _tilts(evidence, used, frames, falloffs, options.tilt)
    if not falloffs and not tilts.any():
        return None
    nodes = np.linspace(-0.5, 0.5, _SIDE_FOR_FALLOFF if falloffs else _SIDE_FOR_TILT)
    points = np.dstack(np.meshgrid(nodes, nodes)) * frames.sizes[:, None, None]
    gains, photos = (points * tilts[:, None, None]).sum(axis=3), np.arange(len(tilts))
    if falloffs:
        radial = falloffs.gains_at(photos[:, None, None], points)
        gains += radial - _mean_over_frame(radial)
    gains[~np.isin(photos, evidence.links.pairs[used])] = 0
    logs = under_shoulder(gains[..., None], _LEVELS, falloffs.shoulder if falloffs else _SHOULDER)
    logs[..., 0] = 0
    return GainField(np.exp(logs)[..., None].repeat(3, axis=-1))


def _falloffs(
    evidence: Evidence, used: Indices, frames: Frames, options: VignettingOptions | None
) -> Falloffs | None:
    if not options:
        return None
    some = used[np.random.default_rng(0).permutation(len(used))[: options.max_links]]
    samples = evidence.samples(some, options.samples, ())
    falloffs = fit_falloffs(evidence.links.pairs[some], samples, frames, options)
    return falloffs if falloffs.profiles.any() else None


def _tilts(
    evidence: Evidence,
    used: Indices,
    frames: Frames,
    falloffs: Falloffs | None,
    options: TiltOptions,
) -> Floats:
    pairs, samples = evidence.links.pairs[used], evidence.samples(used, options.samples, ())
    points, tones = frames.from_centre(pairs, samples.places), samples.colors @ LUMA
    logs = np.log(tones + GAIN_OFFSET)
    if falloffs:
        logs += under_shoulder(falloffs.gains_at(pairs[:, None], points), tones, falloffs.shoulder)
    # A clipped sample says less of exposure, but a link may have no other.
    shares = np.exp(logs.sum(axis=2)) * np.where(samples.is_unclipped, 1, 1e-3)
    gaps = np.average(logs[..., 0] - logs[..., 1], axis=1, weights=shares)
    weights = evidence.links.weights[used] / (1 + (evidence.terms(used).misfit / _NOISE) ** 2)
    return fit_tilts(pairs, weights, points, gaps, len(frames.sizes), options)


def _mean_over_frame(nodes: Floats) -> Floats:
    """By the trapezoid rule, over the last two axes, which are kept."""
    means = np.trapezoid(np.trapezoid(nodes)) / (nodes.shape[-1] - 1) ** 2
    return np.asarray(means)[:, None, None]
