"""Quadratic programs: minimise x'Px/2 + q'x subject to l <= Ax <= u and lb <= x <= ub."""

from samelight._core import QpResult as Result
from samelight._core import Solver, solve

__all__ = ["Result", "Solver", "solve"]
