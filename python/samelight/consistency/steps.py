"""The steps from evidence to corrections, as functions in the order in which they run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Flags, Floats, Indices
from samelight.color.stages import Curves, GainField, Saturation
from samelight.consistency import weights
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.backends import BACKENDS
from samelight.consistency.best_look import BestLookOptions, aim_at_best_look
from samelight.consistency.constraints import LEAST_SLOPE
from samelight.consistency.drift import remove_drift
from samelight.consistency.energy import Energy, Minimum
from samelight.consistency.evidence import Evidence
from samelight.consistency.field import fit_fields
from samelight.consistency.keyframes import keyframe_shares, shots_of
from samelight.consistency.limits import Limits
from samelight.consistency.mean_look import aim_at_mean_look
from samelight.consistency.network import Network
from samelight.consistency.presets import SolveOptions
from samelight.consistency.prior import Sliders, photo_weights, prior_forms, white_presence
from samelight.consistency.propagation import harmonic_shares
from samelight.consistency.protection import least_saturations, protect
from samelight.consistency.references import follow_references
from samelight.consistency.saturation import solve_saturations
from samelight.consistency.sequence import steady
from samelight.consistency.shading import fit_shading
from samelight.consistency.solution import AlbumStage
from samelight.consistency.targets import Targets
from samelight.consistency.toning import toning_saturations
from samelight.consistency.vetting import credible_links, in_the_same_light, uncontradicted
from samelight.linking.links import LinkKind
from samelight.workers import Workers

_SAMPLES_FOR_SHARING = 32  # of each link, to tell which of a photo's colours it shows
_PIXELS_FOR_CHANGE = 256  # of each photo, to tell whether its correction would show


def vet(
    evidence: Evidence, chosen: Indices, options: SolveOptions, vouched: Indices
) -> tuple[Indices, Indices]:
    """The links to use, and those between photos whose difference is to be kept.

    The user has `vouched` for some, which are used whatever they show.
    """
    if not options.vetting:
        return chosen, chosen[:0]
    is_inferred = evidence.links.is_inferred[chosen]
    seen, inferred = chosen[~is_inferred], chosen[is_inferred]
    is_same = in_the_same_light(evidence, seen, np.isin(seen, vouched), options.vetting)
    same, other_light, backend = seen[is_same], seen[~is_same], BACKENDS[options.backend]
    is_credible = credible_links(evidence, same, options.vetting, options.prior, backend)
    same = same[is_credible | np.isin(same, vouched)]
    inferred = inferred[uncontradicted(evidence, inferred, same, other_light)]
    return np.union1d(same, inferred), other_light


def weigh(
    evidence: Evidence, used: Indices, other_light: Indices, options: SolveOptions
) -> Network:
    """Weighs the links, and solves for saturation, since the curves are fitted after it."""
    is_inferred = evidence.links.is_inferred[used]
    seen, is_shown = used[~is_inferred], evidence.links.kinds[used] != LinkKind.PALETTE
    shading = fit_shading(evidence, seen, options.shading) if options.shading else None
    evidence = evidence.through(shading) if shading else evidence
    photos, misfits, rules = evidence.photos, evidence.misfits(used), options.weights
    pairs, count = evidence.links.pairs[used], len(photos)
    stiffness = authority = photo_weights(photos, options.prior)
    importance = overlaps = evidence.links.weights[used]
    saturations = None
    if rules:
        exact = weights.exactness(misfits, rules)
        importance = weights.overlap_weights(importance, exact, rules)
    importance = importance * authority[pairs].min(axis=1)
    if options.prior.grows_with_degree:
        stiffness = np.maximum(stiffness, degrees(pairs, importance, count))
    if rules and options.saturation:
        first = importance * weights.precisions(misfits, rules)
        trusted = weights.wide_exactness(misfits, overlaps, rules)
        shares = weights.exact_shares(pairs, first, trusted, count)
        saturations = solve_saturations(
            evidence, used, first, stiffness, shares, options.saturation
        )
    terms = evidence.terms(used, saturations)
    return Network(
        used=used,
        terms=terms,
        overlaps=overlaps,
        lights=evidence.lights(used) if options.protection else {},
        weights=importance * (weights.precisions(terms.misfit, rules) if rules else 1),
        exactness=weights.exactness(terms.misfit, rules) if rules else np.zeros(len(used)),
        is_exact=weights.are_exact(terms.misfit, overlaps, rules or weights.WeightOptions()),
        is_inferred=is_inferred,
        photos=photos,
        groups=_core.connected_parts(count, pairs),
        authority=authority,
        stiffness=stiffness,
        saturations=np.ones(count) if saturations is None else saturations,
        has_white=white_presence(photos, options.prior),
        shared_swatches=photos.swatches.shared(
            pairs[is_shown],
            importance[is_shown],
            evidence.drawn(used[is_shown], _SAMPLES_FOR_SHARING)[0],
        ),
        shading=shading,
        other_light=other_light,
    )


def minimise(
    network: Network, sliders: Sliders, options: SolveOptions, workers: Workers | None = None
) -> tuple[Network, Minimum]:
    """A first solution shows which links are outliers, and the second weighs them less."""
    terms, prior, errors = network.terms, options.prior, None
    priors = network.stiffness[:, None, None] * prior_forms(network.has_white, prior, sliders)
    backend = BACKENDS[options.backend](len(priors), network.pairs)

    def energy_of(weights: Floats) -> Energy:
        return Energy(terms, weights, priors, prior, backend, workers)

    if options.weights:
        errors = terms.squared_errors(energy_of(network.weights).minimise())
        inliers = np.ones(len(network.used))
        for kind in (network.is_inferred, ~network.is_inferred):  # each has its own usual error
            inliers[kind] = weights.inlier_weights(
                errors[:, kind], options.weights.least_outlier_scale
            )
        network = replace(network, weights=network.weights * inliers)
    energy = energy_of(network.weights)
    return network, Minimum(network.keeping_grays(energy.minimise(errors=errors)), energy, errors)


def finish(network: Network, minimum: Minimum, options: SolveOptions) -> Minimum:
    """Takes back what changes only slowly from photo to photo, which is a bias."""
    curves = minimum.curves
    if options.drift:
        curves = network.keeping_grays(remove_drift(curves, network, options.drift))
    return replace(minimum, curves=_invertible(curves, options))


def choose_look(
    evidence: Evidence, network: Network, minimum: Minimum, options: SolveOptions
) -> Targets:
    """For an album without references."""
    curves, look = minimum.curves, options.look
    if isinstance(look, BestLookOptions):
        stages = [Saturation(network.saturations), Curves(curves.swapaxes(0, 1))]
        samples = evidence.samples(network.used, look.samples, stages)
        staged = network.pairs[evidence.links.kinds[network.used] == LinkKind.BACKDROP]
        in_studio = np.isin(network.groups, network.groups[staged])
        return aim_at_best_look(curves, network, samples, in_studio, look)
    return aim_at_mean_look(curves, network, look) if look else Targets.of(curves)


def correct(
    evidence: Evidence,
    network: Network,
    minimum: Minimum,
    targets: Targets,
    pinned: Flags,
    options: SolveOptions,
) -> tuple[list[AlbumStage], Floats]:
    """Each photo's stages, as near its target as does it no harm, and how far it set the look."""
    if options.sequence:
        shares = keyframe_shares(shots_of(network.groups, options.sequence.shortest_shot), pinned)
        keeps = bool(options.protection and options.protection.keeps_exposure)
        steadied = steady(
            minimum.curves, network, pinned, shares, options.sequence, keeps_exposure=keeps
        )
        return steadied, targets.leads
    shares = harmonic_shares(network, pinned)
    if not options.references:
        targets = Targets.of(minimum.energy.minimise(pinned=pinned))
    elif pinned.any():
        targets = follow_references(
            targets, minimum, network, pinned, shares, options.references, options.drift
        )
    curves, saturations, limits = targets.curves, targets.saturations, None
    if options.protection:
        limits = Limits(network, pinned, shares, targets.leads, options.protection)
        curves = protect(_invertible(curves, options), minimum.energy.priors, network, limits)
        saturations = np.maximum(saturations, least_saturations(curves, network, limits))
    curves, photos = network.keeping_grays(curves), network.photos
    saturations = np.where(photos.is_gray, toning_saturations(curves, photos), saturations)
    pointwise = (
        Saturation(np.where(pinned, 1, network.saturations)),
        Curves(curves.swapaxes(0, 1)).weakened(np.where(pinned, 0.0, 1.0)),
        Saturation(np.where(pinned, 1, saturations)),
    )
    stages: list[AlbumStage] = [*pointwise]
    # A reference keeps its shading, and the gain fields make the others meet it as it is.
    shading = network.shading and network.shading.weakened(np.where(pinned, 0.0, 1.0))
    if limits and options.gain_field:
        evidence = evidence.through(shading) if shading else evidence
        stages.append(fit_fields(evidence, pointwise, curves, network, limits, options.gain_field))
    return [shading, *stages] if shading else stages, targets.leads


def restrain_field(stage: AlbumStage, sliders: Sliders) -> AlbumStage:
    """A field would else make up for what the sliders withheld from the curves."""
    if not isinstance(stage, GainField):
        return stage
    shares = np.full((stage.values.shape[-2], 1), 1.0 - sliders.keep_look)  # for each level
    shares[[0, -1]] *= 1 - sliders.keep_range
    return GainField(1 + shares * (stage.values - 1))


def drop_negligible(
    stages: Sequence[AlbumStage], photos: AlbumPhotos, min_change: tuple[float, float]
) -> list[AlbumStage]:
    """Leaves alone each photo whose own pixels would hardly change."""
    before = after = photos.pixels(_PIXELS_FOR_CHANGE)
    local = np.zeros(len(photos))  # the largest change of mid-grey in any one place
    for stage in stages:
        if isinstance(stage, GainField):
            local += abs(stage.values - 1).reshape(len(photos), -1).max(axis=1) / 2
        else:
            after = stage.on_colors(after)
    change = abs(after - before)
    largest = np.maximum(local, change.max(axis=(1, 2)))
    matters = (change.mean(axis=(1, 2)) > min_change[0]) | (largest > min_change[1])
    return [stage.weakened(matters.astype(np.float64)) for stage in stages]


def _invertible(curves: Floats, options: SolveOptions) -> Floats:
    return np.dstack([curves[..., :1], curves[..., 1:].clip(LEAST_SLOPE, options.prior.max_slope)])
