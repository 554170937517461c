"""Pins and edits on top of a solved album, each recomputed only when it has changed.

A pin needs the quadratic program, since the other photos must meet the pinned one. An edit does
not: photos that agree still agree after the same edit, so it is composed with their corrections.
A black-and-white photo takes only what an edit does to tones.
"""

from collections.abc import Mapping

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.consistency.references import edit_shares
from samelight.consistency.solution import Solution, Stages, weakened
from samelight.consistency.solver import Solver
from samelight.edits.edit import Look


class Propagator:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        # The last answer of each kind, with the arguments that it is for.
        self._last_stages: tuple[object, Stages] | None = None
        self._last_shares: tuple[object, Floats] | None = None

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
            saturations = 1 + shares @ [look.saturation - 1 for look in ordered]
            stages += solver.neutral(curves), np.where(solver.is_gray, 1, saturations)
        return Solution(
            stages,
            self._flags(pinned.union(looks)),
            solver.links,
            solver.other_light,
            solver.groups,
        )

    def _consistent(self, pinned: frozenset[int], strength: float) -> Stages:
        key, last = (pinned, strength), self._last_stages
        if last is None or last[0] != key:
            stages = weakened(self._solver.solve(self._flags(pinned)), strength)
            last = self._last_stages = key, stages
        return last[1]

    def _shares(self, pinned: frozenset[int], edited: frozenset[int], reach: float) -> Floats:
        key, last, solver = (pinned, edited, reach), self._last_shares, self._solver
        if last is None or last[0] != key:
            flags = self._flags(edited), self._flags(pinned)
            shares = edit_shares(solver.links, solver.weights, solver.groups, *flags, reach)
            last = self._last_shares = key, shares
        return last[1]

    def _flags(self, indices: frozenset[int]) -> Flags:
        flags = np.zeros(len(self._solver.groups), bool)
        flags[list(indices)] = True
        return flags
