"""Solves an album: once on its own, and then cheaply for any choice of references."""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import degrees
from samelight._types import Bytes, Flags, Floats, Indices
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.consistency import trust
from samelight.consistency.backends import BackendFactory
from samelight.consistency.energy import Energy
from samelight.consistency.link_fits import LinkFitter
from samelight.consistency.look import remove_drift, restore_look
from samelight.consistency.model import MAX_SLOPE, Model
from samelight.consistency.protection import Protection
from samelight.consistency.references import harmonic_shares
from samelight.consistency.saturation import solve_saturations
from samelight.consistency.sequence import keep_slow_changes
from samelight.consistency.solution import Stages, without_trifles
from samelight.linking.links import Links
from samelight.workers import Workers

# All that involves a black-and-white photo is scaled by this, so it follows and does not lead.
_GRAY_AUTHORITY = 1e-3
_WHITE_SHARE = 0.005  # of its pixels, for a photo to count as having pure white


@dataclass(frozen=True, eq=False)
class Problem:
    links: Links
    palettes: Bytes  # (photos, samples, 3)
    is_gray: Flags
    brackets: Floats  # each photo's deliberate offset in exposure
    model: Model
    backend: BackendFactory
    workers: Workers
    is_sequence: bool = False
    is_panorama: bool = False  # its seams must vanish, even where that takes a tone far
    same_light: bool = False  # no link is dropped as one between day and night


class Solver:
    """What both models share. Curves are arrays of shape (3, photos, parameters)."""

    links: Links  # those that were believed
    other_light: Links  # those between photos whose difference is to be kept
    groups: Indices
    weights: Floats

    def __init__(self, problem: Problem) -> None:
        self.is_gray, self._model = problem.is_gray, problem.model
        self._count = len(problem.is_gray)
        self._authority = np.where(problem.is_gray, _GRAY_AUTHORITY, 1.0)
        self._fitter = LinkFitter(problem.is_gray, problem.model.uniform_share, problem.workers)

    def solve(self, pinned: Flags) -> Stages:
        raise NotImplementedError

    def _link_authority(self, links: Links) -> Floats:
        return np.asarray(self._authority[links.pairs].min(axis=1))

    def neutral(self, curves: Floats) -> Floats:
        """Gives black-and-white photos the same curve in all channels."""
        return np.where(self.is_gray[:, None], np.tensordot(LUMA, curves, 1), curves)


class PaperSolver(Solver):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.links = links = problem.links
        self.other_light = links[np.zeros(0, np.int64)]
        self.groups = _core.connected_parts(self._count, links.pairs)
        self.weights = links.weights * self._link_authority(links)
        ones = np.ones(self._count)
        regularisers = self._authority[:, None, None] * self._model.regularisers(ones)
        backend = problem.backend(self._count, links.pairs)
        self._energy = Energy(
            self._fitter.terms(links, ones), self.weights, regularisers, self._model, backend
        )

    def solve(self, pinned: Flags) -> Stages:
        curves = self._energy.minimise(self._energy.identity(), pinned=pinned)
        return (self.neutral(curves),)


class DefaultSolver(Solver):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        count, model, links = self._count, self._model, problem.links
        lights = self._fitter.lights(links)
        a, b = problem.brackets[links.pairs.T]
        is_used = (trust.in_the_same_light(lights) | problem.same_light) & (a == b)
        self.other_light, links, lights = links[~is_used], links[is_used], lights[is_used]
        terms = self._fitter.terms(links, np.ones(count))
        if len(links) and not problem.is_panorama:  # its overlaps are given, not guessed
            credible = trust.credible_links(
                terms, self._authority, model, problem.backend(count, links.pairs)
            )
            links, lights, terms = links[credible], lights[credible], terms[credible]
        self.links, self.groups = links, _core.connected_parts(count, links.pairs)

        importance = trust.importance(links.weights, terms.misfit) * self._link_authority(links)
        # A photo with many links would otherwise be flattened by their disagreements.
        stiffness = np.maximum(self._authority, degrees(links.pairs, importance, count))
        self._saturations = solve_saturations(
            links, importance * trust.precision(terms.misfit), terms.misfit, stiffness, self._fitter
        )
        terms = self._fitter.terms(links, self._saturations)
        self.weights = importance * trust.precision(terms.misfit)

        has_white = np.minimum(1, (problem.palettes.min(axis=2) > 247).mean(axis=1) / _WHITE_SHARE)
        if problem.is_panorama:  # holding one side's white would show as a seam in the sky
            has_white[:] = 0
        regularisers = stiffness[:, None, None] * model.regularisers(has_white)
        backend = problem.backend(count, links.pairs)
        energy = Energy(terms, self.weights, regularisers, model, backend)
        self._errors = terms.squared_errors(energy.minimise(energy.identity()))
        if len(links):
            self.weights = self.weights * trust.agreement(self._errors, 0.004)
        self._energy = Energy(terms, self.weights, regularisers, model, backend)
        curves = self.neutral(self._energy.minimise(energy.identity(), errors=self._errors))

        self._is_sequence, self._palettes = problem.is_sequence, problem.palettes
        self._is_panorama = problem.is_panorama
        if problem.is_sequence:
            curves, self._saturations = keep_slow_changes(curves, self._saturations, self.groups)
        else:
            curves = self.neutral(remove_drift(curves, links.pairs, self.weights, terms.misfit))
            curves = restore_look(curves, self._saturations, problem.palettes, self.groups)
        curves[..., 1:] = curves[..., 1:].clip(0.2, MAX_SLOPE)
        self._automatic = curves
        self._protection = Protection(links.pairs, self.weights, terms.misfit, lights, has_white)

    def solve(self, pinned: Flags) -> Stages:
        if pinned.any():
            stages = self._following(pinned)
        else:
            follows = np.ones(self._count, bool) if self._is_panorama else None
            curves = self._protection.apply(self._automatic, follows=follows)
            stages = self._saturations, self.neutral(curves)
        return stages if self._is_sequence else without_trifles(stages, self._palettes)

    def _following(self, pinned: Flags) -> Stages:
        """Each photo aims at its automatic result under a blend of the references' looks.

        A reference's look is what takes its own automatic result back to the original.
        """
        shares = harmonic_shares(self.links.pairs, self.weights, self.groups, pinned)
        unchanged = splines.identity(splines.FINE_SEGMENTS)
        own_looks = splines.monotone_through(
            splines.invert(self._automatic[:, pinned], splines.CONTROL_POINTS)
        )
        looks = unchanged + shares @ (own_looks - unchanged)
        targets = splines.through(
            splines.evaluate(looks, splines.evaluate(self._automatic, splines.GRID))
        )
        targets[:, pinned] = splines.identity()
        follows = np.isin(self.groups, self.groups[pinned])
        # In a sequence, solving again would level the slow changes after all.
        curves = targets if self._is_sequence else self._meet(targets, pinned, shares)
        curves = self._protection.apply(
            np.where(follows[:, None], curves, self._automatic), looks, follows
        )
        after = np.exp(shares @ -np.log(self._saturations[pinned]))
        curves[:, pinned] = unchanged
        return (
            np.where(pinned, 1, self._saturations),
            self.neutral(curves),
            np.where(pinned, 1, after),
        )

    def _meet(self, targets: Floats, pinned: Flags, shares: Floats) -> Floats:
        """Solving again sharpens the result near a reference, and along exact links.

        Elsewhere it would only bring back the drift that the targets were rid of.
        """
        pairs, misfits = self.links.pairs, self._energy.terms.misfit
        near = harmonic_shares(pairs, self.weights, self.groups, pinned, leak=0.05).sum(axis=1)
        exact = trust.exact_share(pairs, self.weights, misfits, self._count)
        change = self._energy.minimise(targets, pinned=pinned, errors=self._errors) - targets
        change = remove_drift(change, pairs, self.weights, misfits)
        change -= shares @ change[:, pinned]
        return np.asarray(targets + np.maximum(near, exact)[:, None] * change)


def make_solver(problem: Problem) -> Solver:
    return (PaperSolver if problem.model.is_literal else DefaultSolver)(problem)
