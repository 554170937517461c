"""What a correction does to a photo, measured on its thumbnail. Tones run from 0 to 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samelight._types import Bytes, Flags, Image
from samelight.color.spaces import LUMA
from samelight.consistency.swatches import has_skin_hue, whiteness
from samelight.output.disagreement import color_differences
from samelight.workers import Item, Workers

_STEP = 3  # pixels between samples. A face a twentieth of the photo wide still gets some twenty
_STEP_FOR_DIFFERENCE = 4  # and samples between those that give the mean CIEDE2000
_BATCH = 50_000  # of those, over many photos. A call of libvips for each takes twice as long
_VISIBLE_DROP, _VISIBLE_RISE = 0.06, 0.07  # tones: about half a stop
_DIM, _GLARING, _WHITE = 0.55, 0.85, 0.98  # tones
_LEAST_SKIN_TONE = 0.15  # below it, hue says nothing
_EDGE = 0.03  # tones between neighbours, from which there is something to read
_FADED = 0.55  # the share of an edge's contrast, under which writing is hard to read
_LIGHTEST = 0.25  # the share of a photo whose colour the eye takes for that of the light
_LIGHTEST_WEIGHT = 0.1  # against that of a white
_SHADOW = 0.03, 0.25  # the tones in which lifting shows noise
_TINY = 0.002  # of the photo. It is added to an area, so that a few stray pixels count for little


@dataclass(frozen=True)
class Change:
    difference: float = 0  # the mean CIEDE2000
    sunk: float = 0  # the share of the photo that became darker, and is now dim
    sunk_skin: float = 0  # the share of the photo that did so and may be skin
    burnt_skin: float = 0  # of what may be skin, the share that became glaring
    washed_out: float = 0  # of the light detail, the share that faded or clipped
    cast: float = 0  # tones: how far the whites are from their old colour, neutral, and all between
    shadow_gain: float = 1  # the factor on the shadows, nearer 1 as they are fewer


def changes_between(
    pictures: Callable[[Item], tuple[Bytes, Bytes]], photos: Sequence[Item], workers: Workers
) -> list[Change]:
    """`pictures` gives a photo before and after: (h, w, 4), with alpha for how much may be used."""
    if not photos:
        return []
    changes, colors = zip(
        *workers.map(None, lambda each: _measure(*pictures(each)), photos), strict=True
    )
    pairs = np.concatenate(colors, axis=1)[:, None]
    batches = np.array_split(pairs, 1 + pairs.shape[2] // _BATCH, axis=2)
    differences = np.concatenate([color_differences(*each)[0] for each in batches])
    own = np.split(differences, np.cumsum([each.shape[1] for each in colors[:-1]], dtype=int))
    return [
        replace(change, difference=float(each.mean()))
        for change, each in zip(changes, own, strict=True)
    ]


def _measure(before: Bytes, after: Bytes) -> tuple[Change, Bytes]:
    """All but the difference, and the colours that give that: (2, samples, 3)."""
    usable = before[::_STEP, ::_STEP, 3]
    usable = usable >= usable.max() / 2
    old_bytes, new_bytes = (each[::_STEP, ::_STEP, :3][usable] for each in (before, after))
    old, new = old_bytes / np.float32(255), new_bytes / np.float32(255)
    was, now = old @ np.float32(LUMA), new @ np.float32(LUMA)
    is_skin = (has_skin_hue(old) | has_skin_hue(new)) & (was > _LEAST_SKIN_TONE)
    has_sunk = (now < was - _VISIBLE_DROP) & (now < _DIM)
    has_burnt = (now > was + _VISIBLE_RISE) & (now > _GLARING)
    is_shadow = (was > _SHADOW[0]) & (was < _SHADOW[1])
    some = np.s_[:: _STEP_FOR_DIFFERENCE**2 + 1]
    change = Change(
        sunk=float(has_sunk.mean()),
        sunk_skin=float((has_sunk & is_skin).mean()),
        burnt_skin=_share(has_burnt, is_skin),
        washed_out=_washed_out(before, after, usable),
        cast=_new_cast(old, new, was),
        shadow_gain=1 + float(np.sum(now - was, where=is_shadow) / (was.size * _SHADOW[1])),
    )
    return change, np.stack([old_bytes[some], new_bytes[some]])


def _share(chosen: Flags, among: Flags) -> float:
    return float((chosen & among).mean() / (among.mean() + _TINY))


def _washed_out(before: Bytes, after: Bytes, usable: Flags) -> float:
    (was, old_edges), (now, new_edges) = _tones_and_edges(before), _tones_and_edges(after)
    is_detail = (old_edges > _EDGE) & (now > _DIM) & usable
    has_clipped = (now > _WHITE) & (was < _WHITE - _VISIBLE_RISE)
    return max(
        _share(new_edges < _FADED * old_edges, is_detail),
        _share(has_clipped, (now > _GLARING) & usable),
    )


def _tones_and_edges(pixels: Bytes) -> tuple[Image, Image]:
    """At the samples. An edge is the larger step to the pixel on the right and to that below."""
    rows, columns = (np.arange(0, side, _STEP) for side in pixels.shape[:2])
    weights = np.array([*LUMA, 0], np.float32) / 255
    here, right, below = (
        pixels.take(rows + down, axis=0, mode="clip").take(columns + across, axis=1, mode="clip")
        @ weights
        for down, across in ((0, 0), (0, 1), (1, 0))
    )
    return here, np.maximum(abs(right - here), abs(below - here))


def _new_cast(old: Image, new: Image, tones: Image) -> float:
    """Of the mean of the whites, at the tone that they had. Without any, of the lightest part."""
    is_unclipped = tones < _WHITE
    is_light = tones >= np.quantile(tones * is_unclipped, 1 - _LIGHTEST)
    weights = is_unclipped * (whiteness(old) + _LIGHTEST_WEIGHT * is_light)
    was, now = (weights @ each / (weights.sum() + 1e-9) + _EDGE for each in (old, new))
    old_cast, new_cast = was - was.mean(), now * was.mean() / now.mean() - was.mean()
    kept = np.clip(new_cast @ old_cast / (old_cast @ old_cast + 1e-9), 0, 1)
    return float(np.ptp(new_cast - kept * old_cast))
