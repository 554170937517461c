"""Fits a change of light to pairs of colours: by eigenflows, or by the paper's baselines."""

from collections.abc import Callable

import numpy as np

from samelight._robust import cauchy
from samelight._types import Floats
from samelight.color.correction import Correction
from samelight.color.stages import Curves, Table, color_grid
from samelight.constancy.disc import from_disc, have_reliable_hue, show_wanted_hue, to_disc
from samelight.constancy.grid import interpolate, local_means
from samelight.constancy.highlights import burnt_whites
from samelight.constancy.model import FlowModel

_ITERATIONS = 20  # by which the weights have settled
_ITERATIONS_WITH_NEW_SCALE = 3  # a scale that kept shrinking would end by fitting a few colours
_CAUCHY = 2.385  # times the deviation, for 95% efficiency
_MEDIAN_LENGTH = 1.177  # of a two-dimensional normal error of unit deviation
# The prior's weight is the residuals' variance over this, since neighbouring samples err alike.
_INDEPENDENT_COLORS = 30
# Its floors, which hold the flows that no sample shows: for any number of samples, and for one.
_MIN_PRIOR, _PRIOR_OF_ONE = 3e-6, 1e-3
# Eigenflows know nothing of a camera's shoulder, where a warm lamp's red stops rising and green
# overtakes it. What they leave unexplained is added near the colours that show it:
_LOCAL_WIDTH = 1.5  # bins. Narrower fits a chart better, but bends gradients
_LOCAL_PRIOR = 0.01  # the share of the samples, and one more, that moves a colour half the way
_MAX_RESIDUAL = 0.25  # in the colour disc. A larger one is a wrong match
_LOCAL_ROUNDS = 2  # the second takes up what the first smoothed away
_LOCAL_SAMPLES = 8192  # at most, which bounds the memory
_TABLE_SIZE = 33  # the usual size of a 3D table, and twice as fine as the flows


def m_estimate(
    design: Floats, wanted: Floats, *, has_prior: bool = False, robust: bool = True
) -> Floats:
    """The x with design @ x ≈ wanted, for (N, D, parameters) and (N, D), despite outliers.

    It starts from least squares, and takes its scale from the median residual in the first three
    iterations. The prior on x grows with that scale, so a few colours cannot lead it far astray.
    """
    count, _, size = design.shape
    rows, values = design.reshape(-1, size), wanted.ravel()
    # Without a prior, a trace of one still keeps the system from being singular.
    weights, prior = np.ones(count), 1e-5 if has_prior else 1e-9
    for iteration in range(_ITERATIONS if robust else 1):
        weighted = rows.T * (weights / weights.sum()).repeat(design.shape[1])
        x = np.linalg.solve(weighted @ rows + prior * np.eye(size), weighted @ values)
        lengths = np.linalg.norm(design @ x - wanted, axis=1)
        if iteration < _ITERATIONS_WITH_NEW_SCALE:
            deviation = max(float(np.median(lengths)) / _MEDIAN_LENGTH, 1e-4)
            prior = (
                max(deviation**2 / _INDEPENDENT_COLORS, _MIN_PRIOR, _PRIOR_OF_ONE / count)
                if has_prior
                else prior
            )
        weights = cauchy(lengths, _CAUCHY * deviation)
    return np.asarray(x, np.float64)


def flow_coefficients(
    model: FlowModel, before: Floats, after: Floats, *, robust: bool = True
) -> Floats:
    return m_estimate(
        model.at(before), to_disc(after) - to_disc(before), has_prior=True, robust=robust
    )


def eigenflow(model: FlowModel, before: Floats, after: Floats, strength: float = 1.0) -> Correction:
    """Some of the pairs of colours must have reliable hues."""
    reliable, shown = have_reliable_hue(before, after), show_wanted_hue(before, after)
    flow = model.eigenflows @ flow_coefficients(model, before[reliable], after[reliable])
    step = 1 + shown.sum() // _LOCAL_SAMPLES
    return along_flow(strength * _refined(flow, before[shown][::step], after[shown][::step]))


def _refined(flow: Floats, before: Floats, after: Floats) -> Floats:
    wanted, prior = to_disc(after), 1 + _LOCAL_PRIOR * len(before)
    burnt, wanted_of_burnt = burnt_whites(before, after)
    colors = np.concatenate([before, burnt])
    shifts = np.concatenate([wanted, wanted_of_burnt]) - to_disc(colors)
    for _ in range(_LOCAL_ROUNDS):
        residuals = shifts - interpolate(flow, colors)
        weights = (1 - (residuals**2).sum(axis=1) / _MAX_RESIDUAL**2).clip(0) ** 2
        weights[len(before) :] = 1  # these are no matches, and the flow may be far off for them
        flow = flow + local_means(colors, residuals, weights, width=_LOCAL_WIDTH, prior=prior)
    return flow


def along_flow(flow: Floats) -> Correction:
    """Moves hue and saturation, and leaves each colour's brightness (HSV's V) as it is."""
    colors = color_grid(np.linspace(0, 1, _TABLE_SIZE)).reshape(-1, 3)
    nodes = from_disc(to_disc(colors) + interpolate(flow, colors), colors.max(axis=1))
    return Correction((Table.rounded(nodes.reshape(*[_TABLE_SIZE] * 3, 3)),))


def _gray_world(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    return after.mean(axis=0) / np.maximum(before.mean(axis=0), 1e-3), np.zeros(3)


def _diagonal(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    return m_estimate(before[..., None] * np.eye(3), after), np.zeros(3)


def _affine(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    gains = before[..., None] * np.eye(3)
    x = m_estimate(np.concatenate([gains, np.broadcast_to(np.eye(3), gains.shape)], axis=2), after)
    return x[:3], x[3:]


BASELINES: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    "gray-world": _gray_world,
    "diagonal": _diagonal,
    "affine": _affine,
}


def baseline(name: str, before: Floats, after: Floats, strength: float = 1.0) -> Correction:
    reliable = have_reliable_hue(before, after)
    gains, offsets = BASELINES[name](before[reliable], after[reliable])
    slopes = 1 + strength * (gains - 1)
    return Correction((Curves(np.stack([strength * offsets, slopes, slopes], axis=1)),))
