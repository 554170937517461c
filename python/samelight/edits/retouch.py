"""Learns the look of a photo that was retouched in another program, and what of it is local."""

from typing import NamedTuple

import numpy as np

from samelight._robust import cauchy
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.edits.alignment import common_spots
from samelight.edits.choices import Retouch
from samelight.edits.look import Look, Scope
from samelight.edits.retouch_model import UNCHANGED, Estimate, RetouchModel
from samelight.errors import SamelightError
from samelight.photos.photo import Photo
from samelight.photos.thumbnail import Thumbnail

_STEPS = 5  # of each fit
# A part of the model is kept if it brings this share of the spots nearer by this many tones.
_TELLING_SHARE, _TELLING_GAIN = 0.005, 3 / 255
_DOUBT = 0.25  # of a spot's roughness, which is added to that gain
# Gains. Nodes of the shading within the first of each other are level, and the second is a slope.
_SAME_GAIN, _FLAT_SLOPE = 0.015, 0.01
_CENTRE_SPREAD = 0.35  # of the frame. Local work spares the middle more often than the edges
_SAME_EXPOSURE_BONUS = 2  # an area that kept its brightness is the likelier to be untouched
# A spot that the model misses by this many tones was retouched, and this share is worth a note.
_MISSED, _MISSED_SHARE = 0.06, 0.015
_BRUSHED_SHARE = 0.1  # an area in which this share is missed is left out of the fit
_VIGNETTE_CORRELATION = 0.75  # of the shading with the squared distance from the centre


def learn_retouch(
    name: str, copy: Photo, before: Thumbnail, after: Thumbnail, scope: Scope
) -> Retouch:
    spots = common_spots(before, after)
    if spots is None:
        raise SamelightError(f"The retouched copy of {name} does not show that photo.")
    model = RetouchModel(spots)
    fits, local = _fit_all(model), []
    if _missed(model, fits.full).mean() > _MISSED_SHARE:
        local.append("brushwork or other local retouching")
        # Hues and shading together would explain a part of it, and pass that on.
        is_spared = model.share_around(_missed(model, fits.hued)) < _BRUSHED_SHARE
        if is_spared.mean() > 0.5:
            model = RetouchModel(spots[is_spared])
            fits = _fit_all(model)
    found = _simplest_fit(model, fits)
    if found.shading is not None:
        local.append(_name_of_shading(model.gains(found)))
    look = Look(
        hues=found.hue_table(),
        curves=splines.monotone_through(splines.evaluate(found.curves, splines.CONTROL_POINTS)),
        saturation=found.saturation,
        scope=scope,
        is_retouch=True,
    )
    notes = (
        f"The retouched {name} has {work}, which the other photos do not take." for work in local
    )
    return Retouch(copy, look, () if scope == Scope.PHOTO else tuple(notes))


class _Fits(NamedTuple):
    plain: Estimate  # curves and a saturation
    hued: Estimate
    shaded: Estimate
    full: Estimate  # with hues and shading


def _fit_all(model: RetouchModel) -> _Fits:
    """A robust fit stays near its start, so the full one starts from the better of the two."""
    import scipy.linalg  # noqa: F401  so that its BLAS is loaded, and limited too
    from threadpoolctl import threadpool_limits

    # On matrices this small, BLAS's threads only wait for each other.
    with threadpool_limits(1, "blas"):
        plain = model.fit(UNCHANGED, 2 * _STEPS)
        hued, shaded = (
            model.fit(each, _STEPS) for each in (plain.with_hues(), plain.with_shading())
        )
        start = hued.with_shading() if _is_nearer(model, hued, shaded) else shaded.with_hues()
        return _Fits(plain, hued, shaded, model.fit(start, _STEPS))


def _missed(model: RetouchModel, estimate: Estimate) -> Flags:
    return model.misses(estimate) > _MISSED + model.spots.roughness


def _simplest_fit(model: RetouchModel, fits: _Fits) -> Estimate:
    """Hues and shading can each stand in for the other, so each must add to the other to stay."""
    plain, hued, shaded, full = fits
    has_hues, has_shading = (_explains_more(model, full, each) for each in (shaded, hued))
    if not has_hues and not has_shading:  # either would do, if one is needed at all
        if _is_nearer(model, hued, shaded):
            has_hues = _explains_more(model, hued, plain)
        else:
            has_shading = _explains_more(model, shaded, plain)
    if not has_shading:
        return model.fit(hued, _STEPS) if has_hues else plain
    best = full if has_hues else shaded
    return model.fit(best, _STEPS, _untouched_area(model, best))


def _is_nearer(model: RetouchModel, one: Estimate, other: Estimate) -> bool:
    return bool(np.median(model.misses(one)) < np.median(model.misses(other)))


def _explains_more(model: RetouchModel, richer: Estimate, simpler: Estimate) -> bool:
    """By the share of the spots that only the richer explains, less those that it spoils."""
    with_it, without = model.misses(richer), model.misses(simpler)
    least = _TELLING_GAIN + _DOUBT * model.spots.roughness
    gained, spoilt = without - 2 * with_it > least, with_it - without > least
    return bool(gained.mean() - spoilt.mean() > _TELLING_SHARE)


def _untouched_area(model: RetouchModel, estimate: Estimate) -> Floats:
    """Weights on the shading's nodes. Darker corners and a brighter middle are the same picture.

    So the local work is taken to have spared the largest area over which the shading is level.
    """
    gains = np.log1p(model.gains(estimate).clip(-0.9, None))
    flatness = cauchy(np.hypot(*np.gradient(gains)), _FLAT_SLOPE)
    weights = (flatness * np.exp(-_squared_radii(gains.shape) / (2 * _CENTRE_SPREAD**2))).ravel()
    tones = np.median(model.spots.before, axis=0)
    exposure = np.log(
        max(splines.evaluate(estimate.curves, tones[:, None])[:, 0] @ LUMA, 0.01)
        / max(tones @ LUMA, 0.01)
    )
    levels = gains.ravel()
    areas = weights * _nearness(levels[:, None] - levels)
    scores = areas.sum(axis=1) * (1 + _SAME_EXPOSURE_BONUS * _nearness(levels + exposure))
    area = areas[scores.argmax()]
    return np.asarray(area / area.sum())


def _nearness(gaps: Floats) -> Floats:
    return np.exp(-((gaps / _SAME_GAIN) ** 2) / 2)


def _squared_radii(shape: tuple[int, ...]) -> Floats:
    down, across = (np.linspace(-0.5, 0.5, size) for size in shape)
    return np.add.outer(down**2, across**2)


def _name_of_shading(gains: Floats) -> str:
    roundness = np.corrcoef(gains.ravel(), _squared_radii(gains.shape).ravel())[0, 1]
    if abs(roundness) > _VIGNETTE_CORRELATION:
        return "a vignette"
    return "a graduated filter, or dodging and burning"
