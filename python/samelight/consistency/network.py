"""The links that are used, with their weights, and the groups that they make."""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import sum_at
from samelight._types import Flags, Floats, Indices
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, GainField, Saturation
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.evidence import Fits, LinkTerms


@dataclass(frozen=True, kw_only=True, eq=False)
class Network:
    # By link.
    used: Indices  # among the album's links
    terms: LinkTerms
    lights: Fits  # see color/link_light.h. Empty without protection
    overlaps: Floats  # the share of its photos that matched
    weights: Floats  # in the energy
    exactness: Floats  # from 0 to 1: how likely it is that only the camera differed
    is_exact: Flags  # where that is sure
    is_inferred: Flags  # from a backdrop or a palette
    # By photo.
    photos: AlbumPhotos
    groups: Indices
    authority: Floats  # its say in the look of others, which is next to none if it has no colour
    stiffness: Floats  # the scale of its prior
    saturations: Floats  # before its curves
    has_white: Floats  # from 0 to 1
    shared_swatches: Floats  # (photos, swatches), from 0 to 1: how well links show each
    shading: GainField | None = None  # before all else. The terms are of samples under it

    other_light: Indices  # the links between photos whose difference is to be kept

    @property
    def pairs(self) -> Indices:
        return self.terms.pairs

    def group_means(self, values: Floats, weights: Floats | None = None) -> Floats:
        """For each photo, the weighted mean over its group of `values`, which are by photo."""
        shares = np.ones(len(values)) if weights is None else weights
        shares = shares / np.bincount(self.groups, shares)[self.groups]
        return sum_at(self.groups, (values.T * shares).T, len(values))[self.groups]

    def corrected(self, colors: Floats, curves: Floats) -> Floats:
        """Each photo's colours, (photos, any, 3), after its saturation and then its curves."""
        saturated = Saturation(self.saturations).on_colors(colors)
        return Curves(curves.swapaxes(0, 1)).on_colors(saturated)

    def keeping_grays(self, curves: Floats) -> Floats:
        """Gives black-and-white photos the same curve in all channels."""
        return np.where(self.photos.is_gray[:, None], np.tensordot(LUMA, curves, 1), curves)
