"""A photo's own colours before and after its correction, to fit and judge an export on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.stages import Curves
from samelight.output.disagreement import color_differences
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes

Convert = Callable[[Floats], Floats]

_PREVIEW_SIDE = 320
_SEGMENTS = 16
# Against the mean squared error: tones that the photo lacks stay as they were, and curves smooth.
_PULL_TO_NO_CHANGE, _SMOOTHNESS = 1e-4, 1e-5


@dataclass(frozen=True)
class Exported:
    files: dict[str, bytes]
    error: float


class Sample:
    def __init__(self, photo: FilePhoto, correction: Correction, sidecar_name: str) -> None:
        self.photo, self.correction, self.sidecar_name = photo, correction, sidecar_name
        preview = photo.preview(_PREVIEW_SIDE).astype(np.float64)
        before, after = (
            each[::3, ::3].reshape(-1, 4) for each in (preview, correction.render(preview))
        )
        is_opaque = before[:, 3] >= min(0.5, before[:, 3].max())
        self.before, self.after = before[is_opaque, :3], after[is_opaque, :3]

    def error_of(self, colors: Floats) -> float:
        """The mean CIEDE2000 between these and the corrected colours."""
        return float(color_differences(to_bytes(colors[None]), to_bytes(self.after[None])).mean())

    def best_pointwise(self) -> Correction:
        """The correction by colour alone that comes closest on the photo's own pixels.

        A field's mean is the start. Curves after it take up what goes with colour in this photo,
        as when its sky is both blue and at the top.
        """
        if self.correction.is_pointwise:
            return self.correction
        averaged = self.correction.averaged()
        start = averaged.on_colors(self.before)
        curves = splines.identity(_SEGMENTS) + _fit_changes(start.T, (self.after - start).T)
        rising = splines.monotone_through(splines.evaluate(curves, splines.CONTROL_POINTS))
        refitted = Correction((*averaged.stages, Curves(rising)))
        return min(
            (averaged, refitted), key=lambda each: self.error_of(each.on_colors(self.before))
        )

    def best_curves(self, into: Convert, back: Convert) -> Floats:
        """The curves, on `splines.GRID` in another space, that come closest to the correction.

        What the correction does to grey is the start. Fitting its colours too is kept if it helps.
        """
        grays = splines.GRID[:, None].repeat(3, axis=1)
        pasted = into(self.correction.on_colors(back(grays))).T
        before, after = into(self.before).T.clip(0, 1), into(self.after).T
        misses = after - through_curves(pasted, before.T).T
        refitted = pasted + splines.evaluate(_fit_changes(before, misses), splines.GRID)

        def error(curves: Floats) -> float:
            return self.error_of(back(through_curves(curves, before.T)))

        return min(
            (np.maximum.accumulate(each.clip(0, 1), axis=1) for each in (pasted, refitted)),
            key=error,
        )


def _fit_changes(values: Floats, changes: Floats) -> Floats:
    """For each channel, the smooth spline of its values that comes closest to their changes."""
    on_grid = splines.basis(splines.GRID, _SEGMENTS)
    bends = splines.bends(_SEGMENTS)
    prior = _PULL_TO_NO_CHANGE * on_grid.T @ on_grid / len(on_grid) + _SMOOTHNESS * bends.T @ bends
    bases = np.stack([splines.basis(channel, _SEGMENTS) for channel in values])
    weighted = bases.swapaxes(1, 2) / values.shape[1]
    return np.asarray(
        np.linalg.solve(weighted @ bases + prior, weighted @ changes[..., None])[..., 0]
    )


def through_curves(curves: Floats, colors: Floats) -> Floats:
    return np.stack([np.interp(colors[:, c], splines.GRID, curves[c]) for c in range(3)], axis=1)
