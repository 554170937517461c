"""Solves an album: once on its own, and then cheaply for any choice of references."""

import numpy as np

from samelight import _core, splines
from samelight._types import Bytes, Flags, Floats
from samelight.consistency.backends import BackendFactory
from samelight.consistency.energy import Energy, LinkTerms
from samelight.consistency.look import restore_look
from samelight.consistency.model import MAX_SLOPE, MIN_SLOPE, Model
from samelight.consistency.rejection import credible_links
from samelight.consistency.solution import Solution
from samelight.correction import LUMA
from samelight.graph.links import Links, sum_at

# All that involves a black-and-white photo is scaled by this, so it follows and does not lead.
GRAY_AUTHORITY = 1e-3
LOOK_SEGMENTS = 16


class AlbumSolver:
    def __init__(
        self, links: Links, palettes: Bytes, is_gray: Flags, model: Model, backend: BackendFactory
    ) -> None:
        """`palettes` is (photos, samples, 3)."""
        self._model, self._is_gray = model, is_gray
        count = len(palettes)
        authority = np.where(is_gray, GRAY_AUTHORITY, 1.0)
        luma_only = is_gray[links.pairs[:, 0]] | is_gray[links.pairs[:, 1]]
        terms = LinkTerms(
            links.pairs, *_core.link_terms(links.samples, luma_only, model.uniform_share)
        )
        if not model.is_literal and len(links):
            credible = credible_links(terms, authority, model, backend(count, links.pairs))
            links, terms = links[credible], terms[credible]
        self.links = links
        self.groups = _core.connected_parts(count, links.pairs)

        self._weights = links.weights * authority[links.pairs].min(axis=1)
        # A photo with many links would otherwise be flattened by their disagreements.
        pull = sum_at(links.pairs, self._weights.repeat(2).reshape(-1, 2), count)
        stiffness = authority if model.is_literal else np.maximum(authority, pull)
        self._energy = Energy(
            terms,
            self._weights,
            stiffness[:, None, None] * model.regulariser,
            model,
            backend(count, links.pairs),
        )
        curves = self._energy.minimise(self._energy.identity())
        self._errors = None
        if not model.is_literal:
            self._errors = terms.squared_errors(curves)
            curves = self._energy.minimise(self._energy.identity(), errors=self._errors)
            curves = restore_look(
                self._neutral(curves), palettes.transpose(2, 0, 1) / 255, self.groups
            )
            curves[..., 1:] = curves[..., 1:].clip(MIN_SLOPE, MAX_SLOPE)
        self._automatic = self._neutral(curves)

    def solve(self, pinned: Flags, strength: float) -> Solution:
        return Solution(self._curves(pinned), pinned, strength, self.links, self.groups)

    def _curves(self, pinned: Flags) -> Floats:
        """Curves of shape (3, photos, parameters). Those of pinned photos are the identity."""
        follows = np.isin(self.groups, self.groups[pinned])
        if not follows.any():
            return self._automatic
        targets = (
            self._energy.identity() if self._model.is_literal else self._targets(pinned, follows)
        )
        curves = self._energy.minimise(targets, pinned=pinned, errors=self._errors)
        return np.where(follows[:, None], self._neutral(curves), self._automatic)

    def _targets(self, pinned: Flags, follows: Flags) -> Floats:
        """Each photo's automatic result, under a blend of the looks that restore the references."""
        looks = splines.through(
            splines.invert(self._automatic[:, pinned], splines.GRID), LOOK_SEGMENTS
        )
        # Harmonic weights: 1 at a reference, 0 at the others, and smooth over the graph between.
        anchors = np.where(pinned | ~follows, 1e6, 0)
        indicators = np.arange(len(pinned))[:, None] == np.flatnonzero(pinned)
        shares = _core.solve_laplacian(self.links.pairs, self._weights, anchors, 1e6 * indicators)
        unchanged = splines.identity(LOOK_SEGMENTS)
        blended = unchanged + shares @ (looks - unchanged)
        targets = splines.through(
            splines.evaluate(blended, splines.evaluate(self._automatic, splines.GRID))
        )
        targets[:, pinned] = splines.identity()
        return targets

    def _neutral(self, curves: Floats) -> Floats:
        """Gives black-and-white photos the same curve in all channels."""
        return np.where(self._is_gray[:, None], np.tensordot(LUMA, curves, 1), curves)
