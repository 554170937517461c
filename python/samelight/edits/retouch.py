"""Learns the look of a photo that was retouched in another program."""

import numpy as np

from samelight import _core
from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.edits.edit import look_of

_SAMPLES, _SEGMENTS = 4096, 10
_SMOOTHNESS, _PULL_TO_IDENTITY, _PULL_ON_SATURATION = 1e-6, 1e-8, 2e-5
_OUTLIER_SCALE = 0.02


def learn_look(original: _core.PreparedPhoto, retouched: _core.PreparedPhoto) -> Correction | None:
    """The curves and saturation that best take one to the other. Local work counts as outliers."""
    found = _core.match(original, retouched)
    samples = found.samples(_SAMPLES) if found.linked else None
    if samples is None:
        return None
    before, after = samples[0].transpose(1, 2, 0) / 255
    bases = np.stack([splines.basis(channel, _SEGMENTS) for channel in before])
    is_unclipped = (after > 0.01) & (after < 0.99)
    weights = is_unclipped / _SAMPLES
    saturation = 1.0
    for reach in (1.0, 0.2, 0.04):
        fits = {
            k: _fit(bases, after, weights, k)
            for k in (saturation + np.linspace(-reach, reach, 11)).clip(0, 2)
        }
        saturation = min(
            fits,
            key=lambda k: np.sum(weights * fits[k][1] ** 2) + _PULL_ON_SATURATION * (k - 1) ** 2,
        )
        curves, errors = fits[saturation]
        weights = is_unclipped / (1 + (errors**2).sum(axis=0) / _OUTLIER_SCALE**2) / _SAMPLES
    return look_of(splines.evaluate(curves, splines.CONTROL_POINTS), float(saturation))


def _fit(bases: Floats, after: Floats, weights: Floats, saturation: float) -> tuple[Floats, Floats]:
    """For a given saturation the output is linear in the curves. Returns them and their errors."""
    mixing = saturation * np.eye(3) + (1 - saturation) * LUMA
    design = np.einsum("oc,cnp->oncp", mixing, bases).reshape(after.size, -1)
    size = _SEGMENTS + 2
    bends = np.diff(np.eye(size)[1:], axis=0)
    prior = np.kron(np.eye(3), _SMOOTHNESS * bends.T @ bends + _PULL_TO_IDENTITY * np.eye(size))
    unchanged = np.tile(splines.identity(_SEGMENTS), 3)
    weighted = design.T * weights.ravel()
    curves = np.linalg.solve(
        weighted @ design + prior, weighted @ after.ravel() + prior @ unchanged
    )
    return curves.reshape(3, size), (design @ curves).reshape(after.shape) - after
