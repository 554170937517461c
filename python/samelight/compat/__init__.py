"""Drop-in replacements for `quadprog.solve_qp` and OpenCV's exposure compensators."""

from samelight._core import solve_qp
from samelight.compat.exposure import ExposureCompensator

__all__ = ["ExposureCompensator", "solve_qp"]
