"""A JPEG file's second XMP packet, which lies in pieces named by its MD5."""

import hashlib
import struct

from samelight.photos.metadata import jpeg_segments
from samelight.photos.metadata.jpeg_segments import APP1, XMP_PREFIX, JpegFile, Segment
from samelight.photos.metadata.multi_picture import append_trailer

_PREFIX = b"http://ns.adobe.com/xmp/extension/\0"
_NAME_SIZE = 32
_PIECE_SIZE = jpeg_segments.MAX_PAYLOAD - len(_PREFIX) - _NAME_SIZE - 8


def extended_xmp_of(jpeg: JpegFile) -> bytes:
    # Each piece has the name and the whole length, then its offset, then its text.
    start = len(_PREFIX) + _NAME_SIZE + 4
    pieces = (each.payload[start:] for each in jpeg.segments if each.holds(APP1, _PREFIX))
    return b"".join(piece[4:] for piece in sorted(pieces))


def with_extended_xmp(data: bytes, packet: bytes) -> bytes:
    """For a file that has one."""
    jpeg = jpeg_segments.split_jpeg(data)
    old_name = jpeg.find(APP1, _PREFIX)[:_NAME_SIZE]
    name = hashlib.md5(packet, usedforsecurity=False).hexdigest().upper().encode()
    segments = []
    for segment in jpeg.segments:
        if segment.holds(APP1, XMP_PREFIX):
            segments.append(Segment(APP1, segment.payload.replace(old_name, name)))
            for at in range(0, len(packet), _PIECE_SIZE):
                header = _PREFIX + name + struct.pack(">II", len(packet), at)
                segments.append(Segment(APP1, header + packet[at : at + _PIECE_SIZE]))
        elif segment.is_metadata and not segment.holds(APP1, _PREFIX):
            segments.append(segment)
    return append_trailer(jpeg, jpeg_segments.join_jpeg(segments, jpeg))
