"""The weights of the album's energy, and the two presets."""

from dataclasses import dataclass, replace

import numpy as np

from samelight import _core
from samelight._types import Floats
from samelight.color import splines
from samelight.errors import SamelightError

MAX_SLOPE = 5.0


def _at_points(points: list[float]) -> Floats:
    """The quadratic form Σ f(x)² over some points."""
    basis = splines.basis(points)
    return basis.T @ basis


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    is_literal: bool  # the paper's equations and nothing more
    keep_look: Floats  # the quadratic form on a curve's departure from its target
    keep_range: Floats  # the same, at black
    keep_white: Floats  # and at white; by default only for photos that have any
    uniform_share: float | None  # of a link's weight that is spread over all tones
    min_slope: float
    black_lift: float  # how far f(0) may lie above its target, or above zero
    # Takes the solver's variables to spline parameters. All but the first have slope bounds.
    from_variables: Floats
    unbounded: tuple[int, ...] = ()

    def with_sliders(self, keep_look: float, keep_range: float) -> "Model":
        """The paper's two sliders, each from 0 to 1, stiffen its two pulls towards no change."""
        ends = 1000**keep_range - 1
        return replace(
            self,
            keep_look=self.keep_look * 10_000**keep_look,
            keep_range=self.keep_range + ends * (self.keep_range + self.keep_white),
        )

    def regularisers(self, has_white: Floats) -> Floats:
        """One for each photo."""
        return self.keep_look + self.keep_range + has_white[:, None, None] * self.keep_white


def _default() -> Model:
    return Model(
        is_literal=False,
        keep_look=_core.roughness(6e-3, 4e-4, 2e-5),
        keep_range=0.015 * _at_points([0]),
        keep_white=0.012 * _at_points([1]),
        uniform_share=0.1,
        min_slope=0.35,
        black_lift=0.05,
        from_variables=np.eye(splines.PARAMETERS),
    )


def _paper() -> Model:
    """Equations 2, 3 and 6 of HaCohen et al. 2013, read as L = 255 on intensities in 0..1."""
    size = splines.PARAMETERS
    # The paper bounds the slopes at the midpoints, so those are the variables, with f(0) and f'(0).
    to_variables = (np.eye(size) + np.eye(size, k=-1)) / 2
    to_variables[:2] = np.eye(size)[:2]
    bend = _core.roughness(0, 0, splines.SEGMENTS)  # Σ f''² over the segments
    return Model(
        is_literal=True,
        keep_look=170 * _at_points([0.1, 0.3, 0.5, 0.7, 0.9]) + 0.08 * bend,
        keep_range=50000 * _at_points([0]),
        keep_white=50000 * _at_points([1]),
        uniform_share=None,
        min_slope=0.2,
        black_lift=0,
        from_variables=np.linalg.inv(to_variables).astype(np.float64),
        unbounded=(1,),
    )


def model_for(preset: str) -> Model:
    presets = {"default": _default, "paper": _paper}
    if preset not in presets:
        raise SamelightError(f"preset must be default or paper, not {preset!r}.")
    return presets[preset]()
