"""The ranges that an image in memory may have.

A pixel is no-data if any of its values is NaN, infinite, or masked in a masked array.
"""

import numpy as np

from samelight import _core
from samelight._types import Flags, Floats, Image

SAMPLE_SIDE = 64  # a range or layout is judged on about this many pixels a side
# No highlight of an HDR photo outnumbers its ordinary tones so, and nearly all 8-bit levels do.
_FAR_ABOVE_WHITE, _LEVELS_PER_TONE = 4, 5
# A wide gamut takes one or two channels below zero, but never the mean of all three this far.
_FAR_BELOW_BLACK = -0.2
# Values that are centred on zero end at about 1 or, if they were standardised, go below -1.
_SIGNED_LIMIT = 1.25
_STRAY_SHARE = 0.005  # so few values decide nothing


def check_range(image: Image, name: str, usable: Flags | None = None) -> None:
    """Raises ValueError if floats do not have black at 0 and white at 1. They may go beyond."""
    if image.dtype.kind != "f":
        return
    some = np.ascontiguousarray(image[_sample_grid(image)], np.promote_types(image.dtype, "f4"))
    if some.min() >= _FAR_BELOW_BLACK and some.max() <= _FAR_ABOVE_WHITE:
        return
    colors = sample_colors(image, usable)
    if are_levels(colors):
        raise ValueError(
            f"{name} holds floats up to {colors.max():.0f}, but floats must have white at 1. "
            "If its range is 0..255, divide it by 255."
        )
    below = np.count_nonzero(colors.mean(axis=1) < _FAR_BELOW_BLACK)
    if below > _STRAY_SHARE * len(colors) and (
        colors.max() < _SIGNED_LIMIT or colors.min() < -_SIGNED_LIMIT
    ):
        raise ValueError(
            f"{name} holds negative floats down to {colors.min():.2g}, but floats must have the "
            "range 0..1. If its range is -1..1, use (image + 1) / 2."
        )


def sample_colors(image: Image, usable: Flags | None = None) -> Floats:
    """(samples, channels), without alpha. No-data is left out, also if only a fill marks it."""
    grid = _sample_grid(image)
    some = image[grid]
    kept = np.ones(some.shape[:2], bool) if usable is None else usable[grid]
    if (missing := no_data(some)) is not None:
        kept = kept & ~missing
    colors = np.atleast_3d(np.asarray(some))[kept, :3].astype(np.float64)
    highest, lowest = colors.max(initial=-np.inf), colors.min(initial=np.inf)
    return np.asarray(colors[(colors != highest).any(axis=1) & (colors != lowest).any(axis=1)])


def are_levels(colors: Floats) -> bool:
    """Whether floats count levels, as in 0..255, and so do not have white at 1."""
    above, tones = np.sum(colors > _FAR_ABOVE_WHITE), np.sum((colors > 0) & (colors < 1))
    return bool(above > _LEVELS_PER_TONE * tones and above > _STRAY_SHARE * colors.size)


def no_data(image: Image) -> Flags | None:
    """(H, W), or None if there is none."""
    missing, values = np.ma.getmask(image), np.asarray(image)
    if values.dtype.kind == "f" and not _core.all_finite(values):
        missing = missing | ~np.isfinite(values)
    if missing is np.ma.nomask or not missing.any():
        return None
    return np.asarray(np.atleast_3d(missing).any(axis=2))


def white_of(values: Image) -> int:
    if values.dtype.kind != "f" and values.dtype.str[1:] not in ("u1", "u2"):
        raise TypeError(f"Values must be uint8, uint16 or float, not {values.dtype}.")
    return 1 if values.dtype.kind == "f" else int(np.iinfo(values.dtype).max)


def _sample_grid(image: Image) -> tuple[slice, ...]:
    return tuple(slice(None, None, max(1, side // SAMPLE_SIDE)) for side in image.shape[:2])
