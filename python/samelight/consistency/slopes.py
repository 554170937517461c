"""Each photo's own slope of light, as from a graduated filter or a lamp to one side.

Where tones change along an overlap too, curves would bend to imitate it.
"""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Floats, Indices
from samelight.consistency.backends import BACKENDS
from samelight.consistency.within_links import WithinLinks


@dataclass(frozen=True, kw_only=True)
class SlopeOptions:
    """Slopes are in natural logarithms of tones, along a diagonal's length."""

    # The least spread among photos, and the first. Each round takes that of the slopes found, so
    # that an album without any gets none from its noise.
    spreads: tuple[float, float] = (0.003, 0.3)
    steepest: float = 1.3  # over four stops, as a reference may slope the other way
    references: frozenset[int] = frozenset()  # they keep their slope, and the others take it on
    rounds: int = 3
    samples: int = 128  # of each link


def fit_slopes(
    pairs: Indices,
    links: WithinLinks,
    points: Floats,
    known: Floats,
    count: int,
    options: SlopeOptions,
) -> Floats:
    """(photos, 2): the gradient of each photo's gain, on top of the gains `known` at `points`."""
    slopes, spread = np.zeros((count, 2)), options.spreads[1]
    backend, most = BACKENDS["goldfarb-idnani"](count, pairs), np.full((count, 2), options.steepest)
    most[list(options.references)] = 0
    for _ in range(options.rounds):
        fit = links.linearised(known + np.einsum("lsek,lek->lse", points, slopes[pairs]), points)
        prior = np.eye(2) / spread**2
        blocks = fit.hessians.reshape(-1, 2, 2, 2, 2).swapaxes(2, 3)
        diagonal = prior + sum_at(pairs, blocks[:, [0, 1], [0, 1]], count)
        gradient = slopes @ prior + sum_at(pairs, fit.gradients.reshape(-1, 2, 2), count)
        slopes += backend(diagonal, blocks[:, 0, 1]).solve(-gradient, -most - slopes, most - slopes)
        spread = np.clip(np.sqrt(np.mean(slopes[np.unique(pairs)] ** 2)), *options.spreads)
    return slopes
