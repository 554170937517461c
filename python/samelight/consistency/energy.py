"""The album's energy, as three quadratic programs on one graph.

    Σ_links w e(f_a, f_b) + Σ_photos (f - t)' R (f - t)

References change only the targets t and the bounds, so they never cost a new matrix.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.consistency.backends import Backend, BoxSolver
from samelight.consistency.evidence import LinkTerms
from samelight.consistency.prior import PriorOptions
from samelight.workers import Workers

# Flattening both curves of a link by a share s saves 2 s e. Half of that gradient would cancel it
# wholly, and overshoots where e is bias rather than noise. A sixth leaves the contrast as it was.
_FLATTENING_REFUND = 1 / 6
_LINKS_FOR_THREADS = 1000  # with fewer, a channel is solved in about the time that a thread takes


class Energy:
    def __init__(
        self,
        terms: LinkTerms,
        weights: Floats,
        priors: Floats,
        options: PriorOptions,
        backend: Backend,
        workers: Workers | None = None,
    ) -> None:
        """`priors` holds each photo's R."""
        self._terms, self._weights, self.priors, self._options = terms, weights, priors, options
        # The solver has bounds only, so its variables are f(0) and the slopes that are bounded.
        self._to_variables = np.eye(splines.PARAMETERS)
        if options.bounds_at_midpoints:
            self._to_variables[2:] = (self._to_variables[1:-1] + self._to_variables[2:]) / 2
        self._from_variables = change = np.linalg.inv(self._to_variables)
        self._workers = workers if workers and len(weights) >= _LINKS_FOR_THREADS else Workers(1)

        def solver_of(blocks: Floats) -> BoxSolver:
            weighted = blocks * weights[:, None, None, None]
            matrix = priors + sum_at(terms.pairs, weighted[:, ::2], len(priors)), weighted[:, 1]
            if options.bounds_at_midpoints:
                return backend(*(change.T @ each @ change for each in matrix))
            return backend(*matrix)

        self._solvers = self._workers.map(None, solver_of, list(terms.blocks))

    def minimise(
        self,
        targets: Floats | None = None,
        *,
        pinned: Flags | None = None,
        errors: Floats | None = None,
    ) -> Floats:
        """The best curves. The targets are no change by default, and pinned photos meet theirs.

        Squared differences always reward flatter curves. Given the links' squared `errors` from an
        earlier solution, part of that reward is cancelled.
        """
        count, terms = len(self.priors), self._terms
        targets = np.tile(splines.identity(), (3, count, 1)) if targets is None else targets
        linear = np.einsum("ipq,ciq->cip", self.priors, targets)
        if errors is not None:
            refund = _FLATTENING_REFUND * self._weights * errors * terms.mean_slopes(targets)
            for channel, slopes in enumerate(terms.slopes * refund[..., None, None]):
                linear[channel] += sum_at(terms.pairs, slopes, count)
        lower, upper = self._bounds(targets)
        if pinned is not None:
            lower[:, pinned] = upper[:, pinned] = targets[:, pinned] @ self._to_variables.T
        linear = linear @ self._from_variables
        variables = self._workers.map(
            None, lambda c: self._solvers[c].solve(linear[c], lower[c], upper[c]), range(3)
        )
        return np.asarray(variables @ self._from_variables.T)

    def _bounds(self, targets: Floats) -> tuple[Floats, Floats]:
        options = self._options
        lower = np.full_like(targets, options.min_slope)
        upper = np.full_like(targets, options.max_slope)
        lower[..., 0] = -np.inf
        upper[..., 0] = np.maximum(targets[..., 0], 0) + options.max_black_lift
        if options.bounds_at_midpoints:  # then f'(0) is free
            lower[..., 1], upper[..., 1] = -np.inf, np.inf
        return lower, upper


@dataclass(frozen=True, eq=False)
class Minimum:
    """The curves with which each group agrees, and what it takes to solve again."""

    curves: Floats
    energy: Energy
    errors: Floats | None  # of the links in a first solution, squared
