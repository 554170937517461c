"""Telling depth maps and thermal data from photos, where both are plain 16-bit grey."""

import re

import numpy as np

from samelight._types import Flags, Image
from samelight.photos.thumbnail import resize, shape_within

_DATA_WORDS = re.compile(
    r"(?<![a-z])(depth(?!.?of.?field)|disp|disparity|disparities|thermal)(s|maps?)?(?![a-z])"
)
_SIDE = 128  # small enough to average a sensor's noise away
# Temperatures count from absolute zero, so they spread over a small part of their level.
_MIN_SPREAD = 0.2
# Depth is smooth between edges. In a photo, a quarter of the pixels differ from the mean of their
# neighbours by more than this part of the spread.
_MIN_TEXTURE = 0.003
# More is asked of a picture with holes: zeros that lie this part of its spread below all else.
_MIN_TEXTURE_WITH_HOLES, _HOLE_GAP = 0.02, 0.05


def is_named_as_data(name: str) -> bool:
    return bool(_DATA_WORDS.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def looks_like_data(pixels: Image, valid: Flags | None) -> bool:
    """Measurements come in their own units, which seldom fill the range. Nor does a dim photo."""
    known = pixels[..., 0] > 0  # sensors write 0 where they have no reading
    if valid is not None:
        known &= valid
    if not known.any() or np.ptp(pixels[known]) >= 0x8000:
        return False
    small = resize(pixels, shape_within(known.shape, _SIDE), known)
    levels = np.where(small[..., 3] > 0, small[..., 0], np.nan)
    around = (levels[:-2, 1:-1] + levels[2:, 1:-1] + levels[1:-1, :-2] + levels[1:-1, 2:]) / 4
    texture = abs(levels[1:-1, 1:-1] - around)
    if np.isnan(texture).all():
        return False
    low, high = np.nanquantile(levels, [0.005, 0.995])
    has_holes = not known.all() and pixels[known].min() / 0xFFFF > _HOLE_GAP * (high - low)
    least = _MIN_TEXTURE_WITH_HOLES if has_holes else _MIN_TEXTURE
    is_smooth = np.nanquantile(texture, 0.75) < least * (high - low)
    return bool(is_smooth or high - low < _MIN_SPREAD * high)
