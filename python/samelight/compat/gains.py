"""An image's whole compensation as one column of numbers, in the place of OpenCV's gains.

It holds a saturation, three curves, another saturation, and the coefficients of the shading.
"""

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.stages import Curves, Saturation
from samelight.compat.shading import TERMS, shading_field

_UNCHANGED = np.tile(splines.identity(splines.FINE_SEGMENTS), (3, 1))
_SHAPE = (_UNCHANGED.size + 2 + TERMS, 1)


def pack_gains(correction: Correction, shading: Floats) -> Floats:
    saturations, curves = np.ones(2), _UNCHANGED
    for position, stage in enumerate(correction.stages):
        if isinstance(stage, Curves):
            curves = stage.values
        else:
            saturations[min(position, 1)] = stage.values
    return np.concatenate([saturations[:1], curves.ravel(), saturations[1:], shading])[:, None]


def unpack_gains(column: Floats) -> Correction:
    if column.shape != _SHAPE or not np.isfinite(column).all():
        raise ValueError("These gains did not come from samelight's getMatGains.")
    first, curves, last, shading = np.split(column[:, 0], [1, -TERMS - 1, -TERMS])
    stages = (
        Saturation(first.reshape(())),
        Curves(curves.reshape(3, -1)),
        Saturation(last.reshape(())),
        shading_field(shading),
    )
    return Correction(tuple(stage for stage in stages if stage.in_effect()))
