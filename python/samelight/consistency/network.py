"""The links that are used, with their weights, and the groups that they make."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Floats, Indices
from samelight.color.spaces import LUMA
from samelight.consistency.evidence import AlbumPhotos, Fits, LinkTerms


@dataclass(frozen=True, kw_only=True, eq=False)
class Network:
    # By link.
    used: Indices  # among the album's links
    terms: LinkTerms
    lights: Fits
    weights: Floats
    exactness: Floats
    # By photo.
    photos: AlbumPhotos
    groups: Indices
    stiffness: Floats  # the scale of its prior
    saturations: Floats
    has_white: Floats

    other_light: Indices  # the links between photos whose difference is to be kept

    @property
    def pairs(self) -> Indices:
        return self.terms.pairs

    def keeping_grays(self, curves: Floats) -> Floats:
        """Gives black-and-white photos the same curve in all channels."""
        return np.where(self.photos.is_gray[:, None], np.tensordot(LUMA, curves, 1), curves)
