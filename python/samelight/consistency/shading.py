"""Light that is uneven across a frame in a simple way: a lens's falloff, a slope, a shared tilt.

It is undone before the curves, which would else take it for differences in exposure.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from samelight import _core
from samelight._robust import cauchy
from samelight._types import Floats, Indices
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, GainField
from samelight.consistency.evidence import Evidence
from samelight.consistency.frames import Frames
from samelight.consistency.slopes import SlopeOptions, fit_slopes
from samelight.consistency.tilt import TiltOptions, fit_tilts
from samelight.consistency.vignetting import Falloffs, VignettingOptions, fit_falloffs
from samelight.consistency.within_links import WithinLinks, under_shoulder

_LEVELS = np.linspace(0, 1, 9)
_NOISE = 2 / 255  # tones: the misfit at which a link counts half
_MAX_RELATIVE_MISFIT = 4  # times that of its group, for a link to tell of a tilt
_SHOULDER = 24  # where none is fitted: only what is nearly white is spared
# Nodes across a photo. Between them, a falloff of a stop is followed to within a level.
_SIDE_FOR_FALLOFF, _SIDE_FOR_SLOPE = 17, 5


@dataclass(frozen=True, kw_only=True)
class ShadingOptions:
    vignetting: VignettingOptions | None = None
    slopes: SlopeOptions | None = None
    tilt: TiltOptions = field(default_factory=TiltOptions)


@dataclass(frozen=True, eq=False)
class _Gains:
    """What has been fitted so far, as natural logarithms."""

    falloffs: Falloffs | None
    gradients: Floats  # (photos, 2)

    @property
    def shoulder(self) -> float:
        return self.falloffs.shoulder if self.falloffs else _SHOULDER

    def at(self, photos: Indices, points: Floats) -> Floats:
        gains: Floats = np.einsum("...k,...k->...", points, self.gradients[photos])
        return gains + self.falloffs.gains_at(photos, points) if self.falloffs else gains


def fit_shading(evidence: Evidence, used: Indices, options: ShadingOptions) -> GainField | None:
    """It keeps each photo's mean exposure, its black and its white. None if there is none."""
    frames, pairs = evidence.photos.frames, evidence.links.pairs[used]
    if frames is None or not len(used):
        return None
    photos = np.arange(len(evidence.photos))
    falloffs = _falloffs(evidence, used, frames, options.vignetting) if options.vignetting else None
    gains = _Gains(falloffs, np.zeros((len(photos), 2)))
    if options.slopes:
        gains = _with_slopes(gains, evidence, used, frames, options.slopes)
    if len(photos) >= options.tilt.min_photos:
        gains = _with_tilts(gains, evidence, used, frames, options.tilt)
    if not falloffs and not gains.gradients.any():
        return None
    nodes = np.linspace(-0.5, 0.5, _SIDE_FOR_FALLOFF if falloffs else _SIDE_FOR_SLOPE)
    points = np.dstack(np.meshgrid(nodes, nodes)) * frames.sizes[:, None, None]
    across = gains.at(photos[:, None, None], points) * np.isin(photos, pairs)[:, None, None]
    logs = under_shoulder((across - _mean_over_frame(across))[..., None], _LEVELS, gains.shoulder)
    logs[..., 0] = 0
    return GainField(np.broadcast_to(np.exp(logs)[..., None], (*logs.shape, 3)))


def _falloffs(
    evidence: Evidence, used: Indices, frames: Frames, options: VignettingOptions
) -> Falloffs | None:
    some = used[np.random.default_rng(0).permutation(len(used))[: options.max_links]]
    samples = evidence.samples(some, options.samples, ())
    falloffs = fit_falloffs(evidence.links.pairs[some], samples, frames, options)
    return falloffs if falloffs.profiles.any() else None


def _with_slopes(
    gains: _Gains, evidence: Evidence, used: Indices, frames: Frames, options: SlopeOptions
) -> _Gains:
    pairs, samples = evidence.links.pairs[used], evidence.samples(used, options.samples, ())
    points, links = frames.from_centre(pairs, samples.places), WithinLinks(samples, gains.shoulder)
    known = gains.at(pairs[:, None], points)
    slopes = fit_slopes(pairs, links, points, known, len(frames.sizes), options)
    return replace(gains, gradients=gains.gradients + slopes)


def _with_tilts(
    gains: _Gains, evidence: Evidence, used: Indices, frames: Frames, options: TiltOptions
) -> _Gains:
    pairs, samples = evidence.links.pairs[used], evidence.samples(used, options.samples, ())
    points, tones = frames.from_centre(pairs, samples.places), samples.colors @ LUMA
    logs = np.log(tones + GAIN_OFFSET)
    logs += under_shoulder(gains.at(pairs[:, None], points), tones, gains.shoulder)
    # A clipped sample says less of exposure, but a link may have no other.
    shares = np.exp(logs.sum(axis=2)) * np.where(samples.is_unclipped, 1, 1e-3)
    gaps = np.average(logs[..., 0] - logs[..., 1], axis=1, weights=shares)
    misfits = evidence.misfits(used)
    weights = evidence.links.weights[used] * cauchy(misfits, _NOISE)
    # Where a false link is the only bridge, each side is better judged alone.
    groups = _core.connected_parts(len(frames.sizes), pairs)[pairs[:, 0]]
    usual = np.bincount(groups, weights * misfits)[groups] / np.bincount(groups, weights)[groups]
    kept = misfits <= _MAX_RELATIVE_MISFIT * usual + _NOISE
    tilts = fit_tilts(
        pairs[kept], weights[kept], points[kept], gaps[kept], len(frames.sizes), options
    )
    return replace(gains, gradients=gains.gradients + tilts)


def _mean_over_frame(nodes: Floats) -> Floats:
    """By the trapezoid rule, over the last two axes, which are kept."""
    means = np.trapezoid(np.trapezoid(nodes)) / (nodes.shape[-1] - 1) ** 2
    return np.asarray(means)[:, None, None]
