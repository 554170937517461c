"""A JPEG file as its metadata segments, its compressed image, and whatever follows its end."""

import re
import struct
from dataclasses import dataclass

from samelight.errors import PhotoError
from samelight.photos.metadata.binary import ENDS_EARLY, Buffer, take, unpack

APP1, APP2 = 0xE1, 0xE2
QUANTISATION = 0xDB
FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
EXIF_PREFIX = b"Exif\0\0"
XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
MAX_PAYLOAD = 0xFFFF - 2

_SCAN, _END, _APP14, _COMMENT = 0xDA, 0xD9, 0xEE, 0xFE
# Inside compressed data 0xFF is followed by a stuffed zero, a restart marker or more padding.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")


@dataclass(frozen=True)
class Segment:
    marker: int
    payload: bytes
    offset: int = 0  # of the payload in its file

    @property
    def is_metadata(self) -> bool:
        """Adobe's APP14 is not: it says how the colours were encoded."""
        if self.marker == _APP14 and self.payload.startswith(b"Adobe"):
            return False
        return self.marker >> 4 == 0xE or self.marker == _COMMENT

    def holds(self, marker: int, prefix: bytes) -> bool:
        return self.marker == marker and self.payload.startswith(prefix)

    def encode(self) -> bytes:
        if len(self.payload) > MAX_PAYLOAD:
            raise PhotoError("its metadata does not fit in a JPEG file")
        return struct.pack(">BBH", 0xFF, self.marker, len(self.payload) + 2) + self.payload


@dataclass(frozen=True)
class JpegFile:
    segments: list[Segment]  # those before the first scan, and any metadata after it
    scans: Buffer  # from the first scan to the end marker, less that metadata
    trailer: Buffer
    trailer_offset: int

    def find(self, marker: int, prefix: bytes) -> bytes:
        """What follows the prefix in the first such segment."""
        found = (each for each in self.segments if each.holds(marker, prefix))
        return next((each.payload[len(prefix) :] for each in found), b"")


def split_jpeg(data: Buffer, *, is_plain: bool = False) -> JpegFile:
    """A plain file has only its image after the first scan, which then need not be searched."""
    segments: list[Segment] = []
    scans: list[Buffer] = []
    scans_from = None
    at = 2
    while found := _MARKER.search(data, at):
        marker, at = found[0][1], found.end()
        if marker == _END:
            if scans_from is None:
                raise PhotoError("the JPEG file holds no image")
            scans.append(memoryview(data)[scans_from:at])
            joined = scans[0] if len(scans) == 1 else b"".join(scans)
            return JpegFile(segments, joined, memoryview(data)[at:], at)
        (length,) = unpack(">H", data, at)
        segment = Segment(marker, bytes(take(data, at + 2, length - 2)), at + 2)
        at += length
        if scans_from is None and marker == _SCAN:
            scans_from = found.start()
            at = max(at, len(data) - 2) if is_plain else at
        elif scans_from is None:
            segments.append(segment)
        elif segment.is_metadata:
            segments.append(segment)
            scans.append(memoryview(data)[scans_from : found.start()])
            scans_from = at
    raise PhotoError(ENDS_EARLY)


def join_jpeg(metadata: list[Segment], image: JpegFile) -> bytes:
    """`image`, without its own metadata or trailer, under other metadata."""
    tables = [segment for segment in image.segments if not segment.is_metadata]
    return b"".join([b"\xff\xd8", *(each.encode() for each in metadata + tables), image.scans])
