"""How much of each reference's look each photo takes."""

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Flags, Floats, Indices
from samelight.linking.links import Links

_HELD = 1e7
_WEAK_TIE, _STRONG_TIE = 0.04, 0.2


def harmonic_shares(
    pairs: Indices, weights: Floats, groups: Indices, references: Flags, leak: float = 0
) -> Floats:
    """(photos, references): 1 at a reference, 0 at the others, and smooth in between.

    With a leak, the shares also fade with every step from a reference.
    """
    is_held = references | ~np.isin(groups, groups[references])
    own = np.arange(len(groups))[:, None] == np.flatnonzero(references)
    anchors = np.where(is_held, _HELD, leak * degrees(pairs, weights, len(groups)))
    shares = _core.solve_laplacian(pairs, weights, anchors, np.where(own, _HELD, 0))
    return np.where(is_held[:, None], own, shares)


def edit_shares(
    links: Links, weights: Floats, groups: Indices, edited: Flags, pinned: Flags, reach: float
) -> Floats:
    """(photos, edits). An edit passes any number of strong ties, and fades at the weakest.

    Above a reach of 0.5 weak ties matter less and less. Below, every step costs, as in the paper.
    """
    references = edited | pinned
    leak = max(0, 1 - 2 * reach) ** 4
    shares = harmonic_shares(links.pairs, weights, groups, references, leak)[:, edited[references]]
    graph = _core.Neighbours(len(groups), links.pairs, _ties(links, len(groups)))
    weakest = np.stack([graph.widest_paths(int(index)) for index in np.flatnonzero(edited)], axis=1)
    passed = np.interp(weakest, [_WEAK_TIE, _STRONG_TIE], [0, 1])
    return shares * (passed + (1 - passed) * max(0, 2 * reach - 1))


def _ties(links: Links, count: int) -> Floats:
    """A link's overlap, plus what its photos share through common neighbours.

    That counts for nothing if both photos have far stronger links. A poster of one scene within
    another links to all of that scene's photos, and is no stronger a tie for it.
    """
    strongest = np.zeros(count)
    np.maximum.at(strongest, links.pairs, links.weights[:, None])
    standing = np.interp(links.weights / strongest[links.pairs].min(axis=1), [0.17, 0.4], [0, 1])
    shared = _core.Neighbours(count, links.pairs, links.weights).shared_by(links.pairs)
    return np.asarray(links.weights + standing * shared)
