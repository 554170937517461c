"""The album's energy, as three quadratic programs on one graph.

    Σ_links w e(f_a, f_b) + Σ_photos (f - t)' R (f - t)

Curves are arrays of shape (3, photos, parameters). References and edits change only the targets t
and the bounds, so they never cost a new matrix.
"""

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.consistency.backends import Backend
from samelight.consistency.link_fits import LinkTerms
from samelight.consistency.model import MAX_SLOPE, Model


class Energy:
    def __init__(
        self,
        terms: LinkTerms,
        weights: Floats,
        regularisers: Floats,
        model: Model,
        backend: Backend,
    ) -> None:
        """`regularisers` is (photos, parameters, parameters)."""
        self.terms, self._weights, self._regularisers = terms, weights, regularisers
        self._model = model
        self._count = len(regularisers)
        change = model.from_variables
        self._solvers = []
        for blocks in terms.blocks:
            weighted = blocks * weights[:, None, None, None]
            diagonal = regularisers + sum_at(terms.pairs, weighted[:, ::2], self._count)
            self._solvers.append(
                backend(change.T @ diagonal @ change, change.T @ weighted[:, 1] @ change)
            )

    def identity(self) -> Floats:
        return np.tile(splines.identity(), (3, self._count, 1))

    def minimise(
        self, targets: Floats, *, pinned: Flags | None = None, errors: Floats | None = None
    ) -> Floats:
        """The best curves. Those of pinned photos equal their targets.

        Squared differences always reward flatter curves. Given the links' `errors` from an earlier
        solution, part of that reward is cancelled. The group's look is restored later in any case.
        """
        linear = np.einsum("ipq,ciq->cip", self._regularisers, targets)
        if errors is not None:
            push = self._weights * errors * self.terms.mean_slopes(targets) / 6
            for channel, slopes in enumerate(self.terms.slopes * push[..., None, None]):
                linear[channel] += sum_at(self.terms.pairs, slopes, self._count)
        change = self._model.from_variables
        lower, upper = self._bounds(targets)
        if pinned is not None:
            lower[:, pinned] = upper[:, pinned] = targets[:, pinned] @ np.linalg.inv(change).T
        problems = zip(self._solvers, linear @ change, lower, upper, strict=True)
        return np.array([solver.solve(*problem) for solver, *problem in problems]) @ change.T

    def _bounds(self, targets: Floats) -> tuple[Floats, Floats]:
        lower, upper = (
            np.full_like(targets, self._model.min_slope),
            np.full_like(targets, MAX_SLOPE),
        )
        lower[..., [0, *self._model.unbounded]] = -np.inf
        upper[..., list(self._model.unbounded)] = np.inf
        upper[..., 0] = np.maximum(targets[..., 0], 0) + self._model.black_lift
        return lower, upper
