"""`samelight.qp`, held to the optimality conditions and to other solvers."""

import doctest
import pickle
from concurrent.futures import ThreadPoolExecutor

import daqp
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from benchmarks import problems
from benchmarks.qp import daqp_form
from samelight import _core, qp


def limits_around(values, rng, equalities):
    """Lower, upper, both, neither, or equal."""
    lower, upper = values - rng.random(len(values)), values + rng.random(len(values))
    lower[rng.random(len(values)) < 0.3], upper[rng.random(len(values)) < 0.3] = -np.inf, np.inf
    is_equal = rng.random(len(values)) < equalities
    return np.where(is_equal, values, lower), np.where(is_equal, values, upper)


def any_problem(rng):
    """Feasible. Dense, sparse or diagonal; with or without rows, bounds and equalities."""
    size = int(rng.choice([rng.integers(1, 12), rng.integers(12, 90)]))
    rows, density = int(rng.choice([0, 1, size // 2, 3 * size])), rng.choice([1, 0.1, 0.02])
    root = rng.normal(size=(size, size)) * (rng.random((size, size)) < rng.choice([density, 0]))
    a = rng.normal(size=(rows, size)) * (rng.random((rows, size)) < density)
    p = root @ root.T + np.diag(rng.uniform(0.1, 2, size))
    return {"P": p, "A": a} | any_vectors(a, rng)


def any_vectors(a, rng):
    inside, equalities = rng.normal(size=a.shape[1]), rng.choice([0, 0, 0.1, 0.5])
    limits = *limits_around(a @ inside, rng, equalities), *limits_around(inside, rng, equalities)
    return {"q": 10 * rng.normal(size=len(inside))} | dict(
        zip(("l", "u", "lb", "ub"), limits, strict=True)
    )


def assert_optimal(problem, result, tolerance=1e-9):
    x, p, q = result.x, problem["P"], problem["q"]
    a = problem.get("A", np.empty((0, len(x))))
    assert result.status == "solved"
    assert problems.violation(problem, x) < tolerance
    assert result.primal_residual == pytest.approx(problems.violation(problem, x), abs=tolerance)
    scale = max(1, *(abs(each).max(initial=0) for each in (q, p @ x, result.y, result.z)))
    residual = abs(p @ x + q + a.T @ result.y + result.z).max()
    assert max(residual, result.dual_residual) < tolerance * scale
    for multipliers, values, end in ((result.y, a @ x, ""), (result.z, x, "b")):
        for side, is_at in (("l", multipliers < 0), ("u", multipliers > 0)):
            limits = problem.get(side + end, np.full(len(values), np.inf))
            assert abs(values - limits)[is_at].max(initial=0) < tolerance
    assert result.objective == pytest.approx(x @ p @ x / 2 + q @ x, abs=tolerance * scale)


@pytest.mark.parametrize("seed", range(10))
def test_any_problem_is_solved_as_by_daqp(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        problem = any_problem(rng)
        result = qp.solve(**problem)
        assert_optimal(problem, result)
        x, _, flag, _ = daqp.solve(*daqp_form(problem), primal_tol=1e-10)
        if flag == 1:  # it gives up on some dependent equalities
            np.testing.assert_allclose(result.x, x, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_after_any_updates_a_solver_finds_what_a_new_one_does(seed):
    """Limits appear, vanish, meet and part, and some steps have no solution."""
    rng = np.random.default_rng(seed)
    for _ in range(6):
        problem = any_problem(rng)
        solver = qp.Solver(**problem)
        for _ in range(20):
            fresh = any_vectors(problem["A"], rng)
            names = [list(fresh), ["q"], ["lb", "ub"], ["l"], []][rng.integers(5)]
            changes = {name: fresh[name] for name in names}
            solver.update(**changes)
            problem |= changes
            warm, cold = solver.solve(), qp.solve(**problem)
            assert warm.status == cold.status
            if cold.status != "infeasible":
                assert_optimal(problem, warm)
                np.testing.assert_allclose(warm.x, cold.x, atol=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_it_is_infeasible_just_where_a_linear_program_is(seed):
    rng, statuses = np.random.default_rng(seed), set()
    for _ in range(30):
        size = rng.integers(2, 12)
        a, upper = rng.normal(size=(2 * size, size)), rng.normal(size=2 * size)
        status = qp.solve(np.eye(size), np.ones(size), A=a, u=upper, lb=-5, ub=5).status
        is_feasible = linprog(np.zeros(size), a, upper, bounds=(-5, 5)).success
        assert status == ("solved" if is_feasible else "infeasible")
        statuses.add(status)
    assert len(statuses) == 2


def test_a_long_loop_stays_accurate_and_takes_few_steps():
    rng = np.random.default_rng(0)
    problem = problems.with_rows(rng, 30) | {"lb": np.full(30, -3.0)}
    solver, steps = qp.Solver(**problem), []
    for _ in range(5000):
        problem["q"] = problem["q"] * 0.999 + rng.normal(size=30)
        solver.update(q=problem["q"])
        steps.append((result := solver.solve()).iterations)
    assert_optimal(problem, result, 1e-11)
    assert 0 < np.mean(steps) < steps[0] / 10
    assert solver.solve().iterations == 0


def test_the_published_problems_are_solved(shared):
    sets = problems.published(shared / "qp").values()
    assert sum(map(len, sets)) == 80
    for members in sets:
        for problem in members.values():
            assert_optimal(problem, qp.solve(**problem))


@pytest.mark.parametrize("ridge", [1e-4, 1e-8, 1e-11])
def test_a_nearly_singular_problem_meets_its_limits(ridge):
    rng = np.random.default_rng(0)
    for _ in range(20):
        labels = rng.choice([-1.0, 1.0], 40)
        points = (rng.normal(size=(40, 3)) + labels[:, None] / 2) * labels[:, None]
        problem = {"P": points @ points.T + ridge * np.eye(40), "q": -np.ones(40)}
        problem |= {"lb": np.zeros(40), "ub": np.ones(40)}
        for each in (problem, problem | {"A": labels[None], "l": np.zeros(1), "u": np.zeros(1)}):
            assert_optimal(each, qp.solve(**each), 1e-8)


def test_an_iteration_limit_stops_a_solve_and_the_next_goes_on():
    problem = problems.with_rows(np.random.default_rng(0), 20)
    solver = qp.Solver(**problem, max_iterations=5)
    results = [solver.solve() for _ in range(20)]
    assert results[0].status == "iteration_limit"
    assert results[0].primal_residual == pytest.approx(problems.violation(problem, results[0].x))
    assert 5 <= results[0].iterations < qp.solve(**problem).iterations / 2
    assert_optimal(problem, results[-1])


def test_a_tolerance_saves_steps():
    problem = problems.with_rows(np.random.default_rng(0), 20)
    loose = qp.solve(**problem, tolerance=2)
    assert loose.status == "solved"
    assert 0 < problems.violation(problem, loose.x) <= 2
    assert loose.iterations < qp.solve(**problem).iterations


EYE, ONES = np.eye(2), np.ones(2)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"P": -EYE}, "not_convex"),
        ({"P": 0 * EYE, "lb": 0, "ub": 1}, "not_convex"),
        ({"P": np.ones((2, 2))}, "not_convex"),
        ({"P": [[1, 2], [2, 1]], "lb": -1, "ub": 1}, "not_convex"),
        ({"lb": 1, "ub": 0}, "infeasible"),
        ({"lb": np.inf}, "infeasible"),
        ({"ub": -np.inf}, "infeasible"),
        ({"A": [[0, 0]], "l": 1}, "infeasible"),
        ({"A": [[1, 1], [2, 2]], "l": [1, 3], "u": [1, 3]}, "infeasible"),
        ({"A": [[1, 1], [2, 2]], "l": [1, 2], "u": [1, 2]}, "solved"),
        ({"A": np.empty((0, 2)), "l": [], "u": []}, "solved"),
        ({"lb": -1e30, "ub": 1e30}, "solved"),
        ({"P": 1e-300 * EYE, "q": 1e300 * ONES}, "inaccurate"),
    ],
)
def test_each_outcome_has_its_status(changes, status):
    problem = {"P": EYE, "q": ONES} | changes
    solver = qp.Solver(**problem)
    assert qp.solve(**problem).status == solver.solve().status == solver.solve().status == status


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"P": np.ones((2, 3))}, "P must be a square"),
        ({"P": [[2, 1], [0, 2]]}, "both of its triangles"),
        ({"P": np.nan * EYE}, "finite"),
        ({"P": 1j * EYE}, "real numbers"),
        ({"P": "identity"}, "real numbers"),
        ({"q": [1, np.inf]}, "q must be finite"),
        ({"q": np.ones(3)}, "q must have 2 entries"),
        ({"A": np.ones((1, 3)), "l": 0}, "A must have a column"),
        ({"A": [[np.inf, 0]], "l": 0}, "finite"),
        ({"A": EYE}, "come with l or u"),
        ({"u": ONES}, "u must come with A"),
        ({"lb": [0, np.nan]}, "lb must not hold NaN"),
        ({"ub": EYE}, "ub must have 2 entries"),
        ({"tolerance": -1}, "tolerance"),
        ({"max_iterations": -1}, "max_iterations"),
    ],
)
def test_a_bad_problem_gets_its_cause(changes, cause):
    for call in (qp.solve, qp.Solver):
        with pytest.raises(ValueError, match=cause):
            call(**{"P": EYE, "q": ONES} | changes)


def test_wrong_calls_are_type_errors():
    solver = qp.Solver(EYE, ONES)
    for call in (
        lambda: qp.solve(EYE),
        lambda: qp.solve(EYE, ONES, G=EYE),
        lambda: qp.solve(EYE, ONES, q=ONES),
        lambda: qp.solve(EYE, ONES, max_iterations=1.5),
        lambda: solver.update(ONES),
        lambda: solver.update(P=EYE),
        lambda: solver.solve(ONES),
        lambda: qp.Solver.solve(3),
        lambda: qp.Solver.__new__(qp.Solver).solve(),
    ):
        with pytest.raises(TypeError):
            call()


def test_a_refused_update_changes_nothing():
    solver = qp.Solver(EYE, ONES, lb=-5)
    with pytest.raises(ValueError, match="NaN"):
        solver.update(q=3 * ONES, lb=0, ub=np.nan)
    assert solver.solve().x.tolist() == [-1, -1]


def test_any_layout_is_read_copied_and_left_unchanged():
    problem = problems.with_rows(np.random.default_rng(0), 9)
    given = {
        "P": sparse.csc_matrix(problem["P"]),
        "q": problem["q"][:, None].astype(">f8"),
        "A": np.asfortranarray(problem["A"]),
        "l": problem["l"].repeat(2)[::2],
    }
    expected, solver = qp.solve(**problem), qp.Solver(**given)
    np.testing.assert_array_equal(given["A"], problem["A"])
    given["A"][:] = given["l"][:] = 0
    np.testing.assert_array_equal(solver.solve().x, expected.x)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(expected)).x, expected.x)


def test_the_bits_depend_on_no_instruction_set_thread_or_earlier_problem():
    rng = np.random.default_rng(0)
    some = [any_problem(rng) for _ in range(60)]
    first = [qp.Solver(**each).solve().x.tobytes() for each in some]
    for kernels in _core.instruction_sets():
        with ThreadPoolExecutor(3) as pool:
            again = pool.map(lambda each, name=kernels: qp.solve(**each, kernels=name), some)
        assert [each.x.tobytes() for each in again] == first


@pytest.mark.parametrize("documented", [qp.solve, qp.Solver])
def test_the_examples_run(documented):
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "qp", None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert failed == 0 < tried
