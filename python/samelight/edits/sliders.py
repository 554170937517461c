"""What the controls of a photo show if it takes shares of the edits of others."""

from collections.abc import Sequence

import numpy as np

from samelight._types import Floats
from samelight.edits.edit import CHANNELS, SLIDERS, Edit, through_points

# A gain in light is one to this power in sRGB's tones, and it is tones that blend.
_GAMMA = 2.4
_DECIMALS = 3  # finer than any slider's step


def inherited_sliders(edits: Sequence[Edit], shares: Floats) -> list[Edit]:
    """For each row of `shares`, (photos, edits), the edit that is nearest to that blend."""
    shares = shares.round(2 * _DECIMALS)
    distinct, rows = np.unique(shares, axis=0, return_inverse=True)
    gains = 1 + distinct @ (np.exp2([each.stops / _GAMMA for each in edits]) - 1)
    lights = Edit.sliders_for(_GAMMA * np.log2(gains.clip(1e-3, None)))
    others = distinct @ [(each.contrast, each.saturation) for each in edits]
    limits = np.array(list(SLIDERS.values()))
    values = np.hstack([lights, others]).clip(-limits, limits).round(_DECIMALS) + 0.0  # no -0
    curves = {name: _blended_points(name, edits, distinct) for name in CHANNELS}
    blends = [
        Edit(
            **dict(zip(SLIDERS, sliders, strict=True)),
            curves={name: each[row] for name, each in curves.items() if row in each},
        )
        for row, sliders in enumerate(values.tolist())
    ]
    return [blends[row] for row in rows.ravel()]


def _blended_points(
    channel: str, edits: Sequence[Edit], shares: Floats
) -> dict[int, list[list[float]]]:
    """By row, if it takes any such curve. The points lie where those of its main curve do."""
    places = [place for place, edit in enumerate(edits) if channel in edit.curves]
    if not places:
        return {}
    curves, taken, blends = (
        [edits[place].curves[channel] for place in places],
        shares[:, places],
        {},
    )
    mains = np.where(taken.max(axis=1) > 0, taken.argmax(axis=1), -1)
    for main in np.unique(mains[mains >= 0]):
        rows, x = np.flatnonzero(mains == main), np.array(curves[main])[:, 0]
        y = x + taken[rows] @ [through_points(each, x) - x for each in curves]
        y = np.maximum.accumulate(y.clip(0, 1), axis=1).round(2 * _DECIMALS)
        for row, heights in zip(rows.tolist(), y, strict=True):
            # A curve is level beyond its ends, where only a whole share is.
            points = np.column_stack([x, heights])
            if taken[row, main] < 1:
                points = _to_the_corners(points, taken[row] @ _lifts_at_the_ends(curves))
            if abs(points[:, 1] - points[:, 0]).max() > 10**-_DECIMALS:
                blends[row] = points.tolist()
    return blends


def _lifts_at_the_ends(curves: Sequence[list[list[float]]]) -> Floats:
    return np.array([(points[0][1], points[-1][1] - 1) for points in curves])


def _to_the_corners(points: Floats, lifts: Floats) -> Floats:
    black = [[0, np.clip(lifts[0], 0, points[0, 1])]] * int(points[0, 0] > 10**-_DECIMALS)
    white = [[1, np.clip(1 + lifts[1], points[-1, 1], 1)]] * int(points[-1, 0] < 1 - 10**-_DECIMALS)
    return np.array([*black, *points, *white])
