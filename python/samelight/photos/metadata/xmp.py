"""The few changes that an XMP packet needs to stay true of a corrected photo."""

import re
from xml.dom import minidom
from xml.parsers.expat import ExpatError

CAMERA_RAW = "http://ns.adobe.com/camera-raw-settings/1.0/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

_ALREADY_APPLIED = re.compile(rb"AlreadyApplied\s*(=\s*['\"]|>\s*)true", re.IGNORECASE)
_ORIENTATION = re.compile(rb"(tiff:Orientation\s*(?:=\s*['\"]|>))\d")


def parse(packet: bytes) -> minidom.Document | None:
    """None for a packet that is not XML, which no program will act on either."""
    try:
        return minidom.parseString(packet.strip(b"\0 \t\r\n"))
    except (ExpatError, ValueError, LookupError):
        return None


def serialise(document: minidom.Document) -> bytes:
    return "".join(node.toxml() for node in document.childNodes).encode()


def without_develop_settings(packet: bytes) -> bytes:
    """Drops Camera Raw settings that Lightroom would apply on top of the correction.

    Settings marked as already applied are only a record, and stay.
    """
    if CAMERA_RAW.encode() not in packet or _ALREADY_APPLIED.search(packet):
        return packet
    document = parse(packet)
    try:
        return (
            serialise(document) if document and remove_namespace(document, CAMERA_RAW) else packet
        )
    except RecursionError:
        return packet


def remove_namespace(document: minidom.Document, namespace: str) -> bool:
    """Removes a namespace's properties, and returns whether there were any."""
    found = False
    for description in document.getElementsByTagNameNS(RDF, "Description"):
        for attribute in list(description.attributes.values()):
            if attribute.namespaceURI == namespace:
                description.removeAttributeNode(attribute)
                found = True
        for child in list(description.childNodes):
            if child.namespaceURI == namespace:
                description.removeChild(child)
                found = True
    return found


def set_upright(packet: bytes) -> bytes:
    """For a photo whose pixels were turned as it was decoded."""
    return _ORIENTATION.sub(rb"\g<1>1", packet)
