"""Finds false links: those that the rest of the graph contradicts."""

import numpy as np

from samelight import _core
from samelight._types import Flags, Floats
from samelight.consistency.backends import Backend
from samelight.consistency.energy import Energy, LinkTerms
from samelight.consistency.model import Model

ROUNDS = 4


def credible_links(terms: LinkTerms, authority: Floats, model: Model, backend: Backend) -> Flags:
    """Reweights links by how well they fit, and drops those that stay far out.

    All start with the same weight: by their overlap, the regulariser's pull on a weak link would
    look like error. A link on no cycle cannot be judged this way, and stays.
    """
    base = authority[terms.pairs].min(axis=1)
    trust, errors = np.ones(len(base)), None
    for round_number in range(ROUNDS):
        stiffness = authority * (3 if round_number == 0 else 1)
        energy = Energy(
            terms, base * trust, stiffness[:, None, None] * model.regulariser, model, backend
        )
        errors = terms.squared_errors(energy.minimise(energy.identity(), errors=errors))
        residuals = np.sqrt(errors.mean(axis=0))
        trust = 1 / (1 + (residuals / max(2 * np.median(residuals), 0.02)) ** 2)
    credible: Flags = residuals <= max(5 * np.median(residuals), 0.05)
    best_first = np.argsort(residuals, kind="stable")
    credible[best_first] |= _core.spanning_edges(len(authority), terms.pairs[best_first])
    return credible
