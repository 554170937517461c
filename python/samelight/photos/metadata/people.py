"""The names of the people tagged in an XMP packet: MWG and Microsoft regions, and IPTC."""

import unicodedata
from collections.abc import Iterator
from xml.etree import ElementTree

from samelight.photos.metadata.xmp import unpadded

_MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_MICROSOFT = "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName"
_IPTC = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage"
_PLACEHOLDERS = {"", "unknown", "unnamed", "f" * 16}


def people_in(packet: bytes) -> frozenset[str]:
    try:
        root = ElementTree.fromstring(unpadded(packet))
    except (ElementTree.ParseError, ValueError, LookupError):
        return frozenset()
    people, others = set[str](), set[str]()
    for element in root.iter():
        is_face = set(_values(element, f"{_MWG}Type")) <= {"face"}
        (people if is_face else others).update(_values(element, f"{_MWG}Name"))
        people.update(_values(element, _MICROSOFT), _values(element, _IPTC))
    # Microsoft's regions have no type, so a pet that MWG knows of is listed there too.
    return frozenset(people - others - _PLACEHOLDERS)


def _values(element: ElementTree.Element, name: str) -> Iterator[str]:
    """A property may be written as an attribute, an element, or a list inside one."""
    texts = [
        element.get(name, ""),
        *(text for child in element.findall(name) for text in child.itertext()),
    ]
    return (
        unicodedata.normalize("NFC", " ".join(text.split())).casefold()
        for text in texts
        if text.strip()
    )
