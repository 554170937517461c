"""Links by hand between photos that share no texture: one takes the light of the other.

Unlike other links they have a direction, so they come after the solve. The photo's own group goes
with it, unless the other photo is in that group too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samelight._graphs import unique_pairs
from samelight._types import Bytes, Flags, Floats, Indices
from samelight.color import splines
from samelight.color.stages import Curves
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.network import Network
from samelight.consistency.propagation import harmonic_shares
from samelight.consistency.protection import keeping_white
from samelight.consistency.solution import AlbumStage, correction_of
from samelight.linking import palette_shifts
from samelight.linking.links import LinkKind, Links, Overlap


@dataclass(frozen=True, kw_only=True)
class JoinOptions:
    # Of the difference between two palettes, which are darker or lighter with their subjects too.
    exposure_share: float = 0.5
    most_darkening: float = 0.08  # a logarithm of tones: a quarter of a stop


def joining_curves(
    stages: Sequence[AlbumStage],
    network: Network,
    joins: Indices,
    pinned: Flags,
    options: JoinOptions,
) -> Curves:
    """They follow `stages`. In each of the `joins`, the first photo goes towards the second."""
    photos, count = network.photos, len(pinned)
    joins = joins[~pinned[joins[:, 0]]]
    if not len(joins):
        return Curves(np.tile(splines.identity(splines.FINE_SEGMENTS), (count, 3, 1)))
    ends = joins.ravel().tolist()
    corrected = [correction_of(stages, i).on_colors(photos.palettes[i]) for i in ends]
    gaps = _gaps(
        np.array(corrected).reshape(-1, 2, *photos.palettes.shape[1:]), photos.is_gray[joins]
    )
    gaps[:, 0] = np.maximum(gaps[:, 0] * options.exposure_share, -options.most_darkening)

    movers, mover_of = np.unique(joins[:, 0], return_inverse=True)
    is_own = np.arange(count)[:, None] == movers
    leads_group = np.isin(np.arange(count), joins[np.not_equal(*network.groups[joins.T]), 0])
    anchors = leads_group | pinned
    shares = np.zeros((count, len(movers)))
    shares[:, leads_group[movers]] = harmonic_shares(network, anchors)[:, leads_group[anchors]]
    shares = np.where(is_own.any(axis=1, keepdims=True), is_own, shares)
    # The other photo may itself move, by a join of its own.
    apart = np.eye(len(movers))[mover_of] - shares[joins[:, 1]]
    shifts = shares @ np.linalg.lstsq(apart, gaps, rcond=1e-3)[0]
    shifts[photos.is_gray, 1:] = 0

    gains = palette_shifts.gains_on(splines.CONTROL_POINTS, shifts)
    tones = splines.CONTROL_POINTS * gains.transpose(2, 0, 1)
    return Curves(keeping_white(tones, network.has_white).swapaxes(0, 1))


def links_by_hand(shared: Links, joins: Indices, photos: AlbumPhotos) -> Links:
    """To be listed and measured: the `shared` links, and for `joins` links that cover nothing."""
    pairs, grays = unique_pairs(joins), palette_shifts.GRAYS
    gaps = _gaps(photos.palettes[pairs], photos.is_gray[pairs])
    gains = palette_shifts.gains_on(grays[:, 0], gaps)
    inferred = Links.of(
        {
            (a, b): Overlap.inferred(LinkKind.GIVEN, 0, grays, gain)
            for (a, b), gain in zip(pairs.tolist(), gains, strict=True)
        },
        shared.colors.shape[1],
    )
    return replace(shared, kinds=np.full(len(shared), LinkKind.GIVEN.value)) + inferred


def _gaps(palettes: Bytes, is_gray: Flags) -> Floats:
    """(pairs, 3): from the first of each two palettes to the second."""
    if not len(palettes):
        return np.zeros((0, 3))
    spectra = (palette_shifts.spectra(palettes[:, side]) for side in (0, 1))
    gaps = palette_shifts.best_shifts(*spectra)[:, :3]
    gaps[is_gray.any(axis=1), 1:] = 0
    return gaps
