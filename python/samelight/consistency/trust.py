"""How far each link is believed."""

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Flags, Floats, Indices
from samelight.consistency.backends import Backend
from samelight.consistency.energy import Energy
from samelight.consistency.link_fits import LinkTerms, Records
from samelight.consistency.model import Model

_TYPICAL_OVERLAP = 0.3
_TYPICAL_MISFIT = 0.03
_BIAS = 0.02  # the error of a link that its misfit does not show
_EXACT_MISFIT = 3 / 255
_REJECTION_ROUNDS = 3


def in_the_same_light(lights: Records) -> Flags:
    """A camera changes a whole picture alike; night, or a lamp, changes each part differently.

    The larger the difference in exposure, the more even it must be to be put down to the camera.
    """
    return np.asarray(lights["unevenness"] * np.maximum(lights["stops"], 1) < 0.9)


def importance(overlaps: Floats, misfits: Floats) -> Floats:
    """Twice the overlap is twice the evidence only in an exact link, whose error is noise."""
    return _TYPICAL_OVERLAP * (overlaps / _TYPICAL_OVERLAP) ** ((1 + 2 * exactness(misfits)) / 3)


def precision(misfits: Floats) -> Floats:
    """The inverse variance of a link's samples about its curves, as 1 for a typical one."""
    bias = _BIAS * (1 - exactness(misfits) / 2)
    return (_TYPICAL_MISFIT**2 + _BIAS**2) / (misfits**2 + bias**2)


def exactness(misfits: Floats) -> Floats:
    """1 where curves explain a link down to the noise, as when only the camera changed; else 0."""
    return 1 / (1 + (misfits / _EXACT_MISFIT) ** 4)


def exact_share(pairs: Indices, weights: Floats, misfits: Floats, count: int) -> Floats:
    """How far each photo rests on exact links. Half of its weight counts as wholly."""
    exact = degrees(pairs, weights * exactness(misfits), count)
    return np.minimum(1, 2 * exact / (degrees(pairs, weights, count) + 1e-12))


def agreement(errors: Floats, least_scale: float) -> Floats:
    """Cauchy weights on the links' squared errors in a solution."""
    residuals = np.sqrt(errors.mean(axis=0))
    scale = max(2 * np.median(residuals), least_scale)
    return np.asarray(1 / (1 + (residuals / scale) ** 2))


def credible_links(terms: LinkTerms, authority: Floats, model: Model, backend: Backend) -> Flags:
    """Drops the links that the rest of the graph contradicts, such as between look-alike walls.

    All start with the same weight: by their overlap, the regulariser's pull on a weak link would
    look like error. A link on no cycle cannot be judged this way, and stays.
    """
    weights = base = authority[terms.pairs].min(axis=1)
    regularisers = authority[:, None, None] * model.regularisers(np.ones(len(authority)))
    errors = None
    for round_number in range(_REJECTION_ROUNDS):
        energy = Energy(terms, weights, regularisers * (1 if round_number else 3), model, backend)
        errors = terms.squared_errors(energy.minimise(energy.identity(), errors=errors))
        weights = base * agreement(errors, 0.02)
        residuals = np.sqrt(errors.mean(axis=0))
    credible: Flags = residuals <= max(5 * np.median(residuals), 0.05)
    best_first = np.argsort(residuals, kind="stable")
    credible[best_first] |= _core.spanning_edges(len(authority), terms.pairs[best_first])
    return credible
