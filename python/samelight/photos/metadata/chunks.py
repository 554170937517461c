"""PNG and WebP files as lists of named chunks."""

import struct
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from samelight.photos.metadata.binary import Buffer, take, unpack

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


class Chunk(NamedTuple):
    name: bytes
    body: Buffer


def first_body(chunks: Iterable[Chunk], name: bytes) -> bytes:
    return next((bytes(chunk.body) for chunk in chunks if chunk.name == name), b"")


def split_png(data: Buffer) -> list[Chunk]:
    chunks: list[Chunk] = []
    at = len(PNG_SIGNATURE)
    while not chunks or chunks[-1].name != b"IEND":
        size, name = unpack(">I4s", data, at)
        chunks.append(Chunk(name, take(data, at + 8, size)))
        at += size + 12
    return chunks


def join_png(chunks: Iterable[Chunk]) -> bytes:
    parts: list[Buffer] = [PNG_SIGNATURE]
    for name, body in chunks:
        checksum = zlib.crc32(body, zlib.crc32(name))
        parts += [struct.pack(">I4s", len(body), name), body, struct.pack(">I", checksum)]
    return b"".join(parts)


def split_webp(data: Buffer) -> list[Chunk]:
    content = take(data, 8, unpack("<I", data, 4)[0])
    chunks = []
    at = 4
    while at < len(content):
        name, size = unpack("<4sI", content, at)
        chunks.append(Chunk(name, take(content, at + 8, size)))
        at += 8 + size + size % 2
    return chunks


def join_webp(chunks: Iterable[Chunk]) -> bytes:
    parts: list[Buffer] = [b"WEBP"]
    for name, body in chunks:
        parts += [struct.pack("<4sI", name, len(body)), body, bytes(len(body) % 2)]
    return b"".join([b"RIFF", struct.pack("<I", sum(map(len, parts))), *parts])
