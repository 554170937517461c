"""Matched subjects that changed in another way than the backdrop behind them."""

import numpy as np

from samelight._types import Flags, Floats
from samelight.linking.backdrop_light import (
    AXES,
    LightChange,
    are_usable,
    log_light,
    median_of_known,
    strain,
)
from samelight.linking.links import WHOLE_SIDE, Links
from samelight.prediction.backdrop import CELLS

_EVERY = 2  # of a link's samples
_LEAST_SAMPLES = 12  # on the subject
_DARKEST = 0.12  # tone: below it, a level of noise is a tenth of the light
_SHADOW = 0.4  # a sample this near the backdrop's logarithm is its shadow, beside the outline
# In exposure, warmth and tint: what turning a subject under the lamps does to its matched parts.
_SAME = np.array([0.12, 0.07, 0.04])
# Vivid paper answers the light, and the camera's processing, unlike the subject. Up to this spread
# of its channels' logarithms, each unit adds `_SAME` once more.
_MAX_VIVIDNESS = 1.5
_CURVE_SHARE = 0.25  # of a change of light, by which a camera's curve makes it vary with the tone
_MAX_CONTRAST = 0.35  # a change of the logarithm of gamma
# A part alone may be dyed, like the shirt on a model: this share of samples, by this many slacks.
_DYED_SHARE, _DYED = 0.2, 4
_OTHER_PAPER = 2.5  # slacks: more than moving the subject does to the light behind it
# With no backdrop to go by, a change beyond this `strain` in colour is taken for a dye.
_UNAIDED_STRAIN = 0.7


def judge_subjects(links: Links, subjects: Flags, light: LightChange) -> tuple[Flags, Flags]:
    """For links between photos whose backdrops could be one, with `Backdrop.subject` by photo.

    Returns where the subject is another colourway, and where the backdrop is another after all.
    """
    ratios, levels = _on_the_subject(links, subjects, light)
    counts = np.isfinite(ratios).all(axis=2).sum(axis=1)
    gains = median_of_known(ratios)
    same = _SAME * (1 + np.ptp(light.levels, axis=1, keepdims=True).clip(0, _MAX_VIVIDNESS))
    slack = same + _CURVE_SHARE * abs(light.gains @ AXES.T)

    def stays_unexplained(contrast: Floats | float) -> Flags:
        rest = ratios - light.gains[:, None] - contrast * (levels - light.levels[:, None])
        is_dyed = (abs(rest @ AXES.T) > _DYED * slack[:, None])[..., 1:].any(axis=2)
        in_part = is_dyed.sum(axis=1) > _DYED_SHARE * counts
        return np.asarray(in_part | (_excess(median_of_known(rest), slack) > 1))

    differs = stays_unexplained(0) & stays_unexplained(_contrast(ratios, levels)[:, None])
    is_other_paper = (_excess(gains, _SAME) < 1) & (_excess(light.gains, same) > _OTHER_PAPER)
    unaided = strain(gains - (gains @ AXES[0])[:, None]) > _UNAIDED_STRAIN
    is_colourway = np.where(light.is_measured, differs & ~is_other_paper, unaided)
    is_judged = counts >= _LEAST_SAMPLES
    return is_judged & is_colourway, is_judged & is_other_paper


def _on_the_subject(links: Links, subjects: Flags, light: LightChange) -> tuple[Floats, Floats]:
    """(links, samples, 3): each sample's logarithmic gain and level, or NaN if it tells nothing."""
    colors = links.colors[:, ::_EVERY] / 255
    places = links.places[:, ::_EVERY].astype(np.intp) * CELLS // (WHOLE_SIDE + 1)
    is_subject = subjects[links.pairs[:, None], places[..., 1], places[..., 0]].all(axis=2)
    first, second = np.moveaxis(log_light(colors), 2, 0)
    ratios, levels = second - first, (first + second) / 2
    is_shadow = abs(levels - light.levels[:, None]).max(axis=2) < _SHADOW
    is_subject &= ~(is_shadow & (_excess(ratios - light.gains[:, None], _SAME) < 1))
    is_clear = are_usable(colors) & (colors > _DARKEST)
    is_subject &= is_clear.any(axis=(2, 3))  # black and white agree in any light
    is_usable = is_subject[..., None] & is_clear.all(axis=2)
    # A deep dye leaves no usable sample in some channel, and then a bound has to do.
    has_enough = is_usable.all(axis=2).sum(axis=1) >= _LEAST_SAMPLES
    tells = np.where(has_enough[:, None, None], is_usable, is_subject[..., None])
    return np.where(tells, ratios, np.nan), np.where(tells, levels, np.nan)


def _excess(gains: Floats, slack: Floats) -> Floats:
    return np.asarray((abs(gains @ AXES.T) / slack).max(axis=-1))


def _contrast(ratios: Floats, levels: Floats) -> Floats:
    """How each channel's gain rises with its level, as when the camera's curve was another."""
    along, across = (np.nan_to_num(v - median_of_known(v)[:, None]) for v in (levels, ratios))
    slopes = (along * across).sum(axis=1) / ((along**2).sum(axis=1) + 1e-9)
    return np.asarray(slopes.clip(-_MAX_CONTRAST, _MAX_CONTRAST))
