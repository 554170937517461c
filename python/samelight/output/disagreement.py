"""How far the two photos of each link differ on what they share."""

from collections.abc import Sequence

import numpy as np

from samelight._graphs import rows_by_owner
from samelight._types import Bytes, Floats
from samelight.color.correction import Correction
from samelight.linking.links import WHOLE_SIDE, Links
from samelight.photos import vips

_EVERY = 8  # 64 samples a link settle a median


def color_differences(a: Bytes, b: Bytes) -> Floats:
    """CIEDE2000 between two (H, W, 3) sRGB arrays."""
    differences = vips.to_array(vips.from_array(a).dE00(vips.from_array(b)))
    return np.asarray(differences, np.float64).reshape(a.shape[:2])


def link_differences(links: Links, corrections: Sequence[Correction] = ()) -> Floats:
    """The median CIEDE2000 of each link, after the photos' corrections if they are given."""
    if not len(links):
        return np.zeros(0)
    # The first photo's side of every link, and then the second's.
    some = np.s_[:, _EVERY // 2 :: _EVERY]
    ends = np.concatenate(links.colors[some].transpose(2, 0, 1, 3))
    places = np.concatenate(links.places[some].transpose(2, 0, 1, 3))
    rows = rows_by_owner(links.pairs.T.ravel(), len(corrections))
    for own, correction in zip(rows, corrections, strict=False):
        if len(own):
            ends[own] = correction.at(ends[own], places[own] / WHOLE_SIDE)
    return np.asarray(np.median(color_differences(*np.split(ends, 2)), axis=1))
