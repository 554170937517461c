from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from samelight import _core
from samelight.consistency.backends import Osqp


def box_problem(rng, nodes=25, links=60, size=7):
    pairs = np.array([rng.choice(nodes, 2, replace=False) for _ in range(links)])
    left, right = rng.normal(size=(2, links, size, size))
    diagonal = np.tile(0.1 * np.eye(size), (nodes, 1, 1))
    np.add.at(diagonal, pairs[:, 0], left.mT @ left)
    np.add.at(diagonal, pairs[:, 1], right.mT @ right)
    return pairs, diagonal, left.mT @ right


def random_vectors(rng, shape):
    lower, upper = -rng.exponential(0.5, shape), rng.exponential(0.5, shape)
    lower[rng.random(shape) < 0.2], upper[rng.random(shape) < 0.2] = -np.inf, np.inf
    pinned = rng.random(shape[0]) < 0.1
    lower[pinned] = upper[pinned] = 0.25
    return 6 * rng.normal(size=shape), lower, upper


@pytest.mark.parametrize("max_bulk_rounds", [0, 30])
@pytest.mark.parametrize("fills_in", [False, True])
@pytest.mark.parametrize("size", [1, 7, 8])
def test_warm_solves_equal_osqp(size, fills_in, max_bulk_rounds):
    rng = np.random.default_rng(size)
    pairs, *matrix = box_problem(rng, size=size)
    graph = _core.Graph(25, pairs, 0 if fills_in else 1e7)
    assert graph.fills_in == fills_in
    ours, osqp = _core.BoxQp(graph, *matrix), Osqp(pairs, *matrix, 1e-10)
    for step in range(9):
        if step % 3 == 0:
            linear, lower, upper = random_vectors(rng, (25, size))
        linear = linear + 0.3 * rng.normal(size=linear.shape)
        x, report = ours.solve(linear, lower, upper, max_bulk_rounds=max_bulk_rounds)
        np.testing.assert_allclose(x, osqp.solve(linear, lower, upper), atol=1e-6)
        assert report["kkt_residual"] < 1e-8


def test_the_factor_survives_many_updates():
    rng = np.random.default_rng(0)
    pairs, *matrix = box_problem(rng, 60, 120)
    graph = _core.Graph(60, pairs)
    warm = _core.BoxQp(graph, *matrix)
    linear, lower, upper = random_vectors(rng, (60, 7))
    for _ in range(300):
        linear[rng.integers(60)] = 6 * rng.normal(size=7)
        x, _ = warm.solve(linear, lower, upper)
    np.testing.assert_allclose(
        x, _core.BoxQp(graph, *matrix).solve(linear, lower, upper)[0], atol=1e-9
    )
    assert warm.solve(linear, lower, upper)[1]["bulk_rounds"] == 0


@pytest.mark.parametrize("kernels", _core.instruction_sets()[1:])
def test_vector_kernels_give_the_portable_bits(kernels):
    rng = np.random.default_rng(0)
    pairs, *matrix = box_problem(rng)
    vectors = random_vectors(rng, (25, 7))
    ours, portable = (
        _core.BoxQp(_core.Graph(25, pairs), *matrix, kernels=name).solve(*vectors)[0]
        for name in (kernels, "portable")
    )
    np.testing.assert_array_equal(ours, portable)


def test_one_solver_can_be_shared_between_threads():
    rng = np.random.default_rng(0)
    pairs, *matrix = box_problem(rng)
    qp = _core.BoxQp(_core.Graph(25, pairs), *matrix)
    problems = [random_vectors(rng, (25, 7)) for _ in range(16)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda each: qp.solve(*each)[0], problems))
    np.testing.assert_allclose(together, [qp.solve(*each)[0] for each in problems], atol=1e-8)


@pytest.mark.parametrize("max_block_products", [0, 1e7])
def test_an_indefinite_matrix_is_refused(max_block_products):
    graph = _core.Graph(2, np.array([[0, 1]]), max_block_products)
    qp, free = (
        _core.BoxQp(graph, np.ones((2, 1, 1)), np.full((1, 1, 1), 3.0)),
        np.full((2, 1), np.inf),
    )
    with pytest.raises(ValueError, match="positive definite"):
        qp.solve(np.array([[1.0], [-1.0]]), -free, free)


def test_laplacian_and_parts():
    pairs = np.array([[0, 1], [1, 2], [0, 2], [4, 3]])
    assert _core.connected_parts(6, pairs).tolist() == [0, 0, 0, 1, 1, 2]
    assert _core.spanning_edges(6, pairs).tolist() == [True, True, False, True]
    incidence = np.eye(6)[pairs[:, 0]] - np.eye(6)[pairs[:, 1]]
    weights, b = np.array([1.0, 2, 3, 4]), np.arange(12.0).reshape(6, 2)
    expected = np.linalg.solve(incidence.T * weights @ incidence + np.eye(6), b)
    np.testing.assert_allclose(_core.solve_laplacian(pairs, weights, np.ones(6), b), expected)
