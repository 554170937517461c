"""Reading and writing XMP packets."""

from collections.abc import Callable
from contextlib import suppress
from xml.dom import minidom
from xml.parsers.expat import ExpatError

CAMERA_RAW = "http://ns.adobe.com/camera-raw-settings/1.0/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

Property = minidom.Attr | minidom.Element  # XMP allows either form


def unpadded(packet: bytes) -> bytes:
    """In UTF-16, what looks like padding at either end may be half of a character."""
    is_utf16 = packet.startswith((b"\xff\xfe", b"\xfe\xff", b"<\0", b"\0<\0"))
    return packet if is_utf16 else packet.strip(b"\0 \t\r\n")


def parse(packet: bytes) -> minidom.Document | None:
    """None for a packet that is not XML, which no program will act on either."""
    try:
        return minidom.parseString(unpadded(packet))
    except (ExpatError, ValueError, LookupError):
        return None


def serialise(document: minidom.Document) -> bytes:
    return "".join(node.toxml() for node in document.childNodes).encode()


def edited(packet: bytes, change: Callable[[minidom.Document], None]) -> bytes:
    """After `change` has worked on it. If it is unreadable or unchanged, the very same bytes."""
    if document := parse(packet):
        with suppress(RecursionError):
            before = serialise(document)
            change(document)
            if (after := serialise(document)) != before:
                return after
    return packet


def properties(description: minidom.Element, namespace: str) -> list[Property]:
    nodes = (*description.attributes.values(), *description.childNodes)
    return [node for node in nodes if isinstance(node, Property) and node.namespaceURI == namespace]


def remove(description: minidom.Element, node: Property) -> None:
    if isinstance(node, minidom.Attr):
        description.removeAttributeNode(node)
    else:
        description.removeChild(node)
