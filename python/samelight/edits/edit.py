"""An edit of one photo, as sliders or as learnt from a retouched copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.spaces import from_linear, to_linear
from samelight.edits.look import Look, Scope
from samelight.errors import SamelightError

SLIDERS = {"exposure": 5.0, "temperature": 1.0, "tint": 1.0, "contrast": 1.0, "saturation": 1.0}
CHANNELS = ("rgb", "red", "green", "blue")
# Stops of red, green and blue at the end of each slider. Both keep the brightness of grey.
_WARM, _MAGENTA = np.array([0.62, -0.08, -1.0]), np.array([0.42, -0.17, 0.42])
_CONTRAST = 0.7  # what the end of its slider adds to the slope at mid-grey. Over 1, ends would fold
_MAX_POINTS = 256


@dataclass(frozen=True, kw_only=True)
class Edit:
    """Zero changes nothing. `Album.edit` explains each field."""

    exposure: float = 0.0
    temperature: float = 0.0
    tint: float = 0.0
    contrast: float = 0.0
    saturation: float = 0.0
    curves: dict[str, list[list[float]]] = field(default_factory=dict)
    scope: Scope = Scope.LINKED

    @classmethod
    def checked(cls, *, curves: Any = None, scope: Any = Scope.LINKED, **sliders: Any) -> "Edit":
        for name, value in sliders.items():
            if name not in SLIDERS:
                raise TypeError(
                    f"An edit has no {name!r}. It has {', '.join(SLIDERS)}, curves and scope."
                )
            if not isinstance(value, Real) or not abs(float(value)) <= SLIDERS[name]:
                raise SamelightError(
                    f"{name} must be a number within ±{SLIDERS[name]:g}, not {value!r}."
                )
        by_channel = (
            curves if isinstance(curves, Mapping) else {} if curves is None else {"rgb": curves}
        )
        points = {name: _checked_points(name, each) for name, each in by_channel.items()}
        bent = {name: each for name, each in points.items() if each != [[0, 0], [1, 1]]}
        values = {name: float(value) for name, value in sliders.items()}
        return cls(curves=bent, scope=Scope.checked(scope), **values)

    def __bool__(self) -> bool:
        """Whether it changes anything. A scope alone is no edit."""
        return self != Edit(scope=self.scope)

    @property
    def stops(self) -> Floats:
        """By which it raises red, green and blue."""
        return np.asarray(self.exposure + self.temperature * _WARM + self.tint * _MAGENTA)

    @staticmethod
    def sliders_for(stops: Floats) -> Floats:
        """The exposure, temperature and tint that give them, on the last axis."""
        return np.asarray(stops @ np.linalg.inv([np.ones(3), _WARM, _MAGENTA]))

    def look(self) -> Look:
        tones = from_linear(to_linear(splines.CONTROL_POINTS) * np.exp2(self.stops)[:, None])
        tones -= _CONTRAST * self.contrast * np.sin(2 * np.pi * tones.clip(0, 1)) / (2 * np.pi)
        for name, rows in zip(CHANNELS, ([0, 1, 2], [0], [1], [2]), strict=True):
            if name in self.curves:
                tones[rows] = through_points(self.curves[name], tones[rows])
        curves = splines.monotone_through(tones)
        return Look(curves=curves, saturation=1 + self.saturation, scope=self.scope)


def _checked_points(name: str, points: Any) -> list[list[float]]:
    if name not in CHANNELS:
        raise SamelightError(f"A curve is for {', '.join(CHANNELS)}, not {name!r}.")
    array = np.asarray(points, np.float64)
    if (
        array.shape[1:] != (2,)
        or not 2 <= len(array) <= _MAX_POINTS
        or not ((array >= 0) & (array <= 1)).all()
    ):
        raise SamelightError(f"A curve is 2 to {_MAX_POINTS} points (x, y), each from 0 to 1.")
    if (np.diff(array[:, 0]) < 1e-6).any() or (np.diff(array[:, 1]) < 0).any():
        raise SamelightError("A curve's points must go from left to right, and never down.")
    return [[x, y] for x, y in array.tolist()]


def through_points(points: list[list[float]], tones: Floats) -> Floats:
    """Level beyond the first and last point, as in any editor. Values above white stay above."""
    from scipy.interpolate import PchipInterpolator

    x, y = np.transpose(points)
    return np.asarray(PchipInterpolator(x, y)(tones.clip(x[0], x[-1])) + np.maximum(tones - 1, 0))
