"""`samelight.qp` against DAQP and qpmad, each called in its own fastest way."""

from statistics import geometric_mean

import daqp
import numpy as np
import pyqpmad

from benchmarks import problems
from benchmarks.data import SHARED
from benchmarks.measure import duration, fastest, table, times
from samelight import qp

SIZES = 10, 20, 50, 100, 200, 500
STEPS = 30
DRIFTS = 0.01, 0.1  # of the spread of q, in each step
EQUALITY = 5  # DAQP's code for one
DAQP_INFINITY = 1e30
SAME = 1e-4  # a peer that misses the objective or a limit by more has not solved the problem


def ours(problem):
    p, q, a, l, u, lb, ub = map(problem.get, ("P", "q", "A", "l", "u", "lb", "ub"))  # noqa: E741
    return lambda: qp.solve(p, q, A=a, l=l, u=u, lb=lb, ub=ub).x


def daqp_form(problem):
    """Its bounds come before its rows, and are left out if there are none."""
    size, rows = len(problem["q"]), problem.get("A", np.empty((0, len(problem["q"]))))
    counts = {"b": size if "lb" in problem else 0, "": len(rows)}
    lower, upper = (
        np.concatenate(
            [problem.get(side + end, np.full(n, sign * np.inf)) for end, n in counts.items()]
        ).clip(-DAQP_INFINITY, DAQP_INFINITY)
        for side, sign in (("l", -1), ("u", 1))
    )
    return problem["P"], problem["q"], rows, upper, lower, np.intc(EQUALITY) * (lower == upper)


def by_daqp(problem):
    p, q, a, upper, lower, kinds = daqp_form(problem)
    return lambda: daqp.solve(p, q, a, upper, lower, kinds)[0]


def by_qpmad(problem):
    """It keeps its memory between calls. It writes over P, which so has to be copied."""
    p, q, a, lb, ub = map(problem.get, ("P", "q", "A", "lb", "ub"))
    a, p = a if a is None else np.asfortranarray(a), np.asfortranarray(p)
    lower, upper = (
        None if a is None else problem.get(side, np.full(len(a), sign * np.inf))
        for side, sign in (("l", -1), ("u", 1))
    )
    solver, x = pyqpmad.Solver(), np.empty(len(q))

    def call():
        solver.solve(x, p.copy("F"), q, lb, ub, a, lower, upper)
        return x

    return call


def objective(problem, x):
    return x @ problem["P"] @ x / 2 + problem["q"] @ x


def race(problem):
    """samelight's time, and that of the faster peer among those that solve the problem."""
    calls = {"samelight": ours(problem)}
    least = objective(problem, calls["samelight"]())
    for name, call in (("DAQP", by_daqp(problem)), ("qpmad", by_qpmad(problem))):
        try:
            x = call()
        except RuntimeError:
            continue
        excess = abs(objective(problem, x) - least) / max(1, abs(least))
        if max(excess, problems.violation(problem, x)) < SAME:
            calls[name] = call
    best = fastest(calls)
    return best.pop("samelight"), min(best.values(), default=np.nan)


def cold_sets():
    rng = np.random.default_rng(1)
    sets = {
        name: {f"n = {size}, {k}": make(rng, size) for size in SIZES for k in "abc"}
        for name, make in (
            ("random, 2n dense rows", problems.with_rows),
            ("random, bounds only", problems.with_bounds),
        )
    }
    return (problems.published(SHARED / "qp") if (SHARED / "qp").is_dir() else {}) | sets


def cold():
    rows = []
    for name, members in cold_sets().items():
        found = {label: race(problem) for label, problem in members.items()}
        ratios = {label: theirs / own for label, (own, theirs) in found.items() if theirs > 0}
        worst, spans = min(ratios, key=ratios.get), sorted(own for own, _ in found.values())
        gap = max(0.0, *(problems.violation(each, qp.solve(**each).x) for each in members.values()))
        rows.append(
            [
                name,
                len(ratios),
                times(geometric_mean(ratios.values()), 1),
                f"{times(ratios[worst], 1)} ({worst})",
                f"{duration(spans[0])} to {duration(spans[-1])}",
                f"{gap:.0e}",
            ]
        )
    return table(
        ["From cold", "Problems", "Geometric mean", "Worst", "samelight", "Largest violation"], rows
    )


def warm_race(steps):
    """Each is set up before the clock starts, and goes through the steps and back again."""
    steps = [*steps[1:], *steps[-2::-1]]
    moves_u = not np.array_equal(steps[0].get("u"), steps[1].get("u"))
    solver, model = qp.Solver(**steps[-1]), daqp.Model()
    model.setup(*daqp_form(steps[-1]))
    ours = [(each["q"], each["u"] if moves_u else None) for each in steps]
    theirs = [(each["q"], daqp_form(each)[3] if moves_u else None) for each in steps]

    def by_samelight():
        for q, u in ours:
            solver.update(q=q, u=u)
            x = solver.solve().x
        return x

    def by_warm_daqp():
        for q, u in theirs:
            model.update(f=q, bupper=u)
            x = model.solve()[0]
        return x

    np.testing.assert_allclose(by_samelight(), by_warm_daqp(), atol=1e-4)
    best = fastest({"ours": by_samelight, "theirs": by_warm_daqp})
    return f"{times(best['theirs'], best['ours'])} ({duration(best['ours'] / len(steps))})"


def warm():
    rng, rows = np.random.default_rng(2), []
    for size in SIZES[:-1]:
        row = [f"n = {size}"]
        for make in (problems.with_rows, problems.with_bounds):
            for drift in DRIFTS:
                first = make(rng, size)
                walk = rng.normal(0, drift * first["q"].std(), (STEPS, size)).cumsum(axis=0)
                row.append(warm_race([first | {"q": first["q"] + step} for step in walk]))
        rows.append(row)
    header = [f"{kind}, {drift:.0%}" for kind in ("Dense rows", "Bounds") for drift in DRIFTS]
    text = table(["A drifting q", *header], rows)
    if not (SHARED / "qp").is_dir():
        return text
    published = problems.published(SHARED / "qp")
    robots = [
        [name, warm_race(list(each.values()))] for name, each in published.items() if "mpc" in name
    ]
    return f"{text}\n\n{table(['Robot control', 'Warm'], robots)}"
