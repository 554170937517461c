"""HEIC and AVIF files as their items: pictures, tiles, gain maps, metadata (ISO/IEC 23008-12)."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from samelight.errors import PhotoError, as_photo_error
from samelight.photos.metadata import orientation
from samelight.photos.metadata.binary import Buffer, take
from samelight.photos.metadata.chunks import Chunk, first_body

_ALPHA_KINDS = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")
_IN_FILE, _IN_IDAT = 0, 1
_DAMAGED = "its HEIF structure is damaged"


class Property(NamedTuple):
    name: bytes
    body: bytes
    is_essential: bool = False


@dataclass
class Item:
    kind: bytes
    label: bytes = b"\0"  # its name and, for XMP, its content type
    is_hidden: bool = False
    extents: list[Buffer] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    references: dict[bytes, list[int]] = field(default_factory=dict)

    def find(self, name: bytes, prefix: bytes = b"") -> bytes:
        bodies = (each.body for each in self.properties if each.name == name)
        return next((body for body in bodies if body.startswith(prefix)), b"")


@dataclass
class HeifFile:
    brands: bytes
    items: dict[int, Item]
    primary_id: int
    has_video: bool = False

    @property
    def primary(self) -> Item:
        return self.items[self.primary_id]

    @property
    def orientation(self) -> int:
        """How a decoder turns the primary picture."""
        result = 1
        for name, body, _ in self.primary.properties:
            if name == b"irot" and body:
                result = orientation.then(result, (1, 8, 3, 6)[body[0] & 3])
            elif name == b"imir" and body:
                result = orientation.then(result, (4, 2)[body[0] & 1])
        return result

    def coding(self, name: bytes, prefix: bytes = b"") -> bytes:
        """A property of the primary picture or, if that is a grid, of its first tile."""
        tiles = [self.items[each] for each in self.primary.references.get(b"dimg", [])[:1]]
        bodies = (item.find(name, prefix) for item in (self.primary, *tiles))
        return next(filter(None, bodies), b"")

    def extras(self) -> list[str]:
        """What the file holds besides a picture, its alpha, its previews and its metadata."""
        kinds = [
            kind[4:].partition(b"\0")[0]
            for item in self.items.values()
            if (kind := item.find(b"auxC"))
        ]
        kinds = [kind for kind in kinds if kind not in _ALPHA_KINDS]
        found = {
            "HDR gain map": any(b"gainmap" in kind for kind in kinds)
            or any(item.kind == b"tmap" for item in self.items.values()),
            "depth map or mattes": any(b"gainmap" not in kind for kind in kinds),
            "video": self.has_video,
        }
        return [name for name, is_there in found.items() if is_there]


class _Cursor:
    def __init__(self, data: Buffer) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> memoryview:
        self.at += size
        return take(self.data, self.at - size, size)

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def version_and_flags(self) -> tuple[int, int]:
        return self.number(1), self.number(3)

    def rest(self) -> memoryview:
        return self.take(len(self.data) - self.at)


def _boxes(data: Buffer) -> Iterator[Chunk]:
    """Stops at what is no box: phones append trailers of their own."""
    cursor = _Cursor(data)
    while (left := len(data) - cursor.at) >= 8:
        size, name, header = cursor.number(4) or left, bytes(cursor.take(4)), 8
        if size == 1 and left >= 16:
            size, header = cursor.number(8), 16
        if not header <= size <= left:
            return
        yield Chunk(name, cursor.take(size - header))


def split_heif(data: Buffer) -> HeifFile:
    top = list(_boxes(data))
    meta = list(_boxes(first_body(top, b"meta")[4:]))
    items = dict(_read_items(first_body(meta, b"iinf")))
    primary = int.from_bytes(first_body(meta, b"pitm")[4:8])
    with as_photo_error(_DAMAGED, IndexError):
        _read_properties(list(_boxes(first_body(meta, b"iprp"))), items)
        _read_references(first_body(meta, b"iref"), items)
        _read_extents(first_body(meta, b"iloc"), data, first_body(meta, b"idat"), items)
    if primary not in items:
        raise PhotoError(_DAMAGED)
    has_video = any(box.name in (b"moov", b"mpvd") for box in top)
    return HeifFile(first_body(top, b"ftyp"), items, primary, has_video)


def _read_items(body: bytes) -> Iterator[tuple[int, Item]]:
    listing = _Cursor(body)
    listing.take(4 if listing.version_and_flags()[0] else 2)
    for box in _boxes(listing.rest()):
        cursor = _Cursor(box.body)
        version, flags = cursor.version_and_flags()
        key, _protection = cursor.number(4 if version > 2 else 2), cursor.take(2)
        yield key, Item(bytes(cursor.take(4)), bytes(cursor.rest()), bool(flags & 1))


def _read_properties(boxes: list[Chunk], items: dict[int, Item]) -> None:
    shared = [(name, bytes(body)) for name, body in _boxes(first_body(boxes, b"ipco"))]
    for cursor in (_Cursor(body) for name, body in boxes if name == b"ipma"):
        version, flags = cursor.version_and_flags()
        size = 2 if flags & 1 else 1
        for _ in range(cursor.number(4)):
            item = items.get(cursor.number(4 if version else 2), Item(b""))
            for _ in range(cursor.number(1)):
                is_essential, index = divmod(cursor.number(size), 1 << (8 * size - 1))
                if index:
                    item.properties.append(Property(*shared[index - 1], bool(is_essential)))


def _read_references(body: bytes, items: dict[int, Item]) -> None:
    size = 4 if body[:1] == b"\1" else 2
    for name, content in _boxes(body[4:]):
        cursor = _Cursor(content)
        item = items.get(cursor.number(size), Item(b""))
        targets = [cursor.number(size) for _ in range(cursor.number(2))]
        item.references[name] = [each for each in targets if each in items]


def _read_extents(body: bytes, data: Buffer, idat: bytes, items: dict[int, Item]) -> None:
    cursor = _Cursor(body)
    version, _ = cursor.version_and_flags()
    offset_size, length_size = divmod(cursor.number(1), 16)
    base_size, index_size = divmod(cursor.number(1), 16)
    key_size = 4 if version > 1 else 2
    for _ in range(cursor.number(key_size)):
        item = items.get(cursor.number(key_size), Item(b""))
        place = cursor.number(2) & 15 if version else _IN_FILE
        store = idat if place == _IN_IDAT else data
        cursor.take(2)
        base, count = cursor.number(base_size), cursor.number(2)
        for _ in range(count if length_size else min(count, 1)):
            cursor.take(index_size if version else 0)
            start, length = base + cursor.number(offset_size), cursor.number(length_size)
            item.extents.append(memoryview(store)[start : start + length if length else None])


def _box(name: bytes, *parts: Buffer) -> bytes:
    return b"".join([struct.pack(">I4s", 8 + sum(map(len, parts)), name), *parts])


def _shorts(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}H", *numbers)


def join_heif(file: HeifFile) -> bytes:
    items, plain = file.items, bytes(4)  # a box's version and flags
    shared = list(dict.fromkeys(each[:2] for item in items.values() for each in item.properties))
    infos, references, associations = [], [], []
    for key, item in sorted(items.items()):
        header = bytes([2, 0, 0, item.is_hidden])
        infos.append(_box(b"infe", header, _shorts(key, 0), item.kind, item.label))
        references += [
            _box(name, _shorts(key, len(to), *to)) for name, to in item.references.items()
        ]
        indices = [each.is_essential << 15 | shared.index(each[:2]) + 1 for each in item.properties]
        if indices:
            associations.append(_shorts(key) + bytes([len(indices)]) + _shorts(*indices))
    # Readers prefer the first of a group of alternatives that they understand.
    tone_mapped = [key for key, item in items.items() if item.kind == b"tmap"]
    group = (max(items) + 1, len(tone_mapped) + 1, *tone_mapped, file.primary_id)
    alternatives = _box(b"altr", plain, struct.pack(f">{len(group)}I", *group))

    def head(at: int) -> bytes:
        places = []
        for key, item in items.items():
            size = sum(map(len, item.extents))
            places.append(_shorts(key, 0, 1) + struct.pack(">II", at, size))
            at += size
        return _box(b"ftyp", file.brands) + _box(
            b"meta",
            plain,
            _box(b"hdlr", bytes(8), b"pict", bytes(13)),
            _box(b"pitm", plain, _shorts(file.primary_id)),
            _box(b"iloc", plain, b"\x44\0", _shorts(len(items)), *places),
            _box(b"iinf", plain, _shorts(len(items)), *infos),
            _box(b"iref", plain, *references) if references else b"",
            _box(
                b"iprp",
                _box(b"ipco", *(_box(*each) for each in shared)),
                _box(b"ipma", struct.pack(">II", 1, len(associations)), *associations),
            ),
            _box(b"grpl", alternatives) if tone_mapped else b"",
        )

    extents = (extent for item in items.values() for extent in item.extents)
    return head(len(head(0)) + 8) + _box(b"mdat", *extents)
