"""How much of each reference's look, and of each edit, every photo takes.

A reference needs the quadratic program, since the other photos must meet it. An edit does not:
photos that agree still agree after the same edit, so it is composed with their corrections.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees, is_among, unique_pairs
from samelight._types import Flags, Floats, Indices
from samelight.consistency.network import Network

_HELD = 1e7  # an anchor beside which any photo's links weigh nothing


@dataclass(frozen=True, kw_only=True)
class PropagationOptions:
    """A tie is a link's overlap, plus what its photos share through common neighbours."""

    # An edit stops at a tie under the first, such as one small object, and passes the second.
    ties: tuple[float, float] = (0.04, 0.2)
    # Common neighbours start to count, and count fully, where a link has these shares of the
    # overlap of its photos' best. A poster of one scene within another links to all of that scene's
    # photos, and is no stronger a tie for it.
    relative_overlaps: tuple[float, float] = (0.17, 0.4)
    leak_exponent: float = 4  # spreads the change from local to global evenly over the slider

    def leak(self, reach: float) -> float:
        """How fast an edit fades with each step from its photo. Not at all from a reach of 0.5."""
        return float(max(0, 1 - 2 * reach) ** self.leak_exponent)


@dataclass(frozen=True, eq=False)
class Routes:
    """The ways that an edit can take: the links that are used, and those made by hand."""

    pairs: Indices
    weights: Floats
    ties: Floats
    groups: Indices

    @classmethod
    def of(cls, network: Network, joins: Indices, options: PropagationOptions) -> "Routes":
        """A join is a full tie, and weighs as much as the best link."""
        joins = unique_pairs(joins)
        others = ~is_among(network.pairs, joins)
        pairs, weights = np.concatenate([network.pairs[others], joins]), network.weights
        return cls(
            pairs,
            np.append(weights[others], np.full(len(joins), weights.max() if len(weights) else 1)),
            np.append(_ties(network, options)[others], np.full(len(joins), options.ties[1])),
            _core.connected_parts(len(network.groups), pairs),
        )


def harmonic_shares(network: Network | Routes, references: Flags, leak: float = 0) -> Floats:
    """(photos, references): 1 at a reference, 0 at the others, and smooth in between.

    With a leak, the shares also fade with every step from a reference.
    """
    if not references.any():
        return np.zeros((len(references), 0))
    pairs, weights, groups = network.pairs, network.weights, network.groups
    is_held = references | ~np.isin(groups, groups[references])
    own = np.arange(len(groups))[:, None] == np.flatnonzero(references)
    anchors = np.where(is_held, _HELD, leak * degrees(pairs, weights, len(groups)))
    shares = _core.solve_laplacian(pairs, weights, anchors, np.where(own, _HELD, 0))
    return np.where(is_held[:, None], own, shares)


def edit_shares(
    routes: Routes,
    edited: Flags,
    pinned: Flags,
    reach: float,
    options: PropagationOptions,
) -> Floats:
    """(photos, edits). An edit passes any number of strong ties, and fades at the weakest.

    Above a reach of 0.5 weak ties matter less and less. Below, every step costs, as in the paper.
    """
    references, count = edited | pinned, len(edited)
    shares = harmonic_shares(routes, references, options.leak(reach))[:, edited[references]]
    graph = _core.Neighbours(count, routes.pairs, routes.ties)
    weakest = np.stack([graph.widest_paths(int(index)) for index in np.flatnonzero(edited)], axis=1)
    passed = np.interp(weakest, options.ties, [0, 1])
    return shares * (passed + (1 - passed) * max(0, 2 * reach - 1))


def album_shares(routes: Routes, edited: Flags) -> Floats:
    """(photos, edits) that add up to 1. A group with none of the edits takes their mean."""
    shares = harmonic_shares(routes, edited)
    return np.asarray(shares + (1 - shares.sum(axis=1, keepdims=True)) / edited.sum())


def _ties(network: Network, options: PropagationOptions) -> Floats:
    """A shared backdrop or palette says that photos are of one shoot, so it is a full tie."""
    ties, is_seen = np.full(len(network.pairs), options.ties[1]), ~network.is_inferred
    pairs, overlaps, count = network.pairs[is_seen], network.overlaps[is_seen], len(network.photos)
    best = np.zeros(count)
    np.maximum.at(best, pairs, overlaps[:, None])
    counts = np.interp(overlaps / best[pairs].min(axis=1), options.relative_overlaps, [0, 1])
    ties[is_seen] = overlaps + counts * _core.Neighbours(count, pairs, overlaps).shared_by(pairs)
    return ties
