"""The core's parts on their own. They release the GIL, and read images in place.

NaN, infinity and the masked values of a masked array are no-data.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from samelight import _core
from samelight._types import Bytes, Flags, Floats, Image
from samelight.color.correction import Correction
from samelight.color.given import given_image
from samelight.color.images import check_range, no_data, white_of
from samelight.color.splines import CONTROL_POINTS, evaluate, monotone_through
from samelight.color.stages import Curves
from samelight.matching import Prepared, prepare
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


class Field(NamedTuple):
    """The patch whose top left corner is `a[y, x]` looks like that of `b` at `positions[y, x]`."""

    positions: NDArray[np.int32]  # (H - size + 1, W - size + 1, 2), as (x, y)
    distances: NDArray[np.int32]  # sums of squared differences, in 8-bit levels


def patchmatch(
    a: Image,
    b: Image,
    *,
    patch_size: int = 7,
    sweeps: int = 5,
    seed: int = 0,
    channel_axis: int = -1,
) -> Field:
    """An approximate nearest neighbour in `b` for every patch of `a` (Barnes et al. 2009).

    The images have the same channels, and any sizes. Other dtypes are first rounded to uint8.
    A patch that touches no-data, or whose neighbour does, has -1 as its position and distance.
    """
    first, holes_a = _as_bytes(a, "a", channel_axis)
    second, holes_b = _as_bytes(b, "b", channel_axis)
    field = _core.plain_field(first, second, patch_size, sweeps, seed)
    if holes_b is not None:
        field[_touching(holes_b, patch_size)[field[..., 1], field[..., 0]]] = -1
    if holes_a is not None:
        field[_touching(holes_a, patch_size)] = -1
    return Field(field[..., :2], field[..., 2])


def evaluate_curve(splines: ArrayLike, x: ArrayLike) -> Floats:
    """f(x), for splines of shape (..., parameters) and `x` of shape (..., points)."""
    values = evaluate(splines, x)
    if not isinstance(x, np.ma.MaskedArray):
        return values
    mask = np.broadcast_to(np.ma.getmask(x), values.shape).copy()
    return np.ma.MaskedArray(np.where(mask, x.data, values), mask)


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
    for name, values, given in (("x", before, x), ("y", after, y)):
        values[np.ma.getmask(given)] = np.nan
        check_range(values[:, None], name)
    if before.ndim == 2:
        return np.array([fit_curve(*pair) for pair in zip(before.T, after.T, strict=True)])
    pairs = np.stack([before, after], axis=1).astype(np.float64, copy=False)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs):
        raise ValueError("Every pair of x and y is masked, NaN or infinite.")
    # The core fits y - x as a function of their midpoint, which treats the noise of both alike.
    difference = _core.fit_difference(pairs)
    middles = np.linspace(-2, 3, 1001)
    halves = evaluate(difference, middles) / 2
    return monotone_through(np.interp(CONTROL_POINTS, middles - halves, middles + halves))


def apply_curves(curves: ArrayLike, image: Image, *, channel_axis: int = -1) -> Any:
    """A copy of `image` under one curve, or one for each of its three colour channels."""
    values = np.atleast_2d(np.asarray(curves, np.float64))
    per_channel = values.repeat(3, axis=0) if len(values) == 1 else values
    return Correction((Curves(per_channel),)).apply(image, channel_axis=channel_axis)


def _as_bytes(image: Image, name: str, channel_axis: int) -> tuple[Bytes, Flags | None]:
    """No-data becomes a chequerboard, which looks like nothing in a photo. Also returns where."""
    array = given_image(image, name, channel_axis).pixels
    check_range(array, name)
    values, holes = np.asarray(array), no_data(array)
    if holes is not None:
        values = values.copy()
        squares = np.argwhere(holes).sum(axis=1, keepdims=True) % 2
        np.atleast_3d(values)[holes] = squares * white_of(values)
    return values if values.dtype == np.uint8 else to_bytes(values / white_of(values)), holes


def _touching(holes: Flags, patch_size: int) -> Flags:
    rows = sliding_window_view(holes, patch_size, axis=0).any(axis=2)
    return np.asarray(sliding_window_view(rows, patch_size, axis=1).any(axis=2))
