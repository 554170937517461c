"""A RawTherapee profile: RGB curves, which act in the working space, so that is set to sRGB."""

from samelight.color import splines
from samelight.export.sample import Exported, Sample, through_curves

_SPLINE = 1


def to_pp3(sample: Sample) -> Exported:
    curves = sample.best_curves(lambda colors: colors, lambda colors: colors)
    lines = ["[Version]", "AppVersion=5.9", "Version=349", ""]
    lines += ["[Color Management]", "WorkingProfile=sRGB", ""]
    lines += ["[RGB Curves]", "Enabled=true", "LumaMode=false"]
    for channel, curve in zip("rgb", curves, strict=True):
        points = "".join(f"{x:.6f};{y:.6f};" for x, y in zip(splines.GRID, curve, strict=True))
        lines.append(f"{channel}Curve={_SPLINE};{points}")
    error = sample.error_of(through_curves(curves, sample.before))
    return Exported({f"{sample.photo.name}.pp3": "\n".join([*lines, ""]).encode()}, error)
