"""Camera Raw tone curves, which act on ProPhoto primaries with the sRGB transfer curve."""

import numpy as np
from scipy.interpolate import CubicSpline

from samelight._types import Floats, Indices
from samelight.color import splines
from samelight.color.spaces import from_linear, to_linear
from samelight.export.camera_raw import DevelopSettings
from samelight.export.sample import Exported, Sample, through_curves
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from samelight.photos.metadata.extended_xmp import with_extended_xmp
from samelight.photos.names import has_whole_name

_PROPHOTO = 0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001
_PROPHOTO_FROM_SRGB = np.linalg.solve(
    icc.xyz_from_rgb(_PROPHOTO), icc.xyz_from_rgb(icc.SRGB_PRIMARIES)
)
_MAX_POINTS = 16
_LEAST_GAP = 3  # levels. Points are whole numbers, so two close together would make a kink
_CLOSE_ENOUGH = 0.6  # levels: little more than their rounding


def to_prophoto(colors: Floats) -> Floats:
    return from_linear(to_linear(colors) @ _PROPHOTO_FROM_SRGB.T)


def from_prophoto(colors: Floats) -> Floats:
    return from_linear(to_linear(colors) @ np.linalg.inv(_PROPHOTO_FROM_SRGB).T)


def to_lightroom(sample: Sample) -> Exported:
    """A copy with untouched pixels. Where the curves cannot go inside it, they go in a sidecar."""
    name, source, sidecars = sample.photo.name, sample.photo.open(), _sidecars_of(sample)
    if not sample.correction.stages:
        return Exported({name: source.data} | sidecars, 0.0)
    best = sample.best_curves(to_prophoto, from_prophoto)
    curves = np.array(
        [_curve_through(_place_points(each), 255 * splines.GRID) / 255 for each in best]
    )
    error = sample.error_of(from_prophoto(through_curves(curves, to_prophoto(sample.before))))
    packet, extended = _with_curves(best, source.xmp, source.extended_xmp)
    if embedded := source.with_xmp(packet):
        if extended != source.extended_xmp:
            embedded = with_extended_xmp(embedded, extended)
        return Exported({name: embedded} | sidecars, error)
    if sidecars:  # they overrule what is in the file
        packet, _ = _with_curves(
            best, sidecars.get(sample.sidecar_name) or next(iter(sidecars.values()))
        )
    sidecars[sample.sidecar_name] = packet
    return Exported({name: source.data} | sidecars, error)


def _sidecars_of(sample: Sample) -> dict[str, bytes]:
    """By their names in the export: Lightroom's IMG.xmp, and other programs' IMG.CR2.xmp."""
    photo, sidecars = sample.photo, {}
    for path in reversed(photo.sidecars):
        name = f"{photo.name}.xmp" if has_whole_name(path, photo.path) else sample.sidecar_name
        sidecars[name] = FilePhoto(name, path).read()
    return sidecars


def _with_curves(curves: Floats, packet: bytes, extended: bytes = b"") -> tuple[bytes, bytes]:
    """A curve of the photographer's own then acts on the corrected colours."""
    settings = DevelopSettings(packet, extended)
    for channel, curve in zip(("Red", "Green", "Blue"), curves, strict=True):
        own = settings.curve(channel)
        composed = curve if own is None else _curve_through(own, 255 * curve) / 255
        settings.set_curve(channel, _place_points(composed))
    return settings.packets()


def _curve_through(points: Indices, levels: Floats) -> Floats:
    inside = levels.clip(points[0, 0], points[-1, 0])
    return np.asarray(CubicSpline(*points.T, bc_type="natural")(inside).clip(0, 255))


def _place_points(curve: Floats) -> Indices:
    """Each new point goes where the curve is missed most. Even spacing would cut its corners."""
    levels = np.arange(256.0)
    wanted = 255 * np.interp(levels / 255, splines.GRID, curve)
    chosen = [0, 255]
    while True:
        points: Indices = np.rint(np.stack([levels, wanted], axis=1)[sorted(chosen)]).astype(
            np.int64
        )
        misses = abs(_curve_through(points, levels) - wanted) * (
            abs(levels[:, None] - chosen).min(axis=1) > _LEAST_GAP
        )
        if len(chosen) == _MAX_POINTS or misses.max() < _CLOSE_ENOUGH:
            return points
        chosen.append(int(misses.argmax()))
