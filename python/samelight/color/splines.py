"""Monotone quadratic splines, many at a time.

The last axis of a spline array holds f(0) and then the slopes at evenly spaced knots from 0 to 1.
Outside that range a spline goes on in a straight line.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from samelight import _core
from samelight._types import Floats

SEGMENTS = 5  # of the curves that an album is solved for
PARAMETERS = SEGMENTS + 2

# Where curves are sampled to be composed and fitted again.
GRID = np.linspace(0, 1, 65)
FINE_SEGMENTS = 32
CONTROL_POINTS = np.array([0, *(np.arange(FINE_SEGMENTS) + 0.5) / FINE_SEGMENTS, 1])
_LEAST_SLOPE = 0.01


def identity(segments: int = SEGMENTS) -> Floats:
    """The spline f(x) = x."""
    return np.array([0.0] + [1.0] * (segments + 1))


def evaluate(splines: ArrayLike, x: ArrayLike) -> Floats:
    """f(x), for splines of shape (..., parameters) and `x` of shape (..., points)."""
    return _by_rows(_core.evaluate_splines, splines, x)


def invert(splines: ArrayLike, y: ArrayLike) -> Floats:
    """The x at which f(x) = y, shaped as in `evaluate`. The slopes must be positive."""
    return _by_rows(_core.invert_splines, splines, y)


def basis(x: ArrayLike, segments: int = SEGMENTS) -> Floats:
    """The (points, parameters) matrix that takes a spline to its values at `x`."""
    return evaluate(np.eye(segments + 2), x).T


def slope_basis(x: Floats, segments: int = SEGMENTS) -> Floats:
    """As `basis`, for the spline's slopes."""
    knots = np.arange(-1, segments + 1)  # f(0) has no part in them
    hats = np.maximum(0, 1 - abs(segments * x.clip(0, 1)[:, None] - knots))
    return np.where(knots >= 0, hats, 0)


def bends(segments: int) -> Floats:
    """The matrix that takes a spline to the change of its slope along each segment."""
    return np.diff(np.eye(segments + 2)[1:], axis=0)


def composed(outer: Floats, inner: Floats) -> Floats:
    """The five-segment splines that are nearest to outer(inner(x))."""
    return through(evaluate(outer, evaluate(inner, GRID)))


def through(values: Floats, segments: int = SEGMENTS) -> Floats:
    """The least-squares splines through values on `GRID`, which is the last axis."""
    return values @ _projection(segments)


def monotone_through(values: Floats) -> Floats:
    """Splines of 32 segments that follow values at `CONTROL_POINTS`, and never turn back.

    They are the B-splines with those control points, so they meet both ends exactly.
    """
    rising = np.maximum.accumulate(values - _LEAST_SLOPE * CONTROL_POINTS, axis=-1)
    slopes = np.diff(rising) / np.diff(CONTROL_POINTS) + _LEAST_SLOPE
    return np.concatenate([values[..., :1], slopes], axis=-1)


@cache
def _projection(segments: int) -> Floats:
    return np.asarray(np.linalg.pinv(basis(GRID, segments)).T)


def _by_rows(
    kernel: Callable[[Floats, Floats], Floats], splines: ArrayLike, values: ArrayLike
) -> Floats:
    splines, values = np.asarray(splines, np.float64), np.asarray(values, np.float64)
    if splines.ndim == 1 and values.ndim:  # broadcasting would cost more than a few points do
        return kernel(splines[None], values.reshape(1, values.size)).reshape(values.shape)
    splines, values = np.atleast_1d(splines, values)
    batch = splines.shape[:-1]
    if values.shape[:-1] != batch:
        batch = np.broadcast(splines[..., :1], values[..., :1]).shape[:-1]
    return kernel(_as_rows(splines, batch), _as_rows(values, batch)).reshape(
        *batch, values.shape[-1]
    )


def _as_rows(array: Floats, batch: tuple[int, ...]) -> Floats:
    if array.shape[:-1] != batch:
        array = np.full((*batch, array.shape[-1]), array)
    return array.reshape(math.prod(batch), array.shape[-1])
