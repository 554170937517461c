"""Reading and writing XMP packets."""

from xml.dom import minidom
from xml.parsers.expat import ExpatError

CAMERA_RAW = "http://ns.adobe.com/camera-raw-settings/1.0/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def parse(packet: bytes) -> minidom.Document | None:
    """None for a packet that is not XML, which no program will act on either."""
    try:
        return minidom.parseString(packet.strip(b"\0 \t\r\n"))
    except (ExpatError, ValueError, LookupError):
        return None


def serialise(document: minidom.Document) -> bytes:
    return "".join(node.toxml() for node in document.childNodes).encode()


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
