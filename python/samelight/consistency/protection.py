"""Keeps curves from destroying what only one photo shows.

Links speak for the tones that they sampled. Elsewhere a curve is extrapolated, and a foreground can
sink or a sky burn out. So each curve gets a soft toe and shoulder: a tone keeps a share of its
distance from black, and from white. Only a reference may take a tone further, and only
through exact links that sampled it.
"""

import numpy as np

from samelight._graphs import degrees, sum_at
from samelight._types import Flags, Floats, Indices
from samelight.color import splines
from samelight.color.splines import CONTROL_POINTS as X
from samelight.consistency.link_fits import TONES, Records
from samelight.consistency.trust import exactness

# The shares of the distance that are always kept, next to black and next to white.
_TOE, _SHOULDER = 0.66, 0.44
_KNEE = 0.15
_SAMPLED = 0.004  # the share of samples near a tone that counts as knowing it
_WHITE_RAMP = np.clip(1 - 8 * (1 - X), 0, 1) ** 2


class Protection:
    def __init__(
        self, pairs: Indices, weights: Floats, misfits: Floats, lights: Records, has_white: Floats
    ) -> None:
        count = len(has_white)
        self._pairs, self._has_white = pairs, has_white
        # Each link's share in what is known exactly about each of its two photos.
        say = (weights * exactness(misfits))[:, None] / degrees(pairs, weights, count)[pairs]
        sides = lights["sides"]
        sampled = sum_at(pairs, say[..., None, None] * sides["tones"], count) / _SAMPLED
        freedom = np.minimum(sum_at(pairs, say, count)[:, None, None], sampled).swapaxes(0, 1)
        self._freedom = freedom @ np.maximum(0, 1 - abs(TONES[:, None] - X) / TONES[1])
        self._white_say = say * (sides["white_share"] > 0)
        self._white_elsewhere = sides["white_elsewhere"].transpose(2, 0, 1)

    def apply(
        self, curves: Floats, looks: Floats | None = None, follows: Flags | None = None
    ) -> Floats:
        """Finer splines. The limits move with the `looks` that references give their followers."""

        def limit(values: Floats) -> Floats:
            return values if looks is None else splines.evaluate(looks, values)

        free = splines.evaluate(curves, X)
        safe = _above(free, limit(_kept(_TOE, X)), limit(_kept(_TOE + _KNEE, X)))
        safe = -_above(
            -safe, -limit(1 - _kept(_SHOULDER, 1 - X)), -limit(1 - _kept(_SHOULDER + _KNEE, 1 - X))
        )
        stays_white = self._has_white
        if follows is not None:
            safe += follows[:, None] * self._freedom * (free - safe)
            stays_white = stays_white * (1 - follows * self._burnt_out(curves))
        safe += stays_white[:, None] * np.maximum(0, 1 - safe[..., -1:]) * _WHITE_RAMP
        return splines.monotone_through(safe)

    def _burnt_out(self, curves: Floats) -> Floats:
        """How surely a photo's white is content that its neighbours show, corrected, in colour."""
        seen = splines.evaluate(curves[:, self._pairs[:, ::-1]], self._white_elsewhere[..., None])
        is_coloured = seen[..., 0].min(axis=0) < 0.96
        votes = sum_at(self._pairs, self._white_say * np.where(is_coloured, 1, -1), curves.shape[1])
        return (4 * votes).clip(0, 1)


def _kept(share: float, distance: Floats) -> Floats:
    """Mid-tones are far from either end, and may move more."""
    return share * distance / (1 + distance / 2)


def _above(values: Floats, floor: Floats, knee: Floats) -> Floats:
    """Leaves values above the knee alone, and bends the rest smoothly towards the floor."""
    width = np.maximum(knee - floor, 1e-9)
    return np.where(
        values > knee, values, floor + width * np.exp(np.minimum(values - knee, 0) / width)
    )
