"""Camera Raw's settings in a photo's XMP. Only its tone curves are ever changed."""

from xml.dom import minidom

import numpy as np

from samelight._types import Indices
from samelight.errors import PhotoError, as_photo_error
from samelight.photos.metadata import xmp

_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{xmp.RDF}"/></x:xmpmeta>'.encode()
)
_CURVE = "ToneCurvePV2012"
_FIRST_PROCESS_WITH_CURVES = 6.6  # process version 2012, the first with a curve for each channel


class DevelopSettings:
    """A JPEG file may hold them in a second packet, its extended XMP."""

    def __init__(self, packet: bytes, extended: bytes = b"") -> None:
        self._extended = extended
        has_settings = xmp.CAMERA_RAW.encode() in extended
        self._documents = [
            _parsed(each) for each in (packet or _EMPTY, extended)[: 1 + has_settings]
        ]
        self._added: dict[str, str] = {}
        if self._text("AlreadyApplied").lower() == "true":
            self._remove()  # only a record, which would now be applied a second time
        process = self._text("ProcessVersion")
        if process.replace(".", "", 1).isdecimal() and float(process) < _FIRST_PROCESS_WITH_CURVES:
            raise PhotoError("its develop settings predate process version 2012; update them")

    def curve(self, channel: str) -> Indices | None:
        """Points (x, y) from 0 to 255."""
        for _, node in self._find(_CURVE + channel):
            if isinstance(node, minidom.Attr):  # it cannot hold a list
                continue
            items = node.getElementsByTagNameNS(xmp.RDF, "li")
            pairs = [_text_of(item).split(",") for item in items]
            with as_photo_error("a tone curve in its XMP is damaged", ValueError):
                points = np.array(pairs, float).reshape(len(pairs), 2)
            if len(points) > 1:
                return np.asarray(np.rint(points), np.int64)
        return None

    def set_curve(self, channel: str, points: Indices) -> None:
        items = "".join(f"<rdf:li>{x}, {y}</rdf:li>" for x, y in points)
        self._added[_CURVE + channel] = f"<rdf:Seq>{items}</rdf:Seq>"

    def packets(self) -> tuple[bytes, bytes]:
        if self.curve("") is None:
            self.set_curve("", np.array([[0, 0], [255, 255]]))
        defaults = {"Version": "15.0", "ProcessVersion": "11.0"}
        added = {name: value for name, value in defaults.items() if not self._find(name)}
        added |= {"ToneCurveName2012": "Custom", "HasSettings": "True", "AlreadyApplied": "False"}
        added |= self._added
        for name in added:
            self._remove(name)
        first, *others = self._documents
        # All of a packet's descriptions must be about the same thing.
        about = next((each.getAttributeNS(xmp.RDF, "about") for each in _descriptions(first)), "")
        properties = "".join(f"<crs:{name}>{value}</crs:{name}>" for name, value in added.items())
        (description,) = minidom.parseString(
            f'<rdf:Description xmlns:rdf="{xmp.RDF}" xmlns:crs="{xmp.CAMERA_RAW}">{properties}'
            "</rdf:Description>"
        ).getElementsByTagNameNS(xmp.RDF, "Description")
        description.setAttributeNS(xmp.RDF, "rdf:about", about)
        first.getElementsByTagNameNS(xmp.RDF, "RDF")[0].appendChild(description)
        return xmp.serialise(first), xmp.serialise(others[0]) if others else self._extended

    def _find(self, name: str | None) -> list[tuple[minidom.Element, xmp.Property]]:
        """Each with the description that holds it. A profile's own settings lie deeper."""
        return [
            (description, node)
            for document in self._documents
            for description in _descriptions(document)
            for node in xmp.properties(description, xmp.CAMERA_RAW)
            if name in (None, node.localName)
        ]

    def _text(self, name: str) -> str:
        return next((_text_of(node) for _, node in self._find(name)), "")

    def _remove(self, name: str | None = None) -> None:
        for description, node in self._find(name):
            xmp.remove(description, node)


def _parsed(packet: bytes) -> minidom.Document:
    document = xmp.parse(packet)
    if not document or not document.getElementsByTagNameNS(xmp.RDF, "RDF"):
        raise PhotoError("its XMP is damaged, so no curves can be added to it")
    return document


def _descriptions(document: minidom.Document) -> list[minidom.Element]:
    root = document.getElementsByTagNameNS(xmp.RDF, "RDF")[0]
    return [node for node in root.childNodes if isinstance(node, minidom.Element)]


def _text_of(node: xmp.Property) -> str:
    return "".join(str(child.nodeValue or "") for child in node.childNodes).strip()
