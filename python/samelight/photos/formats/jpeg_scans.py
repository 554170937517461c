"""Whether an irregular JPEG file still has every pixel.

libjpeg warns alike of harmless stray bytes and of missing data, which it paints grey. Noise put
where the data stops tells them apart: the decoder skips it if it has all that it needs.
"""

import re
from bisect import bisect_left
from itertools import pairwise

import numpy as np

from samelight._types import Image
from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.metadata.binary import ENDS_EARLY
from samelight.photos.metadata.jpeg_segments import END, JpegFile, join_jpeg

_RESTART = re.compile(rb"\xff+([\xd0-\xd7])")
_NOISE = bytes(range(0x95, 0xFF, 7)) + bytes(range(0x8B, 0, -9))
# With every restart marker, for data that stops just before one.
_LAST_NOISE = _NOISE + b"".join(bytes([0xFF, code]) + _NOISE for code in range(0xD0, 0xD8))
_OWN_ZEROS = 4  # data may end in a few. More are the unwritten part of a download


def decode_irregular(jpeg: JpegFile, shrink: int) -> Image:
    head, scans = _head_and_scans(jpeg)
    pixels = _decode(head + scans, shrink)
    counts = [code[0] % 8 for code in _RESTART.findall(scans)]
    is_in_order = all(after in (0, before + 1) for before, after in pairwise(counts))
    noisy = _RESTART.sub(lambda marker: _NOISE + marker[0], scans) + _LAST_NOISE
    if not is_in_order or not np.array_equal(pixels, _decode(head + noisy, shrink)):
        raise PhotoError(
            "part of the picture is damaged or missing" if jpeg.has_end else ENDS_EARLY
        )
    return pixels


def unused_bytes(jpeg: JpegFile, pixels: Image) -> int:
    """How much of a trailer was taken for image data, with no end marker to part the two."""
    head, scans = _head_and_scans(jpeg)

    def needs_last(count: int) -> bool:
        try:
            return not np.array_equal(pixels, _decode(head + scans[:-count] + _LAST_NOISE, 1))
        except PhotoError:
            return True

    limit = 1
    while limit < len(scans) and not needs_last(limit):
        limit *= 16
    return bisect_left(range(1, limit), True, key=needs_last) + len(jpeg.scans) - len(scans)


def _head_and_scans(jpeg: JpegFile) -> tuple[bytes, bytes]:
    scans = bytes(jpeg.scans)
    # JFIF's segment takes part in naming the colour encoding.
    whole = join_jpeg([each for each in jpeg.segments if each.holds(0xE0, b"JFIF")], jpeg)
    end = -len(END) if jpeg.has_end else len(scans.rstrip(b"\0")) + _OWN_ZEROS
    return whole[: -len(scans)], scans[:end].rstrip(b"\xff")


def _decode(data: bytes, shrink: int) -> Image:
    return vips.to_array(vips.load("jpegload", data + END, shrink=shrink, unlimited=True))
