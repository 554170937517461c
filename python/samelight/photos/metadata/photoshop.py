"""Photoshop's image resources, which hold IPTC captions and clipping paths."""

import struct
from collections.abc import Iterator

JPEG_PREFIX = b"Photoshop 3.0\0"
_SIGNATURE, _IPTC = b"8BIM", 0x0404


def iptc_in(resources: bytes) -> bytes:
    return next((body for kind, body in _split(resources) if kind == _IPTC), b"")


def with_iptc(resources: bytes, iptc: bytes) -> bytes:
    """Unless they hold some already."""
    if not iptc or iptc_in(resources):
        return resources
    header = struct.pack(">4sH2xI", _SIGNATURE, _IPTC, len(iptc))
    return header + iptc + bytes(len(iptc) % 2) + resources


def as_resources(data: bytes) -> bytes:
    """From resources, or from a bare IPTC record."""
    return data if data.startswith(_SIGNATURE) else with_iptc(b"", data)


def _split(resources: bytes) -> Iterator[tuple[int, bytes]]:
    """Each has a kind, a name and a body, and the last two are padded to an even length."""
    at = 0
    while resources.startswith(_SIGNATURE, at) and at + 12 <= len(resources):
        kind, name_size = struct.unpack_from(">HB", resources, at + 4)
        start = at + 6 + (name_size + 2) // 2 * 2 + 4
        size = int.from_bytes(resources[start - 4 : start])
        yield kind, resources[start : start + size]
        at = start + size + size % 2
