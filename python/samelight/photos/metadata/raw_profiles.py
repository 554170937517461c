"""Metadata as hexadecimal text in a PNG, where ImageMagick, GIMP and ExifTool put it."""

import zlib
from collections.abc import Iterable
from contextlib import suppress

from samelight.photos.metadata.chunks import Chunk

_KEYWORD = b"Raw profile type "
_MAX_TEXT = 1 << 24  # bytes that a compressed one may unpack to


def is_raw_profile(chunk: Chunk, *kinds: bytes) -> bool:
    keywords = tuple(_KEYWORD + kind + b"\0" for kind in kinds)
    return chunk.name in (b"tEXt", b"zTXt") and bytes(chunk.body[:32]).startswith(keywords)


def read_raw_profile(chunks: Iterable[Chunk], *kinds: bytes) -> bytes:
    """The first of these kinds. Empty if there is none, or it is damaged."""
    if chunk := next((each for each in chunks if is_raw_profile(each, *kinds)), None):
        with suppress(ValueError, zlib.error):
            text = bytes(chunk.body).partition(b"\0")[2]
            if chunk.name == b"zTXt":
                text = zlib.decompressobj().decompress(text[1:], _MAX_TEXT)
            _, _, size, digits = text.split(b"\n", 3)
            return bytes.fromhex(b"".join(digits.split())[: 2 * int(size)].decode())
    return b""


def raw_profile(kind: bytes, data: bytes) -> Chunk:
    text = b"\n%s\n%8d\n%s\n" % (kind, len(data), data.hex("\n", -36).encode())
    return Chunk(b"zTXt", _KEYWORD + kind + b"\0\0" + zlib.compress(text))
