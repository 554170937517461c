"""Camera Raw tone curves, which act on ProPhoto primaries with the sRGB transfer curve."""

from xml.dom import minidom

import numpy as np
from scipy.interpolate import CubicSpline

from samelight import splines
from samelight._types import Floats, Indices
from samelight.errors import PhotoError
from samelight.export.sample import Exported, Sample, through_curves
from samelight.photos import icc
from samelight.photos.metadata import xmp

_PROPHOTO = 0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001
_PROPHOTO_FROM_SRGB = np.linalg.solve(
    icc.xyz_from_rgb(_PROPHOTO), icc.xyz_from_rgb(icc.SRGB_PRIMARIES)
)
_MAX_POINTS = 16
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{xmp.RDF}"/></x:xmpmeta>'.encode()
)


def to_prophoto(colors: Floats) -> Floats:
    return icc.from_linear(icc.to_linear(colors) @ _PROPHOTO_FROM_SRGB.T)


def from_prophoto(colors: Floats) -> Floats:
    return icc.from_linear(icc.to_linear(colors) @ np.linalg.inv(_PROPHOTO_FROM_SRGB).T)


def to_lightroom(sample: Sample) -> Exported:
    """A copy with untouched pixels. Where the curves cannot go inside it, they go in a sidecar."""
    name, source = sample.photo.name, sample.photo.open()
    if not sample.correction.stages:
        return Exported({name: source.data}, 0.0)
    points = [_place_points(curve) for curve in sample.best_curves(to_prophoto, from_prophoto)]
    curves = np.array([_curve_through(each, 255 * splines.GRID) / 255 for each in points])
    error = sample.error_of(from_prophoto(through_curves(curves, to_prophoto(sample.before))))
    packet = _with_curves(source.xmp or _EMPTY, points)
    if embedded := source.with_xmp(packet):
        return Exported({name: embedded}, error)
    return Exported({name: source.data, sample.sidecar_name: packet}, error)


def _curve_through(points: Indices, levels: Floats) -> Floats:
    return np.asarray(CubicSpline(*points.T, bc_type="natural")(levels).clip(0, 255))


def _place_points(curve: Floats) -> Indices:
    """Each new point goes where the curve is missed most. Even spacing would cut its corners."""
    levels = np.arange(256.0)
    wanted = 255 * np.interp(levels / 255, splines.GRID, curve)
    chosen = [0, 255]
    while True:
        points: Indices = np.rint(np.stack([levels, wanted], axis=1)[sorted(chosen)]).astype(
            np.int64
        )
        # Points are whole numbers, so two close together would make a kink.
        misses = abs(_curve_through(points, levels) - wanted) * (
            abs(levels[:, None] - chosen).min(axis=1) > 3
        )
        if len(chosen) == _MAX_POINTS or misses.max() < 0.6:
            return points
        chosen.append(int(misses.argmax()))


def _with_curves(packet: bytes, points: list[Indices]) -> bytes:
    document = xmp.parse(packet)
    if not document or not (roots := document.getElementsByTagNameNS(xmp.RDF, "RDF")):
        raise PhotoError("its XMP is damaged, so no curves can be added to it")
    xmp.remove_namespace(document, xmp.CAMERA_RAW)
    curves = dict(
        zip(("", "Red", "Green", "Blue"), [np.array([[0, 0], [255, 255]]), *points], strict=True)
    )
    elements = "".join(
        f"<crs:ToneCurvePV2012{channel}><rdf:Seq>"
        + "".join(f"<rdf:li>{x}, {y}</rdf:li>" for x, y in curve)
        + f"</rdf:Seq></crs:ToneCurvePV2012{channel}>"
        for channel, curve in curves.items()
    )
    description = minidom.parseString(
        f'<rdf:Description xmlns:rdf="{xmp.RDF}" xmlns:crs="{xmp.CAMERA_RAW}" rdf:about=""'
        ' crs:Version="15.0" crs:ProcessVersion="11.0" crs:ToneCurveName2012="Custom"'
        f' crs:HasSettings="True" crs:AlreadyApplied="False">{elements}</rdf:Description>'
    )
    roots[0].appendChild(document.importNode(description.childNodes[0], deep=True))  # type: ignore[type-var]
    return xmp.serialise(document)
