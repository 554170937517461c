"""The steps from evidence to corrections, as functions in the order in which they run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Flags, Floats, Indices
from samelight.color import splines
from samelight.color.stages import Curves, Saturation
from samelight.consistency import weights
from samelight.consistency.backends import BACKENDS
from samelight.consistency.drift import remove_drift
from samelight.consistency.energy import Energy
from samelight.consistency.evidence import AlbumPhotos, Evidence
from samelight.consistency.mean_look import restore_mean_look
from samelight.consistency.network import Network
from samelight.consistency.presets import SolveOptions
from samelight.consistency.prior import Sliders, photo_weights, prior_forms, white_presence
from samelight.consistency.propagation import harmonic_shares
from samelight.consistency.protection import protect
from samelight.consistency.saturation import solve_saturations
from samelight.consistency.sequence import keep_slow_changes
from samelight.consistency.solution import AlbumStage
from samelight.consistency.vetting import credible_links, in_the_same_light

_LEAST_SLOPE = 0.2  # after finishing, so that a curve can still be inverted
_PIXELS_FOR_CHANGE = 256


@dataclass(frozen=True, eq=False)
class Automatic:
    """The solution without references, and what it takes to solve again with some."""

    network: Network
    curves: Floats
    energy: Energy
    errors: Floats | None  # of the links, squared


def vet(evidence: Evidence, chosen: Indices, options: SolveOptions) -> tuple[Indices, Indices]:
    """The links to use, and those between photos whose difference is to be kept."""
    if not options.vetting:
        return chosen, chosen[:0]
    is_same = in_the_same_light(evidence, chosen, options.vetting)
    same, backend = chosen[is_same], BACKENDS[options.backend]
    is_credible = credible_links(evidence, same, options.vetting, options.prior, backend)
    return same[is_credible], chosen[~is_same]


def weigh(
    evidence: Evidence, used: Indices, other_light: Indices, options: SolveOptions
) -> Network:
    """Weighs the links, and solves for saturation, since the curves are fitted after it."""
    photos, terms, rules = evidence.photos, evidence.terms(used), options.weights
    pairs, count, stiffness = terms.pairs, len(photos), photo_weights(photos, options.prior)
    importance, saturations = evidence.links.weights[used], np.ones(count)
    if rules:
        exact = weights.exactness(terms.misfit, rules)
        importance = weights.overlap_weights(importance, exact, rules)
    importance = importance * stiffness[pairs].min(axis=1)
    if options.prior.grows_with_degree:
        stiffness = np.maximum(stiffness, degrees(pairs, importance, count))
    if rules and options.saturation:
        first = importance * weights.precisions(terms.misfit, rules)
        shares = weights.exact_shares(pairs, first, exact, count)
        saturations = solve_saturations(
            evidence, used, first, stiffness, shares, options.saturation
        )
        terms = evidence.terms(used, saturations)
    return Network(
        used=used,
        terms=terms,
        lights=evidence.lights(used) if options.protection else {},
        weights=importance * (weights.precisions(terms.misfit, rules) if rules else 1),
        exactness=weights.exactness(terms.misfit, rules) if rules else np.zeros(len(used)),
        photos=photos,
        groups=_core.connected_parts(count, pairs),
        stiffness=stiffness,
        saturations=saturations,
        has_white=white_presence(photos, options.prior),
        other_light=other_light,
    )


def minimise(network: Network, sliders: Sliders, options: SolveOptions) -> Automatic:
    """A first solution shows which links are outliers, and the second weighs them less."""
    terms, prior, errors = network.terms, options.prior, None
    priors = network.stiffness[:, None, None] * prior_forms(network.has_white, prior, sliders)
    backend = BACKENDS[options.backend](len(priors), network.pairs)
    energy = Energy(terms, network.weights, priors, prior, backend)
    if options.weights:
        errors = terms.squared_errors(energy.minimise())
        inliers = weights.inlier_weights(errors, options.weights.least_outlier_scale)
        network = replace(network, weights=network.weights * inliers)
        energy = Energy(terms, network.weights, priors, prior, backend)
    return Automatic(network, network.keeping_grays(energy.minimise(errors=errors)), energy, errors)


def finish(solved: Automatic, options: SolveOptions) -> Automatic:
    """Takes back what the solution does to many photos alike, which buys no agreement."""
    network, curves = solved.network, solved.curves
    if options.sequence:
        curves, saturations = keep_slow_changes(
            curves, network.saturations, network.groups, options.sequence
        )
        network = replace(network, saturations=saturations)
    if options.drift:
        curves = network.keeping_grays(remove_drift(curves, network, options.drift))
    if options.mean_look:
        curves = restore_mean_look(curves, network, options.mean_look)
    slopes = curves[..., 1:].clip(_LEAST_SLOPE, options.prior.max_slope)
    return replace(solved, network=network, curves=np.dstack([curves[..., :1], slopes]))


def follow_references(solved: Automatic, pinned: Flags, options: SolveOptions) -> list[AlbumStage]:
    network, looks, follows = solved.network, None, None
    saturations, curves, last = network.saturations, solved.curves, []
    if not options.references:
        curves = solved.energy.minimise(pinned=pinned)
    elif pinned.any():
        shares = harmonic_shares(network, pinned)
        looks, follows = _blended_looks(curves[:, pinned], shares), shares.sum(axis=1) > 0
        targets = splines.through(splines.evaluate(looks, splines.evaluate(curves, splines.GRID)))
        targets[:, pinned] = splines.identity()
        if options.references.leak:
            targets += _sharpening(solved, targets, pinned, shares, options)
        curves = np.where(follows[:, None], targets, curves)
        last = [Saturation(np.where(pinned, 1, np.exp(shares @ -np.log(saturations[pinned]))))]
    if options.protection:
        curves = protect(curves, network, options.protection, looks, follows)
    curves = network.keeping_grays(curves).swapaxes(0, 1)
    stages: list[AlbumStage] = [Saturation(saturations), Curves(curves), *last]
    return [stage.weakened(np.where(pinned, 0.0, 1.0)) for stage in stages]


def drop_negligible(
    stages: Sequence[AlbumStage], photos: AlbumPhotos, limits: tuple[float, float]
) -> list[AlbumStage]:
    """Leaves alone each photo whose own pixels would hardly change."""
    before = after = photos.pixels(_PIXELS_FOR_CHANGE)
    for stage in stages:
        after = stage.on_colors(after)
    change = abs(after - before)
    matters = (change.mean(axis=(1, 2)) > limits[0]) | (change.max(axis=(1, 2)) > limits[1])
    return [stage.weakened(matters.astype(np.float64)) for stage in stages]


def _blended_looks(own_curves: Floats, shares: Floats) -> Floats:
    """A reference's look is what takes its own automatic result back to the original."""
    unchanged = splines.identity(splines.FINE_SEGMENTS)
    own = splines.monotone_through(splines.invert(own_curves, splines.CONTROL_POINTS))
    return np.asarray(unchanged + shares @ (own - unchanged))


def _sharpening(
    solved: Automatic, targets: Floats, pinned: Flags, shares: Floats, options: SolveOptions
) -> Floats:
    """What solving again adds near a reference, and along exact links."""
    network = solved.network
    assert options.references and options.references.leak
    near = harmonic_shares(network, pinned, options.references.leak).sum(axis=1)
    exact = weights.exact_shares(network.pairs, network.weights, network.exactness, len(pinned))
    change = solved.energy.minimise(targets, pinned=pinned, errors=solved.errors) - targets
    if options.drift:
        change = remove_drift(change, network, options.drift)
    return np.asarray(np.maximum(near, exact)[:, None] * (change - shares @ change[:, pinned]))
