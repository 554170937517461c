"""TIFF directories, which are also how EXIF is stored."""

import math
import struct
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum

from samelight.errors import PhotoError
from samelight.photos.metadata.binary import Buffer, take, unpack


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS_PER_SAMPLE = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    MAKE = 271
    MODEL = 272
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_SIZES = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR = 284
    RESOLUTION_UNIT = 296
    DATE_TIME = 306
    ARTIST = 315
    TILE_OFFSETS = 324
    TILE_SIZES = 325
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    LUMA_WEIGHTS = 529
    BLACK_AND_WHITE = 532
    XMP = 700
    COPYRIGHT = 33432
    IPTC = 33723
    PHOTOSHOP = 34377
    EXIF = 34665
    ICC = 34675
    GPS = 34853
    MAKER_NOTE = 37500
    PHOTOSHOP_LAYERS = 37724
    PIXELS_ACROSS = 40962
    PIXELS_DOWN = 40963
    INTEROP = 40965
    GDAL_METADATA = 42112
    GDAL_NODATA = 42113
    DNG_VERSION = 50706


BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
# The struct code of each TIFF type's values. A rational is two of them.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii"}
_CODES |= {11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q", 129: "B"}
_SIZES = {kind: struct.calcsize("<" + code) for kind, code in _CODES.items()}
_BIG_TIFF_TYPES = (16, 17, 18)
_CHILDREN: dict[int | None, tuple[Tag, ...]] = {None: (Tag.EXIF, Tag.GPS), Tag.EXIF: (Tag.INTEROP,)}


@dataclass(frozen=True)
class Entry:
    type: int
    value: Buffer  # in the directory's byte order
    offset: int | None = None  # where the value lay in its file

    @property
    def count(self) -> int:
        return len(self.value) // _SIZES[self.type]


@dataclass
class Directory:
    order: str = "<"
    entries: dict[int, Entry] = field(default_factory=dict)
    children: dict[int, "Directory"] = field(default_factory=dict)

    def child(self, tag: int) -> "Directory":
        return self.children.get(tag) or Directory(self.order)

    def blob(self, tag: int) -> bytes:
        return bytes(self.entries[tag].value) if tag in self.entries else b""

    def text(self, tag: int) -> str:
        return self.blob(tag).partition(b"\0")[0].decode("latin-1").strip()

    def numbers(self, tag: int) -> list[float]:
        if tag not in self.entries:
            return []
        entry = self.entries[tag]
        return [
            parts[0] if len(parts) == 1 else parts[0] / parts[1] if parts[1] else 0.0
            for parts in struct.iter_unpack(self.order + _CODES[entry.type], entry.value)
        ]

    def number(self, tag: int, default: float = 0) -> float:
        return next(iter(self.numbers(tag)), default)

    def integer(self, tag: int, default: int = 0) -> int:
        return int(value) if math.isfinite(value := self.number(tag, default)) else default

    def dpi(self) -> float:
        """0 if it states none that makes sense."""
        per_inch = {2: 1, 3: 2.54}.get(self.integer(Tag.RESOLUTION_UNIT, 2), 0)
        dots = self.number(Tag.X_RESOLUTION) * per_inch
        return dots if 1 < dots < 1e6 else 0

    def set(self, tag: int, kind: int, numbers: Iterable[float]) -> None:
        layout = struct.Struct(self.order + _CODES[kind])
        self.entries[tag] = Entry(kind, b"".join(layout.pack(int(each)) for each in numbers))


class _Reader:
    def __init__(self, data: Buffer) -> None:
        if bytes(data[:2]) not in (b"II", b"MM"):
            raise PhotoError("its TIFF structure is damaged")
        self.data = memoryview(data)
        self.order = "<" if data[:2] == b"II" else ">"
        is_big = unpack(self.order + "H", data, 2)[0] == 43
        self.counter, self.pointer, self.width = ("Q", "Q", 8) if is_big else ("H", "I", 4)
        self.first: int = self.read(self.pointer, self.width)
        # Entries may share a value, so a small file could stand for a huge one.
        self.bytes_left = 4 * len(data)

    def read(self, code: str, at: int) -> int:
        return int(unpack(self.order + code, self.data, at)[0])

    def directory(self, at: int, tag: int | None = None) -> tuple[Directory, int]:
        """The directory at an offset, and the offset of the next one."""
        result = Directory(self.order)
        layout = struct.Struct(f"{self.order}HH{self.pointer * 2}")
        start = at + struct.calcsize(self.counter)
        table = take(self.data, start, layout.size * self.read(self.counter, at))
        end = start + len(table)
        places = range(start + layout.size - self.width, end, layout.size)
        for place, (number, kind, count, offset) in zip(
            places, layout.iter_unpack(table), strict=True
        ):
            size = count * _SIZES.get(kind, 0)
            value_at = offset if size > self.width else place
            # Editors leave dangling entries behind. They hold nothing that could be kept.
            if kind in _SIZES and size <= min(self.bytes_left, len(self.data) - value_at):
                self.bytes_left -= size
                value = self.data[value_at : value_at + size]
                result.entries.setdefault(number, Entry(kind, value, value_at))
        for child in _CHILDREN.get(tag, ()):
            offsets = result.numbers(child)[:1]
            result.entries.pop(child, None)
            if offsets and 0 < offsets[0] < len(self.data):
                with suppress(PhotoError):
                    result.children[child] = self.directory(int(offsets[0]), child)[0]
        return result, self.read(self.pointer, end) if end + self.width <= len(self.data) else 0


def read_pages(data: Buffer, limit: int = 32) -> list[Directory]:
    """The first directories of a TIFF file or an EXIF block, each with its EXIF and GPS."""
    reader = _Reader(data)
    pages: dict[int, Directory] = {}
    pages[reader.first], at = reader.directory(reader.first)
    while at and at not in pages and len(pages) < limit:
        pages[at], at = reader.directory(at)
    return list(pages.values())


def read_exif(block: Buffer) -> Directory:
    """The first directory of an EXIF block. A damaged block says nothing, but is still copied."""
    try:
        return read_pages(block, limit=1)[0]
    except PhotoError:
        return Directory()


class _Layout:
    """Hands out places in a new file. A MakerNote holds absolute offsets, so it keeps its own."""

    def __init__(self, note: Entry | None) -> None:
        self.pieces: dict[int, Buffer] = {}
        self.end = 8
        self.note = None
        self.reserved = range(0)
        if note and note.offset and note.offset >= self.end:
            self.note = note
            self.reserved = range(note.offset, note.offset + len(note.value))
            self.pieces[note.offset] = note.value

    def place(self, value: Buffer) -> int:
        at = self.end + self.end % 2
        if at < self.reserved.stop and at + len(value) >= self.reserved.start:
            at = self.reserved.stop + self.reserved.stop % 2
        self.end = at + len(value)
        if self.end >= 1 << 32:
            raise PhotoError("it would be larger than the 4 GB that a TIFF file can hold")
        self.pieces[at] = value
        return at

    def place_directory(self, directory: Directory, following: int = 0) -> int:
        table = Directory(directory.order, dict(directory.entries))
        for tag, child in directory.children.items():
            table.set(tag, LONG, [self.place_directory(child)])
        rows = []
        for tag, entry in sorted(table.entries.items()):
            if entry.type in _BIG_TIFF_TYPES:
                continue
            value = bytes(entry.value)
            if len(value) > 4:
                at = self.reserved.start if entry is self.note else self.place(value)
                value = struct.pack(table.order + "I", at)
            rows.append(struct.pack(table.order + "HHI4s", tag, entry.type, entry.count, value))
        if len(rows) > 0xFFFF:
            raise PhotoError("its TIFF structure is damaged")
        count = struct.pack(table.order + "H", len(rows))
        link = struct.pack(table.order + "I", following)
        return self.place(b"".join([count, *rows, link]))

    def place_page(self, directory: Directory, strips: Sequence[Buffer], following: int = 0) -> int:
        page = Directory(directory.order, dict(directory.entries), directory.children)
        if strips:
            page.set(Tag.STRIP_OFFSETS, LONG, [self.place(strip) for strip in strips])
            page.set(Tag.STRIP_SIZES, LONG, map(len, strips))
        return self.place_directory(page, following)


def write_tiff(
    directory: Directory,
    strips: Sequence[Buffer] = (),
    second_page: tuple[Directory, Sequence[Buffer]] | None = None,
) -> bytes:
    """A TIFF file with these strips of pixels or, without any, an EXIF block."""
    layout = _Layout(directory.child(Tag.EXIF).entries.get(Tag.MAKER_NOTE))
    first = layout.place_page(
        directory, strips, layout.place_page(*second_page) if second_page else 0
    )
    parts: list[Buffer] = [b"II" if directory.order == "<" else b"MM"]
    parts.append(struct.pack(directory.order + "HI", 42, first))
    end = 8
    for at, value in sorted(layout.pieces.items()):
        parts += [bytes(at - end), value]
        end = at + len(value)
    return b"".join(parts)


def with_short(data: bytes, directory: Directory, tag: int, value: int) -> bytes:
    """The file that a directory was read from, with one number changed and no byte moved."""
    entry = directory.entries.get(tag)
    if not entry or entry.offset is None or entry.type != SHORT or entry.count != 1:
        return data
    return (
        data[: entry.offset] + struct.pack(directory.order + "H", value) + data[entry.offset + 2 :]
    )


def set_upright(block: bytes) -> bytes:
    return with_short(block, read_exif(block), Tag.ORIENTATION, 1)
