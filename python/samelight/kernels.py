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
    """The patch whose top left corner is `a[y, x]` looks like that of `b` at `positions[y, x]`.

    Attributes
    ----------
    positions : (H - size + 1, W - size + 1, 2) int32
        As (x, y).
    distances : (H - size + 1, W - size + 1) int32
        Sums of squared differences, in 8-bit levels.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight import kernels
    >>> image = sl.sample_images()[1][:32, :48]
    >>> kernels.patchmatch(image, image).positions.shape
    (26, 42, 2)
    """

    positions: NDArray[np.int32]
    distances: NDArray[np.int32]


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

    Parameters
    ----------
    a, b : arrays
        With the same channels, and of any sizes. Other dtypes are first rounded to uint8.
    patch_size : int
        The side of a patch, in pixels.
    sweeps : int
        Passes over the image. More find nearer neighbours.
    seed : int
        Of the random search.
    channel_axis : int
        As for `harmonize`.

    Returns
    -------
    Field
        A patch that touches no-data, or whose neighbour does, has -1 as its position and distance.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight import kernels
    >>> b = sl.sample_images()[1][150:250, 100:200]
    >>> positions, distances = kernels.patchmatch(b[20:, 30:], b)
    >>> print(positions[0, 0], distances[0, 0])
    [30 20] 0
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
    """The values of splines at given points.

    Parameters
    ----------
    splines : (..., parameters)
        Each is f(0), and then the slopes at evenly spaced knots from 0 to 1.
    x : (..., points)
        Outside 0..1 a spline goes on straight.

    Returns
    -------
    (..., points) float64

    Examples
    --------
    >>> from samelight import kernels
    >>> kernels.evaluate_curve([0, 0, 2], [0.5, 1])  # x squared
    array([0.25, 1.  ])
    """
    values = evaluate(splines, x)
    if not isinstance(x, np.ma.MaskedArray):
        return values
    mask = np.broadcast_to(np.ma.getmask(x), values.shape).copy()
    return np.ma.MaskedArray(np.where(mask, x.data, values), mask)


def fit_curve(x: ArrayLike, y: ArrayLike) -> Floats:
    """The rising curve that takes the values `x` to the values `y`, despite outliers.

    Parameters
    ----------
    x, y : (N,) or (N, 3)
        For one curve, or one per channel: uint8, uint16, or float with white at 1.

    Returns
    -------
    (34,) or (3, 34) float64
        f(0), and the slopes at evenly spaced knots from 0 to 1.

    Raises
    ------
    ValueError
        If the shapes differ, or no pair holds data.

    Examples
    --------
    >>> import numpy as np
    >>> from samelight import kernels
    >>> x = np.linspace(0, 1, 100)
    >>> kernels.evaluate_curve(kernels.fit_curve(x, 0.8 * x), [0.5]).round(2)
    array([0.4])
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
    """A copy of `image` under one curve, or one for each of its three colour channels.

    Parameters
    ----------
    curves : (parameters,) or (3, parameters)
        As from `fit_curve`.
    image : array
        In any form that `harmonize` takes.
    channel_axis : int
        As for `harmonize`.

    Returns
    -------
    array
        Of the image's shape and dtype.

    Examples
    --------
    >>> import numpy as np
    >>> from samelight import kernels
    >>> kernels.apply_curves([0, 0.5, 0.5], np.uint8([[[200, 100, 50]]])).tolist()
    [[[100, 50, 25]]]
    """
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
