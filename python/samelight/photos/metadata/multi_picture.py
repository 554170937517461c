"""The further images of a JPEG file (CIPA DC-007): gain maps, previews and other views."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from samelight.photos.metadata.binary import Buffer
from samelight.photos.metadata.jpeg_segments import APP2, JpegFile, split_jpeg
from samelight.photos.metadata.tiff_tags import read_exif

_PREFIX = b"MPF\0"
_LIST_TAG = 0xB002
_MULTI_FRAME = 0x02  # the class of stereo, panorama and multi-angle views
_ROW_SIZE = 16


@dataclass(frozen=True)
class _Index:
    base: int  # offsets count from here
    start: int  # of the rows, in the file
    layout: struct.Struct
    rows: list[tuple[int, int, int]]  # attributes, size, offset


def _index_of(jpeg: JpegFile) -> _Index | None:
    segment = next((each for each in jpeg.segments if each.holds(APP2, _PREFIX)), None)
    if segment is None:
        return None
    directory = read_exif(segment.payload[len(_PREFIX) :])
    entry = directory.entries.get(_LIST_TAG)
    if entry is None or entry.offset is None or len(entry.value) < _ROW_SIZE:
        return None
    base, layout = segment.offset + len(_PREFIX), struct.Struct(directory.order + "III")
    starts = range(0, len(entry.value) - _ROW_SIZE + 1, _ROW_SIZE)
    rows = [layout.unpack_from(entry.value, start) for start in starts]
    return _Index(base, base + entry.offset, layout, rows)


def append_trailer(
    source: JpegFile, primary: bytes, redo_view: Callable[[bytes], bytes] = bytes
) -> bytes:
    """`primary` followed by the source's trailer, with its index pointing at the images again.

    Other views of the scene go through `redo_view`; everything else is kept byte for byte.
    """
    old, new = _index_of(source), _index_of(split_jpeg(primary))
    if old is None or new is None:
        return primary + source.trailer if source.trailer else primary
    head = bytearray(primary)
    new.layout.pack_into(head, new.start, old.rows[0][0], len(primary), 0)
    parts: list[Buffer] = []
    copied, growth = 0, 0
    for row, (attributes, size, offset) in sorted(enumerate(old.rows), key=lambda row: row[1][2]):
        start = old.base + offset - source.trailer_offset
        if row == 0 or not copied <= start <= len(source.trailer) - size:
            continue
        offset = len(primary) + start + growth - new.base
        if attributes >> 16 & 0xFF == _MULTI_FRAME:
            view = redo_view(bytes(source.trailer[start : start + size]))
            parts += [source.trailer[copied:start], view]
            copied, growth, size = start + size, growth + len(view) - size, len(view)
        new.layout.pack_into(head, new.start + row * _ROW_SIZE, attributes, size, offset)
    return b"".join([head, *parts, source.trailer[copied:]])
