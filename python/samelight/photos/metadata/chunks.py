"""PNG and WebP files as lists of named chunks."""

import struct
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from samelight.errors import PhotoError
from samelight.photos.metadata.binary import ENDS_EARLY, Buffer, unpack

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
XMP_KEYWORD = b"XML:com.adobe.xmp\0"


class Chunk(NamedTuple):
    name: bytes
    body: Buffer


def first_body(chunks: Iterable[Chunk], name: bytes) -> bytes:
    return next((bytes(chunk.body) for chunk in chunks if chunk.name == name), b"")


def xmp_chunk(packet: bytes) -> Chunk:
    return Chunk(b"iTXt", XMP_KEYWORD + bytes(4) + packet)


def split_png(data: Buffer) -> list[Chunk]:
    """The chunks that are there. Whether those hold every pixel is for the decoder to say."""
    chunks: list[Chunk] = []
    at = len(PNG_SIGNATURE)
    while at + 8 <= len(data) and not (chunks and chunks[-1].name == b"IEND"):
        size, name = unpack(">I4s", data, at)
        body = memoryview(data)[at + 8 : at + 8 + size]
        if not name.isalpha() or (len(body) < size and name != b"IDAT"):
            break
        chunks.append(Chunk(name, body))
        at += size + 12
    if not any(chunk.name == b"IDAT" for chunk in chunks):
        raise PhotoError(ENDS_EARLY)
    return chunks


def join_png(chunks: Iterable[Chunk]) -> bytes:
    parts: list[Buffer] = [PNG_SIGNATURE]
    for name, body in chunks:
        checksum = zlib.crc32(body, zlib.crc32(name))
        parts += [struct.pack(">I4s", len(body), name), body, struct.pack(">I", checksum)]
    return b"".join(parts)


def split_webp(data: Buffer) -> list[Chunk]:
    """The chunks that are whole, which must include the picture."""
    content = memoryview(data)[8 : 8 + unpack("<I", data, 4)[0]]
    chunks = []
    at = 4
    while at + 8 <= len(content):
        name, size = unpack("<4sI", content, at)
        if at + 8 + size > len(content):
            break
        chunks.append(Chunk(name, content[at + 8 : at + 8 + size]))
        at += 8 + size + size % 2
    if not any(chunk.name in (b"VP8 ", b"VP8L", b"ANIM") for chunk in chunks):
        raise PhotoError(ENDS_EARLY)
    return chunks


def join_webp(chunks: Iterable[Chunk]) -> bytes:
    parts: list[Buffer] = [b"WEBP"]
    for name, body in chunks:
        parts += [struct.pack("<4sI", name, len(body)), body, bytes(len(body) % 2)]
    return b"".join([b"RIFF", struct.pack("<I", sum(map(len, parts))), *parts])
