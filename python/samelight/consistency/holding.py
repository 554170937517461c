"""An edited photo keeps the correction that its edit was made on, and its neighbours meet it."""

from collections.abc import Mapping, Sequence

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, Saturation, Stage
from samelight.consistency.solution import AlbumStage, correction_of

# Beyond black and white, since a correction may take either inwards.
_GRAYS = np.linspace(-0.5, 2, 641)[:, None].repeat(3, axis=1)


def displaced(stages: Sequence[AlbumStage], bases: Mapping[int, Correction]) -> list[int]:
    """The photos that the stages no longer correct as their bases do."""

    def is_same(a: Sequence[Stage], b: Sequence[Stage]) -> bool:
        return len(a) == len(b) and all(
            np.array_equal(one.values, other.values) for one, other in zip(a, b, strict=True)
        )

    return [
        photo
        for photo, base in bases.items()
        if not is_same(base.stages, correction_of(stages, photo).stages)
    ]


def meeting_stages(
    stages: Sequence[AlbumStage], bases: Mapping[int, Correction], shares: Floats, is_gray: Flags
) -> list[AlbumStage]:
    """Each photo's `shares`, (photos, bases), of what takes those photos back to their bases."""
    ways = [_way_back(correction_of(stages, photo), base) for photo, base in bases.items()]
    factors, curves = (np.array(each) for each in zip(*ways, strict=True))
    logs = np.where(is_gray[list(bases)], 0, np.log(factors))
    unchanged = splines.identity(splines.FINE_SEGMENTS)
    blended = unchanged + shares @ (curves.swapaxes(0, 1) - unchanged)
    blended = np.where(is_gray[:, None], np.tensordot(LUMA, blended, 1), blended)
    return [Saturation(np.where(is_gray, 1, np.exp(shares @ logs))), Curves(blended.swapaxes(0, 1))]


def held(stages: Sequence[AlbumStage], bases: Mapping[int, Correction]) -> list[AlbumStage]:
    """With the bases in their photos' rows. Stages are added for those of another preset."""
    count = len(stages[0].values)
    kinds: list[type[Stage]] = [type(stage) for stage in stages]
    is_free = ~np.isin(np.arange(count), list(bases))
    values = [np.array(stage.weakened(is_free.astype(np.float64)).values) for stage in stages]
    for photo, base in bases.items():
        places = iter(range(len(values)))
        for stage in base.stages:
            shape = type(stage), np.shape(stage.values)
            place = next((at for at in places if (kinds[at], values[at].shape[1:]) == shape), None)
            if place is None:
                place = len(values)
                kinds.append(type(stage))
                values.append(np.array(np.broadcast_to(stage.identity(), (count, *shape[1]))))
            values[place][photo] = stage.values
    return [kind(each) for kind, each in zip(kinds, values, strict=True)]  # type: ignore[misc]


def _way_back(now: Correction, base: Correction) -> tuple[float, Floats]:
    """The saturation and then the curves that, after `now`, give the greys of `base`."""
    factor = _saturation(base) / _saturation(now)
    start = Saturation(np.array(factor)).on_colors(_on_grays(now))
    rising = np.maximum.accumulate(start, axis=0)
    tones = [
        np.interp(splines.CONTROL_POINTS, *channel)
        for channel in zip(rising.T, _on_grays(base).T, strict=True)
    ]
    return factor, splines.monotone_through(np.array(tones))


def _on_grays(correction: Correction) -> Floats:
    colors = _GRAYS
    for stage in correction.stages:
        colors = stage.on_colors(colors)
    return colors


def _saturation(correction: Correction) -> float:
    factors = [stage.values for stage in correction.stages if isinstance(stage, Saturation)]
    return max(float(np.prod(factors)), 0.01)
