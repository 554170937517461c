"""Laplacian systems, on graphs that are factored and on those that would fill in."""

import numpy as np
import pytest

from samelight import _core


@pytest.mark.parametrize("reach", [5, 900])
@pytest.mark.parametrize("anchor", [1e-2, 1, 1e7])
def test_the_solution_is_that_of_the_dense_system(reach, anchor):
    rng, nodes = np.random.default_rng(0), 900
    first = np.arange(nodes).repeat(8)
    second = (first + rng.integers(1, reach, len(first))) % nodes
    weights, anchors = np.exp(rng.normal(0, 2, len(first))), anchor * (np.arange(nodes) < 3)
    b = rng.normal(size=(nodes, 2)) * (1 + anchors[:, None])
    matrix = np.zeros((nodes, nodes))
    np.add.at(matrix, (first, second), -weights)
    matrix += matrix.T
    expected = np.linalg.solve(matrix + np.diag(anchors - matrix.sum(axis=1)), b)
    found = _core.solve_laplacian(np.column_stack([first, second]), weights, anchors, b)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-7)
