"""The stages that edits add to an album's corrections.

Edits of one scope blend, each photo taking shares of them. A narrower edit sits on top of a wider
one, so the two never hold each other back.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, HueTable, Saturation
from samelight.consistency.keyframes import keyframe_edit_shares, keyframe_shares, shots_of
from samelight.consistency.network import Network
from samelight.consistency.presets import SolveOptions
from samelight.consistency.propagation import album_shares, edit_shares
from samelight.consistency.solution import AlbumStage
from samelight.edits.look import Look, Scope


def share_edits(
    network: Network, looks: Mapping[int, Look], pinned: Flags, reach: float, options: SolveOptions
) -> Floats:
    """(photos, edits): how much of each edit every photo takes."""
    is_own = np.arange(len(pinned))[:, None] == list(looks)
    scopes = np.array([look.scope for look in looks.values()])
    is_retouch = np.array([look.is_retouch for look in looks.values()])
    shares = is_own.astype(np.float64)
    for scope in (Scope.LINKED, Scope.ALBUM):
        if (chosen := np.flatnonzero(scopes == scope)).size:
            edited = is_own[:, chosen].any(axis=1)
            shares[:, chosen] = _spread(scope, network, edited, pinned, reach, options)
    # A retouched copy is a finished look, with no other beneath it.
    finished = shares[:, is_retouch & (scopes == Scope.LINKED)].sum(axis=1, keepdims=True)
    shares[:, scopes == Scope.ALBUM] *= 1 - finished
    is_retouched = is_own[:, is_retouch].any(axis=1, keepdims=True)
    is_kept_out = is_retouched | (pinned[:, None] & (scopes == Scope.ALBUM))
    return np.where(is_own, 1, np.where(is_kept_out, 0, shares))


def _spread(
    scope: Scope,
    network: Network,
    edited: Flags,
    pinned: Flags,
    reach: float,
    options: SolveOptions,
) -> Floats:
    if not options.sequence:
        if scope == Scope.ALBUM:
            return album_shares(network, edited)
        return edit_shares(network, edited, pinned, reach, options.propagation)
    shots = shots_of(network.groups, options.sequence.shortest_shot)
    if scope == Scope.ALBUM:
        within, across = (keyframe_shares(each, edited) for each in (shots, 0 * shots))
        return np.where(within.any(axis=1, keepdims=True), within, across)
    return keyframe_edit_shares(shots, edited, pinned, reach, options.propagation.leak(reach))


def edit_stages(
    looks: Mapping[int, Look], shares: Floats, is_gray: Flags, is_toned: Flags
) -> list[AlbumStage]:
    """From the widest scope to the narrowest. Black-and-white photos take only an edit's tones."""
    photos, stages = list(looks), []
    for scope in reversed(Scope):
        if chosen := [place for place, photo in enumerate(photos) if looks[photo].scope == scope]:
            edited = [photos[place] for place in chosen]
            tones_only = is_gray.copy()
            tones_only[edited] &= ~is_toned[edited]  # they have colour for their own edit
            stages += _blended([looks[photo] for photo in edited], shares[:, chosen], tones_only)
    return stages


def _blended(looks: Sequence[Look], shares: Floats, tones_only: Flags) -> list[AlbumStage]:
    unchanged = splines.identity(splines.FINE_SEGMENTS)
    curves = unchanged + shares @ (np.stack([look.curves for look in looks], axis=1) - unchanged)
    saturations = 1 + shares @ [look.saturation - 1 for look in looks]
    stages: list[AlbumStage] = [
        Curves(np.where(tones_only[:, None], np.tensordot(LUMA, curves, 1), curves).swapaxes(0, 1)),
        Saturation(np.where(tones_only, 1, saturations)),
    ]
    tables = {place: look.hues.values for place, look in enumerate(looks) if look.hues}
    if not tables:
        return stages
    taken = shares[:, list(tables)] * ~tones_only[:, None]
    return [HueTable(np.tensordot(taken, list(tables.values()), 1)), *stages]
