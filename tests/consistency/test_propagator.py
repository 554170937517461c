import weakref

import numpy as np

from benchmarks.problems import simulated_links
from samelight.consistency.backends import backend_named
from samelight.consistency.model import model_for
from samelight.consistency.propagation import Propagator
from samelight.consistency.solver import Problem, make_solver
from samelight.edits.edit import Edit
from samelight.workers import Workers


def test_a_propagator_remembers_its_last_answer_and_is_freed_at_once():
    links, palettes, _ = simulated_links(np.random.default_rng(0), np.array([(0, 1), (1, 2)]))
    problem = Problem(
        links=links,
        palettes=palettes,
        is_gray=np.zeros(3, bool),
        brackets=np.zeros(3),
        model=model_for("default"),
        backend=backend_named("goldfarb-idnani"),
        workers=Workers(),
    )
    propagator, looks = Propagator(make_solver(problem)), {0: Edit(exposure=1).look()}
    first, again, weaker = (
        propagator.solve(frozenset(), looks, strength, 0.5).stages[1] for strength in (1, 1, 0.5)
    )
    assert again is first
    assert not np.array_equal(weaker, first)
    alive = weakref.ref(propagator)
    del propagator
    assert alive() is None
