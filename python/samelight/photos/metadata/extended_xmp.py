"""A JPEG file's second XMP packet, which lies in pieces named by its MD5."""

import hashlib
import struct
from xml.dom import minidom

from samelight.photos.metadata import jpeg_segments, xmp
from samelight.photos.metadata.jpeg_segments import APP1, XMP_PREFIX, JpegFile, Segment
from samelight.photos.metadata.multi_picture import append_trailer

_PREFIX = b"http://ns.adobe.com/xmp/extension/\0"
_NAME_SIZE = 32
_PIECE_SIZE = jpeg_segments.MAX_PAYLOAD - len(_PREFIX) - _NAME_SIZE - 8
_NOTE = "http://ns.adobe.com/xmp/note/"  # of the property by which the first names the second
_POINTER = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{xmp.RDF}"><rdf:Description'
    f' rdf:about="" xmlns:xmpNote="{_NOTE}" xmpNote:HasExtendedXMP="%s"/></rdf:RDF></x:xmpmeta>'
).encode()


def extended_xmp_of(jpeg: JpegFile) -> bytes:
    # Each piece has the name and the whole length, then its offset, then its text.
    start = len(_PREFIX) + _NAME_SIZE + 4
    pieces = (each.payload[start:] for each in jpeg.segments if each.holds(APP1, _PREFIX))
    return b"".join(piece[4:] for piece in sorted(pieces))


def with_extended_xmp(data: bytes, packet: bytes) -> bytes:
    """For a file that has one."""
    jpeg = jpeg_segments.split_jpeg(data)
    old_name = jpeg.find(APP1, _PREFIX)[:_NAME_SIZE]
    segments = []
    for segment in jpeg.segments:
        if segment.holds(APP1, XMP_PREFIX):
            segments.append(Segment(APP1, segment.payload.replace(old_name, _name_of(packet))))
            segments += _pieces_of(packet)
        elif segment.is_metadata and not segment.holds(APP1, _PREFIX):
            segments.append(segment)
    return append_trailer(jpeg, jpeg_segments.join_jpeg(segments, jpeg))


def xmp_segments(packet: bytes) -> list[Segment]:
    """A packet that is too large for one segment becomes the second packet."""
    if len(XMP_PREFIX + packet) <= jpeg_segments.MAX_PAYLOAD:
        return [Segment(APP1, XMP_PREFIX + packet)] if packet else []
    return [Segment(APP1, XMP_PREFIX + _POINTER % _name_of(packet)), *_pieces_of(packet)]


def merged(packet: bytes, extended: bytes) -> bytes:
    """Both as one, for formats that have room."""
    second = xmp.parse(extended)

    def merge(document: minidom.Document) -> None:
        for description in document.getElementsByTagNameNS(xmp.RDF, "Description"):
            for node in xmp.properties(description, _NOTE):
                xmp.remove(description, node)
        roots = [each.getElementsByTagNameNS(xmp.RDF, "RDF") for each in (document, second) if each]
        for root, other in zip(*roots, strict=False):
            for name, value in other.attributes.items():  # the namespaces that it declares
                root.setAttribute(name, root.getAttribute(name) or value)
            for child in list(other.childNodes):
                root.appendChild(child)

    return xmp.edited(packet, merge) if second else packet


def _name_of(packet: bytes) -> bytes:
    return hashlib.md5(packet, usedforsecurity=False).hexdigest().upper().encode()


def _pieces_of(packet: bytes) -> list[Segment]:
    header = _PREFIX + _name_of(packet) + struct.pack(">I", len(packet))
    return [
        Segment(APP1, header + struct.pack(">I", at) + packet[at : at + _PIECE_SIZE])
        for at in range(0, len(packet), _PIECE_SIZE)
    ]
