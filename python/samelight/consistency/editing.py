"""The stages that edits add to an album's corrections.

An edited photo has its own edit and no other, and every other photo takes shares of them all. Those
of the album come first. Then each edit of linked photos, in the order in which they were made,
spreads by how much it differs from what its photo had so far. That is Newton's form of an
interpolation: an edit that repeats what its photo inherited changes nothing anywhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from samelight._types import Flags, Floats, Indices
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, HueTable, Saturation
from samelight.consistency.keyframes import keyframe_edit_shares, keyframe_shares, shots_of
from samelight.consistency.presets import SolveOptions
from samelight.consistency.propagation import Routes, album_shares, edit_shares, harmonic_shares
from samelight.consistency.solution import AlbumStage
from samelight.edits.look import Look, Scope, blend


@dataclass(frozen=True, eq=False)
class Spreading:
    """How edits pass from photo to photo, for one set of links and pins."""

    routes: Routes
    pinned: Flags
    apart: Flags  # kept or left out
    reach: float
    options: SolveOptions
    # The last shares of linked edits, by their photos and anchors. A new edit adds just its own.
    _known: dict[bytes, Floats] = field(default_factory=dict)

    def shares(self, looks: Mapping[int, Look]) -> Floats:
        """(photos, edits): how much of each edit every photo takes."""
        photos = np.array(list(looks))
        is_own = np.arange(len(self.pinned))[:, None] == photos
        scopes = np.array([look.scope for look in looks.values()])
        orders = np.array([look.order for look in looks.values()])
        is_retouched = is_own[:, [look.is_retouch for look in looks.values()]].any(axis=1)
        shares, is_wide = np.zeros(is_own.shape), scopes == Scope.ALBUM
        anchors = is_own[:, is_wide].any(axis=1)
        if is_wide.any():
            shares[:, is_wide] = self._of_the_album(anchors)
            # A retouch is a finished look, which replaces the album's in its followers too.
            shares[self.pinned & ~anchors & ~is_retouched] = 0
        known = dict(self._known)
        self._known.clear()
        for order in np.unique(orders[scopes == Scope.LINKED]):
            chosen = (scopes == Scope.LINKED) & (orders == order)
            edited = is_own[:, chosen].any(axis=1)
            key = edited.tobytes() + anchors.tobytes()
            spread = known[key] if key in known else self._of_linked(edited, anchors | self.pinned)
            shares += spread @ (is_own[photos[chosen]] - shares[photos[chosen]])
            self._known[key], anchors = spread, anchors | edited
        return np.where(is_own.any(axis=1, keepdims=True), is_own, shares * ~self.apart[:, None])

    def as_references(self, photos: Flags) -> Floats:
        """(all photos, those photos): the shares that they would have as pins among the others."""
        anchors = photos | self.pinned
        if self.options.sequence:
            return keyframe_shares(self._shots, anchors)[:, photos[anchors]]
        return harmonic_shares(self.routes, anchors)[:, photos[anchors]]

    def _of_the_album(self, edited: Flags) -> Floats:
        if not self.options.sequence:
            return album_shares(self.routes, edited)
        within, across = (keyframe_shares(each, edited) for each in (self._shots, 0 * self._shots))
        return np.where(within.any(axis=1, keepdims=True), within, across)

    def _of_linked(self, edited: Flags, anchors: Flags) -> Floats:
        reach, rules = self.reach, self.options.propagation
        if not self.options.sequence:
            return edit_shares(self.routes, edited, anchors, reach, rules)
        return keyframe_edit_shares(self._shots, edited, anchors, reach, rules.leak(reach))

    @property
    def _shots(self) -> Indices:
        assert self.options.sequence
        return shots_of(self.routes.groups, self.options.sequence.shortest_shot)


def edit_stages(
    looks: Mapping[int, Look], shares: Floats, is_gray: Flags, is_toned: Flags
) -> list[AlbumStage]:
    """Black-and-white photos take only an edit's tones."""
    tones_only = is_gray.copy()
    tones_only[list(looks)] &= ~is_toned[list(looks)]  # they have colour for their own edit
    hues, curves, saturations = blend(list(looks.values()), shares)
    curves[tones_only], saturations[tones_only] = (LUMA @ curves[tones_only])[:, None], 1
    stages: list[AlbumStage] = [Curves(curves), Saturation(saturations)]
    return stages if hues is None else [HueTable(hues).weakened(~tones_only), *stages]
