"""A photo's own colours before and after its correction, to fit and judge an export on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.consistency.disagreement import color_differences
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes

Convert = Callable[[Floats], Floats]

_SEGMENTS = 16


@dataclass(frozen=True)
class Exported:
    files: dict[str, bytes]
    error: float


class Sample:
    def __init__(self, photo: FilePhoto, correction: Correction, sidecar_name: str) -> None:
        self.photo, self.correction, self.sidecar_name = photo, correction, sidecar_name
        pixels = photo.preview(320)[::3, ::3].reshape(-1, 4).astype(np.float64)
        self.before = pixels[pixels[:, 3] >= min(0.5, pixels[:, 3].max()), :3]
        self.after = correction.on_colors(self.before)

    def error_of(self, colors: Floats) -> float:
        """The mean CIEDE2000 between these and the corrected colours."""
        return float(color_differences(to_bytes(colors[None]), to_bytes(self.after[None])).mean())

    def best_curves(self, into: Convert, back: Convert) -> Floats:
        """The curves, on `splines.GRID` in another space, that come closest to the correction.

        What the correction does to grey is the start. Fitting its colours too is kept if it helps.
        """
        grays = splines.GRID[:, None].repeat(3, axis=1)
        pasted = into(self.correction.on_colors(back(grays))).T
        before, after = into(self.before).T.clip(0, 1), into(self.after).T
        on_grid = splines.basis(splines.GRID, _SEGMENTS)
        bends = np.diff(np.eye(_SEGMENTS + 2)[1:], axis=0)
        prior = 1e-4 * on_grid.T @ on_grid / len(on_grid) + 1e-5 * bends.T @ bends
        refitted = pasted.copy()
        for curve, x, y in zip(refitted, before, after, strict=True):
            basis, rest = splines.basis(x, _SEGMENTS), y - np.interp(x, splines.GRID, curve)
            curve += on_grid @ np.linalg.solve(
                basis.T @ basis / len(x) + prior, basis.T @ rest / len(x)
            )

        def error(curves: Floats) -> float:
            return self.error_of(back(through_curves(curves, before.T)))

        return min(
            (np.maximum.accumulate(each.clip(0, 1), axis=1) for each in (pasted, refitted)),
            key=error,
        )


def through_curves(curves: Floats, colors: Floats) -> Floats:
    return np.stack([np.interp(colors[:, c], splines.GRID, curves[c]) for c in range(3)], axis=1)
