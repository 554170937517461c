"""How much of each reference's look each photo takes."""

import numpy as np

from samelight import _core
from samelight._types import Flags, Floats, Indices

_HELD = 1e7


def harmonic_shares(pairs: Indices, weights: Floats, groups: Indices, references: Flags) -> Floats:
    """(photos, references): 1 at a reference, 0 at the others, and smooth in between."""
    is_held = references | ~np.isin(groups, groups[references])
    own = np.arange(len(groups))[:, None] == np.flatnonzero(references)
    shares = _core.solve_laplacian(
        pairs, weights, np.where(is_held, _HELD, 0), np.where(own, _HELD, 0)
    )
    return np.where(is_held[:, None], own, shares)
