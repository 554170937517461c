"""The pull of each curve towards no change, and the bounds on it."""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._types import Floats
from samelight.color import splines
from samelight.color.spaces import largest_channel
from samelight.consistency.album_photos import AlbumPhotos


def squares_at(tones: Floats) -> Floats:
    """The quadratic form Σ f(x)² over some tones."""
    basis = splines.basis(tones)
    return basis.T @ basis


_AT_BLACK, _AT_WHITE = squares_at(np.zeros(1)), squares_at(np.ones(1))
_AT_MIDPOINTS = squares_at((np.arange(splines.SEGMENTS) + 0.5) / splines.SEGMENTS)


@dataclass(frozen=True, kw_only=True)
class PriorOptions:
    """Weights on the square of a curve's departure d from its target, where links weigh about 1."""

    # On ∫d², ∫d'² and ∫d''². Stronger ones leave disagreement; weaker ones follow noise.
    value: float = 6e-3
    slope: float = 4e-4
    bend: float = 2e-5
    midpoints: float = 0.0  # on d at the middle of each segment: the paper's form of `value`
    black: float = 0.015  # on d(0). Few links sample black, and a lifted one looks like fog
    white: float = 0.012  # on d(1), so that a blown sky does not turn grey
    # Only a photo with this share of pixels above this level has a white to keep. 0 means all.
    min_white_share: float = 0.005
    white_level: int = 247
    # Grow with a photo's links, whose disagreements would otherwise flatten it.
    grows_with_degree: bool = True
    # All that involves a black-and-white photo is scaled by this, so it follows and does not lead.
    gray_weight: float = 1e-3
    # What the paper's two sliders multiply the weights by, at their far ends.
    max_keep_look: float = 10_000
    max_keep_range: float = 1000

    min_slope: float = 0.35  # flatter curves lose visible detail
    max_slope: float = 5.0  # steeper ones show 8-bit steps. The paper's bound
    max_black_lift: float = 0.05  # how far f(0) may lie above its target, or above zero
    bounds_at_midpoints: bool = False  # on the slopes there, as in the paper, and not at the knots


@dataclass(frozen=True)
class Sliders:
    """The paper's two, each from 0 to 1. They stiffen the prior on all tones, and on the ends."""

    keep_look: float = 0.0
    keep_range: float = 0.0


def photo_weights(photos: AlbumPhotos, options: PriorOptions) -> Floats:
    return np.where(photos.is_gray, options.gray_weight, 1.0)


def white_presence(photos: AlbumPhotos, options: PriorOptions) -> Floats:
    """From 0 to 1: how surely each photo has pure white."""
    if not options.min_white_share:
        return np.ones(len(photos))
    shares = (255 - largest_channel(255 - photos.palettes) > options.white_level).mean(axis=1)
    return np.asarray(np.minimum(1, shares / options.min_white_share))


def prior_forms(has_white: Floats, options: PriorOptions, sliders: Sliders) -> Floats:
    """The quadratic form R of each photo: (photos, parameters, parameters)."""
    look = _core.roughness(options.value, options.slope, options.bend)
    look += options.midpoints * _AT_MIDPOINTS
    black, white = options.black * _AT_BLACK, options.white * _AT_WHITE
    ends = (options.max_keep_range**sliders.keep_range - 1) * (black + white)
    shared = look * options.max_keep_look**sliders.keep_look + black + ends
    return np.asarray(shared + has_white[:, None, None] * white)
