"""A camera's look as it is made: a matrix on linear light, then one tone curve for all channels.

Gauss-Newton minimises the robust error of curve(matrix(developed)) against the preview. Priors hold
the matrix near no change and the curve near the standard one, where the photo does not say better.
"""

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA, from_linear, to_linear
from samelight.color.stages import Curves, Table, color_grid
from samelight.photos.camera_look.pairing import Pairs

# Cameras expose middle grey about 3.5 stops below the sensor's limit, and show it at 18%.
_SENSOR_GRAY, _SHOWN_GRAY = 0.085, 0.18
_CONTRAST = 1.45  # stops shown for each stop of light, in the shadows
_SEGMENTS = 16
_ROUNDS = 5
_OUTLIER = 0.03  # tones. Local tone mapping and a corrected vignette leave misses like it
# Against the mean squared error in tones.
_SMOOTHNESS, _PULL_TO_STANDARD, _PULL_TO_NO_MIXING, _PULL_TO_ENDS = 2e-6, 1e-7, 3e-5, 1e-2
_TINT = 0.004  # tones. With less colour than this that luma does not explain, a picture has none
_TABLE_SIZE = 13


def standard_look(stops: float = 0) -> Correction:
    """For a RAW with no preview to go by. `stops` is the exposure that its file asks for."""
    return Correction((_tone_curve(_standard_tones(splines.CONTROL_POINTS, stops)),))


def fitted_look(pairs: Pairs) -> Correction:
    """A black-and-white or toned preview gives its tones alone, and the photo keeps its colour."""
    before, after = pairs.developed, pairs.previewed
    has_color = _has_color(after, pairs.weights)
    if not has_color:
        before, after = ((each @ LUMA)[:, None].repeat(3, axis=1) for each in (before, after))
    matrix, spline = _fit(to_linear(before), after, pairs.weights)
    curve = _tone_curve(splines.evaluate(spline, splines.CONTROL_POINTS))
    if not has_color or not np.ptp(before, axis=1).any():  # or the sensor has none
        return Correction((curve,))
    # As a table, it cuts colours off at the edge of sRGB, as the camera's JPEG does.
    nodes = to_linear(color_grid(np.linspace(0, 1, _TABLE_SIZE)))
    return Correction((Table.rounded(from_linear(nodes @ matrix.T)), curve))


def _standard_tones(levels: Floats, stops: float = 0) -> Floats:
    """An S-curve on linear light, x^c / (x^c + k), that is scaled to reach white."""
    gray = (_SENSOR_GRAY / 2**stops) ** _CONTRAST
    knee = gray * (1 - _SHOWN_GRAY) / (_SHOWN_GRAY - gray)
    light = to_linear(levels) ** _CONTRAST
    return from_linear(light * (1 + knee) / (light + knee))


def _tone_curve(tones: Floats) -> Curves:
    return Curves(np.tile(splines.monotone_through(tones.clip(0, 1)), (3, 1)))


def _has_color(colors: Floats, weights: Floats) -> bool:
    luma = colors @ LUMA
    terms, chroma = np.vander(luma, 5), colors - luma[:, None]
    unexplained = chroma - terms @ np.linalg.lstsq(terms, chroma, rcond=None)[0]
    return bool(np.average((unexplained**2).mean(axis=1), weights=weights) > _TINT**2)


def _fit(light: Floats, wanted: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The matrix and the spline. The unknowns are the matrix's rows, then the spline."""
    prior, expected = _prior()
    unknowns, trust = expected.copy(), np.ones(len(light))
    for _ in range(_ROUNDS):
        matrix, spline = unknowns[:9].reshape(3, 3), unknowns[9:]
        mixed = (light @ matrix.T).clip(0, 1).ravel()
        levels = from_linear(mixed)
        basis = splines.basis(levels, _SEGMENTS)
        misses = wanted.ravel() - basis @ spline
        slopes = splines.slope_basis(levels, _SEGMENTS) @ spline
        slopes *= (from_linear(mixed + 1e-5) - levels) / 1e-5 * ((mixed > 0) & (mixed < 1))
        by_matrix = np.einsum("sc,cr,sk->scrk", slopes.reshape(-1, 3), np.eye(3), light)
        jacobian = np.hstack([by_matrix.reshape(-1, 9), basis])
        weighted = jacobian.T * (weights * trust / (3 * weights @ trust)).repeat(3)
        step = np.linalg.solve(
            weighted @ jacobian + prior, weighted @ misses + prior @ (expected - unknowns)
        )
        unknowns += step
        left = (misses - jacobian @ step).reshape(-1, 3)
        trust = 1 / (1 + (left**2).sum(axis=1) / _OUTLIER**2)
    return unknowns[:9].reshape(3, 3), unknowns[9:]


def _prior() -> tuple[Floats, Floats]:
    """A quadratic form on the unknowns, and the unknowns at which it is least."""
    size = _SEGMENTS + 2
    bends, ends = splines.bends(_SEGMENTS), splines.basis([0, 1], _SEGMENTS)
    form = np.zeros((9 + size, 9 + size))
    # A gain on all channels is the curve's to give, so the matrix keeps the luma of grey.
    gain = np.repeat(LUMA, 3)
    form[:9, :9] = _PULL_TO_NO_MIXING * np.eye(9) + np.outer(gain, gain)
    form[9:, 9:] = _SMOOTHNESS * bends.T @ bends + _PULL_TO_ENDS * ends.T @ ends
    form[9:, 9:] += _PULL_TO_STANDARD * np.eye(size)
    standard = splines.through(_standard_tones(splines.GRID), _SEGMENTS)
    return form, np.concatenate([np.eye(3).ravel(), standard])
