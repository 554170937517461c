"""What becomes of white things as their channels clip one by one."""

import numpy as np

from samelight._types import Floats
from samelight.constancy.disc import CLIPPED, to_disc

_LIGHTEST = 0.9  # the quantile of the wanted lightness above which a colour may be white
_MAX_SATURATION = 0.35  # of a white in the wanted light, which may itself be warm
# Of the encoded values, in steps of about a bin, until even a lamp's weakest channel has clipped.
_GAINS = 1.1 ** np.arange(1, 14)
_WHITES = 32  # at most. All their copies together then weigh about as much as a chart's white


def burnt_whites(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """The shared whites as they would be if overexposed, and their wanted points in the disc.

    Each keeps its wanted hue, and fades to pure white as the photo's own colour does.
    """
    lightness, wanted = after.min(axis=1), to_disc(after)
    is_pale = np.linalg.norm(wanted, axis=1) < _MAX_SATURATION
    whites = np.flatnonzero(is_pale & (lightness >= np.quantile(lightness, _LIGHTEST)))
    whites = whites[:: 1 + len(whites) // _WHITES]
    brighter = (before[whites] * _GAINS[:, None, None]).clip(0, 1)
    saturation, left = (np.linalg.norm(to_disc(x), axis=-1) for x in (before[whites], brighter))
    faded = wanted[whites] * (left / np.maximum(saturation, 1e-6))[..., None]
    has_clipped = brighter.max(axis=2) > CLIPPED
    return brighter[has_clipped], faded[has_clipped]
