import numpy as np
import osqp
import pytest
import quadprog
from scipy import sparse

from benchmarks.problems import dense_qp, published
from benchmarks.twins import goldfarb_idnani
from samelight import _core
from samelight.compat import solve_qp


def random_problem(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 70)
    return (*dense_qp(rng, size, rng.integers(1, 3 * size + 1)), rng)


def assert_same_results(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        assert type(mine) is type(other)
        np.testing.assert_allclose(mine, other, rtol=1e-7, atol=1e-7, strict=True)


def assert_optimal(g, a, c, b, equalities):
    x, objective, _, _, multipliers, active = solve_qp(g, a, c, b, equalities)
    slack = c.T @ x - b
    np.testing.assert_allclose(g @ x - a, c @ multipliers, atol=1e-6)
    assert abs(slack[[*range(equalities), *(active - 1)]]).max(initial=0) < 1e-8
    assert min(slack.min(), multipliers[equalities:].min()) > -1e-8
    assert abs(slack * multipliers).max() < 1e-6
    assert objective == pytest.approx(x @ g @ x / 2 - a @ x)


@pytest.mark.parametrize("seed", range(40))
def test_all_six_results_equal_quadprog_and_x_equals_the_twin(seed):
    g, a, c, b, rng = random_problem(seed)
    np.testing.assert_allclose(
        solve_qp(g, a, c, b)[0], goldfarb_idnani.solve_qp(g, a, c, b), atol=1e-8
    )
    b = c.T @ rng.normal(size=len(a))
    equalities = int(rng.integers(min(c.shape)))
    b[equalities:] -= 1
    inverse_factor = np.linalg.inv(np.linalg.cholesky(g).T)
    for arguments in (
        (g, a),
        (np.triu(g), a, c, b, equalities),
        (inverse_factor, a, c, b, equalities, True),
    ):
        assert_same_results(solve_qp(*arguments), quadprog.solve_qp(*arguments))


@pytest.mark.parametrize("seed", range(10))
def test_x_equals_osqp(seed):
    g, a, c, b, _ = random_problem(seed)
    peer = osqp.OSQP()
    matrices = sparse.csc_matrix(np.triu(g)), -a, sparse.csc_matrix(c.T)
    peer.setup(*matrices, b, b + np.inf, eps_abs=1e-9, eps_rel=1e-9, max_iter=10**6, verbose=False)
    np.testing.assert_allclose(solve_qp(g, a, c, b)[0], peer.solve(raise_error=True).x, atol=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_degenerate_problems_meet_the_kkt_conditions(seed):
    """Repeated, dependent and zero normals, with all constraints through one point."""
    rng = np.random.default_rng(seed)
    g, a, c, _ = dense_qp(rng, 12, rng.choice([10, 40]))
    c = np.hstack([c[:, :2], 2 * c[:, :1], c, c[:, 3:5] + c[:, 5:7], -c[:, 8:9], 0 * c[:, :1]])
    assert_optimal(g, a, c, c.T @ rng.normal(size=12), 3)


@pytest.mark.parametrize("ridge", [1e-8, 1e-10, 1e-12])
def test_a_semidefinite_matrix_with_a_ridge_still_meets_its_constraints(ridge):
    """The duals of support vector machines, whose unconstrained minimum is far away."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        labels = rng.choice([-1.0, 1.0], 40)
        points = (rng.normal(size=(40, 3)) + labels[:, None] / 2) * labels[:, None]
        g, c = points @ points.T, np.column_stack([labels, np.eye(40), -np.eye(40)])
        rest = np.ones(40), c, np.repeat([0.0, 0, -1], [1, 40, 40]), 1
        x, objective, *_ = solve_qp(g + ridge * np.eye(40), *rest)
        assert (c.T @ x - rest[2]).min() > -1e-9
        assert objective == pytest.approx(
            quadprog.solve_qp(g + 1e-6 * np.eye(40), *rest)[1], rel=1e-2
        )
    with pytest.raises(ValueError, match="inconsistent"):
        solve_qp([[ridge]], [1], [[-1, 1]], [-1, 1.01])


@pytest.mark.parametrize("seed", range(20))
def test_a_cone_whose_tip_is_the_solution(seed):
    g, a, c, _ = dense_qp(np.random.default_rng(seed), 8, 60)
    assert_optimal(g, a, c, np.zeros(60), 0)


@pytest.mark.parametrize("scale", [1e-60, 1e-9, 1e9, 1e60])
def test_the_scale_of_the_numbers_does_not_matter(scale):
    g, a, c, b, rng = random_problem(3)
    factors = 10.0 ** rng.uniform(-8, 8, len(b))
    scaled = solve_qp(g, scale * a, c * factors, scale * b * factors)[0]
    np.testing.assert_allclose(scaled / scale, solve_qp(g, a, c, b)[0], atol=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_infeasible_problems_are_refused_as_by_quadprog(seed):
    g, a, c, b, rng = random_problem(seed)
    mix = rng.random(len(b)) * (np.arange(len(b)) < 3)
    arguments = g, a, np.column_stack([c, -c @ mix]), np.append(b, 1 - b @ mix)
    with pytest.raises(ValueError, match=r"^constraints are inconsistent, no solution$"):
        solve_qp(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        (-np.eye(2), np.ones(2)),
        (np.ones((2, 3)), np.ones(2)),
        (np.eye(2), np.ones(3)),
        (np.eye(2), np.ones(2), np.eye(3), np.ones(3)),
        (np.eye(2), np.ones(2), np.eye(2), np.ones(3)),
        (np.eye(2), np.ones(2), np.eye(2)),
        (np.eye(2), np.ones(2), np.array([[1.0, -1], [1, -1]]), np.ones(2)),
    ],
)
def test_errors_begin_as_quadprogs(arguments):
    with pytest.raises(ValueError) as ours:
        solve_qp(*arguments)
    with pytest.raises(ValueError) as theirs:
        quadprog.solve_qp(*arguments)
    assert str(theirs.value).startswith(str(ours.value))


def test_any_layout_is_read_and_left_unchanged():
    g, a, c, b, _ = random_problem(1)
    b[0] = -np.inf
    copies = [each.copy() for each in (g, a, c, b)]
    ours = solve_qp(
        G=np.asfortranarray(g), a=a.tolist(), C=np.asfortranarray(c), b=b.repeat(2)[::2]
    )
    assert_same_results(ours, solve_qp(g, a, c, b))
    assert all(map(np.array_equal, copies, (g, a, c, b)))
    assert_same_results(ours, quadprog.solve_qp(g, a, c, b))
    with pytest.raises(ValueError, match="finite"):
        solve_qp(g, a * np.nan)


@pytest.mark.parametrize("kernels", _core.instruction_sets()[1:])
def test_vector_kernels_give_the_portable_bits(kernels):
    problem = dense_qp(np.random.default_rng(0), 45, 90)
    ours, portable = (solve_qp(*problem, kernels=name)[0] for name in (kernels, "portable"))
    np.testing.assert_array_equal(ours, portable)


EYE, ONES = np.eye(2), np.ones(2)
NO_NORMAL, OPPOSED = np.zeros((2, 1)), np.array([[1.0, -1], [0, 0]])


@pytest.mark.parametrize(
    "arguments",
    [
        (EYE, ONES, NO_NORMAL, np.array([2.8e-17])),
        (EYE, 0 * ONES, NO_NORMAL, np.array([1e-15])),
        (EYE, ONES, NO_NORMAL, np.array([-2.8e-17]), 1),
        (EYE, 0 * ONES, OPPOSED, np.array([2e-17, 2e-17])),
        (EYE, ONES, OPPOSED * [1e-17, 1], np.array([2.8e-17, -2])),
        (EYE, ONES, EYE, np.array([-np.inf, 2])),
        (EYE, ONES, EYE, 0 * ONES, 1.0),
        (EYE, ONES, EYE, 0 * ONES, np.float64(1.5)),
        (2 * EYE, ONES, EYE, 0 * ONES, 0, "yes"),
        (2 * EYE, ONES, EYE, 0 * ONES, 0, []),
        (np.array([[1, 0], [np.nan, 1]]), ONES),
    ],
)
def test_what_quadprog_accepts_gives_its_results(arguments):
    assert_same_results(solve_qp(*arguments), quadprog.solve_qp(*arguments))


@pytest.mark.parametrize("loose", [-1, -1e30, -np.inf])
@pytest.mark.parametrize("gap", [1e-10, 1e-6, 1])
def test_a_gap_beyond_rounding_is_infeasible(gap, loose):
    for c, b in ((NO_NORMAL, [gap]), (OPPOSED, [gap, 0])):
        with pytest.raises(ValueError, match="inconsistent"):
            solve_qp(EYE, 0 * ONES, np.column_stack([c, ONES]), [*b, loose])


def in_quadprogs_form(problem):
    size, count = len(problem["q"]), len(problem["A"])
    rows = np.vstack([problem["A"], np.eye(size)])
    lower, upper = (
        np.append(problem.get(side, [far] * count), problem.get(f"{side}b", [far] * size))
        for side, far in (("l", -np.inf), ("u", np.inf))
    )
    equal = lower == upper
    below, above = ~equal & np.isfinite(lower), ~equal & np.isfinite(upper)
    c = np.vstack([rows[equal], rows[below], -rows[above]]).T
    b = np.concatenate([lower[equal], lower[below], -upper[above]])
    return problem["P"], -problem["q"], c, b, equal.sum()


def test_published_problems_are_solved(shared):
    problems = [each for some in published(shared / "qp").values() for each in some.values()]
    assert len(problems) == 80
    for g, a, c, b, equalities in map(in_quadprogs_form, problems):
        x, _, _, _, multipliers, _ = solve_qp(g, a, c, b, equalities)
        slack = c.T @ x - b
        assert max(-slack.min(), abs(slack[:equalities]).max(initial=0)) < 1e-9
        scale = max(1, abs(a).max(), abs(multipliers).max())
        assert abs(g @ x - a - c @ multipliers).max() < 1e-8 * scale
        assert multipliers[equalities:].min() > -1e-9 * scale
        assert abs(slack * multipliers).max() < 1e-8 * scale


def test_rounding_in_b_does_not_close_a_cone_at_its_tip():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        g, a, _, _ = dense_qp(rng, 4, 1)
        c, b = rng.integers(-1, 2, (4, 12)) / 1, rng.normal(0, 1e-16, 12)
        assert_optimal(g, 1000 * a, c, b, 2)
