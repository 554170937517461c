"""Solvers of min x'Hx/2 - b'x within bounds, for H of one block per photo and link."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from samelight import _core
from samelight._types import Floats, Indices
from samelight.errors import SamelightError

# Rounding leaves about 1e-13, and conjugate gradients 1e-10.
_MAX_KKT_RESIDUAL = 1e-6


class BoxSolver(Protocol):
    def solve(self, linear: Floats, lower: Floats, upper: Floats) -> Floats: ...


# Makes a solver from the blocks of a matrix on one graph: those of the photos, and of the links.
Backend = Callable[[Floats, Floats], BoxSolver]
BackendFactory = Callable[[int, Indices], Backend]  # from the graph: its size and its edges


class GoldfarbIdnani:
    def __init__(self, graph: _core.Graph, diagonal: Floats, off_diagonal: Floats) -> None:
        self._qp = _core.BoxQp(graph, diagonal, off_diagonal)

    def solve(self, linear: Floats, lower: Floats, upper: Floats) -> Floats:
        x, report = self._qp.solve(linear, lower, upper)
        if report["kkt_residual"] > _MAX_KKT_RESIDUAL:
            raise SamelightError("The curves could not be solved for: the solver did not converge.")
        return x


class Osqp:
    def __init__(
        self, pairs: Indices, diagonal: Floats, off_diagonal: Floats, tolerance: float = 1e-8
    ) -> None:
        import osqp
        from scipy import sparse

        count, size, _ = diagonal.shape
        places = np.concatenate([np.arange(count).repeat(2).reshape(-1, 2), pairs, pairs[:, ::-1]])
        blocks = np.concatenate([diagonal, off_diagonal, off_diagonal.swapaxes(1, 2)])
        rows, columns = places.T[:, :, None, None] * size + np.indices((size, size))[:, None]
        hessian = sparse.csc_matrix((blocks.ravel(), (rows.ravel(), columns.ravel())))
        zeros = np.zeros(count * size)
        self._qp = osqp.OSQP()
        self._qp.setup(
            sparse.triu(hessian, format="csc"),
            zeros,
            sparse.identity(count * size, format="csc"),
            zeros - np.inf,
            zeros + np.inf,
            eps_abs=tolerance,
            eps_rel=tolerance,
            max_iter=200_000,
            verbose=False,
        )

    def solve(self, linear: Floats, lower: Floats, upper: Floats) -> Floats:
        self._qp.update(q=-linear.ravel(), l=lower.ravel(), u=upper.ravel())
        result = self._qp.solve(raise_error=False)
        if result.info.status != "solved":
            raise SamelightError(f"OSQP could not solve for the curves: {result.info.status}.")
        return np.asarray(result.x).reshape(linear.shape).clip(lower, upper)


BACKENDS: dict[str, BackendFactory] = {
    "goldfarb-idnani": lambda count, pairs: partial(GoldfarbIdnani, _core.Graph(count, pairs)),
    "osqp": lambda _, pairs: partial(Osqp, pairs),
}
