"""The grey picker: the white balance at which one spot of a photo is neutral."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real

import numpy as np

from samelight._types import Bytes, Floats
from samelight.color.spaces import CLIPPED_TONE
from samelight.edits.edit import Edit
from samelight.errors import SamelightError

_RADIUS = 0.005  # of the long side: enough to average noise, and small enough for a collar
_BLACK = 0.05  # tones. A darker spot does not show the light's colour
_MAX_CLIPPED_SHARE = 0.25


def spot_color(name: str, pixels: Bytes, x: float, y: float) -> Floats:
    """The mean colour around (x, y), which are shares of the width and the height."""
    if not all(isinstance(each, Real) and 0 <= each <= 1 for each in (x, y)):
        raise SamelightError(f"x and y must be from 0 to 1, not {x!r} and {y!r}.")
    height, width = pixels.shape[:2]
    radius = round(_RADIUS * max(height, width))
    row, column = min(int(y * height), height - 1), min(int(x * width), width - 1)
    around = np.s_[max(0, row - radius) : row + radius + 1]
    across = np.s_[max(0, column - radius) : column + radius + 1]
    colors = pixels[around, across, :3].reshape(-1, 3) / 255
    if np.mean(colors.max(axis=1) > CLIPPED_TONE) > _MAX_CLIPPED_SHARE:
        raise SamelightError(f"That spot of {name} is clipped. Pick a darker grey.")
    if colors.mean() < _BLACK:
        raise SamelightError(f"That spot of {name} is too dark. Pick a lighter grey.")
    return np.asarray(colors.mean(axis=0))


def balanced(edit: Edit, shown_with: Callable[[Edit], Floats]) -> Edit:
    """With the temperature and tint at which the colour that is shown is nearest to neutral."""
    from scipy.optimize import least_squares

    def at(sliders: Floats) -> Edit:
        return replace(edit, temperature=float(sliders[0]), tint=float(sliders[1]))

    def cast(sliders: Floats) -> Floats:
        color = shown_with(at(sliders))
        return np.asarray(color - color.mean())

    return at(least_squares(cast, np.zeros(2), bounds=(-1, 1), method="dogbox").x.round(3) + 0.0)
