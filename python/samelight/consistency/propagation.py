"""Pins and edits on top of a solved album, each recomputed only when it has changed.

A pin needs the quadratic program, since the other photos must meet the pinned one. An edit does
not: photos that agree still agree after the same edit, so it is composed with their corrections.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from samelight import splines
from samelight._types import Flags, Floats
from samelight.consistency.references import edit_shares
from samelight.consistency.solution import Solution, Stages, weakened
from samelight.consistency.solver import Solver
from samelight.edits.edit import Look


class Propagator:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._consistent = lru_cache(maxsize=1)(self._solve_pinned)
        self._shares = lru_cache(maxsize=1)(self._find_shares)

    def solve(
        self, pinned: frozenset[int], looks: Mapping[int, Look], strength: float, reach: float
    ) -> Solution:
        solver, stages = self._solver, self._consistent(pinned, strength)
        if looks:
            shares = self._shares(pinned, frozenset(looks), reach)
            ordered = [looks[index] for index in sorted(looks)]
            unchanged = splines.identity(splines.FINE_SEGMENTS)
            curves = unchanged + shares @ (
                np.stack([look.curves for look in ordered], axis=1) - unchanged
            )
            stages += curves, 1 + shares @ [look.saturation - 1 for look in ordered]
        return Solution(
            stages,
            self._flags(pinned.union(looks)),
            solver.links,
            solver.other_light,
            solver.groups,
        )

    def _solve_pinned(self, pinned: frozenset[int], strength: float) -> Stages:
        return weakened(self._solver.solve(self._flags(pinned)), strength)

    def _find_shares(self, pinned: frozenset[int], edited: frozenset[int], reach: float) -> Floats:
        solver = self._solver
        return edit_shares(
            solver.links,
            solver.weights,
            solver.groups,
            self._flags(edited),
            self._flags(pinned),
            reach,
        )

    def _flags(self, indices: frozenset[int]) -> Flags:
        flags = np.zeros(len(self._solver.groups), bool)
        flags[list(indices)] = True
        return flags
