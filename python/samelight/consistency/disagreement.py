"""How far the two photos of each link differ on what they share."""

from collections.abc import Sequence

import numpy as np

from samelight._types import Floats
from samelight.correction import Correction
from samelight.graph.links import Links
from samelight.photos import vips

_EVERY = 8  # 64 samples a link settle a median


def link_differences(links: Links, corrections: Sequence[Correction] = ()) -> Floats:
    """The median CIEDE2000 of each link, after the photos' corrections if they are given."""
    if not len(links):
        return np.zeros(0)
    ends = links.samples[:, _EVERY // 2 :: _EVERY].swapaxes(1, 2).copy()  # (links, 2, samples, 3)
    for index, correction in enumerate(corrections):
        if (own := links.pairs == index).any():
            ends[own] = correction.render(ends[own])
    a, b = (vips.from_array(ends[:, side]) for side in (0, 1))
    return np.asarray(np.median(a.dE00(b).numpy().reshape(len(links), -1), axis=1), np.float64)
