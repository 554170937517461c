"""Timelapses and video frames: flicker goes, and real changes such as a sunset or a fade stay.

Each frame goes not to a common look, but to the trend of the frames around it. That is a look which
real frames have, so it needs no limits. Limits that held one frame back would be flicker again.
"""

from dataclasses import dataclass, field

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.splines import CONTROL_POINTS as X
from samelight.color.stages import Curves, Saturation
from samelight.consistency.network import Network
from samelight.consistency.protection import keeping_white
from samelight.consistency.solution import AlbumStage
from samelight.consistency.trend import Trend, TrendOptions


@dataclass(frozen=True, kw_only=True)
class SequenceOptions:
    trend: TrendOptions = field(default_factory=TrendOptions)
    quantiles: tuple[float, ...] = (0.25, 0.5, 0.75)  # of a group's tones, which show its changes
    pixels: int = 64  # of each frame, to find them
    chroma: float = 0.05  # tones: that of a usual colour, by which a change of saturation counts
    # Frames. A smaller group, such as the blank frames of a fade, is part of the shot beside it.
    shortest_shot: int = 8


def steady(
    curves: Floats,
    network: Network,
    pinned: Flags,
    shares: Floats,
    options: SequenceOptions,
    *,
    keeps_exposure: bool,
) -> list[AlbumStage]:
    """Each frame's stages, from `curves` that level its group, and its `shares` of the references.

    A reference moves the trend, so that it passes through that frame as it is.
    """
    order = np.argsort(network.groups, kind="stable")
    back = np.argsort(order)
    responses, logs = splines.invert(curves, X).swapaxes(0, 1), np.log(network.saturations)
    signs = np.column_stack([_typical_tones(curves, network, options), options.chroma * logs])
    trend = Trend(signs[order], network.groups[order], options.trend)
    # As a change, so that a frame which lies on the trend stays exactly as it is.
    flicker = responses - trend.of(responses[order])[back]
    tones = X - _at(splines.evaluate(curves, X), flicker.swapaxes(0, 1))
    logs = logs - trend.of(logs[order])[back]
    has_white = trend.running_median(network.has_white[order], options.trend.brief_radius)[back]

    # A reference's look is what takes its own result back to the original.
    looks = splines.invert(splines.monotone_through(tones[:, pinned]), X)
    tones = tones + _at(tones, shares @ (looks - X))
    has_white += shares @ (network.has_white - has_white)[pinned]
    if keeps_exposure:
        tones -= np.tensordot(LUMA, tones, 1) - X
    steadied = keeping_white(tones, np.minimum(network.has_white, has_white))
    stages: list[AlbumStage] = [
        Saturation(np.exp(logs)),
        Curves(network.keeping_grays(steadied).swapaxes(0, 1)),
        Saturation(np.where(network.photos.is_gray, 1, np.exp(shares @ -logs[pinned]))),
    ]
    return [stage.weakened(np.where(pinned, 0.0, 1.0)) for stage in stages]


def _typical_tones(curves: Floats, network: Network, options: SequenceOptions) -> Floats:
    """(frames, any): how each frame shows the same few colours of its group."""
    pixels = network.photos.pixels_through(curves, options.pixels)
    typical = network.group_means(np.quantile(pixels, options.quantiles, axis=2).T)
    return np.hstack(list(splines.invert(curves, typical.swapaxes(0, 1))))


def _at(tones: Floats, changes: Floats) -> Floats:
    """The `changes`, which are given at the control points, at other tones."""
    slopes = np.diff(changes) / np.diff(X)
    return splines.evaluate(np.concatenate([changes[..., :1], slopes], axis=-1), tones)
