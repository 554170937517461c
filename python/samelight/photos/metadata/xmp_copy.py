"""XMP made true of a copy whose pixels were turned upright, or that lost its gain map."""

import math
import re
from contextlib import suppress
from itertools import product
from xml.dom import minidom

import numpy as np

from samelight.color.frames import inverse_of
from samelight.photos.metadata import orientation, xmp

_TIFF = "http://ns.adobe.com/tiff/1.0/"
_AREA = "http://ns.adobe.com/xmp/sType/Area#"
_GAIN_MAPS = ("http://ns.adobe.com/hdr-gain-map/1.0/", "http://ns.apple.com/HDRGainMap/1.0/")
_CONTAINER = "http://ns.google.com/photos/1.0/container/"  # lists a gain map or a video
_CAMERA = "http://ns.google.com/photos/1.0/camera/"
_VIDEO_FLAGS = ("MotionPhoto", "MicroVideo")
_WHOLE_FRAME = {"CropLeft": 0, "CropTop": 0, "CropRight": 1, "CropBottom": 1, "CropAngle": 0}
_LOCAL_ADJUSTMENTS = re.compile(rb":(\w+BasedCorrections|RetouchAreas|RetouchInfo|RedEyeInfo)\b")


class _Fields:
    """An element's simple properties in one namespace, written as attributes or as children."""

    def __init__(self, element: minidom.Element, namespace: str) -> None:
        self._element, self._namespace = element, namespace
        self._nodes: dict[str, minidom.Attr | minidom.Text] = {}
        for child in element.childNodes:
            if child.namespaceURI == namespace and isinstance(child.firstChild, minidom.Text):
                self._nodes[str(child.localName)] = child.firstChild
        for attribute in element.attributes.values():
            if attribute.namespaceURI == namespace:
                self._nodes[str(attribute.localName)] = attribute

    def __contains__(self, name: str) -> bool:
        return name in self._nodes

    def text(self, name: str) -> str:
        return str(self._nodes[name].nodeValue).strip() if name in self else ""

    def number(self, name: str, default: float = 0) -> float:
        value = float(self.text(name) or default)
        if not abs(value) < 1e6:
            raise ValueError(value)
        return value

    def set(self, name: str, value: float) -> None:
        text = f"{value + 0:.6f}".rstrip("0").rstrip(".")
        if name in self:
            self._nodes[name].nodeValue = text
        else:
            added = minidom.parseString(f'<p:{name} xmlns:p="{self._namespace}">{text}</p:{name}>')
            self._element.appendChild(added.childNodes[0])  # type: ignore[type-var]


def turned(packet: bytes, turn: int, shape: tuple[int, int], *, may_turn_further: bool) -> bytes:
    """For pixels that were given the orientation `turn`, and now have this shape.

    Crops and face regions lie on the stored pixels, so they turn along. An orientation other than
    `turn` is the user's own rotation if `may_turn_further`, and is otherwise out of date.
    """

    def turn_all(document: minidom.Document) -> None:
        for element in document.getElementsByTagName("*"):
            tiff = _Fields(element, _TIFF)
            if re.fullmatch("[1-8]", stated := tiff.text("Orientation")):
                rest = orientation.then(inverse_of(turn), int(stated))
                tiff.set("Orientation", rest if may_turn_further else 1)
            if turn != 1:
                with suppress(ValueError):
                    _turn_crop(_Fields(element, xmp.CAMERA_RAW), turn, shape)
                with suppress(ValueError):
                    _turn_area(_Fields(element, _AREA), turn)

    return xmp.edited(packet, turn_all)


def _turn_crop(crop: _Fields, turn: int, shape: tuple[int, int]) -> None:
    """A crop is two opposite corners of a rectangle that leans clockwise by its angle."""
    if not any(name in crop for name in _WHOLE_FRAME):
        return
    if crop.text("AlreadyApplied").lower() == "true":  # only a record
        return
    left, top, right, bottom, angle = (crop.number(*each) for each in _WHOLE_FRAME.items())
    matrix, size = orientation.MATRICES[turn], np.array(shape[::-1])
    first, second = (np.array([[left, top], [right, bottom]]) - 0.5) @ matrix.T * size
    angle *= round(np.linalg.det(matrix))
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    axes = np.array([[cos, sin], [-sin, cos]])
    diagonal = abs(axes @ (second - first)) @ axes
    corners = (first + second + [-diagonal, diagonal]) / 2 / size + 0.5
    for (name, default), value in zip(_WHOLE_FRAME.items(), [*corners.flat, angle], strict=True):
        if name in crop or abs(value - default) > 1e-6:
            crop.set(name, value)


def _turn_area(area: _Fields, turn: int) -> None:
    """A region of the Metadata Working Group: its centre and its size, as fractions."""
    if "x" not in area or "y" not in area:
        return
    x, y, width, height = map(area.number, "xywh")
    centre = orientation.MATRICES[turn] @ [x - 0.5, y - 0.5] + 0.5
    area.set("x", centre[0])
    area.set("y", centre[1])
    if turn > 4 and "w" in area and "h" in area:
        area.set("w", height)
        area.set("h", width)


def has_local_adjustments(packet: bytes) -> bool:
    return bool(_LOCAL_ADJUSTMENTS.search(packet))


def without_attachments(packet: bytes) -> bytes:
    """Takes back the claims of a gain map and of a motion photo's video."""

    def take_back(document: minidom.Document) -> None:
        descriptions = document.getElementsByTagNameNS(xmp.RDF, "Description")
        for description, namespace in product(descriptions, (*_GAIN_MAPS, _CONTAINER)):
            for node in xmp.properties(description, namespace):
                xmp.remove(description, node)
        for element in document.getElementsByTagName("*"):
            camera = _Fields(element, _CAMERA)
            for flag in filter(camera.__contains__, _VIDEO_FLAGS):
                camera.set(flag, 0)
            # Some readers go by the declaration alone.
            for name, value in element.attributes.items():
                if value in _GAIN_MAPS and not _uses(element, value):
                    element.removeAttribute(name)

    return xmp.edited(packet, take_back)


def _uses(root: minidom.Element, namespace: str) -> bool:
    elements = [root, *root.getElementsByTagName("*")]
    nodes = [node for each in elements for node in (each, *each.attributes.values())]
    return any(node.namespaceURI == namespace for node in nodes)
