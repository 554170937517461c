"""Reads that cannot leave the file."""

import struct
from typing import Any

from samelight.errors import PhotoError

Buffer = bytes | memoryview

ENDS_EARLY = "the file ends early (copied incompletely?)"


def take(data: Buffer, start: int, size: int) -> memoryview:
    if start < 0 or size < 0 or start + size > len(data):
        raise PhotoError(ENDS_EARLY)
    return memoryview(data)[start : start + size]


def unpack(layout: str, data: Buffer, start: int) -> tuple[Any, ...]:
    return struct.unpack(layout, take(data, start, struct.calcsize(layout)))
