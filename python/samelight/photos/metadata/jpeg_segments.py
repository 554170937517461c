"""A JPEG file as its metadata segments, its compressed image, and whatever follows its end."""

import struct
from dataclasses import dataclass
from itertools import product

from samelight import _core
from samelight.errors import PhotoError
from samelight.photos.metadata.binary import ENDS_EARLY, Buffer, take, unpack

APP1, APP2, APP13, COMMENT = 0xE1, 0xE2, 0xED, 0xFE
QUANTISATION = 0xDB
FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
EXIF_PREFIX = b"Exif\0\0"
XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
MAX_PAYLOAD = 0xFFFF - 2
END = b"\xff\xd9"

_START, _END, _SCAN, _APP14 = 0xD8, 0xD9, 0xDA, 0xEE
_LINE_COUNT = 0xDC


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
        return self.marker >> 4 == 0xE or self.marker == COMMENT

    def holds(self, marker: int, prefix: bytes) -> bool:
        return self.marker == marker and self.payload.startswith(prefix)

    def encode(self) -> bytes:
        if len(self.payload) > MAX_PAYLOAD:
            raise PhotoError("its metadata does not fit in a JPEG file")
        return struct.pack(">BBH", 0xFF, self.marker, len(self.payload) + 2) + self.payload


JFIF = Segment(0xE0, b"JFIF\0\1\1\0\0\1\0\1\0\0")  # begins a file that has no EXIF


@dataclass(frozen=True)
class JpegFile:
    segments: list[Segment]  # those before the first scan, and any metadata after it
    scans: Buffer  # from the first scan to the end marker, less that metadata
    trailer: Buffer
    trailer_offset: int
    has_end: bool = True  # without the marker, `scans` may run on into the trailer

    def find(self, marker: int, prefix: bytes) -> bytes:
        """What follows the prefix in the first such segment."""
        found = (each for each in self.segments if each.holds(marker, prefix))
        return next((each.payload[len(prefix) :] for each in found), b"")


def split_jpeg(data: Buffer, *, is_plain: bool = False) -> JpegFile:
    """A plain file has only its image after the first scan, which then need not be searched."""
    segments: list[Segment] = []
    scans: list[Buffer] = []
    scans_from = None
    finished: set[tuple[int, int]] = set()
    frame: Segment | None = None
    is_last_scan = False
    at, stop = 2, len(data)

    def ending_at(end: int, *, has_end: bool) -> JpegFile:
        scans.append(memoryview(data)[scans_from:end])
        joined = scans[0] if len(scans) == 1 else b"".join(scans)
        return JpegFile(segments, joined, memoryview(data)[end:], end, has_end)

    while (found := _core.find_jpeg_marker(data, at)) >= 0:
        marker, at = data[found + 1], found + 2
        if marker == _END:
            if scans_from is None:
                raise PhotoError("the JPEG file holds no image")
            return ending_at(at, has_end=True)
        if scans_from and (marker == _START or (is_last_scan and not _may_follow_image(data, at))):
            stop = found
            break
        if marker == _START:
            continue
        (length,) = unpack(">H", data, at)
        segment = Segment(marker, bytes(take(data, at + 2, length - 2)), at + 2)
        at += length
        frames = (each for each in segments if each.marker in FRAMES)
        if marker == _SCAN and (frame := frame or next(frames, None)):
            finished |= _finished_by(segment.payload, frame)
            is_last_scan = len(finished) >= 64 * len(frame.payload[6::3])
        if scans_from is None and marker == _SCAN:
            scans_from = found
            at = max(at, len(data) - 2) if is_plain else at
        elif scans_from is None:
            segments.append(segment)
        elif segment.is_metadata:
            segments.append(segment)
            scans.append(memoryview(data)[scans_from:found])
            scans_from = at
    if not is_last_scan:
        raise PhotoError(ENDS_EARLY)
    return ending_at(stop, has_end=False)


def _finished_by(scan_header: bytes, frame: Segment) -> set[tuple[int, int]]:
    """The components and coefficients to which a scan gives their last bit."""
    # Some phones write zeros here, where the frame is not progressive and no decoder looks.
    is_progressive = frame.marker & 3 == 2
    first, last, bits = scan_header[-3:].rjust(3, b"\0") if is_progressive else (0, 63, 0)
    coefficients = range(0) if bits & 15 else range(first, min(last, 63) + 1)
    return set(product(scan_header[1:-3:2][:4], coefficients))


def _may_follow_image(data: Buffer, at: int) -> bool:
    """Whether the marker before `at` begins a segment, and is not a chance in a trailer."""
    marker, end = data[at - 1], at + int.from_bytes(data[at : at + 2])
    is_known = marker == _LINE_COUNT or Segment(marker, b"").is_metadata
    return is_known and end >= at + 2 and data[end : end + 1] == b"\xff"


def in_pieces(data: bytes, header_size: int) -> list[bytes]:
    """Each fits in a segment, after a header of this size."""
    size = MAX_PAYLOAD - header_size
    return [data[at : at + size] for at in range(0, len(data), size)]


def join_jpeg(metadata: list[Segment], image: JpegFile) -> bytes:
    """`image`, without its own metadata or trailer, under other metadata."""
    tables = [segment for segment in image.segments if not segment.is_metadata]
    return b"".join([b"\xff\xd8", *(each.encode() for each in metadata + tables), image.scans])
