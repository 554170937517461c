"""Which links are used at all."""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import unique_pairs
from samelight._types import Flags, Indices
from samelight.consistency.backends import BackendFactory
from samelight.consistency.energy import Energy
from samelight.consistency.evidence import Evidence
from samelight.consistency.prior import PriorOptions, Sliders, photo_weights, prior_forms
from samelight.consistency.weights import inlier_weights


@dataclass(frozen=True, kw_only=True)
class VettingOptions:
    # A link is in the same light if what no curve explains stays under this many stops.
    # Lower drops sun-and-shade pairs; higher lets night pass for underexposure.
    max_uneven_stops: float = 0.9
    # Times that, for a link between photos that others join. They are levelled anyway, and the few
    # links that happened to pass should not decide how.
    within_group: float = 2
    rounds: int = 3  # of reweighting, by which a false link has lost its pull
    first_stiffness: float = 3  # on the prior, while false links still have their full weight
    least_outlier_scale: float = 0.02  # tones: the residual of a true link between real photos
    # A link is false if its residual exceeds both this many medians and this many tones.
    max_medians: float = 5
    max_residual: float = 0.05


def in_the_same_light(
    evidence: Evidence, chosen: Indices, is_vouched: Flags, options: VettingOptions
) -> Flags:
    """A camera changes a whole picture alike; night, or a lamp, changes each part differently.

    The larger the difference in exposure, the more even it must be to be put down to the camera.
    The frames of a bracket differ on purpose. The user's word for a link overrules both.
    """
    lights, pairs = evidence.lights(chosen), evidence.links.pairs[chosen]
    uneven = lights["unevenness"] * np.maximum(lights["stops"], 1)
    is_unbracketed = np.equal(*evidence.photos.brackets[pairs.T])
    is_even = is_vouched | is_unbracketed & (uneven < options.max_uneven_stops)
    groups = _core.connected_parts(len(evidence.photos), pairs[is_even])
    is_usable = is_vouched | (uneven < options.within_group * options.max_uneven_stops)
    return np.asarray(np.equal(*groups[pairs.T]) & is_usable)


def uncontradicted(
    evidence: Evidence, inferred: Indices, same: Indices, other_light: Indices
) -> Flags:
    """An inferred link does not join what shared texture, or a bracket, shows to differ."""
    pairs, count = evidence.links.pairs, len(evidence.photos)
    groups = _core.connected_parts(count, pairs[same])
    apart = unique_pairs(groups[pairs[other_light]])
    is_allowed = np.equal(*evidence.photos.brackets[pairs[inferred].T])
    # Nor by way of a third photo.
    joined = _core.connected_parts(count, unique_pairs(groups[pairs[inferred[is_allowed]]]))
    conflicts = apart[np.equal(*joined[apart.T])]
    sizes = np.bincount(groups)
    odd_ones = np.where(np.less(*sizes[conflicts.T]), *conflicts.T)
    return np.asarray(is_allowed & ~np.isin(groups[pairs[inferred]], odd_ones).any(axis=1))


def credible_links(
    evidence: Evidence,
    chosen: Indices,
    options: VettingOptions,
    prior: PriorOptions,
    backend_for: BackendFactory,
) -> Flags:
    """Drops the links that the rest of the graph contradicts, such as between look-alike walls.

    All start with the same weight: by their overlap, the prior's pull on a weak link would look
    like error. A link on no cycle cannot be judged this way, and stays.
    """
    if _core.spanning_edges(len(evidence.photos), evidence.links.pairs[chosen]).all():
        return np.ones(len(chosen), bool)
    terms, of_photos = evidence.terms(chosen), photo_weights(evidence.photos, prior)
    backend = backend_for(len(of_photos), terms.pairs)
    weights = start = of_photos[terms.pairs].min(axis=1)
    priors = of_photos[:, None, None] * prior_forms(np.ones(len(of_photos)), prior, Sliders())
    errors = None
    for stiffness in [options.first_stiffness] + [1] * (options.rounds - 1):
        energy = Energy(terms, weights, stiffness * priors, prior, backend, evidence.workers)
        curves = energy.minimise(errors=errors)
        del energy  # or its factors would stay while the next are made
        errors = terms.squared_errors(curves)
        weights = start * inlier_weights(errors, options.least_outlier_scale)
        residuals = np.sqrt(errors.mean(axis=0))
    limit = max(options.max_medians * np.median(residuals), options.max_residual)
    credible: Flags = residuals <= limit
    best_first = np.argsort(residuals, kind="stable")
    credible[best_first] |= _core.spanning_edges(len(of_photos), terms.pairs[best_first])
    return credible
