"""The core's parts on their own. They release the GIL, and read contiguous arrays in place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samelight import _core, splines
from samelight._types import Bytes, Floats, Image
from samelight.correction import Correction, Curves
from samelight.matching import Prepared, prepare
from samelight.photos.arrays import check_image, white_of
from samelight.photos.thumbnail import to_bytes

__all__ = [
    "Field",
    "Prepared",
    "apply_curves",
    "evaluate_curve",
    "fit_curve",
    "patchmatch",
    "prepare",
]

evaluate_curve = splines.evaluate


class Field(NamedTuple):
    """The patch whose top left corner is `a[y, x]` looks like that of `b` at `positions[y, x]`."""

    positions: NDArray[np.int32]  # (H - size + 1, W - size + 1, 2), as (x, y)
    distances: NDArray[np.int32]  # sums of squared differences, in 8-bit levels


def patchmatch(a: Image, b: Image, *, patch_size: int = 7, sweeps: int = 5, seed: int = 0) -> Field:
    """An approximate nearest neighbour in `b` for every patch of `a` (Barnes et al. 2009).

    The images have the same channels, and any sizes. Other dtypes are first rounded to uint8.
    """
    field = _core.plain_field(_as_bytes(a, "a"), _as_bytes(b, "b"), patch_size, sweeps, seed)
    return Field(field[..., :2], field[..., 2])


def fit_curve(x: ArrayLike, y: ArrayLike) -> Floats:
    """The rising curve that takes the values `x` to the values `y`, despite outliers.

    Both are (N,) for one curve, or (N, 3) for one per channel: uint8, uint16, or float with white
    at 1. The result is (34,) or (3, 34): f(0), and the slopes at evenly spaced knots from 0 to 1.
    """
    before, after = (np.asarray(each) / white_of(np.asarray(each)) for each in (x, y))
    if before.shape != after.shape or before.ndim not in (1, 2) or not before.size:
        raise ValueError(
            f"x and y must both be (N,) or (N, 3), not {before.shape} and {after.shape}."
        )
    if before.ndim == 2:
        return np.array([fit_curve(*pair) for pair in zip(before.T, after.T, strict=True)])
    # The core fits y - x as a function of their midpoint, which treats the noise of both alike.
    difference = _core.fit_difference(
        np.stack([before, after], axis=1).astype(np.float64, copy=False)
    )
    middles = np.linspace(-2, 3, 1001)
    halves = splines.evaluate(difference, middles) / 2
    return splines.monotone_through(
        np.interp(splines.CONTROL_POINTS, middles - halves, middles + halves)
    )


def apply_curves(curves: ArrayLike, image: Image) -> Image:
    """A copy of `image` under one curve, or one for each of its three colour channels."""
    values = np.atleast_2d(np.asarray(curves, np.float64))
    return Correction((Curves(values.repeat(3, axis=0) if len(values) == 1 else values),)).apply(
        image
    )


def _as_bytes(image: Image, name: str) -> Bytes:
    array = check_image(image, name)
    return array if array.dtype == np.uint8 else to_bytes(array / white_of(array))
